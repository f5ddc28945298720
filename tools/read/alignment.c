/* Puts the nodes' clocks side by side, and finds the moment at which the run began. */
#include "tools/read/source.h"

/* How far wrong the wall clock of a node may be and its messages still be paired. */
#define UNPROBED_ERROR ((gint64)10 * 1000 * 1000 * 1000)

static gint64 time_of(const struct process *process, guint64 ticks, guint64 origin)
{
    const struct node_source *node = (const struct node_source *)process->node;
    struct clock_line line = node_clock_ticks(
        &node->clock, process->source->block.started.is_counter, origin - node->shift);

    return clock_time(&line, ticks);
}

/*
 * MPI_Init is a barrier in all but name. If one node's clock has it over before another's has it
 * begun, the clock is wrong, and the ends of MPI_Init are a better guide.
 */
static void align_by_init(struct run *run, const struct process *reference, guint64 origin)
{
    gint64 start = time_of(reference, reference->source->block.init_start, origin);
    gint64 end = time_of(reference, reference->source->block.init_end, origin);

    for (guint i = 0; i < run->processes->len; i++) {
        const struct process *process = run->processes->pdata[i];
        const struct taut_process_block *block = &process->source->block;
        struct node_source *node = (struct node_source *)process->node;

        if (process->world != reference->world || process->node == reference->node ||
            node->node.probed || node->shift)
            continue;

        gint64 own_end = time_of(process, block->init_end, origin);

        if (own_end < start || time_of(process, block->init_start, origin) > end) {
            node->shift = (guint64)(end - own_end);
            run_note(run, "the clock of %s is off by %.3f s; it was aligned at the end of MPI_Init",
                     node->node.name, (double)(own_end - end) / 1e9);
        }
    }
}

guint64 source_align_nodes(struct run *run)
{
    const struct process *reference = NULL;
    gint64 earliest = G_MAXINT64;

    for (guint i = 0; i < run->nodes->len; i++) {
        struct node_source *node = run->nodes->pdata[i];
        const struct sample_span *probes = &node->clock.probes;

        node->node.probed = probes->first.reference_ns;
        if (run->nodes->len > 1)
            node->node.clock_error =
                node->node.probed ? MAX(probes->first.round_trip_ns, probes->last.round_trip_ns) / 2
                                  : UNPROBED_ERROR;
    }
    if (run->processes->len == 0)
        return 0;

    guint64 origin =
        ((const struct process *)run->processes->pdata[0])->source->block.started.realtime_ns;

    for (guint i = 0; i < run->processes->len; i++) {
        const struct process *process = run->processes->pdata[i];

        if (process->uses_mpi && (!reference || process->node->probed > reference->node->probed))
            reference = process;
    }
    if (reference)
        align_by_init(run, reference, origin);
    for (guint i = 0; i < run->processes->len; i++) {
        const struct process *process = run->processes->pdata[i];

        earliest = MIN(earliest, time_of(process, process->source->block.started.ticks, origin));
    }
    return origin + (guint64)earliest;
}
