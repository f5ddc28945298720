/*
 * Usage: random_traffic SEED ROUNDS THREADS
 *
 * Rounds of random point-to-point traffic, on an even number of ranks from 4. All ranks draw the
 * same plan for a round; each then chooses for itself how to send, receive and complete. Every
 * message carries its own number, so the ledger says which call really received it. The higher
 * ranks send more, and so use up a trace budget sooner.
 */
#include <pthread.h>
#include <stdbool.h>

#include "ledger.h"

enum { MOST_THREADS = 8, MOST_MESSAGES = 400, TAGS = 3 };
enum { MOST_PENDING = 2 * MOST_MESSAGES + 2 }; /* both ends of each message, and those of feint */
enum { SMALL_WORDS = 40, LARGE_WORDS = 30000, LARGE_MESSAGES = 6, REPEATS = 3 };
enum { ARENA_WORDS = 2 * LARGE_MESSAGES * LARGE_WORDS, ATTACHED_BYTES = 32 << 20 };

/* SHARED is MPI_COMM_WORLD, which all threads use at once, each with tags of its own. */
enum medium { OWN, SHARED, DUPLICATE, SPLIT, INTER, MEDIA };

struct message {
    int number, from, to, tag, words;
};

struct round {
    enum medium medium;
    MPI_Comm comm;
    int rotation; /* of the ranks, before they are cut into halves */
    bool has_one_route, receives_come_first;
    int count, most_words;
    struct message messages[MOST_MESSAGES];
};

struct operation {
    const int *inbox; /* NULL unless it receives a message */
    bool is_active;
};

static int rank, ranks, seed, rounds;
static pthread_barrier_t thread_has_begun;
static MPI_Comm own_comms[MOST_THREADS];

static _Thread_local int thread, next_number;
static _Thread_local int words_of[MOST_MESSAGES]; /* by a message's number, within its round */
static _Thread_local unsigned plan_state, choice_state;
static _Thread_local struct {
    int count, active, arena_used;
    MPI_Request requests[MOST_PENDING];
    struct operation operations[MOST_PENDING];
    int *arena;
} pending;

/* The same on every rank. */
static int plan(int choices)
{
    return rand_r(&plan_state) % choices;
}

static int choose(int choices)
{
    return rand_r(&choice_state) % choices;
}

static int half_of(const struct round *round, int world_rank)
{
    return (world_rank + round->rotation) % ranks < ranks / 2;
}

/* Within a half, ranks are numbered backwards. */
static int peer_of(const struct round *round, int world_rank)
{
    int peer = 0;

    if (round->medium < SPLIT)
        return world_rank;
    for (int other = world_rank + 1; other < ranks; other++)
        peer += half_of(round, other) == half_of(round, world_rank);
    return peer;
}

static bool can_reach(const struct round *round, int from, int to)
{
    return round->medium < SPLIT ||
           (half_of(round, from) == half_of(round, to)) == (round->medium == SPLIT);
}

static int plan_tag(void)
{
    return thread * TAGS + plan(TAGS);
}

static void plan_round(struct round *round)
{
    bool is_large = plan(8) == 0;

    round->medium = plan(MEDIA);
    round->rotation = plan(ranks);
    round->has_one_route = plan(4) == 0;
    round->receives_come_first = plan(2);
    round->count = 1 + plan(is_large ? LARGE_MESSAGES : MOST_MESSAGES);
    round->most_words = is_large ? LARGE_WORDS : plan(4) ? SMALL_WORDS : 1;
    for (int i = 0; i < round->count; i++) {
        struct message *message = &round->messages[i];

        if (i > 0 && round->has_one_route) {
            *message = message[-1];
        } else {
            int one = plan(ranks), other = plan(ranks);

            message->from = one > other ? one : other;
            do
                message->to = plan(ranks);
            while (!can_reach(round, message->from, message->to));
        }
        message->number = next_number++;
        message->tag = plan_tag();
        message->words = 1 + plan(round->most_words);
        words_of[message->number % MOST_MESSAGES] = message->words;
    }
}

static void open_medium(struct round *round)
{
    MPI_Comm own = own_comms[thread], half;
    int remote_leader = ranks - 1;

    round->comm = round->medium == SHARED ? MPI_COMM_WORLD : own;
    if (round->medium == DUPLICATE)
        CALL(Comm_dup, own, &round->comm);
    if (round->medium >= SPLIT)
        CALL(Comm_split, own, half_of(round, rank), -rank, &round->comm);
    if (round->medium == INTER) {
        half = round->comm;
        while (half_of(round, remote_leader) == half_of(round, rank))
            remote_leader--;
        CALL(Intercomm_create, half, 0, own, remote_leader, MOST_THREADS * TAGS + thread,
             &round->comm);
        CALL(Comm_free, &half);
    }
}

static int *new_buffer(int words)
{
    pending.arena_used += words;
    return pending.arena + pending.arena_used - words;
}

static MPI_Request *new_request(const int *inbox)
{
    pending.operations[pending.count] = (struct operation){inbox, true};
    pending.active++;
    return &pending.requests[pending.count++];
}

static void note_sent(const int *outbox, int words)
{
    ledger_sent(*outbox, words * (int)sizeof(int));
}

static void note_received(const int *inbox)
{
    ledger_received(*inbox, words_of[*inbox % MOST_MESSAGES] * (int)sizeof(int));
}

static void send_message(const struct round *round, const struct message *message)
{
    int *outbox = new_buffer(message->words), words = message->words, tag = message->tag;
    int peer = peer_of(round, message->to);
    MPI_Comm comm = round->comm;

    *outbox = message->number;
    /* Unless its receive is sure to be posted, a send must not block. */
    switch (round->most_words == 1 ? 0 : choose(round->receives_come_first ? 8 : 5)) {
    case 0:
        CALL(Isend, outbox, words, MPI_INT, peer, tag, comm, new_request(NULL));
        break;
    case 1:
        CALL(Issend, outbox, words, MPI_INT, peer, tag, comm, new_request(NULL));
        break;
    case 2:
        CALL(Ibsend, outbox, words, MPI_INT, peer, tag, comm, new_request(NULL));
        break;
    case 3:
        CALL(Bsend, outbox, words, MPI_INT, peer, tag, comm);
        break;
    case 4:
        CALL(Send_init, outbox, words, MPI_INT, peer, tag, comm, new_request(NULL));
        CALL(Start, &pending.requests[pending.count - 1]);
        break;
    case 5:
        CALL(Rsend, outbox, words, MPI_INT, peer, tag, comm);
        break;
    default:
        if (choose(20))
            CALL(Send, outbox, words, MPI_INT, peer, tag, comm);
        else
            CALL(Ssend, outbox, words, MPI_INT, peer, tag, comm);
    }
    note_sent(outbox, words);
}

/* Fruitless polls come in bursts, which can be folded, and stay few however busy the machine. */
static bool rest_unless(bool found)
{
    if (!found && choose(8) == 0)
        pause_us(200);
    return found;
}

static void receive_message(const struct round *round, int peer, int tag, int words)
{
    int *inbox = new_buffer(words), found;
    MPI_Comm comm = round->comm;
    MPI_Message matched;
    MPI_Status status;

    switch (choose(round->receives_come_first ? 2 : 7)) {
    case 0:
        CALL(Irecv, inbox, words, MPI_INT, peer, tag, comm, new_request(inbox));
        return;
    case 1:
        CALL(Recv_init, inbox, words, MPI_INT, peer, tag, comm, new_request(inbox));
        CALL(Start, &pending.requests[pending.count - 1]);
        return;
    case 2:
        do
            CALL(Improbe, peer, tag, comm, &found, &matched, MPI_STATUS_IGNORE);
        while (!rest_unless(found));
        CALL(Imrecv, inbox, words, MPI_INT, &matched, new_request(inbox));
        return;
    case 3:
        CALL(Mprobe, peer, tag, comm, &matched, &status);
        CALL(Mrecv, inbox, words, MPI_INT, &matched, MPI_STATUS_IGNORE);
        break;
    case 4:
        CALL(Probe, peer, tag, comm, &status);
        CALL(Recv, inbox, words, MPI_INT, status.MPI_SOURCE, status.MPI_TAG, comm, &status);
        break;
    case 5:
        do
            CALL(Iprobe, peer, tag, comm, &found, MPI_STATUS_IGNORE);
        while (!rest_unless(found));
        /* fall through */
    default:
        CALL(Recv, inbox, words, MPI_INT, peer, tag, comm, MPI_STATUS_IGNORE);
    }
    note_received(inbox);
}

/* In the order of sending, so a wildcard still takes the planned message, wherever it stands. */
static void receive_in_order(const struct round *round, const struct message **mine, int count)
{
    for (int i = 0; i < count; i++)
        receive_message(round,
                        round->has_one_route && choose(3) == 0 ? MPI_ANY_SOURCE
                                                               : peer_of(round, mine[i]->from),
                        round->medium != SHARED && choose(3) == 0 ? MPI_ANY_TAG : mine[i]->tag,
                        choose(2) ? mine[i]->words : round->most_words);
}

/* Wildcards come last and are all alike, so that none can take a message that another needs. */
static void receive_shuffled(const struct round *round, const struct message **mine, int count)
{
    int first_wildcard = choose(count + 1);
    bool any_source = choose(2), any_tag = round->medium != SHARED && choose(2);

    for (int i = 0; i < count; i++) {
        int at = i + choose(count - i);
        const struct message *message = mine[at];

        mine[at] = mine[i];
        receive_message(
            round,
            any_source && i >= first_wildcard ? MPI_ANY_SOURCE : peer_of(round, message->from),
            any_tag && i >= first_wildcard ? MPI_ANY_TAG : message->tag, round->most_words);
    }
}

static void receive_all(const struct round *round)
{
    const struct message *mine[MOST_MESSAGES];
    int count = 0;

    for (int i = 0; i < round->count; i++)
        if (round->messages[i].to == rank)
            mine[count++] = &round->messages[i];
    (choose(2) ? receive_in_order : receive_shuffled)(round, mine, count);
}

static void note_completed(int at)
{
    struct operation *operation = &pending.operations[at];

    if (!operation->is_active)
        return;
    operation->is_active = false;
    pending.active--;
    if (operation->inbox)
        note_received(operation->inbox);
}

/* One Wait or Test of any form, on a stretch of the requests that begins with an active one. */
static void complete_some(void)
{
    int first = choose(pending.count), found = true, indices[MOST_PENDING] = {0};
    MPI_Status own_statuses[MOST_PENDING];

    while (!pending.operations[first].is_active)
        first = (first + 1) % pending.count;

    int left = pending.count - first, length = choose(30) && left > 5 ? 1 + choose(5) : left;
    int done = 1;
    MPI_Request *requests = &pending.requests[first];
    MPI_Status *statuses = choose(2) ? own_statuses : MPI_STATUSES_IGNORE;

    for (int i = 0; i < length; i++)
        indices[i] = i;
    switch (choose(8)) {
    case 0:
        CALL(Wait, requests, statuses);
        break;
    case 1:
        CALL(Test, requests, &found, statuses);
        break;
    case 2:
        CALL(Waitany, length, requests, indices, statuses);
        break;
    case 3:
        CALL(Testany, length, requests, indices, &found, statuses);
        break;
    case 4:
        CALL(Waitall, done = length, requests, statuses);
        break;
    case 5:
        CALL(Testall, done = length, requests, &found, statuses);
        break;
    case 6:
        CALL(Waitsome, length, requests, &done, indices, statuses);
        break;
    default:
        CALL(Testsome, length, requests, &done, indices, statuses);
    }
    if (rest_unless(found && done))
        for (int i = 0; i < done; i++)
            note_completed(first + indices[i]);
}

static void complete_all(void)
{
    while (pending.active)
        complete_some();
}

/* Only the persistent requests are left. */
static void free_requests(void)
{
    for (int i = 0; i < pending.count; i++)
        if (pending.requests[i] != MPI_REQUEST_NULL)
            CALL(Request_free, &pending.requests[i]);
    pending.count = pending.arena_used = 0;
}

/* Calls that make no message. The cancelled receive would have matched one of the round's. */
static void feint(const struct round *round)
{
    const struct message *message = &round->messages[choose(round->count)];
    int peer = choose(2) ? peer_of(round, message->from) : MPI_ANY_SOURCE, word = 0;
    MPI_Request request;

    CALL(Irecv, &word, 1, MPI_INT, peer, message->tag, round->comm, &request);
    CALL(Cancel, &request);
    CALL(Wait, &request, MPI_STATUS_IGNORE);
    CALL(Send, &word, 1, MPI_INT, MPI_PROC_NULL, message->tag, round->comm);
    CALL(Recv, &word, 1, MPI_INT, MPI_PROC_NULL, message->tag, round->comm, MPI_STATUS_IGNORE);
    CALL(Isend, new_buffer(0), 0, MPI_INT, MPI_PROC_NULL, 0, round->comm, new_request(NULL));
    CALL(Irecv, new_buffer(0), 0, MPI_INT, MPI_PROC_NULL, 0, round->comm, new_request(NULL));
}

/* The barriers keep wildcards from the messages of other rounds, and make MPI_Rsend legal. */
static void play_round(void)
{
    struct round round;

    plan_round(&round);
    open_medium(&round);
    if (choose(2))
        feint(&round);
    if (round.receives_come_first)
        receive_all(&round);
    CALL(Barrier, own_comms[thread]);
    for (int i = 0; i < round.count; i++)
        if (round.messages[i].from == rank)
            send_message(&round, &round.messages[i]);
    if (!round.receives_come_first)
        receive_all(&round);
    /* Requests may outlive their communicator, but Open MPI 4 can crash if it is an inter one. */
    if (round.medium == DUPLICATE || round.medium == SPLIT)
        CALL(Comm_free, &round.comm);
    complete_all();
    free_requests();
    if (round.medium == INTER)
        CALL(Comm_free, &round.comm);
    CALL(Barrier, own_comms[thread]);
}

static int number_for_each_rank(void)
{
    next_number += ranks;
    return next_number - ranks + rank;
}

/* Each rank passes a word to the next; the line has MPI_PROC_NULL at both ends. */
static void shift_along_line(void)
{
    int to = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL, from = rank ? rank - 1 : MPI_PROC_NULL;
    int tag = plan_tag(), outbox = number_for_each_rank(), inbox = outbox;
    MPI_Comm comm = own_comms[thread];

    if (choose(2))
        CALL(Sendrecv, &outbox, 1, MPI_INT, to, tag, &inbox, 1, MPI_INT, from, MPI_ANY_TAG, comm,
             MPI_STATUS_IGNORE);
    else
        CALL(Sendrecv_replace, &inbox, 1, MPI_INT, to, tag, from, tag, comm, MPI_STATUS_IGNORE);
    if (to != MPI_PROC_NULL)
        note_sent(&outbox, 1);
    if (from != MPI_PROC_NULL)
        ledger_received(inbox, sizeof inbox);
}

/* The same two persistent requests, started again and again. */
static void circle_persistently(void)
{
    int tag = plan_tag(), outbox, inbox;
    MPI_Comm comm = own_comms[thread];
    MPI_Request requests[2];

    CALL(Recv_init, &inbox, 1, MPI_INT, (rank + ranks - 1) % ranks, tag, comm, &requests[0]);
    CALL(Ssend_init, &outbox, 1, MPI_INT, (rank + 1) % ranks, tag, comm, &requests[1]);
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        outbox = number_for_each_rank();
        CALL(Startall, 2, requests);
        note_sent(&outbox, 1);
        CALL(Waitall, 2, requests, MPI_STATUSES_IGNORE);
        ledger_received(inbox, sizeof inbox);
    }
    for (int i = 0; i < 2; i++)
        CALL(Request_free, &requests[i]);
}

static void play(void)
{
    plan_state = seed * MOST_THREADS + thread;
    choice_state = plan_state * 7919 + rank;
    next_number = thread << 24;
    pending.arena = calloc(ARENA_WORDS, sizeof(int));
    for (int round = 0; round < rounds; round++) {
        play_round();
        if (round % 5 == 0)
            shift_along_line();
        if (round % 20 == 0)
            circle_persistently();
    }
    free(pending.arena);
}

static void *play_in_thread(void *own_comm)
{
    thread = (int)((MPI_Comm *)own_comm - own_comms);
    ledger_open(thread);
    CALL(Comm_set_name, own_comms[thread], "a thread's own");
    pthread_barrier_wait(&thread_has_begun);
    play();
    return NULL;
}

int main(int argc, char **argv)
{
    static char attached[ATTACHED_BYTES];
    int threads = argc == 4 ? atoi(argv[3]) : 0, provided;
    int wanted = threads > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    pthread_t others[MOST_THREADS];

    if (threads < 1 || threads > MOST_THREADS)
        return 2;
    seed = atoi(argv[1]);
    rounds = atoi(argv[2]);
    ledger_open(0);
    /*
     * Has Open MPI learn of every peer at the start. Otherwise one thread's MPI_Intercomm_create
     * and another's first send can both add the same peer, and MPI_Finalize then loops or crashes.
     */
    if (threads > 1)
        setenv("OMPI_MCA_mpi_add_procs_cutoff", "1024", 1);
    CALL(Init_thread, &argc, &argv, wanted, &provided);
    if (provided < wanted)
        return 1;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    CALL(Buffer_attach, attached, sizeof attached);
    for (int i = 0; i < threads; i++)
        CALL(Comm_dup, MPI_COMM_WORLD, &own_comms[i]);
    pthread_barrier_init(&thread_has_begun, NULL, 2);
    for (int i = 1; i < threads; i++) {
        pthread_create(&others[i], NULL, play_in_thread, &own_comms[i]);
        pthread_barrier_wait(&thread_has_begun);
    }
    play();
    for (int i = 1; i < threads; i++)
        pthread_join(others[i], NULL);
    CALL(Finalize);
    return 0;
}
