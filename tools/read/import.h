/* How data that another tool recorded comes into the model. */
#ifndef TAUT_READ_IMPORT_H
#define TAUT_READ_IMPORT_H

#include "tools/read/call.h"
#include "tools/read/rows.h"

struct importer {
    /*
     * Adds the threads, regions and counters of `paths`, which ends with NULL: one directory, or
     * files. Every region and counter must be added here. Returns its own data; or NULL, without an
     * error if the paths hold nothing of its kind.
     *
     * It sets each thread's start, end and is_whole, and if it has a trace, its event_count,
     * has_scopes and uses_mpi. Unless another importer has, it sets the run's started_unix, and
     * each process's work_start and work_end if it knows them.
     */
    void *(*open)(struct run *run, const char *const *paths, GError **error);
    void (*free)(void *data);

    /* Fills arrays that are empty. Where both a profile and a trace are found, the profile does. */
    void (*figures)(void *data, const struct thread *thread, struct figures *figures);

    /* A trace importer's decoder_init, decoder_next and decoder_clear; else NULL. */
    void *(*begin)(void *data, const struct thread *thread);
    bool (*next)(void *cursor, struct call *call);
    void (*end)(void *cursor);
};

extern const struct importer importer_tau_profile, importer_tau_trace;

/* As run_open, for data that is named by several files, or by one importer alone (else NULL). */
struct run *import_open(const char *const *paths, const struct importer *only, GError **error);

/* That importer's data, if it had a part in the run; else NULL. */
void *import_data(const struct run *run, const struct importer *importer);

/* Imported messages are all on this communicator, whose id is TAUT_COMMUNICATOR_WORLD. */
#define IMPORT_WORLD_INDEX 1

/* For `open`. Each finds what it names, or else adds it. `host` may be NULL. */
struct thread *import_thread(struct run *run, guint rank, guint context, guint number,
                             const char *host);
guint32 import_region(struct run *run, const char *group, const char *name, const char *file,
                      int line);
guint32 import_counter(struct run *run, const char *name, const char *unit, bool is_total);
void import_attribute(struct process *process, const char *key, const char *value);

#endif
