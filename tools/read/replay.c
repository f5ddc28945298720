#include "tools/read/replay.h"

#include "tools/read/agenda.h"
#include "tools/read/arena.h"
#include "tools/read/pairing.h"

enum {
    PROGRESS_CALLS = 1 << 16,
    FADE_SHIFT = 10,         /* a delay fades by a thousandth of the time that passes */
    LEEWAY_NS = 1000 * 1000, /* by which a call may come early; well below the patience */
    FORESIGHT_LAG = 5,       /* the events between two steps of prefetching */
};

/* Beyond the clocks' known error: for drift that is not steady. */
#define PATIENCE_BASE ((gint64)10 * 1000 * 1000)
#define PATIENCE_SHARE 100000

static const struct message_list no_messages;

enum phase { BEFORE_CALL, IN_CALL, WAITING };

struct cursor {
    enum phase phase;
    guint index, process;
    bool has_ended, may_hurry;
    gint64 delay;
    gint64 delayed_since; /* the uncorrected time at which `delay` held */
    const struct thread *thread;
    const struct cursor *next_readings; /* a chain, from a line through its lanes of readings */
    struct decoder decoder;
    gint64 *opened; /* when each open scope began, as corrected */
    guint opened_room;
    GList among_waiting;
} __attribute__((aligned(CACHE_LINE)));

struct merge {
    struct run *run;
    struct replay *replay;
    struct pairing *pairing;
    struct arena arena;
    struct cursor *cursors;
    guint count;
    struct agenda agenda;
    GQueue waiting;
    gint64 patience;
    guint64 calls_done;
    struct burst *burst;
};

bool sink_allows_any(G_GNUC_UNUSED const struct sink *sink,
                     G_GNUC_UNUSED const struct thread *thread,
                     G_GNUC_UNUSED const struct call *call)
{
    return true;
}

static inline void schedule(struct merge *merge, const struct cursor *cursor, gint64 time)
{
    agenda_set(&merge->agenda, cursor->index, time);
}

static void wake(struct merge *merge, struct cursor *cursor)
{
    if (cursor->phase != WAITING)
        return;
    g_queue_unlink(&merge->waiting, &cursor->among_waiting);
    cursor->phase = IN_CALL;
    schedule(merge, cursor, cursor->decoder.call.end);
}

/* When a trace stops, the sends that others wait for may be among those that it lacks. */
static void wake_all(struct merge *merge)
{
    while (merge->waiting.head)
        wake(merge, merge->waiting.head->data);
}

static void end_trace(struct merge *merge, struct cursor *cursor)
{
    if (cursor->has_ended || !cursor->thread->uses_mpi)
        return;
    pairing_thread_ends(merge->pairing, cursor->thread);
    cursor->has_ended = true;
    wake_all(merge);
}

static gint64 delayed(struct cursor *cursor, gint64 time)
{
    gint64 faded = (time >> FADE_SHIFT) - (cursor->delayed_since >> FADE_SHIFT);

    cursor->delay = MAX(cursor->delay - faded, 0);
    cursor->delayed_since = time;
    return time + cursor->delay;
}

static inline void delay_call(struct cursor *cursor, struct call *call)
{
    if (G_UNLIKELY(cursor->delay)) {
        call->start = delayed(cursor, call->start);
        call->end = delayed(cursor, call->end);
    }
}

/* Schedules what the decoder has just read; `has_call` is what it returned. */
static void take_up(struct merge *merge, struct cursor *cursor, bool has_call)
{
    struct call *call = &cursor->decoder.call;

    cursor->phase = BEFORE_CALL;
    if (G_UNLIKELY(!has_call)) {
        if (cursor->decoder.met_damage) {
            merge->run->is_damaged = true;
            run_note(merge->run, "part of the trace of rank %u is damaged, and shown as a gap",
                     cursor->thread->process->rank);
        }
        decoder_clear(&cursor->decoder);
        call->start = AGENDA_NEVER;
        end_trace(merge, cursor);
        schedule(merge, cursor, AGENDA_NEVER);
        return;
    }
    if (G_UNLIKELY(call->type == CALL_CLOSES) && cursor->thread->lane != TAUT_LANE_READINGS) {
        call->start = cursor->opened[call->depth];
        call->end = delayed(cursor, call->end);
        cursor->phase = IN_CALL;
        schedule(merge, cursor, call->end);
        return;
    }
    delay_call(cursor, call);
    if (G_UNLIKELY(call->region == REGION_NOT_TRACED) && cursor->thread->uses_mpi) {
        pairing_gap_begins(merge->pairing, cursor->thread);
        wake_all(merge);
    }
    schedule(merge, cursor, call->start);
}

static inline void advance(struct merge *merge, struct cursor *cursor)
{
    take_up(merge, cursor, decoder_next(&cursor->decoder));
}

static void count_call(struct merge *merge, const struct call *call)
{
    struct replay_totals *totals = &merge->replay->totals;

    if (G_LIKELY(call->form == CALL_WHOLE))
        totals->calls += run_region(merge->run, call->region)->role > REGION_OVERHEAD;
    for (guint i = 0; call->form == CALL_POLLING && i < call->poll_count; i++)
        totals->calls += call->polls[i].calls;
}

static void note_opening(struct cursor *cursor, const struct call *call)
{
    if (G_UNLIKELY(call->depth >= cursor->opened_room)) {
        cursor->opened_room = 2 * call->depth + 8;
        cursor->opened = g_renew(gint64, cursor->opened, cursor->opened_room);
    }
    cursor->opened[call->depth] = call->start;
}

static inline void give_entry(struct merge *merge, const struct cursor *cursor,
                              const struct call *call)
{
    const struct message_list *sent = &no_messages;
    const struct thread *woken;

    if (call->operation_count) {
        sent = pairing_enter(merge->pairing, cursor->thread, call, call->start);
        while (G_UNLIKELY(merge->waiting.head) && (woken = pairing_take_woken(merge->pairing)))
            wake(merge, &merge->cursors[woken->index]);
    }
    for (guint i = 0; i < merge->replay->sink_count; i++) {
        struct sink *sink = merge->replay->sinks[i];

        sink->enter(sink, cursor->thread, call, sent->items, sent->count);
    }
    if (call->operation_count && merge->replay->posted)
        pairing_tell_posts(merge->pairing, cursor->thread, merge->replay);
    if (cursor->thread->lane == TAUT_LANE_NONE || cursor->thread->lane == TAUT_LANE_DEVICE)
        count_call(merge, call);
}

static inline void give_exit(struct merge *merge, const struct cursor *cursor,
                             const struct call *call, const struct message_list *received)
{
    for (guint i = 0; i < merge->replay->sink_count; i++) {
        struct sink *sink = merge->replay->sinks[i];

        sink->leave(sink, cursor->thread, call, received->items, received->count);
    }
    merge->calls_done++;
}

static void enter(struct merge *merge, struct cursor *cursor)
{
    const struct call *call = &cursor->decoder.call;

    give_entry(merge, cursor, call);
    /* A message that such a call had sent is not in the trace, so none must wait for it. */
    if (G_UNLIKELY(call->form == CALL_UNFINISHED))
        end_trace(merge, cursor);
    if (call->type == CALL_OPENS) {
        note_opening(cursor, call);
        advance(merge, cursor);
        return;
    }
    cursor->phase = IN_CALL;
    schedule(merge, cursor, call->end);
}

static inline bool may_come_early(const struct merge *merge, const struct cursor *cursor)
{
    const struct call *call = &cursor->decoder.call;

    if (!burst_may_hold(call))
        return false;
    for (guint i = 0; i < merge->replay->sink_count; i++) {
        const struct sink *sink = merge->replay->sinks[i];

        if (!sink->allows_early(sink, cursor->thread, call))
            return false;
    }
    return true;
}

/* Plays the burst that begins with the call whose turn it is. False if there is none. */
static bool hurry(struct merge *merge, struct cursor *cursor)
{
    struct call *call = &cursor->decoder.call;
    struct burst *burst = merge->burst;
    gint64 limit = call->start + LEEWAY_NS;
    bool has_call = true;

    if (!may_come_early(merge, cursor))
        return false;
    for (const struct cursor *lane = cursor->next_readings; lane; lane = lane->next_readings)
        limit = MIN(limit, lane->decoder.call.start);
    if (call->end >= limit)
        return false;
    burst->count = 0;
    burst_add(burst, call);
    while ((has_call = decoder_next(&cursor->decoder)) && burst->count < BURST_CALLS &&
           call->end + cursor->delay < limit && may_come_early(merge, cursor)) {
        delay_call(cursor, call);
        burst_add(burst, call);
    }
    pairing_prefetch_burst(merge->pairing, cursor->index, burst);
    for (guint i = 0; i < burst->count; i++) {
        give_entry(merge, cursor, &burst->calls[i]);
        give_exit(merge, cursor, &burst->calls[i], &no_messages);
    }
    take_up(merge, cursor, has_call);
    return true;
}

/* A lane of readings has nothing else to show, not even its gaps. */
static void give_value(struct merge *merge, struct cursor *cursor)
{
    const struct thread *thread = cursor->thread;

    for (guint i = 0; i < merge->replay->sink_count; i++) {
        struct sink *sink = merge->replay->sinks[i];

        if (sink->value && cursor->decoder.call.type == CALL_VALUE)
            sink->value(sink, thread->lane == TAUT_LANE_READINGS ? thread->owner : thread,
                        &cursor->decoder.call);
    }
    advance(merge, cursor);
}

static void stretch(struct merge *merge, struct cursor *cursor, gint64 end)
{
    struct replay_totals *totals = &merge->replay->totals;
    struct call *call = &cursor->decoder.call;

    totals->stretched++;
    totals->longest_stretch = MAX(totals->longest_stretch, end - call->end);
    cursor->delayed_since = call->end - cursor->delay;
    cursor->delay += end - call->end;
    call->end = end;
    schedule(merge, cursor, end);
}

/* False if the call cannot end yet, and has been scheduled again. */
static bool may_leave(struct merge *merge, struct cursor *cursor)
{
    gint64 end = cursor->decoder.call.end, sent_at = -1;

    if (G_UNLIKELY(cursor->phase == WAITING)) {
        g_queue_unlink(&merge->waiting, &cursor->among_waiting);
        cursor->phase = IN_CALL;
        return true;
    }
    if (G_UNLIKELY(
            !pairing_is_ready(merge->pairing, cursor->thread, &cursor->decoder.call, &sent_at))) {
        cursor->among_waiting.data = cursor;
        g_queue_push_tail_link(&merge->waiting, &cursor->among_waiting);
        cursor->phase = WAITING;
        schedule(merge, cursor, end + merge->patience);
        return false;
    }
    if (G_UNLIKELY(sent_at >= end))
        stretch(merge, cursor, sent_at + 1);
    return sent_at < end;
}

static void leave(struct merge *merge, struct cursor *cursor)
{
    const struct call *call = &cursor->decoder.call;
    const struct message_list *received = &no_messages;

    if (call->operation_count) {
        if (!may_leave(merge, cursor))
            return;
        received = pairing_leave(merge->pairing, cursor->thread, call, call->end);
    }
    give_exit(merge, cursor, call, received);
    if (G_UNLIKELY(call->region == REGION_NOT_TRACED) && cursor->thread->uses_mpi)
        pairing_gap_ends(merge->pairing, cursor->thread);
    advance(merge, cursor);
}

/* Fetches the state of the lines that are about to move, each step with the one before in hand. */
static inline void foresee(struct merge *merge)
{
    const struct cursor *first = &merge->cursors[agenda_noticed(&merge->agenda, 0)];
    const struct cursor *second = &merge->cursors[agenda_noticed(&merge->agenda, FORESIGHT_LAG)];
    const struct cursor *third = &merge->cursors[agenda_noticed(&merge->agenda, 2 * FORESIGHT_LAG)];

    prefetch(first, offsetof(struct cursor, decoder.tokens));
    prefetch_object(second->thread, offsetof(struct thread, start));
    decoder_prefetch_stream(&second->decoder);
    for (guint i = 0; i < merge->replay->table_count; i++) {
        const struct sink_table *table = &merge->replay->tables[i];
        gsize item = table->is_by_process ? second->process : second->index;

        prefetch_object((const void *)((guintptr)table->items + item * table->item_size),
                        table->item_size);
    }
    if (third->phase != BEFORE_CALL)
        decoder_prefetch_next(&third->decoder);
    if (third->decoder.call.operation_count && third->index < merge->run->lines->len)
        pairing_prefetch(merge->pairing, third->index, &third->decoder.call,
                         third->phase != BEFORE_CALL);
}

static bool play(struct merge *merge, GError **error)
{
    struct replay *replay = merge->replay;
    guint64 next_progress = PROGRESS_CALLS;
    guint notices = 0;

    for (struct turn turn; (turn = agenda_first(&merge->agenda)).time != AGENDA_NEVER;) {
        struct cursor *cursor = &merge->cursors[turn.line];

        if (G_UNLIKELY(cursor->decoder.call.type == CALL_VALUE ||
                       turn.line >= merge->run->lines->len))
            give_value(merge, cursor);
        else if (cursor->phase != BEFORE_CALL)
            leave(merge, cursor);
        else if (!cursor->may_hurry || !hurry(merge, cursor))
            enter(merge, cursor);
        if (G_UNLIKELY(merge->calls_done >= next_progress) && replay->progress) {
            next_progress += PROGRESS_CALLS;
            if (!replay->progress(replay->data,
                                  (double)merge->calls_done / (double)merge->run->event_count,
                                  error))
                return false;
        }
        if (notices != merge->agenda.notice_count)
            foresee(merge);
        notices = merge->agenda.notice_count;
    }
    return true;
}

static gint64 patience_for(const struct run *run)
{
    return 2 * run_clock_error(run) + PATIENCE_BASE + run->elapsed / PATIENCE_SHARE;
}

/* The threads of a process share its channels, so theirs must keep their order. */
static void allow_hurrying(struct merge *merge)
{
    guint lines = merge->run->lines->len;
    bool is_allowed = merge->count > AGENDA_FEW_LINES || merge->replay->is_hasty;

    for (guint i = 0; i < merge->replay->sink_count; i++)
        is_allowed &= merge->replay->sinks[i]->allows_early != NULL;
    for (guint i = 0; i < lines; i++)
        merge->cursors[i].may_hurry = is_allowed && pairing_is_only_thread(merge->pairing, i);
    for (guint i = lines; i < merge->count; i++) {
        struct cursor *owner = &merge->cursors[merge->cursors[i].thread->owner->index];

        merge->cursors[i].next_readings = owner->next_readings;
        owner->next_readings = &merge->cursors[i];
    }
    merge->burst = arena_take(&merge->arena, sizeof(struct burst));
}

/* Returns how many notes a message has. */
static guint number_sinks(const struct replay *replay)
{
    guint count = 0;

    for (guint i = 0; i < replay->sink_count; i++) {
        if (replay->sinks[i]->number == SINK_WITHOUT_NOTES)
            continue;
        replay->sinks[i]->number = count;
        count += 2;
    }
    return count;
}

bool replay_run(struct run *run, struct replay *replay, GError **error)
{
    guint lines = run->lines->len, count = lines + run->readings->len;
    struct merge merge = {
        .run = run,
        .replay = replay,
        .pairing = pairing_new(run, number_sinks(replay), replay, error),
        .count = count,
        .patience = patience_for(run),
    };

    if (!merge.pairing)
        return false;
    replay->totals = (struct replay_totals){0};
    merge.cursors = arena_take(&merge.arena, count * sizeof(struct cursor));
    agenda_init(&merge.agenda, count);
    for (guint i = 0; i < count; i++) {
        merge.cursors[i].index = i;
        merge.cursors[i].thread =
            i < lines ? run->lines->pdata[i] : run->readings->pdata[i - lines];
        merge.cursors[i].process = merge.cursors[i].thread->process->index;
        decoder_init(&merge.cursors[i].decoder, run, merge.cursors[i].thread);
    }
    allow_hurrying(&merge);
    for (guint i = 0; i < count; i++)
        advance(&merge, &merge.cursors[i]);

    bool played = play(&merge, error);

    for (guint i = 0; i < count; i++) {
        decoder_clear(&merge.cursors[i].decoder);
        g_free(merge.cursors[i].opened);
    }
    agenda_clear(&merge.agenda);
    arena_clear(&merge.arena);
    pairing_free(merge.pairing);
    return played;
}
