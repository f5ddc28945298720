/*
 * Folded stacks: a line for each call path, with the nanoseconds spent in its last frame, summed
 * over all threads. Samples take their time out of the region that they fell in, so the lines add
 * up to the threads' lives. The work of devices is beside them, under a frame for its queue.
 */
#include <string.h>

#include "tools/export/export.h"
#include "tools/pair_keys.h"
#include "tools/read/rows.h"

#define SAMPLES_FRAME "[sampled]"

struct frame {
    guint32 caller; /* 0, which is no frame, for a program */
    GQuark name;
    guint64 time;
};

struct tree {
    const struct run *run;
    GArray *frames;
    GHashTable *indexes; /* by caller and name */
    GQuark *region_names;
};

static struct frame *frame_at(const struct tree *tree, guint32 index)
{
    return &g_array_index(tree->frames, struct frame, index);
}

static GQuark frame_name(const char *name)
{
    g_autofree char *unsplit = g_strdelimit(g_strdup(*name ? name : "?"), ";", ':');

    return g_quark_from_string(unsplit);
}

static guint32 frame_under(struct tree *tree, guint32 caller, GQuark name)
{
    guint32 index = GPOINTER_TO_UINT(g_hash_table_lookup(tree->indexes, pair_key(caller, name)));

    if (!index) {
        index = tree->frames->len;
        g_array_append_vals(tree->frames, &(struct frame){caller, name, 0}, 1);
        g_hash_table_insert(tree->indexes, pair_key(caller, name), GUINT_TO_POINTER(index));
    }
    return index;
}

static guint32 region_under(struct tree *tree, guint32 caller, guint32 region)
{
    if (!tree->region_names[region])
        tree->region_names[region] = frame_name(run_region(tree->run, region)->name);
    return frame_under(tree, caller, tree->region_names[region]);
}

static guint32 sample_under(struct tree *tree, guint32 frame, const GArray *samples, guint32 index)
{
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(guint32));

    for (; index != SAMPLE_NO_CALLER; index = g_array_index(samples, struct sample, index).caller)
        g_array_append_val(stack, g_array_index(samples, struct sample, index).region);
    frame = frame_under(tree, frame, g_quark_from_static_string(SAMPLES_FRAME));
    for (guint i = stack->len; i-- > 0;)
        frame = region_under(tree, frame, g_array_index(stack, guint32, i));
    return frame;
}

/* A sample stands for a whole period, so those of a row may claim more than the row lasted. */
static void add_samples(struct tree *tree, const struct figures *figures, const guint32 *frame_of)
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
        guint32 frame = sample_under(tree, frame_of[sample->row], figures->samples, i);

        frame_at(tree, frame)->time += (guint64)time;
        claimed[sample->row] = MAX(claimed[sample->row] - (double)sample->time, 1);
        row->exclusive -= time;
    }
    g_free(claimed);
}

static void add_thread(struct tree *tree, const struct thread *thread, struct figures *figures)
{
    figures_read(tree->run, thread, figures);

    const struct row *rows = (struct row *)figures->rows->data;
    guint32 *frame_of = g_new(guint32, figures->rows->len);

    frame_of[0] = frame_under(tree, 0, frame_name(thread->process->program));
    for (guint i = 1; i < figures->rows->len; i++)
        frame_of[i] = region_under(tree, frame_of[rows[i].parent], rows[i].region);
    add_samples(tree, figures, frame_of);
    for (guint i = 0; i < figures->rows->len; i++)
        frame_at(tree, frame_of[i])->time += (guint64)MAX(rows[i].exclusive, 0);
    g_free(frame_of);
}

static void add_device(struct tree *tree, const struct thread *lane, GArray *rows)
{
    guint32 queue = frame_under(tree, 0, frame_name(lane->name));

    rows_read(tree->run, lane, rows);
    for (guint i = 1; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        guint32 frame = region_under(tree, queue, row->region);

        frame_at(tree, frame)->time += (guint64)row->exclusive;
    }
}

static void write_line(const struct tree *tree, guint32 index, GPtrArray *names,
                       struct output *output)
{
    g_ptr_array_set_size(names, 0);
    for (guint32 at = index; at; at = frame_at(tree, at)->caller)
        g_ptr_array_add(names, (char *)g_quark_to_string(frame_at(tree, at)->name));
    for (guint i = names->len; i-- > 0;) {
        output_write(output, names->pdata[i], strlen(names->pdata[i]));
        output_write(output, i ? ";" : " ", 1);
    }
    output_printf(output, "%" G_GUINT64_FORMAT "\n", frame_at(tree, index)->time);
}

static bool write_stacks(struct export *export, GError **error)
{
    struct output *output = export_open(export, export->name, error);

    if (!output)
        return false;

    const struct run *run = export->run;
    g_autoptr(GArray) frames = g_array_new(FALSE, TRUE, sizeof(struct frame));
    g_autoptr(GHashTable) indexes = g_hash_table_new(pair_hash, NULL);
    GQuark *region_names = g_new0(GQuark, run->regions->len);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    struct tree tree = {run, g_array_set_size(frames, 1), indexes, region_names};
    struct figures figures = figures_new();

    for (guint i = 0; i < run->threads->len; i++)
        add_thread(&tree, run->threads->pdata[i], &figures);
    for (guint i = 0; i < run->lines->len; i++)
        if (((const struct thread *)run->lines->pdata[i])->lane == TAUT_LANE_DEVICE)
            add_device(&tree, run->lines->pdata[i], figures.rows);
    figures_clear(&figures);
    g_free(region_names);
    for (guint32 i = 1; i < frames->len; i++)
        if (frame_at(&tree, i)->time)
            write_line(&tree, i, names, output);
    return true;
}

const struct exporter exporter_folded = {
    .name = "folded",
    .file = "stacks.folded",
    .viewer = "flame-graph tools",
    .write = write_stacks,
};
