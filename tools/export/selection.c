#include "tools/export/selection.h"

#include "tools/export/judgement.h"
#include "tools/pair_keys.h"
#include "tools/units.h"

/* Lengths are counted in 32 steps for each power of two. */
enum { STEP_BITS = 5, STEPS = 1 << STEP_BITS, BUCKETS = 64 * STEPS };

/* Where a trace is thinned, a counter keeps about this many readings on each line. */
enum { THINNED_READINGS = 500 };

struct line {
    guint shown_depth, depth;
    bool shows_leaf;
};

struct selection {
    struct sink sink;
    struct sink *behind;
    struct export *export;
    struct criteria criteria;
    struct judgement *judgement;
    struct line *lines;
    GPtrArray *messages;
    GHashTable *next_readings; /* by line and counter */

    guint64 whole_left; /* calls that will still be shown whatever their length */
    gint64 whole_until; /* after this, only those that are long enough */
    guint64 wanted, shown;
};

static guint bucket_of(guint64 length)
{
    guint shift = (guint)MAX((int)g_bit_storage(length) - 1 - STEP_BITS, 0);

    return shift * STEPS + (guint)(length >> shift);
}

static gint64 least_length(guint bucket)
{
    guint shift = bucket < 2 * STEPS ? 0 : bucket / STEPS - 1;

    return (gint64)(bucket - shift * STEPS) << shift;
}

bool selection_may_exceed(const struct run *run, guint64 limit)
{
    guint64 most = run->event_count;

    for (guint i = 0; i < run->lines->len; i++) {
        const struct thread *thread = run->lines->pdata[i];

        most += (guint64)thread->gap_count * (thread->has_scopes ? TAUT_MAX_DEPTH + 1 : 1) +
                thread->has_open_call;
    }
    return most > limit;
}

static void plan_thinning(struct selection *selection, guint64 limit)
{
    struct export *export = selection->export;
    const struct run *run = export->run;
    guint64 counts[BUCKETS] = {0}, long_calls = 0;
    guint bucket = bucket_of(4 * CLOCK_TIME_LIMIT);

    for (guint i = 0; i < run->lines->len && !export->has_given_up; i++) {
        struct decoder decoder;
        const struct call *call = &decoder.call;

        decoder_init(&decoder, run, run->lines->pdata[i]);
        for (guint64 done = 0; !export_gives_up_at(export, done) && decoder_next(&decoder); done++)
            if (call->type != CALL_OPENS && judge(&selection->criteria, call))
                counts[bucket_of((guint64)(call->end - call->start))]++;
        decoder_clear(&decoder);
    }
    while (bucket > 0 && long_calls + counts[bucket - 1] <= limit / 2)
        long_calls += counts[--bucket];

    guint64 all = long_calls;

    for (guint i = 0; i < bucket; i++)
        all += counts[i];
    if (all <= limit)
        return;
    selection->whole_left = limit - long_calls;
    selection->criteria.long_enough = least_length(bucket);
}

static inline bool takes(struct selection *selection, enum verdict verdict, gint64 time)
{
    if (verdict == UNWANTED)
        return false;
    selection->wanted++;
    if (G_LIKELY(selection->whole_left)) {
        selection->whole_left--;
        selection->whole_until = time;
    } else if (verdict != LONG) {
        return false;
    }
    selection->shown++;
    return true;
}

static inline const struct call *cut(const struct selection *selection, const struct call *call,
                                     struct call *copy)
{
    if (G_LIKELY(call->start >= selection->criteria.from && call->end <= selection->criteria.until))
        return call;
    *copy = *call;
    copy->start = CLAMP(call->start, selection->criteria.from, selection->criteria.until);
    copy->end = CLAMP(call->end, selection->criteria.from, selection->criteria.until);
    return copy;
}

static void enter(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *sent, guint count)
{
    struct selection *selection = (struct selection *)sink;
    struct line *line = &selection->lines[thread->index];
    bool opens = call->type == CALL_OPENS;
    enum verdict verdict = opens ? judgement_next(selection->judgement, thread->index)
                                 : judge(&selection->criteria, call);
    /* Only a scope that is too short hides its calls, which are shorter still. */
    bool is_shown = takes(selection, verdict, call->start) && line->shown_depth == line->depth;
    bool is_sent_inside =
        call->start >= selection->criteria.from && !selection->export->options->omits_messages;
    struct call copy;

    line->shows_leaf = is_shown;
    line->depth += opens;
    line->shown_depth += opens && is_shown;
    for (guint i = 0; i < count; i++)
        *message_note(sent[i], sink) = is_shown && is_sent_inside;
    selection->behind->number = sink->number + 1;
    if (is_shown)
        selection->behind->enter(selection->behind, thread, cut(selection, call, &copy), sent,
                                 is_sent_inside ? count : 0);
}

static void leave(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *received, guint count)
{
    struct selection *selection = (struct selection *)sink;
    struct line *line = &selection->lines[thread->index];
    bool is_shown = line->shows_leaf;
    struct call copy;

    if (call->type == CALL_CLOSES) {
        is_shown = line->shown_depth == line->depth--;
        line->shown_depth -= is_shown;
    }
    if (!is_shown)
        return;
    selection->messages->len = 0;
    for (guint i = 0; i < count && call->end <= selection->criteria.until; i++)
        if (*message_note(received[i], sink))
            g_ptr_array_add(selection->messages, received[i]);
    selection->behind->leave(selection->behind, thread, cut(selection, call, &copy),
                             (struct message **)selection->messages->pdata,
                             selection->messages->len);
}

/* Thinning says up to what time all calls are shown; after that, short ones go no further. */
static bool allows_early(const struct sink *sink, const struct thread *thread,
                         const struct call *call)
{
    const struct selection *selection = (const struct selection *)sink;
    const struct sink *behind = selection->behind;

    if (selection->criteria.long_enough)
        return !selection->whole_left && call->end - call->start < selection->criteria.long_enough;
    return behind->allows_early && behind->allows_early(behind, thread, call);
}

static bool is_reading_due(struct selection *selection, const struct thread *thread,
                           const struct call *call)
{
    gpointer key = pair_key(thread->index, call->counter);
    gint64 due = (gint64)GPOINTER_TO_SIZE(g_hash_table_lookup(selection->next_readings, key));

    if (call->start < due)
        return false;
    due = call->start + selection->export->run->elapsed / THINNED_READINGS;
    g_hash_table_insert(selection->next_readings, key, GSIZE_TO_POINTER((gsize)due));
    return true;
}

static void value(struct sink *sink, const struct thread *thread, const struct call *call)
{
    struct selection *selection = (struct selection *)sink;

    if (call->start < selection->criteria.from || call->start > selection->criteria.until)
        return;
    if (takes(selection, WANTED, call->start) || is_reading_due(selection, thread, call))
        selection->behind->value(selection->behind, thread, call);
}

struct selection *selection_new(struct export *export, bool is_thinned, struct sink *behind)
{
    const struct export_options *options = export->options;
    bool is_tight = is_thinned && selection_may_exceed(export->run, options->viewer_calls);

    if (!is_tight && !options->from && !options->until && !options->shortest &&
        !options->omits_messages && !options->omits_values)
        return NULL;

    struct selection *selection = g_new(struct selection, 1);

    *selection = (struct selection){
        .sink = {enter, leave, behind->value && !options->omits_values ? value : NULL, allows_early,
                 0},
        .behind = behind,
        .export = export,
        .criteria = {options->from, options->until ?: G_MAXINT64, options->shortest, 0},
        .lines = g_new0(struct line, export->run->lines->len),
        .messages = g_ptr_array_new(),
        .next_readings = g_hash_table_new(pair_hash, NULL),
        .whole_left = G_MAXUINT64,
    };
    export_prefetch_lines(export, selection->lines, sizeof *selection->lines);
    if (is_tight)
        plan_thinning(selection, options->viewer_calls);
    selection->judgement = judgement_new(export, &selection->criteria);
    return selection;
}

static void remark_on_choice(struct export *export)
{
    const struct export_options *options = export->options;

    if (options->until &&
        g_str_equal(units_time(options->from).text, units_time(options->until).text))
        export_remark(export, "only %s from %s on", units_time(options->until - options->from).text,
                      units_time(options->from).text);
    else if (options->from || options->until)
        export_remark(export, "only from %s to %s", units_time(options->from).text,
                      options->until ? units_time(options->until).text : "the end");
    if (options->shortest)
        export_remark(export, "only calls of %s or more", units_time(options->shortest).text);
}

bool selection_end(struct selection *selection, GError **error)
{
    struct export *export = selection->export;
    bool is_good = judgement_free(selection->judgement, error);

    remark_on_choice(export);
    if (selection->shown < selection->wanted) {
        export->thinned_from = selection->whole_until;
        export->thinning =
            g_strdup_printf("thinned to %s of %s calls: all up to %s, then those of %s or more",
                            units_count(selection->shown).text, units_count(selection->wanted).text,
                            units_time(selection->whole_until).text,
                            units_time(selection->criteria.long_enough).text);
        export_remark(export, "%s", export->thinning);
    }
    g_free(selection->lines);
    g_ptr_array_unref(selection->messages);
    g_hash_table_unref(selection->next_readings);
    g_free(selection);
    return is_good;
}
