/* Which files make a TAU trace, and which definitions go with each. */
#ifndef TAUT_READ_TAU_TRACE_FILES_H
#define TAUT_READ_TAU_TRACE_FILES_H

#include "tools/error.h"

#define TRACE_THREAD_FILE "tautrace.%u.%u.%u.trc"
#define TRACE_NODE_EDF "events.%u.edf"

struct trace_file {
    char *path, *edf_path;
    bool is_one_thread; /* by its name, which gives these: */
    guint node, context, thread;
};

/* The threads' files in a directory, as struct trace_file, in the order of their names. */
GArray *trace_files_in(const char *dir);

/*
 * The same for traces with one EDF for all, one for each, or one for each node. With none, each has
 * the one beside it: events.N.edf, X.edf for X.trc, or tau.edf.
 */
GArray *trace_files_pair(const GPtrArray *traces, const GPtrArray *edfs, GError **error);

/*
 * `paths` ends with NULL. It is such files, or a directory, whose tau.trc counts only if it has no
 * threads' files. The array is empty if they hold no trace.
 */
GArray *trace_files_find(const char *const *paths, GError **error);

/* Fails if `path`, which is about to be written, is one of the traces or their definitions. */
bool trace_files_spare(const GArray *files, const char *path, GError **error);

/* Reads `file` from a path that ends in tautrace.N.C.T.trc; false for any other. */
bool trace_file_is_named(const char *path, struct trace_file *file);

#endif
