#include "tools/export/selection.h"

#include "tools/pair_keys.h"
#include "tools/units.h"

/* Lengths are counted in 32 steps for each power of two. */
enum { STEP_BITS = 5, STEPS = 1 << STEP_BITS, BUCKETS = 64 * STEPS };

/* Where a trace is thinned, a counter keeps about this many readings on each line. */
enum { THINNED_READINGS = 500 };

enum verdict { UNWANTED, WANTED, LONG, VERDICT_BITS = 2, VERDICTS_IN_BYTE = 4 };

struct line {
    GByteArray *verdicts; /* on its scopes, in the order of their opening; found by a pass ahead */
    guint64 scopes_opened;
    guint shown_depth, depth;
    bool shows_leaf;
};

struct selection {
    struct sink sink;
    struct sink *behind;
    struct export *export;
    gint64 from, until, shortest;
    struct line *lines;
    GPtrArray *messages;
    GHashTable *next_readings; /* by line and counter */

    guint64 whole_left; /* calls that will still be shown whatever their length */
    gint64 whole_until;
    gint64 long_enough; /* for a later call to be shown */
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

static inline enum verdict judge(const struct selection *selection, const struct call *call)
{
    gint64 length = call->end - call->start;

    if (length < selection->shortest || call->end < selection->from ||
        call->start > selection->until)
        return UNWANTED;
    return length >= selection->long_enough ? LONG : WANTED;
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
            if (call->type != CALL_OPENS && judge(selection, call))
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
    selection->long_enough = least_length(bucket);
}

static GByteArray *judge_scopes(const struct selection *selection, const struct thread *thread)
{
    GByteArray *verdicts = g_byte_array_new();
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(guint64));
    struct decoder decoder;
    struct export *export = selection->export;
    guint64 count = 0;

    decoder_init(&decoder, export->run, thread);
    for (guint64 done = 0; !export_gives_up_at(export, done) && decoder_next(&decoder); done++) {
        if (decoder.call.type == CALL_OPENS) {
            if (count % VERDICTS_IN_BYTE == 0)
                g_byte_array_append(verdicts, (guint8[]){0}, 1);
            if (decoder.call.depth >= open->len)
                g_array_set_size(open, decoder.call.depth + 1u);
            g_array_index(open, guint64, decoder.call.depth) = count++;
        } else if (decoder.call.type == CALL_CLOSES) {
            guint64 scope = g_array_index(open, guint64, decoder.call.depth);

            verdicts->data[scope / VERDICTS_IN_BYTE] |= judge(selection, &decoder.call)
                                                        << scope % VERDICTS_IN_BYTE * VERDICT_BITS;
        }
    }
    decoder_clear(&decoder);
    return verdicts;
}

static enum verdict next_verdict(const struct selection *selection, struct line *line,
                                 const struct thread *thread)
{
    guint64 scope = line->scopes_opened++;

    if (!line->verdicts)
        line->verdicts = judge_scopes(selection, thread);
    if (scope / VERDICTS_IN_BYTE >= line->verdicts->len)
        return UNWANTED;
    return line->verdicts->data[scope / VERDICTS_IN_BYTE] >>
               scope % VERDICTS_IN_BYTE * VERDICT_BITS &
           ((1 << VERDICT_BITS) - 1);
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
    if (G_LIKELY(call->start >= selection->from && call->end <= selection->until))
        return call;
    *copy = *call;
    copy->start = CLAMP(call->start, selection->from, selection->until);
    copy->end = CLAMP(call->end, selection->from, selection->until);
    return copy;
}

static void enter(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *sent, guint count)
{
    struct selection *selection = (struct selection *)sink;
    struct line *line = &selection->lines[thread->index];
    bool opens = call->type == CALL_OPENS;
    enum verdict verdict = opens ? next_verdict(selection, line, thread) : judge(selection, call);
    /* Only a scope that is too short hides its calls, which are shorter still. */
    bool is_shown = takes(selection, verdict, call->start) && line->shown_depth == line->depth;
    bool is_sent_inside =
        call->start >= selection->from && !selection->export->options->omits_messages;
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
    for (guint i = 0; i < count && call->end <= selection->until; i++)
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

    if (selection->long_enough)
        return !selection->whole_left && call->end - call->start < selection->long_enough;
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

    if (call->start < selection->from || call->start > selection->until)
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
        .from = options->from,
        .until = options->until ? options->until : G_MAXINT64,
        .shortest = options->shortest,
        .lines = g_new0(struct line, export->run->lines->len),
        .messages = g_ptr_array_new(),
        .next_readings = g_hash_table_new(pair_hash, NULL),
        .whole_left = G_MAXUINT64,
    };
    export_prefetch_lines(export, selection->lines, sizeof *selection->lines);
    if (is_tight)
        plan_thinning(selection, options->viewer_calls);
    return selection;
}

static void remark_on_choice(struct export *export)
{
    const struct export_options *options = export->options;

    if (options->from || options->until)
        export_remark(export, "only from %s to %s", units_time(options->from).text,
                      options->until ? units_time(options->until).text : "the end");
    if (options->shortest)
        export_remark(export, "only calls of %s or more", units_time(options->shortest).text);
}

void selection_end(struct selection *selection)
{
    struct export *export = selection->export;

    remark_on_choice(export);
    if (selection->shown < selection->wanted) {
        export->thinned_from = selection->whole_until;
        export->thinning = g_strdup_printf(
            "thinned to %s of %s calls: all up to %s, then those of %s or more",
            units_count(selection->shown).text, units_count(selection->wanted).text,
            units_time(selection->whole_until).text, units_time(selection->long_enough).text);
        export_remark(export, "%s", export->thinning);
    }
    for (guint i = 0; i < export->run->lines->len; i++)
        g_clear_pointer(&selection->lines[i].verdicts, g_byte_array_unref);
    g_free(selection->lines);
    g_ptr_array_unref(selection->messages);
    g_hash_table_unref(selection->next_readings);
    g_free(selection);
}
