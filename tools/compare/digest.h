/* What is compared of a run: its size, its efficiencies, and a rank's mean time under each name. */
#ifndef TAUT_COMPARE_DIGEST_H
#define TAUT_COMPARE_DIGEST_H

#include "tools/error.h"

enum entry_kind { ENTRY_REGION, ENTRY_FUNCTION, ENTRY_DEVICE, ENTRY_KIND_COUNT };

/* As CSV, JSON and the history spell them; each list ends with NULL. */
extern const char *const entry_kinds[ENTRY_KIND_COUNT + 1];

struct entry {
    enum entry_kind kind;
    char *name;
    guint64 calls;               /* or samples; of all ranks */
    gint64 exclusive, inclusive; /* summed over a rank's threads */
    double threads;              /* of a rank, that share that time; at least 1 */
    gint64 noise;                /* how far chance may move it: in sampling, or from run to run */
    bool is_throttled;
};

enum factor {
    FACTOR_PARALLEL,
    FACTOR_LOAD_BALANCE,
    FACTOR_COMMUNICATION,
    FACTOR_SERIALISATION,
    FACTOR_TRANSFER,
    FACTOR_THREADS,
    FACTOR_COUNT,
};

extern const struct factor_name {
    const char *key, *title;
} factor_names[FACTOR_COUNT];

enum run_status { STATUS_COMPLETE, STATUS_PARTIAL, STATUS_FAILED, STATUS_UNTIMED, STATUS_COUNT };

extern const char *const run_statuses[STATUS_COUNT + 1];

struct digest {
    char *name; /* for messages: its path */
    char *program, *command;
    bool is_imported;
    enum run_status status;
    guint ranks, cores, nodes; /* a core for each thread in a rank's parallel regions */
    gint64 started_unix;       /* 0 if it is not known */
    gint64 elapsed, elapsed_noise;
    double useful;                /* of all cores */
    double factors[FACTOR_COUNT]; /* NAN where not known */
    GPtrArray *entries;
    GHashTable *by_name[ENTRY_KIND_COUNT];
    GPtrArray *notes;
};

struct digest *digest_new(const char *name);

/* Of anything that run_open reads. The trace is not replayed. */
struct digest *digest_open(const char *path, GError **error);

/* NULL if there is none. */
struct entry *digest_find(const struct digest *digest, enum entry_kind kind, const char *name);

/* Adds it if need be. */
struct entry *digest_entry(struct digest *digest, enum entry_kind kind, const char *name);

/* Sets a sampled function's noise, from its samples. */
void entry_estimate_noise(struct entry *entry);

static inline const char *digest_tool(const struct digest *digest)
{
    return digest->is_imported ? "tau" : "taut";
}

static inline bool digest_has(const struct digest *digest, enum entry_kind kind)
{
    return g_hash_table_size(digest->by_name[kind]) > 0;
}

/* Why its times cannot stand for the program's, to follow its name; NULL if they can. */
const char *digest_flaw(const struct digest *digest);

/* "4 ranks", or "4 ranks, 16 cores". Free it. */
char *digest_size(const struct digest *digest);

void digest_free(struct digest *digest);
typedef struct digest Digest;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Digest, digest_free)

#endif
