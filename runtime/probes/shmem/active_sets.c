#include "runtime/probes/shmem/active_sets.h"

#include <stdio.h>
#include <string.h>

#include "runtime/record/block.h"

enum { MAX_SETS = 1024, CELLS = 2 * MAX_SETS };

static struct {
    int pe, pes;
    _Atomic unsigned count;
    struct taut_active_set cells[CELLS];
} sets;

void taut_active_sets_begin(int pe, int pes)
{
    sets.pe = pe;
    sets.pes = pes;
}

/* This PE's place among them, or -1. */
static int place_in(struct taut_shmem_members members)
{
    int64_t offset = (int64_t)sets.pe - members.start;

    if (members.log_stride < 0 || members.log_stride > 30 || offset < 0 ||
        offset % (1 << members.log_stride) || offset >> members.log_stride >= members.pes)
        return -1;
    return (int)(offset >> members.log_stride);
}

static void define(struct taut_active_set *set, struct taut_shmem_members members)
{
    TAUT_AS_GUEST;
    struct taut_communicator_block block = {
        .id = set->id, .rank = place_in(members), .size = members.pes};
    char name[80] = "all PEs";

    if (members.pes != sets.pes)
        snprintf(name, sizeof name, "%d PEs from %d, %d apart", members.pes, members.start,
                 1 << members.log_stride);
    set->collectives.direction = TAUT_COLLECTIVES;
    sets.count++;
    taut_process_define(TAUT_BLOCK_COMMUNICATOR, &block, sizeof block, name, strlen(name));
}

struct taut_active_set *taut_active_set(struct taut_shmem_members members)
{
    if (members.pes == TAUT_SHMEM_ALL_PES)
        members = (struct taut_shmem_members){.pes = sets.pes};
    if (place_in(members) < 0)
        return NULL;

    /* The top bit keeps it from the numbers that the record gives a meaning. */
    uint64_t id = taut_hash(&members, sizeof members, 0) | (uint64_t)1 << 63;

    for (uint64_t at = id;; at++) {
        struct taut_active_set *set = &sets.cells[at % CELLS];
        uint64_t found = set->id;

        if (!found && sets.count >= MAX_SETS) {
            taut_process_note("a PE is in over %d active sets: waiting in the collective calls of "
                              "the rest is not told from transfer",
                              MAX_SETS);
            return NULL;
        }
        if (!found && atomic_compare_exchange_strong(&set->id, &found, id)) {
            define(set, members);
            return set;
        }
        if (found == id)
            return set;
    }
}
