/* The run's lists of threads and lanes, and leaving ranks out of them. */
#include <stdlib.h>

#include "runtime/record/rank_ranges.h"
#include "tools/read/source.h"

static int by_recorded_number(const void *wanted, const void *element)
{
    guint32 number = *(const guint32 *)wanted;
    guint32 found = (*(struct thread *const *)element)->source->number;

    return COMPARE(number, found);
}

static struct thread *owner_of(const struct thread *lane)
{
    const GPtrArray *threads = lane->process->threads;
    struct thread **found = bsearch(&lane->source->owner, threads->pdata, threads->len,
                                    sizeof *threads->pdata, by_recorded_number);

    return found ? *found : lane->process->main_thread;
}

static char *name_of(const struct thread *thread)
{
    if (thread->lane == TAUT_LANE_NONE)
        return g_strdup_printf("thread %u", thread->number);
    return g_strdup_printf("%s of thread %u",
                           thread->lane == TAUT_LANE_SAMPLES      ? "samples"
                           : thread->lane == TAUT_LANE_CATEGORIES ? "categories"
                                                                  : "readings",
                           thread->owner->number);
}

static void add_to(GPtrArray *list, struct run *run, struct thread *thread)
{
    thread->index = list->len;
    if (!thread->name)
        thread->name = name_of(thread);
    run->event_count += thread->event_count;
    g_ptr_array_add(list, thread);
}

static void list_process(struct run *run, struct process *process)
{
    guint number = 0;

    for (guint i = 0; i < process->threads->len; i++) {
        struct thread *thread = process->threads->pdata[i];

        /* Another tool's numbers are kept, gaps and all. */
        if (!run->is_imported)
            thread->number = number++;
        thread->first_lane = NULL;
        add_to(run->lines, run, thread);
        g_ptr_array_add(run->threads, thread);
    }
    for (guint i = 0; i < process->lanes->len; i++) {
        struct thread *lane = process->lanes->pdata[i];

        lane->owner = owner_of(lane);
        lane->next_lane = lane->owner->first_lane;
        lane->owner->first_lane = lane;
        if (lane->lane != TAUT_LANE_READINGS)
            lane->number = number++;
        add_to(lane->lane == TAUT_LANE_READINGS ? run->readings : run->lines, run, lane);
    }
}

void source_list_lines(struct run *run)
{
    g_ptr_array_set_size(run->threads, 0);
    g_ptr_array_set_size(run->lines, 0);
    g_ptr_array_set_size(run->readings, 0);
    run->event_count = 0;
    for (guint i = 0; i < run->processes->len; i++) {
        struct process *process = run->processes->pdata[i];

        process->index = i;
        list_process(run, process);
    }
    for (guint i = 0; i < run->readings->len; i++)
        ((struct thread *)run->readings->pdata[i])->index += run->lines->len;
}

bool run_keep_ranks(struct run *run, const char *ranks, GError **error)
{
    struct process **all = (struct process **)run->processes->pdata;
    guint kept = 0;

    for (guint i = 0; i < run->processes->len; i++) {
        if (taut_ranks_include(ranks, (gint32)all[i]->rank)) {
            all[kept++] = all[i];
        } else {
            all[i]->is_left_out = true;
            g_ptr_array_add(run->source->dropped, all[i]);
        }
    }
    run->processes->len = kept;
    source_list_lines(run);
    return kept ||
           fail(error, "%s has none of the ranks %s; it has %u", run->dir, ranks, run->rank_count);
}
