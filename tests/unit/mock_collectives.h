/* Collectives and other calls by name, for the mock probe. */
#ifndef TAUT_TESTS_MOCK_COLLECTIVES_H
#define TAUT_TESTS_MOCK_COLLECTIVES_H

#include "runtime/core/thread.h"
#include "tests/unit/mock_probe.h"

/* Defines MPI_COMM_WORLD; once, before any collective. */
void mock_world(int rank, int ranks);

/* `root` may be TAUT_NO_PEER. With `request`, it only begins, and mock_complete ends it. */
void mock_collective(int64_t start, int64_t end, const char *name, int32_t root,
                     struct mock_request *request);

/* A rank's side of any communicator, whose collectives are all called from `site`. */
struct mock_group {
    uint64_t id, site;
    struct taut_sum count;
};

void mock_communicator(uint64_t id, int rank, int ranks);
void mock_collective_in(struct mock_group *group, int64_t start, int64_t end, const char *name,
                        int32_t root, struct mock_request *request);

/* A call of any group. `file` may be NULL. */
void mock_named(int64_t start, int64_t end, const char *group, const char *name, const char *file,
                uint64_t written);

#endif
