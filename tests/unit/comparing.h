/* What the tests of comparisons share. These fail the test on an error. */
#ifndef TAUT_TESTS_COMPARING_H
#define TAUT_TESTS_COMPARING_H

#include "tests/unit/recording.h"
#include "tools/compare/gate.h"

/*
 * Rank 0 spends `serial` in "input" while the others wait in MPI_Bcast. Then each spends `each` in
 * "kernel" inside "solve", and `extra` in a region called `extra_name`.
 */
struct job {
    int ranks;
    gint64 serial, each, extra;
    const char *extra_name;
    bool is_unfinished; /* no rank calls MPI_Finalize */
};

struct digest *digest_of_job(struct job job);
struct digest *digest_of_path(const char *path);

/* One of "app" on 4 ranks, with the region "solve". */
struct digest *made_up(gint64 started, gint64 elapsed, gint64 solve);

struct entry *put_entry(struct digest *digest, enum entry_kind kind, const char *name, gint64 time,
                        guint64 calls);

/* `texts` are apart by '|'. */
GArray *limits_of(const char *texts);

#endif
