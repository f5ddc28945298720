#include "tools/export/otf2/traffic.h"

#include "tools/read/transfers.h"

/* A message's note is twice its send's request and one more, or twice its number as a blocking one.
 */
#define NOT_SHOWN G_MAXUINT64

/* One call on its way into the draft. */
struct visit {
    struct traffic *traffic;
    const struct call *call;
    struct draft_line *line;
    struct draft_process *process;
    struct message *const *received; /* those that no transfer has claimed yet */
    guint received_count, receives_left;
};

void traffic_init(struct traffic *traffic, struct otf2_draft *draft, const struct sink *sink,
                  const struct export_options *options)
{
    const struct run *run = draft->run;

    *traffic = (struct traffic){.draft = draft, .sink = sink};
    traffic->meanings = g_new(struct meaning, run->regions->len);
    for (guint i = 0; i < run->regions->len; i++)
        traffic->meanings[i] = meaning_of(run_region(run, i));
    for (guint i = 0; i < run->lines->len; i++)
        draft->lines[i].shown_sends = number_set_new();
    draft->processes = g_new(struct draft_process, run->processes->len);
    for (guint i = 0; i < run->processes->len; i++) {
        const struct process *process = run->processes->pdata[i];
        bool has_holes = options->shortest || transfers_miss_a_thread(process);

        draft->processes[i] = (struct draft_process){
            .transfers = transfers_new(),
            .shown_requests = number_set_new(),
            .lacks_collectives = has_holes || options->from,
            .whole_from = has_holes || options->until || !process->finalized ? G_MAXINT64 : 0,
            .ended_sends = number_set_new(),
        };
    }
}

void traffic_clear(struct traffic *traffic)
{
    struct otf2_draft *draft = traffic->draft;

    for (guint i = 0; i < draft->run->lines->len; i++)
        number_set_free(draft->lines[i].shown_sends);
    for (guint i = 0; i < draft->run->processes->len; i++) {
        transfers_free(draft->processes[i].transfers);
        number_set_free(draft->processes[i].shown_requests);
        number_set_free(draft->processes[i].ended_sends);
    }
    g_free(draft->processes);
    g_free(traffic->meanings);
}

static inline bool sends_a_message(const struct operation *operation)
{
    return operation->type == OPERATION_SEND && operation->peer != TAUT_NO_PEER;
}

/* The messages are some of the call's sends, in the same order. */
void traffic_enter(struct traffic *traffic, const struct thread *thread, const struct call *call,
                   struct message *const *sent, guint count)
{
    const struct otf2_draft *draft = traffic->draft;
    guint64 blocking = draft->lines[thread->index].blocking_sends;
    guint next = 0;

    for (guint i = 0; i < call->operation_count && next < count; i++) {
        const struct operation *send = &call->operations[i];
        struct message *message = sent[next];

        if (!sends_a_message(send))
            continue;
        if (message->receiver == send->peer && message->tag == send->tag &&
            message->bytes == send->value) {
            const struct seating *seating = &draft->layout.seatings[send->communicator_index];

            *message_note(sent[next++], traffic->sink) =
                seating_rank(seating, send->peer) == LAYOUT_ABSENT ? NOT_SHOWN
                : send->request                                    ? 2 * send->request + 1
                                                                   : 2 * blocking;
        }
        blocking += !send->request;
    }
    while (next < count)
        *message_note(sent[next++], traffic->sink) = NOT_SHOWN;
}

static inline const struct seating *seating_of(const struct visit *visit,
                                               const struct transfer *transfer)
{
    return &visit->traffic->draft->layout.seatings[transfer->communicator];
}

static inline guint32 tag_of(const struct transfer *transfer)
{
    return (guint32)MIN((guint64)transfer->tag, OTF2_UNDEFINED_UINT32);
}

static inline void put_send(struct visit *visit, const struct transfer *send)
{
    const struct seating *seating = seating_of(visit, send);

    visit->traffic->tally[TALLY_ENDS]++;
    visit->line->blocking_sends += !send->request;
    TRACK_PUT(&visit->line->calls, RECORD_SEND, visit->call->start, seating->id,
              seating_rank(seating, send->peer), tag_of(send), send->bytes, send->request);
}

/* The messages are some of the call's receives, in the same order. NULL if this one has none. */
static inline struct message *claim(struct visit *visit, const struct transfer *receive)
{
    bool all_have_one = visit->receives_left-- == visit->received_count;
    struct message *message = visit->received_count ? *visit->received : NULL;

    if (!message || (gint32)message->sender_rank != receive->peer || message->tag != receive->tag ||
        (!all_have_one && message->bytes != receive->bytes))
        return NULL;
    visit->received++;
    visit->received_count--;
    return message;
}

static inline void put_receive(struct visit *visit, const struct transfer *receive)
{
    struct traffic *traffic = visit->traffic;
    const struct seating *seating = seating_of(visit, receive);
    struct message *message = claim(visit, receive);
    guint64 note = message ? *message_note(message, traffic->sink) : NOT_SHOWN;
    guint32 peer = seating_rank(seating, receive->peer);

    traffic->tally[TALLY_ENDS]++;
    if (G_UNLIKELY(note == NOT_SHOWN || peer == LAYOUT_ABSENT))
        return;
    traffic->tally[TALLY_PAIRS]++;
    traffic->tally[TALLY_WIDE_TAGS] += tag_of(receive) == OTF2_UNDEFINED_UINT32;
    number_set_add(note % 2
                       ? traffic->draft->processes[message->sender->process->index].shown_requests
                       : traffic->draft->lines[message->sender_line].shown_sends,
                   note / 2);
    if (receive->request)
        number_set_add(visit->process->shown_requests, receive->request);
    TRACK_PUT(&visit->line->calls, RECORD_RECEIVE, visit->call->end, seating->id, peer,
              tag_of(receive), message->bytes, receive->request);
}

static void put_cancellation(struct visit *visit, const struct transfer *transfer)
{
    bool is_send = transfer->type == TRANSFER_SEND;

    visit->traffic->tally[TALLY_ENDS] -= is_send;
    if (!is_send || seating_rank(seating_of(visit, transfer), transfer->peer) != LAYOUT_ABSENT)
        number_set_add(visit->process->shown_requests, transfer->request);
    TRACK_PUT(&visit->line->calls, RECORD_CANCELLED, visit->call->end, transfer->request);
}

/* On an inter-communicator, the record names no root in the root's own group. */
static guint32 root_of(const struct seating *seating, const struct transfer *collective)
{
    if (collective->peer != TAUT_NO_PEER || !seating->sizes[1])
        return seating_rank(seating, collective->peer);
    return collective->bytes || collective->received ? OTF2_COLLECTIVE_ROOT_SELF
                                                     : OTF2_COLLECTIVE_ROOT_THIS_GROUP;
}

static void put_collective(struct visit *visit, const struct transfer *collective)
{
    const struct seating *seating = seating_of(visit, collective);
    struct meaning meaning = visit->traffic->meanings[collective->region];
    guint32 root =
        meaning_has_root(meaning) ? root_of(seating, collective) : OTF2_COLLECTIVE_ROOT_NONE;

    if (meaning.operation == MEANING_NO_OPERATION) {
        visit->traffic->tally[TALLY_UNNAMED_COLLECTIVES]++;
        return;
    }
    if (visit->process->lacks_collectives || !seating->count) {
        visit->traffic->tally[TALLY_UNSURE_COLLECTIVES]++;
        return;
    }
    if (collective->request)
        number_set_add(visit->process->shown_requests, collective->request);
    else
        TRACK_PUT(&visit->line->calls, RECORD_COLLECTIVE_BEGUN, visit->call->start, 0);
    TRACK_PUT(&visit->line->calls, RECORD_COLLECTIVE, visit->call->end, seating->id,
              (guint32)(root + RECORD_ROOT_SHIFT), meaning.operation, collective->bytes,
              collective->received, collective->request);
}

static inline void put_beginning(struct visit *visit, const struct transfer *transfer)
{
    if (transfer->type == TRANSFER_SEND)
        put_send(visit, transfer);
    else if (transfer->request)
        TRACK_PUT(&visit->line->calls,
                  transfer->type == TRANSFER_RECEIVE ? RECORD_RECEIVE_BEGUN
                                                     : RECORD_COLLECTIVE_BEGUN,
                  visit->call->start, transfer->request);
}

static inline void put_ending(struct visit *visit, const struct transfer *transfer)
{
    if (transfer->type == TRANSFER_SEND && transfer->request)
        number_set_add(visit->process->ended_sends, transfer->request);
    if (G_UNLIKELY(transfer->stage == TRANSFER_CANCELLED))
        put_cancellation(visit, transfer);
    else if (transfer->type == TRANSFER_RECEIVE)
        put_receive(visit, transfer);
    else if (transfer->type == TRANSFER_COLLECTIVE)
        put_collective(visit, transfer);
    else if (transfer->request)
        TRACK_PUT(&visit->line->calls, RECORD_SEND_DONE, visit->call->end, transfer->request);
}

void traffic_leave(struct traffic *traffic, const struct thread *thread, const struct call *call,
                   struct message *const *received, guint count)
{
    struct visit visit = {
        .traffic = traffic,
        .call = call,
        .line = &traffic->draft->lines[thread->index],
        .process = &traffic->draft->processes[thread->process->index],
        .received = received,
        .received_count = count,
    };
    guint transfer_count;
    const struct transfer *transfers =
        transfers_follow(visit.process->transfers, call, &transfer_count);

    for (guint i = 0; i < transfer_count; i++) {
        guint8 stage = transfers[i].stage;

        if (stage == TRANSFER_WHOLE || stage == TRANSFER_BEGUN)
            put_beginning(&visit, &transfers[i]);
        visit.receives_left += transfers[i].type == TRANSFER_RECEIVE &&
                               (stage == TRANSFER_WHOLE || stage == TRANSFER_DONE);
    }
    for (guint i = 0; i < transfer_count; i++)
        if (transfers[i].stage != TRANSFER_BEGUN)
            put_ending(&visit, &transfers[i]);
}

void traffic_pass(struct traffic *traffic, const struct thread *thread, const struct call *call)
{
    for (guint i = 0; i < call->operation_count; i++)
        if (sends_a_message(&call->operations[i]) && !call->operations[i].request)
            traffic->draft->lines[thread->index].blocking_sends++;
}

void traffic_gap(struct traffic *traffic, const struct thread *thread, const struct call *gap)
{
    struct draft_process *process = &traffic->draft->processes[thread->process->index];

    if (!thread->uses_mpi)
        return;
    process->lacks_collectives = true;
    process->whole_from = MAX(process->whole_from, gap->end);
}
