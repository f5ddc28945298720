/* Collectives on MPI_COMM_WORLD and other calls by name, for the mock probe. */
#ifndef TAUT_TESTS_MOCK_COLLECTIVES_H
#define TAUT_TESTS_MOCK_COLLECTIVES_H

#include "tests/unit/mock_probe.h"

/* Defines the communicator; once, before any collective. */
void mock_world(int rank, int ranks);

/* `root` may be TAUT_NO_PEER. With `request`, it only begins, and mock_complete ends it. */
void mock_collective(int64_t start, int64_t end, const char *name, int32_t root,
                     struct mock_request *request);

/* A call of any group. `file` may be NULL. */
void mock_named(int64_t start, int64_t end, const char *group, const char *name, const char *file,
                uint64_t written);

#endif
