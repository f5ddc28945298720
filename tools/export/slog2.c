/* SLOG2 2.0.6, for Jumpshot: calls become states, messages arrows, and readings events. */
#include "tools/export/arguments.h"
#include "tools/export/digits.h"
#include "tools/export/export.h"
#include "tools/export/slog2/legend.h"
#include "tools/export/slog2/line_maps.h"
#include "tools/export/slog2/tree.h"
#include "tools/units.h"

enum {
    HEADER_BYTES = 108,
    MOST_DETAILS = MOST_STRING_BYTES - 2, /* the info's length counts the string's too */
    NUMBERS_ROOM = 128,
};

/* Blocks must stay under 2 GiB, and Jumpshot holds the previews of some thirty nodes at once. */
static const struct slog2_limits usual_limits = {
    .least_leaf_bytes = 64 << 10,
    .most_leaf_bytes = 8 << 20,
    .node_bytes = 1 << 30,
    .preview_entries = {[LAYER_ARROWS_AND_EVENTS] = 1 << 13, [LAYER_STATES] = 1 << 16},
};

struct open_scope {
    guint32 category;
    gint64 covered_before;
};

struct line {
    GArray *scopes;
    gint64 covered; /* by the states that have ended, each moment counted once */
};

struct slog2 {
    struct sink sink;
    struct export *export;
    const struct run *run;
    struct output *output;
    const struct slog2_limits *limits;
    struct time_tree *tree;
    struct line *lines;
    struct weight *weights; /* by category */
    guint64 left_out, cut_details;
    guint8 info[2 + MOST_DETAILS + NUMBERS_ROOM];
};

/* Its info is in `slog2->info`, up to `info_end`. */
static inline void add(struct slog2 *slog2, struct drawable *drawable, const guint8 *info_end)
{
    drawable->info_size = (guint16)(info_end - slog2->info);
    if (G_LIKELY(time_tree_add(slog2->tree, drawable, slog2->info)))
        weight_add(&slog2->weights[drawable->category], drawable);
    else
        slog2->left_out++;
}

static inline guint8 *put_detail(guint8 *out, const char *name, guint64 value)
{
    return put_text(put_number(put_text(out, name), value), " ");
}

/* Takes at most one character more than the info can hold, so that a cut is noticed. */
static guint8 *put_name(const struct slog2 *slog2, guint8 *out, const char *name)
{
    const guint8 *end = slog2->info + 2 + MOST_DETAILS + sizeof(gunichar);

    return out < end ? mempcpy(out, name, strnlen(name, (gsize)(end - out))) : out;
}

static guint8 *put_polls(const struct slog2 *slog2, guint8 *out, const struct call *call)
{
    out = put_detail(out, "polling_ns=", (guint64)call->polling_time);
    for (guint i = 0; i < call->poll_count && out <= slog2->info + 2 + MOST_DETAILS; i++) {
        out = put_name(slog2, out, run_region(slog2->run, call->polls[i].region)->name);
        out = put_detail(out, "=", call->polls[i].calls);
    }
    return out;
}

static inline guint8 *put_argument(guint8 *out, enum argument name, guint64 value)
{
    const char *word = name == SENT ? "sent" : name == RECEIVED ? "received" : argument_names[name];

    return put_detail(put_text(out, word), "=", value);
}

/* One string, as a category's values have fixed types but its calls need not have all of them. */
static inline guint8 *describe(struct slog2 *slog2, const struct call *call)
{
    guint8 *text = slog2->info + 2, *out = text;

    if (call->type == CALL_CLOSES)
        out = call->form == CALL_UNFINISHED ? put_text(out, "unfinished ") : out;
    else if (G_UNLIKELY(call->form == CALL_POLLING))
        out = put_polls(slog2, out, call);
    else
        out = put_arguments(out, call, put_argument);
    if (G_UNLIKELY(call->file))
        out = put_text(
            put_name(slog2, put_name(slog2, out, "file="), slog2->run->files->pdata[call->file]),
            " ");

    gsize whole = (gsize)(out - text) - (out > text);
    gsize length = fitting_length((const char *)text, whole, MOST_DETAILS);

    slog2->cut_details += length < whole;
    return put_16(slog2->info, (guint16)length) + length;
}

static void enter(struct sink *sink, const struct thread *thread, const struct call *call,
                  G_GNUC_UNUSED struct message *const *sent, G_GNUC_UNUSED guint count)
{
    struct slog2 *slog2 = (struct slog2 *)sink;

    if (call->type != CALL_OPENS)
        return;

    struct line *line = &slog2->lines[thread->index];
    struct open_scope scope = {category_of_label(slog2->run, export_label(call)), line->covered};

    g_array_append_val(line->scopes, scope);
}

static inline void add_state(struct slog2 *slog2, const struct thread *thread,
                             const struct call *call)
{
    struct line *line = &slog2->lines[thread->index];
    struct drawable state = {
        .start = call->start,
        .end = call->end,
        .exclusive = call->end - call->start,
        .category = category_of_label(slog2->run, export_label(call)),
        .from = thread->index,
        .to = thread->index,
        .shape = SHAPE_STATE,
    };

    if (call->type == CALL_CLOSES) {
        struct open_scope scope =
            g_array_index(line->scopes, struct open_scope, --line->scopes->len);

        state.category = scope.category;
        state.exclusive -= line->covered - scope.covered_before;
    }
    line->covered += state.exclusive;
    add(slog2, &state, describe(slog2, call));
}

static void leave(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *received, guint count)
{
    struct slog2 *slog2 = (struct slog2 *)sink;

    add_state(slog2, thread, call);
    for (guint i = 0; i < count; i++) {
        struct drawable arrow = {
            .start = received[i]->sent_at,
            .end = call->end,
            .category = CATEGORY_OF_MESSAGES,
            .from = received[i]->sender_line,
            .to = thread->index,
            .shape = SHAPE_ARROW,
        };

        add(slog2, &arrow,
            put_64(put_64(slog2->info, (guint64)received[i]->tag), received[i]->bytes));
    }
}

static void value(struct sink *sink, const struct thread *thread, const struct call *call)
{
    struct slog2 *slog2 = (struct slog2 *)sink;
    struct drawable event = {
        .start = call->start,
        .end = call->start,
        .category = category_of_counter(call->counter),
        .from = thread->index,
        .to = thread->index,
        .shape = SHAPE_EVENT,
    };

    add(slog2, &event, put_double(slog2->info, call->value));
}

struct sink *slog2_begin_within(struct export *export, const struct slog2_limits *limits,
                                GError **error)
{
    const struct run *run = export->run;
    struct output *output = export_open(export, export->name, error);

    if (!output)
        return NULL;

    struct slog2 *slog2 = g_new(struct slog2, 1);

    *slog2 = (struct slog2){
        .sink = {enter, leave, value, NULL, 0},
        .export = export,
        .run = run,
        .output = output,
        .limits = limits,
        .lines = g_new0(struct line, run->lines->len),
        .weights = g_new0(struct weight, category_count(run)),
        .tree = time_tree_new(output, export->options->from, limits),
    };
    for (guint i = 0; i < run->lines->len; i++)
        slog2->lines[i].scopes = g_array_new(FALSE, FALSE, sizeof(struct open_scope));
    export_prefetch_lines(export, slog2->lines, sizeof *slog2->lines);
    output_write(output, (guint8[HEADER_BYTES]){0}, HEADER_BYTES);
    return &slog2->sink;
}

static struct sink *begin(struct export *export, GError **error)
{
    return slog2_begin_within(export, &usual_limits, error);
}

static void remark_on_losses(const struct slog2 *slog2, const struct time_tree_outcome *tree)
{
    if (slog2->left_out)
        export_remark(slog2->export, "states, arrows and events left out: %s, past %s at one time",
                      units_count(slog2->left_out).text,
                      units_bytes(slog2->limits->node_bytes).text);
    if (slog2->cut_details)
        export_remark(slog2->export, "details of calls cut to %s bytes: %s",
                      units_count(MOST_DETAILS).text, units_count(slog2->cut_details).text);
    if (tree->has_trimmed_preview)
        export_remark(slog2->export,
                      "previews show only the busiest routes and states; zoom in for all");
}

static bool complete(struct slog2 *slog2, GError **error)
{
    static const char version[] = "SLOG 2.0.6";
    const struct export_options *options = slog2->export->options;
    gint64 until = MIN(options->until ? options->until : G_MAXINT64, slog2->run->elapsed);
    struct time_tree_outcome tree;
    gint64 length = time_tree_finish(slog2->tree, until, &tree);
    struct extent legend = legend_write(slog2->export, slog2->output, slog2->weights, length);
    struct extent maps = line_maps_write(slog2->run, slog2->output);
    guint64 largest = MAX(MAX(tree.largest_node, tree.directory.size), MAX(legend.size, maps.size));

    if (largest > G_MAXINT32)
        return fail(error, "cannot write %s: a part of it takes %s, and SLOG2 allows 2 GiB",
                    slog2->export->name, units_bytes(largest).text);

    guint8 header[HEADER_BYTES] = {0};
    guint8 *out = put_text(put_16(header, sizeof version - 1), version);

    out = put_32(put_16(out, TREE_CHILDREN), (guint32)slog2->limits->least_leaf_bytes);
    out = put_32(put_16(out, (guint16)tree.depth), (guint32)largest);
    out = put_pointer(put_pointer(out, legend), (struct extent){0}); /* no methods */
    put_pointer(put_pointer(put_pointer(out, maps), tree.root), tree.directory);
    output_patch(slog2->output, 0, header, sizeof header);
    remark_on_losses(slog2, &tree);
    return true;
}

static bool end(struct sink *sink, bool is_abandoned, GError **error)
{
    struct slog2 *slog2 = (struct slog2 *)sink;
    bool is_good = is_abandoned || complete(slog2, error);

    for (guint i = 0; i < slog2->run->lines->len; i++)
        g_array_unref(slog2->lines[i].scopes);
    time_tree_free(slog2->tree);
    g_free(slog2->lines);
    g_free(slog2->weights);
    g_free(slog2);
    return is_good;
}

const struct exporter exporter_slog2 = {"slog2", "trace.slog2", "Jumpshot", .begin = begin,
                                        .end = end};
