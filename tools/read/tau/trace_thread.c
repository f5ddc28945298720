#include "tools/read/tau/trace_thread.h"

#include <string.h>

#include "runtime/record/varint.h"
#include "tools/read/tau/edf.h"

enum { ITEM_ROOM = 3 * TAUT_VARINT_MAX_BYTES, MAX_MESSAGES_IN_LEAF = 1 << 16 };

/* Returns where its further fields go. */
static inline guint8 *begin_item(struct trace_thread *state, enum item_type type, guint32 index,
                                 guint64 time)
{
    guint8 *out = spill_room(state->stream, ITEM_ROOM);

    out = taut_put_varint(out, (guint64)index << ITEM_TYPE_BITS | type);
    out = taut_put_varint(out, time - state->written);
    state->written = time;
    return out;
}

static inline void put_leaf(struct trace_thread *state, enum item_type type, guint32 region,
                            guint64 start, guint64 end)
{
    spill_commit(state->stream,
                 taut_put_varint(begin_item(state, type, region, start), end - start));
    state->written = end;
    state->message_count = 0;
    state->thread->event_count++;
}

static void put_message_leaf(struct trace_thread *state)
{
    struct digest *digest = state->digest;

    if (!digest->message_region)
        digest->message_region = import_region(digest->run, "taut", "(message)", "", 0);
    put_leaf(state, ITEM_LEAF, digest->message_region, state->messages_at, state->messages_at);
}

static void make_scope(struct trace_thread *state)
{
    guint32 region = state->timers[state->depth - 1]->index;

    spill_commit(state->stream, begin_item(state, ITEM_OPENS, region, state->entered_at));
    state->is_undecided = false;
    state->thread->has_scopes = true;
    state->thread->event_count++;
    if (state->message_count)
        put_message_leaf(state);
}

static inline void enter(struct trace_thread *state, const struct meaning *timer)
{
    if (G_UNLIKELY(state->depth == TAUT_MAX_DEPTH)) {
        state->hidden_depth++;
        state->flaws->too_deep++;
        return;
    }
    if (state->is_undecided)
        make_scope(state);
    if (G_UNLIKELY(state->depth == state->timer_room)) {
        state->timer_room = 2 * state->timer_room + 8;
        state->timers = g_renew(const struct meaning *, state->timers, state->timer_room);
    }
    if (G_UNLIKELY(timer->ends_work))
        state->work_end = state->now;
    state->timers[state->depth++] = timer;
    state->is_undecided = true;
    state->entered_at = state->now;
    state->thread->uses_mpi |= timer->is_mpi;
}

static inline void pop(struct trace_thread *state, bool is_finished)
{
    const struct meaning *timer = state->timers[--state->depth];

    if (state->is_undecided)
        put_leaf(state, is_finished ? ITEM_LEAF : ITEM_UNFINISHED_LEAF, timer->index,
                 state->entered_at, state->now);
    else
        spill_commit(
            state->stream,
            begin_item(state, is_finished ? ITEM_CLOSES : ITEM_UNFINISHED_SCOPE, 0, state->now));
    state->is_undecided = false;
    if (G_UNLIKELY(timer->begins_work) && !state->work_start)
        state->work_start = state->now;
}

static void pop_to(struct trace_thread *state, guint depth)
{
    state->flaws->misnested += state->depth - depth;
    while (state->depth > depth)
        pop(state, true);
}

/* An exit that skips inner timers closes them. */
static inline void leave(struct trace_thread *state, const struct meaning *timer)
{
    guint depth = state->depth;

    if (G_UNLIKELY(state->hidden_depth)) {
        state->hidden_depth--;
        return;
    }
    while (depth && state->timers[depth - 1]->index != timer->index)
        depth--;
    if (G_UNLIKELY(!depth)) {
        state->flaws->misnested++;
        return;
    }
    if (G_UNLIKELY(depth < state->depth))
        pop_to(state, depth);
    pop(state, true);
}

static void take_application(struct trace_thread *state, gint64 parameter)
{
    state->saw_application = true;
    state->is_in_application = parameter == TRACE_ENTRY;
    if (parameter != TRACE_ENTRY) {
        state->hidden_depth = 0;
        pop_to(state, 0);
    }
}

static inline void pass_time(struct trace_thread *state, guint64 time)
{
    if (G_UNLIKELY(!state->has_begun)) {
        state->has_begun = true;
        state->start = state->written = state->now = time;
    }
    state->now = MAX(state->now, time);
}

static void take_metadata(const struct trace_thread *state, const char *name, const char *mark)
{
    g_autofree char *key = g_strndup(name, (gsize)(mark - name));

    import_attribute(state->thread->process, key, mark + strlen(EDF_METADATA_MARK));
}

/* An MPI call stays a leaf, and its values move to its start. Another timer becomes a scope. */
static inline void put_value(struct trace_thread *state, struct meaning *event, gint64 value,
                             guint64 time)
{
    if (G_UNLIKELY(!state->is_in_application && state->depth == 0) && value == 1 &&
        strstr(event->name, EDF_METADATA_MARK)) {
        take_metadata(state, event->name, strstr(event->name, EDF_METADATA_MARK));
        return;
    }
    if (G_UNLIKELY(!event->index)) {
        g_autofree char *name = g_strstrip(g_strdup(event->name));

        event->index = import_counter(state->digest->run, name, "", event->type == MEANS_TOTAL);
    }
    pass_time(state, time);
    if (state->is_undecided && state->now > state->entered_at &&
        !state->timers[state->depth - 1]->is_mpi)
        make_scope(state);

    guint8 *out = begin_item(state, ITEM_VALUE, event->index,
                             state->is_undecided ? state->entered_at : state->now);

    spill_commit(state->stream, taut_put_varint(out, taut_zigzag(value)));
    state->thread->event_count++;
}

/* The held records were no triple, so each is a reading. */
static void release(struct trace_thread *state)
{
    put_value(state, state->held, 0, state->held_at);
    if (state->held_count == 2)
        put_value(state, state->held, state->held_value, state->held_at);
    state->held_count = 0;
}

static inline void take_value(struct trace_thread *state, struct meaning *event,
                              const struct trace_record *record)
{
    if (state->held_count && state->held == event) {
        if (state->held_count++ == 1) {
            state->held_value = record->parameter;
            state->held_at = record->time;
            return;
        }
        state->held_count = 2;
        if (G_LIKELY(record->parameter == 0)) {
            state->held_count = 0;
            put_value(state, event, state->held_value, state->held_at);
            return;
        }
    }
    if (G_UNLIKELY(state->held_count))
        release(state);
    state->held = event;
    state->held_at = record->time;
    state->held_count = record->parameter == 0;
    if (G_UNLIKELY(record->parameter))
        put_value(state, event, record->parameter, record->time);
}

/*
 * TAU writes both ends of a one-sided transfer into the origin's file, one under the other node's
 * number. Only a merged file has that end in its place.
 */
static bool is_one_sided(const struct trace_thread *state, const struct trace_record *record)
{
    return state->has_own_file && (record->node != state->node ||
                                   (state->depth && state->timers[state->depth - 1]->is_one_sided));
}

static inline void take_message(struct trace_thread *state, bool is_receive,
                                const struct trace_record *record)
{
    if (G_UNLIKELY(is_one_sided(state, record))) {
        state->flaws->one_sided++;
        return;
    }
    if (G_UNLIKELY(state->message_count == MAX_MESSAGES_IN_LEAF))
        make_scope(state);

    guint8 *out = begin_item(state, is_receive ? ITEM_RECEIVE : ITEM_SEND, 0, state->written);

    spill_commit(state->stream, taut_put_varint(out, (guint64)record->parameter));
    trace_lengths_note(state->digest->lengths, state->thread->process->rank,
                       is_receive ? state : NULL, trace_message_unpack(record->parameter));
    state->thread->uses_mpi = true;
    state->message_count++;
    state->messages_at = state->now;
    if (!state->is_undecided)
        put_message_leaf(state);
}

static void take_clock_offset(const struct trace_thread *state, const char *name, gint64 offset)
{
    g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, offset);

    import_attribute(state->thread->process, name, text);
}

void trace_thread_take(struct trace_thread *state, struct meaning *meaning,
                       const struct trace_record *record)
{
    enum meaning_type type = meaning->type;

    if (type == MEANS_VALUE) {
        take_value(state, meaning, record);
        return;
    }
    if (G_UNLIKELY(type == MEANS_NOTHING))
        return;
    if (G_UNLIKELY(state->held_count) && type != MEANS_FLUSH)
        release(state);
    if (G_UNLIKELY(record->time < state->now) && type == MEANS_TIMER)
        state->flaws->longest_step_back =
            MAX(state->flaws->longest_step_back, state->now - record->time);
    pass_time(state, record->time);
    if (type == MEANS_TIMER || type == MEANS_FLUSH) {
        if (record->parameter == TRACE_ENTRY)
            enter(state, meaning);
        else if (record->parameter == TRACE_EXIT)
            leave(state, meaning);
    } else if (type == MEANS_SEND || type == MEANS_RECEIVE) {
        take_message(state, type == MEANS_RECEIVE, record);
    } else if (type == MEANS_TOTAL) {
        put_value(state, meaning, record->parameter, record->time);
    } else if (type == MEANS_APPLICATION) {
        take_application(state, record->parameter);
    } else {
        take_clock_offset(state, meaning->name, record->parameter);
    }
}

void trace_thread_end(struct trace_thread *state, bool is_closed)
{
    bool is_whole =
        state->depth == 0 && !state->is_in_application && (state->saw_application || is_closed);

    /* Where the file was cut, so was the triple. */
    if (state->held_count && is_closed && is_whole)
        release(state);
    else if (state->held_count == 2)
        put_value(state, state->held, state->held_value, state->held_at);
    while (state->depth)
        pop(state, false);
    g_clear_pointer(&state->timers, g_free);
    state->held_count = 0;
    state->thread->is_whole = is_whole;
}
