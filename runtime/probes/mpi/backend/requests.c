#include "runtime/probes/mpi/backend/requests.h"

#include <stdlib.h>

enum { FIRST_CELLS = 256 };

static struct request first_cells[FIRST_CELLS];

struct request_table requests = {.cells = first_cells, .mask = FIRST_CELLS - 1};

bool requests_grow(void)
{
    struct request *old = requests.cells;
    uint32_t mask = 2 * requests.mask + 1;
    struct request *cells = calloc((size_t)mask + 1, sizeof *cells);

    if (!cells)
        return false;
    for (uint32_t i = 0; i <= requests.mask; i++) {
        if (!old[i].handle)
            continue;
        uint32_t at = handle_hash(old[i].handle);

        while (cells[at & mask].handle)
            at++;
        cells[at & mask] = old[i];
    }
    requests.cells = cells;
    requests.mask = mask;
    if (old != first_cells)
        free(old);
    return true;
}

/* Moves back whatever had to probe past the hole, so that searches need no tombstones. */
void requests_close_hole(uint32_t hole)
{
    struct request *cells = requests.cells;
    uint32_t mask = requests.mask;

    for (uint32_t at = (hole + 1) & mask; cells[at].handle; at = (at + 1) & mask) {
        if (((at - handle_hash(cells[at].handle)) & mask) >= ((at - hole) & mask)) {
            cells[hole] = cells[at];
            cells[at].handle = 0;
            hole = at;
        }
    }
}

void requests_mark_communicators(void)
{
    for (uint32_t i = 0; requests.count && i <= requests.mask; i++)
        if (requests.cells[i].handle)
            requests.cells[i].communicator->is_in_use = true;
}

void request_forget(const MPI_Request *handle)
{
    if (!handle)
        return;
    tables_lock();
    struct request *request = request_find(HANDLE_BITS(*handle), UINT64_MAX);

    if (request)
        request_remove(request);
    tables_unlock();
}
