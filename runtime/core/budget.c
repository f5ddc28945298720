#include "runtime/core/budget.h"

#include <sys/mman.h>

#include "runtime/core/process.h"
#include "runtime/record/mapping.h"

enum { MAX_TAIL_SLOTS = 4096 };

#define SLOT_SPAN taut_block_span(sizeof(struct taut_chunk) + TAUT_CHUNK_BYTES)

static uint64_t rank_share(void)
{
    const struct taut_settings *settings = &taut_process.settings;
    int32_t ranks = taut_process.block.ranks;
    uint64_t of_step = settings->step_budget / (uint64_t)(ranks > 0 ? ranks : 1);

    return of_step < settings->rank_budget ? of_step : settings->rank_budget;
}

static uint64_t tail_slots(void)
{
    uint64_t slots = rank_share() / 4 / SLOT_SPAN;

    return slots < MAX_TAIL_SLOTS ? slots : MAX_TAIL_SLOTS;
}

static struct taut_rank_usage *usage(void)
{
    return taut_node_file_usage(&taut_process.file, taut_process.block.rank);
}

/* One slot's worth is held back for the chunk that is live at the end. */
static bool take_from_head(const struct taut_thread *thread)
{
    uint32_t span = taut_live_chunk_span(thread->live);
    uint64_t used = atomic_fetch_add(&usage()->head_bytes, span) + span;

    return used + (tail_slots() + 1) * SLOT_SPAN <= rank_share();
}

/* The next slot in turn; one more is added whenever the turn ends and the rank has one left. */
static struct taut_slot *next_tail_slot(struct taut_thread *thread)
{
    if (!thread->tail.slots)
        thread->tail.slots = taut_map_memory(MAX_TAIL_SLOTS * sizeof *thread->tail.slots);
    if (!thread->tail.slots)
        return NULL;
    if (thread->tail.next == thread->tail.count) {
        struct taut_rank_usage *used = usage();

        if (used->tail_slots < tail_slots() && used->tail_slots++ < tail_slots())
            thread->tail.slots[thread->tail.count++] =
                taut_node_file_reserve(&taut_process.file, SLOT_SPAN);
        else
            thread->tail.next = 0;
    }
    return thread->tail.count ? &thread->tail.slots[thread->tail.next++] : NULL;
}

void taut_budget_store_chunk(struct taut_thread *thread)
{
    struct taut_slot *slot = NULL;

    if (taut_process.is_out_of_room)
        return;
    if (thread->tail.reached || !take_from_head(thread)) {
        thread->tail.reached = true;
        slot = next_tail_slot(thread);
        if (!slot)
            return;
    }
    taut_process_check_write(taut_live_write_chunk(thread->live, &taut_process.file, slot));
}

/* A program that starts threads without end must not outgrow the budget by their last chunks. */
bool taut_budget_keeps_last_chunk(struct taut_thread *thread)
{
    return !taut_process.is_out_of_room &&
           (thread->live->thread == 0 || thread->tail.count > 0 || take_from_head(thread));
}

void taut_budget_release(struct taut_thread *thread)
{
    if (thread->tail.slots)
        munmap(thread->tail.slots, MAX_TAIL_SLOTS * sizeof *thread->tail.slots);
}
