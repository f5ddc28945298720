#include "tools/analyse/waits.h"

#include "tools/analyse/ideal_time.h"
#include "tools/analyse/late_posts.h"
#include "tools/analyse/meetings.h"
#include "tools/analyse/traced_time.h"
#include "tools/analyse/wait_traits.h"

enum {
    CLOCK_SLACK_NS = 200 * 1000, /* between nodes, beyond their known error */
};

struct open_scope {
    guint32 region;
    gint64 gain;
};

/* A member's place in a collective that it has begun. */
struct seat {
    struct meeting *meeting;
    enum wait_state state;
    bool is_root;
};

struct line {
    bool is_main, has_before;
    const struct call *call; /* that it is in, or NULL */
    struct arrival arrival;  /* at that call */
    struct late_posts posts;
    struct seat seat;
    GArray *scopes;
    guint32 scope;

    /* The probe or polls just before, in which it was waiting already. */
    struct {
        gint64 start, end;
        guint32 region, site;
    } before;
};

struct rank {
    gint64 gain;       /* how much earlier it would be here if messages took no time */
    GHashTable *seats; /* by request */
    struct arrival last_at_barrier, releaser; /* among its threads */
    gint64 released_at;
};

struct wait_search {
    struct sink sink;
    const struct run *run;
    struct profile *profile;
    struct waits *waits;
    struct traits *traits;
    struct line *lines;
    struct rank *ranks;
    guint32 *processes; /* by line */
    struct meetings *meetings;
    struct pile handovers;
    struct traced_time traced;
    GHashTable *phase_times; /* by phase and process */
    gint64 clock_slack;
};

/* What a call that is ending has waited for. */
struct verdict {
    struct arrival cause;
    enum wait_state state;
    gint64 ideal;
};

static inline struct rank *rank_of(const struct wait_search *search, const struct thread *thread)
{
    return &search->ranks[search->processes[thread->index]];
}

static inline void hand_over(struct wait_search *search, guint32 waiter, guint32 cause, gint64 time)
{
    if (waiter != cause)
        *(struct handover *)pile_push(&search->handovers) = (struct handover){time, waiter, cause};
}

/* Outside the traced time, and in a rank's other threads, nothing is gained. */
static inline bool gains(const struct wait_search *search, const struct thread *thread)
{
    return !search->traced.gaps && search->lines[thread->index].is_main;
}

static inline const struct arrival *awaited_in(const struct meeting *meeting, enum wait_state state)
{
    return state == WAIT_LATE_BROADCAST ? &meeting->root : &meeting->latest;
}

static inline bool is_complete_for(const struct meeting *meeting, enum wait_state state)
{
    return state == WAIT_LATE_BROADCAST ? meeting->root.thread != NULL
                                        : meeting->arrived == meeting->expected;
}

/* Those who seemed to leave just before this arrival had waited for it to the end. */
static void settle_early_leavers(struct wait_search *search, struct meeting *meeting)
{
    GArray *leavers = meeting->early_leavers;

    for (guint i = leavers->len; i-- > 0;) {
        const struct early_leaver *leaver = &g_array_index(leavers, struct early_leaver, i);
        const struct arrival *cause = awaited_in(meeting, leaver->state);
        gint64 ideal = leaver->state == WAIT_LATE_BROADCAST ? cause->ideal : meeting->latest_ideal;

        if (!is_complete_for(meeting, leaver->state))
            return;
        if (cause->time <= leaver->end + search->clock_slack) {
            struct rank *rank = rank_of(search, leaver->thread);

            charges_add(&search->waits->charges, leaver->state, leaver->thread->process->index,
                        leaver->region, leaver->site, cause, leaver->end - leaver->start);
            hand_over(search, leaver->thread->index, cause->line, leaver->end);
            if (gains(search, leaver->thread) && ideal > leaver->ideal)
                rank->gain = MAX(rank->gain - (ideal - leaver->ideal), 0);
        }
        g_array_set_size(leavers, i);
    }
}

/* On an inter-communicator the root's group names no root, and only the root itself has data. */
static bool is_root_of(const struct line *line, gint32 root, enum wait_state state)
{
    if (root == TAUT_NO_PEER && (state == WAIT_LATE_BROADCAST || state == WAIT_EARLY_REDUCE))
        return line->call->bytes || line->call->detail;
    return root == (gint32)line->arrival.thread->process->rank;
}

static struct seat take_seat(struct wait_search *search, const struct line *line,
                             guint32 communicator, gint32 root, enum wait_state state)
{
    bool is_root = is_root_of(line, root, state);
    struct seat seat = {meetings_arrive(search->meetings, communicator, &line->arrival, is_root),
                        state, is_root};

    if (G_UNLIKELY(seat.meeting && seat.meeting->early_leavers))
        settle_early_leavers(search, seat.meeting);
    return seat;
}

static void keep_seat(struct wait_search *search, struct rank *rank, guint64 request,
                      struct seat seat)
{
    if (!seat.meeting)
        return;
    if (!rank->seats)
        rank->seats = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    struct seat *kept = g_hash_table_lookup(rank->seats, GSIZE_TO_POINTER(request));

    if (kept)
        meetings_leave(search->meetings, kept->meeting);
    kept = g_new(struct seat, 1);
    *kept = seat;
    g_hash_table_insert(rank->seats, GSIZE_TO_POINTER(request), kept);
}

static void drop_seats(struct wait_search *search, struct rank *rank)
{
    GHashTableIter seats;
    struct seat *seat;

    if (!rank->seats)
        return;
    g_hash_table_iter_init(&seats, rank->seats);
    while (g_hash_table_iter_next(&seats, NULL, (gpointer *)&seat))
        meetings_leave(search->meetings, seat->meeting);
    g_clear_pointer(&rank->seats, g_hash_table_unref);
}

static void enter_collectives(struct wait_search *search, struct line *line,
                              const struct call *call)
{
    const struct thread *thread = line->arrival.thread;

    for (guint i = 0; i < call->operation_count; i++) {
        const struct operation *operation = &call->operations[i];

        if (operation->type == OPERATION_SUM && operation->direction == TAUT_COLLECTIVES)
            meetings_learn_count(search->meetings, thread->process, operation->communicator_index,
                                 operation->value);
        else if (operation->type == OPERATION_START_COLLECTIVE)
            keep_seat(search, rank_of(search, thread), operation->request,
                      take_seat(search, line, operation->communicator_index, operation->peer,
                                WAIT_ALL_TO_ALL));
    }
    if (!kind_is_collective(call->kind))
        return;

    struct seat seat =
        take_seat(search, line, call->communicator, call->peer, search->traits[call->region].state);

    if (call->kind == TAUT_KIND_COLLECTIVE)
        line->seat = seat;
    else
        keep_seat(search, rank_of(search, thread), call->request, seat);
}

static void open_scope(struct wait_search *search, struct line *line, const struct thread *thread,
                       const struct call *call)
{
    struct open_scope around = {line->scope, rank_of(search, thread)->gain};

    if (!line->scopes)
        line->scopes = g_array_new(FALSE, FALSE, sizeof around);
    if (call->depth >= line->scopes->len)
        g_array_set_size(line->scopes, call->depth + 1u);
    g_array_index(line->scopes, struct open_scope, call->depth) = around;
    /* A worker has nothing to do until its master begins the region. */
    if (search->traits[call->region].role == REGION_PARALLEL &&
        search->traits[line->scope].role != REGION_PARALLEL)
        hand_over(search, thread->index, thread->process->main_thread->index, call->start);
    line->scope = call->region;
}

static void close_scope(struct wait_search *search, struct line *line, const struct thread *thread,
                        const struct call *call)
{
    const struct open_scope *around = &g_array_index(line->scopes, struct open_scope, call->depth);
    guint phase = search->traits[call->region].phase;

    line->scope = around->region;
    if (!phase || !line->is_main)
        return;

    gint64 length =
        MIN(call->end, thread->process->work_end) - MAX(call->start, thread->process->work_start);

    length = MAX(length, 0);
    phase_times_add(search->phase_times, phase - 1, thread->process, length,
                    length - (rank_of(search, thread)->gain - around->gain));
}

/* What a message or a post does not itself say of the arrival at the call that made it. */
static inline void write_note(guint64 note[2], const struct arrival *arrival)
{
    note[0] = (guint64)arrival->ideal;
    note[1] = (guint64)arrival->site << 32 | arrival->scope;
}

static inline struct arrival read_note(const struct wait_search *search, const guint64 note[2],
                                       const struct thread *thread, guint32 line, gint64 time)
{
    return (struct arrival){
        thread,           time, (gint64)note[0],        (guint32)(note[1] >> 32),
        (guint32)note[1], line, search->processes[line]};
}

static void enter(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *sent, guint count)
{
    struct wait_search *search = (struct wait_search *)sink;
    struct line *line = &search->lines[thread->index];
    struct rank *rank = rank_of(search, thread);

    if (G_UNLIKELY(thread->lane != TAUT_LANE_NONE))
        return;
    if (call->type == CALL_OPENS) {
        open_scope(search, line, thread, call);
        return;
    }
    line->call = call;
    line->arrival =
        (struct arrival){thread,      call->start,   call->start - rank->gain,        call->site,
                         line->scope, thread->index, search->processes[thread->index]};
    for (guint i = 0; i < count; i++)
        write_note(message_note(sent[i], sink), &line->arrival);
    if (call->operation_count || kind_is_collective(call->kind)) {
        enter_collectives(search, line, call);
    } else if (search->traits[call->region].is_team_barrier) {
        rank->last_at_barrier = line->arrival;
    } else if (G_UNLIKELY(call->region == REGION_NOT_TRACED) &&
               (thread->uses_mpi || thread == thread->process->main_thread)) {
        traced_time_gap_begins(&search->traced, call->start);
        meetings_lose_count(search->meetings, thread->process);
        drop_seats(search, rank);
    }
}

static void posted(struct sink *sink, const struct thread *thread, struct post *post,
                   const struct message *message)
{
    struct wait_search *search = (struct wait_search *)sink;

    if (post->thread == thread)
        write_note(post->note, &search->lines[post->line].arrival);
    if (message && message->sender != post->thread && post->time > message->sent_at)
        late_posts_add(&search->lines[message->sender_line].posts, post, message);
}

static inline void consider(struct verdict *verdict, enum wait_state state,
                            const struct arrival *cause, gint64 ideal)
{
    verdict->ideal = MAX(verdict->ideal, ideal);
    if (!verdict->cause.thread || cause->time > verdict->cause.time) {
        verdict->cause = *cause;
        verdict->state = state;
    }
}

static void leave_seat(struct wait_search *search, const struct line *line, struct seat seat,
                       struct verdict *verdict)
{
    struct meeting *meeting = seat.meeting;
    const struct arrival *cause = awaited_in(meeting, seat.state);
    const struct call *call = line->call;
    bool waits = seat.state == WAIT_LATE_BROADCAST
                     ? !seat.is_root
                     : seat.state != WAIT_EARLY_REDUCE || seat.is_root;

    if (waits && cause->thread)
        consider(verdict, seat.state, cause,
                 seat.state == WAIT_LATE_BROADCAST ? cause->ideal : meeting->latest_ideal);
    if (waits && search->clock_slack && !is_complete_for(meeting, seat.state) &&
        call->form == CALL_WHOLE && !search->traits[call->region].is_test) {
        struct early_leaver leaver = {line->arrival.thread,
                                      MAX(call->start, MIN(verdict->cause.time, call->end)),
                                      call->end,
                                      verdict->ideal,
                                      call->region,
                                      call->site,
                                      seat.state};

        if (!meeting->early_leavers)
            meeting->early_leavers = g_array_new(FALSE, FALSE, sizeof leaver);
        g_array_append_val(meeting->early_leavers, leaver);
    }
    meetings_leave(search->meetings, meeting);
}

static void leave_collectives(struct wait_search *search, struct line *line, struct rank *rank,
                              struct verdict *verdict)
{
    const struct call *call = line->call;

    if (line->seat.meeting)
        leave_seat(search, line, line->seat, verdict);
    line->seat.meeting = NULL;
    for (guint i = 0; rank->seats && i < call->operation_count; i++) {
        const struct operation *operation = &call->operations[i];
        const struct seat *seat =
            operation->type == OPERATION_COMPLETE
                ? g_hash_table_lookup(rank->seats, GSIZE_TO_POINTER(operation->request))
                : NULL;

        if (seat) {
            leave_seat(search, line, *seat, verdict);
            g_hash_table_remove(rank->seats, GSIZE_TO_POINTER(operation->request));
        }
    }
}

/* A call's time goes first to its latest sender or member, and only the rest to a late receiver. */
static void charge_call(struct wait_search *search, const struct line *line,
                        const struct arrival *receiver, struct verdict *verdict)
{
    guint32 waiter = line->arrival.line, process = line->arrival.process;
    const struct call *call = line->call;
    const struct arrival *cause = &verdict->cause;
    struct charges *charges = &search->waits->charges;
    gint64 until = cause->thread ? MIN(cause->time, call->end) : G_MININT64;
    bool is_test = search->traits[call->region].is_test;

    if (line->has_before && until > line->before.start &&
        search->traits[line->before.region].is_probe)
        charges_add(charges, verdict->state, process, line->before.region, line->before.site, cause,
                    MIN(until, line->before.end) - line->before.start);
    if (until > call->start && !is_test)
        charges_add(charges, verdict->state, process, call->region, call->site, cause,
                    until - call->start);
    if (receiver->thread && !is_test && receiver->time > until) {
        charges_add(charges, WAIT_LATE_RECEIVER, process, call->region, call->site, receiver,
                    receiver->time - MAX(until, call->start));
        hand_over(search, waiter, receiver->line, receiver->time);
        verdict->ideal = MAX(verdict->ideal, receiver->ideal);
    } else if (until > (line->has_before ? line->before.start : call->start)) {
        hand_over(search, waiter, cause->line, until);
    }
}

static void leave_mpi(struct wait_search *search, struct line *line,
                      struct message *const *received, guint count)
{
    const struct thread *thread = line->arrival.thread;
    const struct call *call = line->call;
    struct rank *rank = rank_of(search, thread);
    struct verdict verdict = {.ideal = call->start - rank->gain};
    bool is_polling = call->form == CALL_POLLING;
    struct arrival receiver = {0};
    struct post post;

    if (is_polling)
        verdict.ideal += MAX(call->end - call->start - call->polling_time, 0);
    for (guint i = 0; i < count; i++) {
        const struct message *message = received[i];
        struct arrival sender = read_note(search, message_note(received[i], &search->sink),
                                          message->sender, message->sender_line, message->sent_at);

        consider(&verdict, WAIT_LATE_SENDER, &sender, sender.ideal);
    }
    leave_collectives(search, line, rank, &verdict);
    if (line->posts.count && late_posts_take(&line->posts, call, &post))
        receiver = read_note(search, post.note, post.thread, post.line, post.time);
    if (verdict.cause.thread || receiver.thread)
        charge_call(search, line, &receiver, &verdict);
    if (gains(search, thread) && call->form != CALL_UNFINISHED)
        rank->gain = MAX(call->end - verdict.ideal, 0);
    if (search->traits[call->region].role == REGION_OVERHEAD)
        return;
    line->has_before = is_polling || search->traits[call->region].is_probe;
    if (line->has_before)
        line->before = (__typeof__(line->before)){call->start, call->end, call->region, call->site};
}

/* The first to leave a barrier shows who released it, before anyone comes to the next. */
static void leave_team_barrier(struct wait_search *search, const struct thread *thread,
                               const struct call *call)
{
    struct rank *rank = rank_of(search, thread);

    if (call->start >= rank->released_at) {
        rank->releaser = rank->last_at_barrier;
        rank->released_at = call->end;
    }
    if (!rank->releaser.thread || rank->releaser.time <= call->start)
        return;
    charges_add(&search->waits->charges, WAIT_OPENMP_BARRIER, rank->releaser.process, call->region,
                call->site, &rank->releaser, MIN(rank->releaser.time, call->end) - call->start);
    hand_over(search, thread->index, rank->releaser.line, MIN(rank->releaser.time, call->end));
}

static void leave(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *received, guint count)
{
    struct wait_search *search = (struct wait_search *)sink;
    struct line *line = &search->lines[thread->index];
    const struct traits *traits = &search->traits[call->region];

    if (G_UNLIKELY(thread->lane != TAUT_LANE_NONE))
        return;
    if (call->type == CALL_CLOSES)
        close_scope(search, line, thread, call);
    else if (G_LIKELY(traits->role == REGION_MPI || traits->role == REGION_OVERHEAD) || count ||
             line->seat.meeting)
        leave_mpi(search, line, received, count);
    else if (traits->is_team_barrier)
        leave_team_barrier(search, thread, call);
    else if (call->region == REGION_NOT_TRACED &&
             (thread->uses_mpi || thread == thread->process->main_thread))
        traced_time_gap_ends(&search->traced, call->end);
    line->call = NULL;
}

static gint64 slack_of(const struct run *run)
{
    return run->nodes->len > 1 ? 2 * run_clock_error(run) + CLOCK_SLACK_NS : 0;
}

struct wait_search *waits_begin(const struct run *run, struct profile *profile,
                                struct replay *replay)
{
    struct wait_search *search = g_new(struct wait_search, 1);

    *search = (struct wait_search){
        .sink = {.enter = enter, .leave = leave, .allows_early = sink_allows_any},
        .run = run,
        .profile = profile,
        .waits = g_new0(struct waits, 1),
        .traits = g_new(struct traits, run->regions->len),
        .lines = g_new0(struct line, run->lines->len),
        .ranks = g_new0(struct rank, run->processes->len),
        .processes = g_new(guint32, run->lines->len),
        .meetings = meetings_new(run),
        .handovers = pile_new(sizeof(struct handover)),
        .phase_times = phase_times_new(),
        .clock_slack = slack_of(run),
    };
    charges_init(&search->waits->charges, run);
    traced_time_init(&search->traced, run);
    for (guint i = 0; i < run->lines->len; i++) {
        const struct thread *thread = run->lines->pdata[i];

        search->processes[i] = thread->process->index;
        search->lines[i].is_main = thread == thread->process->main_thread;
    }
    for (guint32 region = 0; region < run->regions->len; region++)
        search->traits[region] = traits_of(run_region(run, region));
    for (guint i = 0; i < MIN(profile->phases->len, FOLLOWED_PHASES); i++)
        search->traits[g_array_index(profile->phases, struct efficiency, i).phase].phase =
            (guint16)(i + 1);
    replay->sinks[replay->sink_count++] = &search->sink;
    replay->posted = posted;
    replay_add_table(replay, (struct sink_table){search->lines, sizeof(struct line), false});
    replay_add_table(replay, (struct sink_table){search->ranks, sizeof(struct rank), true});
    return search;
}

static void search_free(struct wait_search *search)
{
    for (guint i = 0; i < search->run->lines->len; i++) {
        g_clear_pointer(&search->lines[i].scopes, g_array_unref);
        g_free(search->lines[i].posts.items);
        if (search->lines[i].seat.meeting)
            meetings_leave(search->meetings, search->lines[i].seat.meeting);
    }
    for (guint i = 0; i < search->run->processes->len; i++)
        drop_seats(search, &search->ranks[i]);
    meetings_free(search->meetings);
    g_hash_table_unref(search->phase_times);
    g_free(search->traits);
    g_free(search->lines);
    g_free(search->ranks);
    g_free(search->processes);
    g_free(search);
}

static void conclude_ideal(const struct wait_search *search)
{
    gint64 *gains = g_new(gint64, search->run->processes->len);

    for (guint i = 0; i < search->run->processes->len; i++)
        gains[i] = search->ranks[i].gain;
    ideal_conclude_run(search->profile, search->run, gains, search->waits->share);
    ideal_conclude_phases(search->profile, search->phase_times);
    g_free(gains);
}

struct waits *waits_end(struct wait_search *search, bool is_abandoned, gint64 deadline,
                        GError **error)
{
    struct waits *waits = search->waits;

    if (is_abandoned) {
        g_clear_pointer(&waits, waits_free);
        pile_clear(&search->handovers, NULL);
    } else {
        waits->coverage = traced_time_finish(&search->traced, search->run, &waits->share);
        charges_sort(&waits->charges);
        conclude_ideal(search);
        waits->path =
            critical_path_find(search->run, search->profile, &search->handovers, deadline, error);
        if (!pile_clear(&search->handovers, waits->path ? error : NULL))
            g_clear_pointer(&waits->path, critical_path_free);
    }
    search_free(search);
    return waits;
}

void waits_free(struct waits *waits)
{
    charges_clear(&waits->charges);
    g_clear_pointer(&waits->path, critical_path_free);
    g_free(waits->coverage);
    g_free(waits);
}
