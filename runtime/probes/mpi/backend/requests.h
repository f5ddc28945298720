/*
 * The requests in flight, by handle. The table is the process's, since one thread may complete
 * what another started. Callers hold tables_lock.
 */
#ifndef TAUT_MPI_REQUESTS_H
#define TAUT_MPI_REQUESTS_H

#include "runtime/probes/mpi/backend/communicators.h"

enum request_flag {
    REQUEST_WILDCARD = 1,
    REQUEST_CANCELLING = 2,
    REQUEST_PERSISTENT = 4,
    REQUEST_INACTIVE = 8,
    REQUEST_EXCHANGE = 16, /* of MPI_Isendrecv, whose status MPICH does not fill in */
};

struct request {
    uint64_t handle; /* 0 in a free cell */
    uint64_t number;
    struct communicator *communicator;
    uint64_t bytes;
    int64_t detail;
    int32_t peer; /* in the communicator */
    int32_t world_peer;
    uint8_t kind;
    uint8_t flags;
};

struct request_table {
    struct request *cells;
    uint32_t mask, count;
    uint64_t latest_number;
};

extern __attribute__((visibility("hidden"))) struct request_table requests;

/* A matched probe's message is in flight too; its handles are kept apart from the requests'. */
#define MESSAGE_BITS(message) (HANDLE_BITS(message) | (uint64_t)1 << 63)

bool requests_grow(void);
void requests_close_hole(uint32_t hole);
void requests_mark_communicators(void);

/*
 * The cell to fill in for a new request, or NULL if memory ran out. MPI may hand a finished
 * receive's handle to a second thread before the first has looked it up, so with concurrent
 * threads both are kept. Any other request with that handle has ended unseen, and is replaced.
 */
TAUT_INLINE struct request *request_add(uint64_t handle)
{
    if (taut_unlikely(requests.count >= requests.mask / 4) && !requests_grow())
        return NULL;
    for (uint32_t at = handle_hash(handle);; at++) {
        struct request *cell = &requests.cells[at & requests.mask];

        if (taut_likely(!cell->handle)) {
            requests.count++;
            return cell;
        }
        if (cell->handle == handle &&
            !(library.concurrent && cell->kind == TAUT_KIND_START_RECEIVE))
            return cell;
    }
}

/* The newest request with this handle whose number is at most `latest`; or NULL. */
TAUT_INLINE struct request *request_find(uint64_t handle, uint64_t latest)
{
    struct request *found = NULL;

    for (uint32_t at = handle_hash(handle);; at++) {
        struct request *cell = &requests.cells[at & requests.mask];

        if (!cell->handle)
            return found;
        if (cell->handle != handle)
            continue;
        if (taut_likely(!library.concurrent))
            return cell;
        if (cell->number <= latest && (!found || cell->number > found->number))
            found = cell;
    }
}

TAUT_INLINE void request_remove(struct request *request)
{
    uint32_t hole = (uint32_t)(request - requests.cells);

    request->handle = 0;
    requests.count--;
    if (taut_unlikely(requests.cells[(hole + 1) & requests.mask].handle))
        requests_close_hole(hole);
}

/* Before MPI_Request_free. Takes the lock itself. */
void request_forget(const MPI_Request *handle);

#endif
