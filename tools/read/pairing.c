#include "tools/read/pairing.h"

#include "tools/read/channel_table.h"
#include "tools/read/outcomes.h"
#include "tools/read/posted.h"
#include "tools/read/transfers.h"

enum { MAX_UNSETTLED = 64 };

/* A receive of which the trace never says whether it took a message. */
struct unsettled {
    guint64 communicator;
    gint32 peer;
    gint64 tag;
};

struct member {
    struct party *party;
    const struct process *process;
    guint rank, mpi_threads, running_threads;
    bool has_outcomes;
    bool is_spoilt;    /* none of its later messages can be paired */
    GArray *unsettled; /* or NULL */
    struct posted posted;
    struct channel_cache channels;
} __attribute__((aligned(CACHE_LINE)));

struct line {
    struct member *member;
    struct endpoint *blocking; /* the receive of its MPI_Recv */
};

/* What the replay's `posted` is to be told. */
struct posting {
    struct endpoint *receive;
    struct post post; /* a copy, since a message takes its place in the endpoint */
    bool has_message;
};

struct posting_list {
    struct posting *items;
    guint count, room;
};

struct pairing {
    struct arena arena;
    struct member *members;
    guint member_count;
    struct channel_table channels;
    struct line *lines;
    struct chaser chaser;
    struct endpoint_pool pool;
    struct outcomes *outcomes;
    struct message_list list;
    struct posting_list postings;
    GPtrArray *woken;
    struct replay_totals *totals;
};

static guint count_mpi_threads(const struct process *process)
{
    guint count = 0;

    for (guint i = 0; i < process->threads->len; i++)
        count += ((const struct thread *)process->threads->pdata[i])->uses_mpi;
    return count;
}

struct pairing *pairing_new(const struct run *run, guint note_count, struct replay *replay,
                            GError **error)
{
    struct outcomes *outcomes = outcomes_find(run, replay->deadline, error);

    if (!outcomes)
        return NULL;

    struct pairing *pairing = g_new(struct pairing, 1);

    *pairing = (struct pairing){
        .member_count = run->processes->len,
        .channels = channel_table_new(),
        .lines = g_new0(struct line, run->lines->len),
        .pool.size = sizeof(struct endpoint) + note_count * sizeof(guint64),
        .outcomes = outcomes,
        .woken = g_ptr_array_new(),
        .totals = &replay->totals,
    };

    /* Apart from the members, since their peers read them all the time. */
    struct party *parties = arena_take(&pairing->arena, run->processes->len * sizeof *parties);

    pairing->members = arena_take(&pairing->arena, run->processes->len * sizeof(struct member));
    for (guint i = 0; i < run->lines->len; i++)
        pairing->lines[i].member =
            &pairing->members[((const struct thread *)run->lines->pdata[i])->process->index];
    for (guint i = 0; i < run->processes->len; i++) {
        const struct process *process = run->processes->pdata[i];
        struct member *member = &pairing->members[i];

        member->process = process;
        member->rank = process->rank;
        member->party = &parties[i];
        member->running_threads = member->mpi_threads = count_mpi_threads(process);
        member->has_outcomes = outcomes_exist(outcomes, process);
        member->is_spoilt =
            !process->uses_mpi || process->has_unseen_messages || transfers_miss_a_thread(process);
        member->party->is_traced = !member->is_spoilt;
        channel_table_join(&pairing->channels, &member->channels, process, member->party);
    }
    return pairing;
}

void pairing_free(struct pairing *pairing)
{
    for (guint i = 0; i < pairing->member_count; i++) {
        g_clear_pointer(&pairing->members[i].unsettled, g_array_unref);
        posted_clear(&pairing->members[i].posted);
    }
    arena_clear(&pairing->arena);
    channel_table_clear(&pairing->channels);
    g_free(pairing->lines);
    endpoint_pool_clear(&pairing->pool);
    outcomes_free(pairing->outcomes);
    g_free(pairing->list.items);
    g_free(pairing->postings.items);
    g_ptr_array_unref(pairing->woken);
    g_free(pairing);
}

static inline struct channel *channel_of(struct pairing *pairing, struct member *member,
                                         enum taut_direction direction, guint64 communicator,
                                         gint32 peer)
{
    struct channel *channel =
        channel_table_get(&pairing->channels, &member->channels, direction, communicator, peer);

    channel_refresh(channel, &pairing->pool);
    return channel;
}

static inline void list_add(struct message_list *list, struct message *message)
{
    if (G_UNLIKELY(list->count == list->room)) {
        list->room = 2 * list->room + 16;
        list->items = g_renew(struct message *, list->items, list->room);
    }
    list->items[list->count++] = message;
}

/* Returns where the copy of its post goes. */
static inline struct post *add_posting(struct pairing *pairing, struct endpoint *receive)
{
    struct posting_list *list = &pairing->postings;

    if (G_UNLIKELY(list->count == list->room)) {
        list->room = 2 * list->room + 16;
        list->items = g_renew(struct posting, list->items, list->room);
    }

    struct posting *posting = &list->items[list->count++];

    posting->receive = receive;
    posting->has_message = receive->is_matched;
    return &posting->post;
}

/* A receive is held from its post until its completion, or until that can no longer be seen. */
static inline void release(struct pairing *pairing, struct endpoint *receive)
{
    receive->is_held = false;
    if (!receive->channel)
        endpoint_free(&pairing->pool, receive);
}

/* From here on, the process's ends of all its channels are out of step. */
static void begin_stretch(struct pairing *pairing, struct member *member)
{
    g_autoptr(GPtrArray) receives = posted_take_all(&member->posted);

    member->party->stretch++;
    for (guint i = 0; i < receives->len; i++)
        release(pairing, receives->pdata[i]);
}

static void spoil(struct member *member)
{
    member->is_spoilt = true;
    member->party->is_traced = false;
}

static inline struct outcome outcome_of(struct pairing *pairing, const struct member *member,
                                        const struct operation *operation)
{
    return member->has_outcomes && operation->request
               ? outcomes_get(pairing->outcomes, member->process, operation->request)
               : (struct outcome){.type = OUTCOME_NONE};
}

static inline void enter_send(struct pairing *pairing, struct member *member,
                              const struct thread *thread, const struct operation *operation,
                              gint64 time)
{
    enum outcome_type outcome = outcome_of(pairing, member, operation).type;

    if (G_UNLIKELY(outcome == OUTCOME_CANCELLED))
        return;
    pairing->totals->sends++;
    if (G_UNLIKELY(member->is_spoilt))
        return;

    struct channel *channel =
        channel_of(pairing, member, TAUT_SENT, operation->communicator, operation->peer);

    if (G_UNLIKELY(outcome == OUTCOME_IN_DOUBT))
        channel_lose_step(channel, &pairing->pool, TAUT_SENT);

    struct endpoint *send = endpoint_new(&pairing->pool, operation->tag);
    struct endpoint *receive = channel_add(channel, &pairing->pool, TAUT_SENT, send);

    if (G_UNLIKELY(receive ? !receive->is_held : !send->channel)) {
        if (receive)
            endpoint_free(&pairing->pool, receive);
        endpoint_free(&pairing->pool, send);
        return;
    }
    if (receive) {
        endpoint_free(&pairing->pool, send);
        send = receive;
        receive->is_matched = true;
        if (receive->post.time > time && receive->post.line != thread->index)
            *add_posting(pairing, receive) = receive->post;
        if (G_UNLIKELY(receive->waiter))
            g_ptr_array_add(pairing->woken, (gpointer)receive->waiter);
    }
    send->message = (struct message){
        .id = pairing->totals->sends,
        .sender = thread,
        .sent_at = time,
        .bytes = operation->value,
        .tag = operation->tag,
        .request = operation->request,
        .receiver = operation->peer,
        .sender_line = thread->index,
        .sender_rank = member->rank,
    };
    list_add(&pairing->list, &send->message);
}

static inline bool may_have_lost_to(const struct member *member, const struct unsettled *receive)
{
    for (guint i = 0; G_UNLIKELY(member->unsettled) && i < member->unsettled->len; i++) {
        const struct unsettled *rival = &g_array_index(member->unsettled, struct unsettled, i);

        if (rival->communicator == receive->communicator &&
            (rival->peer == TAUT_ANY || rival->peer == receive->peer) &&
            (rival->tag == TAUT_ANY || rival->tag == receive->tag))
            return true;
    }
    return false;
}

/*
 * Gives the receive its place in its channel. Returns the endpoint to hold, which is its send's if
 * that was waiting; or NULL if the next sum is not to be trusted.
 */
static inline struct endpoint *place_receive(struct pairing *pairing, struct member *member,
                                             const struct operation *operation,
                                             struct endpoint *receive, const struct thread *thread,
                                             gint64 time)
{
    struct outcome outcome = outcome_of(pairing, member, operation);
    struct unsettled wanted = {operation->communicator, operation->peer, operation->tag};
    bool is_wildcard = wanted.peer == TAUT_ANY || wanted.tag == TAUT_ANY;

    if (outcome.type == OUTCOME_MATCHED) {
        wanted.peer = outcome.peer;
        receive->tag = wanted.tag = outcome.tag;
    } else if (G_UNLIKELY(outcome.type == OUTCOME_CANCELLED)) {
        bool is_trusted = is_wildcard || channel_of(pairing, member, TAUT_RECEIVED,
                                                    wanted.communicator, wanted.peer)
                                             ->ends[TAUT_RECEIVED]
                                             .knows_sum;

        return is_trusted ? receive : NULL;
    } else if (G_UNLIKELY(is_wildcard || outcome.type == OUTCOME_IN_DOUBT)) {
        if (!member->unsettled)
            member->unsettled = g_array_new(FALSE, FALSE, sizeof wanted);
        if (!may_have_lost_to(member, &wanted))
            g_array_append_val(member->unsettled, wanted);
        if (member->unsettled->len > MAX_UNSETTLED)
            spoil(member);
        return receive;
    }

    struct channel *channel =
        channel_of(pairing, member, TAUT_RECEIVED, wanted.communicator, wanted.peer);

    if (G_UNLIKELY(may_have_lost_to(member, &wanted)))
        channel_lose_step(channel, &pairing->pool, TAUT_RECEIVED);

    struct endpoint *send = channel_add(channel, &pairing->pool, TAUT_RECEIVED, receive);

    if (send)
        send->is_held = send->is_matched = true;
    *add_posting(pairing, send ? send : receive) =
        (struct post){time, thread, .line = thread->index};
    return send ? send : receive;
}

static inline void enter_post(struct pairing *pairing, struct member *member,
                              const struct thread *thread, const struct operation *operation,
                              gint64 time)
{
    if (G_UNLIKELY(member->is_spoilt))
        return;

    struct endpoint *receive = endpoint_new(&pairing->pool, operation->tag);

    receive->is_held = true;
    receive->post = (struct post){time, thread, .line = thread->index};

    struct endpoint *held = place_receive(pairing, member, operation, receive, thread, time);

    if (held != receive)
        release(pairing, receive);
    if (held && operation->request)
        posted_add(&member->posted, operation->request, held);
    else if (held)
        pairing->lines[thread->index].blocking = held;
}

static void enter_other(struct pairing *pairing, struct member *member,
                        const struct operation *operation)
{
    /* Threads share their process's sums, and store them in no particular order. */
    if (operation->type == OPERATION_SUM && operation->direction <= TAUT_RECEIVED &&
        member->mpi_threads == 1)
        channel_learn_sum(channel_of(pairing, member, operation->direction, operation->communicator,
                                     operation->peer),
                          operation->direction, operation->value);
    /* A request from before the gap was counted in some sum that we have taken on trust. */
    else if (operation->type == OPERATION_CANCEL && member->party->stretch > 0 &&
             !posted_find(&member->posted, operation->request, false))
        begin_stretch(pairing, member);
    else if (operation->type == OPERATION_LOST_ORDER)
        spoil(member);
}

const struct message_list *pairing_enter(struct pairing *pairing, const struct thread *thread,
                                         const struct call *call, gint64 time)
{
    struct member *member = pairing->lines[thread->index].member;

    pairing->list.count = pairing->postings.count = 0;
    for (guint i = 0; i < call->operation_count; i++) {
        const struct operation *operation = &call->operations[i];

        if (operation->type == OPERATION_SEND)
            enter_send(pairing, member, thread, operation, time);
        else if (operation->type == OPERATION_POST)
            enter_post(pairing, member, thread, operation, time);
        else if (operation->type != OPERATION_COMPLETE)
            enter_other(pairing, member, operation);
    }
    return &pairing->list;
}

void pairing_tell_posts(struct pairing *pairing, const struct thread *thread,
                        const struct replay *replay)
{
    for (guint i = 0; i < pairing->postings.count; i++) {
        struct posting *posting = &pairing->postings.items[i];
        struct endpoint *receive = posting->receive;

        replay->posted(replay->sinks[0], thread,
                       receive->is_matched ? &posting->post : &receive->post,
                       posting->has_message ? &receive->message : NULL);
    }
}

bool pairing_is_only_thread(const struct pairing *pairing, guint line)
{
    return pairing->lines[line].member->mpi_threads == 1;
}

/* The receive that an operation ends, if any. */
static inline struct endpoint *ended_by(struct pairing *pairing, const struct thread *thread,
                                        const struct operation *operation, bool take)
{
    struct endpoint **blocking = &pairing->lines[thread->index].blocking;

    switch (operation->type) {
    case OPERATION_POST:
        return operation->request ? NULL : take ? g_steal_pointer(blocking) : *blocking;
    case OPERATION_COMPLETE:
    case OPERATION_COMPLETE_SHORT:
    case OPERATION_COMPLETE_WILD:
    case OPERATION_CANCELLED:
        return posted_find(&pairing->lines[thread->index].member->posted, operation->request, take);
    default:
        return NULL;
    }
}

bool pairing_is_ready(struct pairing *pairing, const struct thread *thread, const struct call *call,
                      gint64 *sent_at)
{
    /* From the last, whose send tends to come last, so that a call seldom waits twice. */
    for (guint i = call->operation_count; i-- > 0;) {
        struct endpoint *receive = ended_by(pairing, thread, &call->operations[i], false);

        if (!receive)
            continue;
        if (G_LIKELY(receive->is_matched)) {
            *sent_at = MAX(*sent_at, receive->message.sent_at);
            continue;
        }
        if (receive->channel)
            channel_refresh(receive->channel, &pairing->pool);
        if (receive->channel && receive->channel->in_step &&
            receive->channel->ends[TAUT_SENT].party->is_traced) {
            receive->waiter = thread;
            return false;
        }
    }
    return true;
}

const struct message_list *pairing_leave(struct pairing *pairing, const struct thread *thread,
                                         const struct call *call, gint64 time)
{
    pairing->list.count = 0;
    for (guint i = 0; i < call->operation_count; i++) {
        struct endpoint *receive = ended_by(pairing, thread, &call->operations[i], true);

        if (!receive)
            continue;
        if (G_LIKELY(receive->is_matched && receive->message.sent_at < time))
            list_add(&pairing->list, &receive->message);
        else if (receive->channel)
            channel_withdraw(&pairing->pool, receive);
        release(pairing, receive);
    }
    pairing->totals->paired += pairing->list.count;
    return &pairing->list;
}

void pairing_prefetch(struct pairing *pairing, guint line, const struct call *call,
                      bool has_entered)
{
    struct member *member = pairing->lines[line].member;

    prefetch(member, 1);
    for (guint i = 0; i < MIN(call->operation_count, DECODER_PREFETCHED_OPERATIONS); i++) {
        const struct operation *operation = &call->operations[i];
        enum taut_direction direction =
            operation->type == OPERATION_SEND ? TAUT_SENT : TAUT_RECEIVED;

        if (operation->type > OPERATION_COMPLETE_WILD)
            continue;
        if (operation->type > OPERATION_POST) {
            if (!has_entered)
                return;
            chase(&pairing->chaser, &posted_cell_of(&member->posted, operation->request)->receive,
                  CHASE_NO_FURTHER);
        } else if (!has_entered) {
            prefetch(posted_cell_of(&member->posted, operation->request), 1);
            chase(&pairing->chaser,
                  channel_cache_slot(&member->channels, direction, operation->communicator,
                                     operation->peer),
                  offsetof(struct channel, ends[!direction].first));
        } else if (!operation->request) {
            chase(&pairing->chaser, &pairing->lines[line].blocking, CHASE_NO_FURTHER);
        }
    }
}

/* Link by link over all of them, so that their waits for memory overlap. */
void pairing_prefetch_burst(struct pairing *pairing, guint line, const struct burst *burst)
{
    struct member *member = pairing->lines[line].member;
    struct channel **slots[BURST_CALLS];
    enum taut_direction directions[BURST_CALLS];
    guint count = burst->count;

    for (guint i = 0; i < count; i++) {
        const struct operation *start = burst_start(burst, i);

        directions[i] = start->type == OPERATION_SEND ? TAUT_SENT : TAUT_RECEIVED;
        slots[i] =
            channel_cache_slot(&member->channels, directions[i], start->communicator, start->peer);
        prefetch(slots[i], 1);
        if (start->type == OPERATION_POST)
            prefetch(posted_cell_of(&member->posted, start->request), 1);
    }
    for (guint i = 0; i < count; i++)
        prefetch(slots[i][0], sizeof(struct channel));
    for (guint i = 0; i < count; i++) {
        const struct operation *start = burst_start(burst, i);
        const struct channel *channel =
            slots[i]
                 [!channel_leads_to(slots[i][0], directions[i], start->communicator, start->peer)];

        if (channel && channel->ends[!directions[i]].first)
            prefetch(channel->ends[!directions[i]].first, sizeof(struct endpoint));
    }
}

const struct thread *pairing_take_woken(struct pairing *pairing)
{
    GPtrArray *woken = pairing->woken;

    return G_UNLIKELY(woken->len) ? g_ptr_array_remove_index_fast(woken, woken->len - 1) : NULL;
}

void pairing_gap_begins(struct pairing *pairing, const struct thread *thread)
{
    struct member *member = pairing->lines[thread->index].member;

    member->party->is_traced = false;
    member->is_spoilt |= member->mpi_threads > 1;
}

void pairing_gap_ends(struct pairing *pairing, const struct thread *thread)
{
    struct member *member = pairing->lines[thread->index].member;

    if (member->is_spoilt)
        return;
    begin_stretch(pairing, member);
    g_clear_pointer(&member->unsettled, g_array_unref);
    member->party->is_traced = true;
}

void pairing_thread_ends(struct pairing *pairing, const struct thread *thread)
{
    struct member *member = pairing->lines[thread->index].member;

    if (--member->running_threads == 0)
        member->party->is_traced = false;
}
