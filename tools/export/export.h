/* The viewer formats. Each is one file here and one line in the table of export.c. */
#ifndef TAUT_EXPORT_EXPORT_H
#define TAUT_EXPORT_EXPORT_H

#include "tools/experiment/experiment.h"
#include "tools/export/labels.h"
#include "tools/export/parts.h"
#include "tools/output.h"
#include "tools/read/replay.h"

struct export_options {
    guint64 viewer_calls; /* the most that a format for a browser may show */

    /* Only calls of at least `shortest` are shown, cut to the window. `until` 0 is the end. */
    gint64 from, until, shortest;
    bool omits_messages, omits_values;

    guint64 callpath_depth; /* for TAU's profiles: the longest path; 0 is any, and 1 is flat */
    bool omits_matrix;

    const char *name; /* if not NULL, the one format's file is called this */
    bool is_shared;   /* other runs' ranks write into the same folder: remove nothing there */

    const struct crew *crew; /* or NULL; only for a whole run, with no choice of calls */

    gint64 deadline; /* for export_gives_up, on g_get_monotonic_time(); 0 for none */
};

struct export_options export_options_of(const struct experiment *experiment);

/* One format on its way to the disk. */
struct export
{
    struct run *run;
    const struct export_options *options;
    const char *name;   /* of its main file */
    const char *stage;  /* a hidden folder, all of whose files go into place together */
    GPtrArray *remarks; /* what the files leave out or cannot hold */
    char *thinning;     /* set before `end` if it was thinned: what to tell the viewer's user */
    gint64 thinned_from;
    GPtrArray *outputs;
    struct replay *replay;
    struct parts *parts; /* NULL unless the format is to be written in parts */
    bool has_given_up;
};

/*
 * For any long work besides the replay, which must stop if this is true. The format then
 * fails with TAUT_ERROR_OUT_OF_TIME. The second looks at the clock only now and then.
 */
static inline bool export_gives_up(struct export *export)
{
    gint64 deadline = export->options->deadline;

    return export->has_given_up |= deadline && g_get_monotonic_time() >= deadline;
}

static inline bool export_gives_up_at(struct export *export, guint64 events_done)
{
    return G_UNLIKELY(events_done % (1 << 16) == 0) && export_gives_up(export);
}

/* A file in the stage, whose folders are made. It is closed after `end`, which reports failures. */
struct output *export_open(struct export *export, const char *name, GError **error);

/* For `begin`: the sink uses a line's item of `items` at each of its events. */
void export_prefetch_lines(struct export *export, const void *items, gsize item_size);

void export_remark(struct export *export, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "what: count", unless that is 0. */
void export_remark_count(struct export *export, const char *what, guint64 count);

struct exporter {
    const char *name, *file, *viewer;
    bool is_thinned;   /* to `viewer_calls` */
    const char *stale; /* globs apart by spaces, or NULL: an earlier conversion's files */

    /*
     * A format of the trace: `begin` returns the sink for the calls, or NULL with an error. `end`
     * frees it, and completes the files unless `is_abandoned`.
     */
    struct sink *(*begin)(struct export *export, GError **error);
    bool (*end)(struct sink *sink, bool is_abandoned, GError **error);

    /* Or NULL. With parts, the sink prepares their work, and `end` has it done and joins it. */
    bool (*write_part)(const struct export_part *part, GError **error);

    /* A format of the profile has only this. */
    bool (*write)(struct export *export, GError **error);

    /* A format that this build lacks has only this: what to tell whoever asks for it. */
    const char *absence;
};

extern const struct exporter exporter_perfetto, exporter_paje, exporter_otf2, exporter_slog2,
    exporter_tau, exporter_tau_threads, exporter_chrome, exporter_profile, exporter_tauxml,
    exporter_folded;

/* Ends with NULL. */
const char *const *export_names(void);

/* NULL, with an error that suggests the nearest, if there is no such format. */
const struct exporter *export_find(const char *name, GError **error);

struct exported {
    const struct exporter *exporter;
    char *file;
    char *remark; /* or NULL */
};

/* A line that says where the file is, what opens it, and what it leaves out. Free it. */
char *exported_describe(const struct exported *file, const char *dir);

/*
 * Writes `formats` into `dir` in one replay, which also feeds the sinks that `replay` has already.
 * Formats of the trace are passed over if the run has none. Returns an array of struct exported;
 * or NULL, leaving no file half written.
 */
GArray *export_run(struct run *run, char *const *formats, const char *dir,
                   const struct export_options *options, struct replay *replay, GError **error);

/*
 * Whether a crew would share in the format. Not in one that may be thinned: that is quickly
 * written, whereas parts would decode the whole trace for the few calls that are shown.
 */
bool export_is_divisible(const struct exporter *exporter, const struct run *run,
                         const struct export_options *options);

/* What a member of a crew does. */
bool export_write_part(const struct export_part *part, GError **error);

#endif
