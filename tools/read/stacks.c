#include "tools/read/stacks.h"

#include "tools/pair_keys.h"

#define SAMPLES_FRAME "[sampled]"

struct stacks *stacks_new(const struct run *run, guint most_frames)
{
    struct stacks *stacks = g_new(struct stacks, 1);

    *stacks =
        (struct stacks){g_array_new(FALSE, TRUE, sizeof(struct stack_frame)), most_frames, run,
                        g_hash_table_new(pair_hash, NULL), g_new0(GQuark, run->regions->len)};
    g_array_set_size(stacks->frames, 1);
    return stacks;
}

void stacks_free(struct stacks *stacks)
{
    g_array_unref(stacks->frames);
    g_hash_table_unref(stacks->indexes);
    g_free(stacks->region_names);
    g_free(stacks);
}

static guint32 frame_under(struct stacks *stacks, guint32 caller, GQuark name, guint32 region)
{
    guint32 index = GPOINTER_TO_UINT(g_hash_table_lookup(stacks->indexes, pair_key(caller, name)));

    if (index)
        return index;
    if (caller && stacks->frames->len >= stacks->most_frames)
        return caller;
    index = stacks->frames->len;
    g_array_append_vals(stacks->frames, &(struct stack_frame){caller, region, name, 0}, 1);
    g_hash_table_insert(stacks->indexes, pair_key(caller, name), GUINT_TO_POINTER(index));
    return index;
}

static guint32 region_under(struct stacks *stacks, guint32 caller, guint32 region)
{
    if (!stacks->region_names[region])
        stacks->region_names[region] = g_quark_from_string(run_region(stacks->run, region)->name);
    return frame_under(stacks, caller, stacks->region_names[region], region);
}

static guint32 sample_under(struct stacks *stacks, guint32 frame, const GArray *samples,
                            guint32 index)
{
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(guint32));

    for (; index != SAMPLE_NO_CALLER; index = g_array_index(samples, struct sample, index).caller)
        g_array_append_val(stack, g_array_index(samples, struct sample, index).region);
    frame = frame_under(stacks, frame, g_quark_from_static_string(SAMPLES_FRAME), 0);
    for (guint i = stack->len; i-- > 0;)
        frame = region_under(stacks, frame, g_array_index(stack, guint32, i));
    return frame;
}

/* A sample stands for a whole period, so those of a row may claim more than the row lasted. */
static void add_samples(struct stacks *stacks, const struct figures *figures,
                        const guint32 *frame_of)
{
    const struct sample *samples = (struct sample *)figures->samples->data;
    struct row *rows = (struct row *)figures->rows->data;
    double *claimed = g_new0(double, figures->rows->len);

    for (guint i = 0; i < figures->samples->len; i++)
        claimed[samples[i].row] += (double)samples[i].time;
    for (guint i = 0; i < figures->samples->len; i++) {
        const struct sample *sample = &samples[i];
        struct row *row = &rows[sample->row];

        if (sample->time <= 0)
            continue;

        double share = MIN((double)row->exclusive / claimed[sample->row], 1);
        gint64 time = CLAMP((gint64)((double)sample->time * share), 0, row->exclusive);
        guint32 frame = sample_under(stacks, frame_of[sample->row], figures->samples, i);

        stacks_frame(stacks, frame)->time += (guint64)time;
        claimed[sample->row] = MAX(claimed[sample->row] - (double)sample->time, 1);
        row->exclusive -= time;
    }
    g_free(claimed);
}

/* A device's work is beside the threads', under a frame for its queue. */
static void add_device(struct stacks *stacks, const struct thread *lane)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct row));
    guint32 queue = frame_under(stacks, 0, g_quark_from_string(lane->name), 0);

    rows_read(stacks->run, lane, rows);
    for (guint i = 1; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        guint32 frame = region_under(stacks, queue, row->region);

        stacks_frame(stacks, frame)->time += (guint64)row->exclusive;
    }
}

void stacks_add(struct stacks *stacks, const struct thread *thread, struct figures *figures)
{
    const struct row *rows = (struct row *)figures->rows->data;
    guint32 *frame_of = g_new(guint32, figures->rows->len);

    frame_of[0] = frame_under(stacks, 0, g_quark_from_string(thread->process->program), 0);
    for (guint i = 1; i < figures->rows->len; i++)
        frame_of[i] = region_under(stacks, frame_of[rows[i].parent], rows[i].region);
    add_samples(stacks, figures, frame_of);
    for (guint i = 0; i < figures->rows->len; i++)
        stacks_frame(stacks, frame_of[i])->time += (guint64)MAX(rows[i].exclusive, 0);
    g_free(frame_of);
    for (const struct thread *lane = thread->first_lane; lane; lane = lane->next_lane)
        if (lane->lane == TAUT_LANE_DEVICE)
            add_device(stacks, lane);
}
