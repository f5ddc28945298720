/* Random programs whose true pairing is known, with and without gaps in their traces. */
#include "tests/unit/listing.h"
#include "tests/unit/recording.h"
#include "tests/unit/vandal.h"

enum {
    RANKS = 3,
    PROGRAMS = 60,
    ROUNDS_OF_DAMAGE = 4,
    STORMY_STEPS = 3000,
    CALM_STEPS = 300,
    STEP_NS = 100,
    CALL_NS = 40,
    CAPACITY = 1 << 20,
    MOST_PENDING = 12,
};

size_t __sanitizer_get_current_allocated_bytes(void);

/* What a rank does; `request` is an index. A message's size is its number, and so names it. */
struct action {
    enum { CALL, START, ENTER, COMPLETE, CANCEL, LEAVE, END_CHUNK } type;
    struct mock_call call;
    guint request;
};

struct rank {
    GArray *actions;
    GQueue unexpected; /* messages that no receive has matched */
    GQueue unmatched;  /* receives */
    GQueue finished;   /* requests that a wait would complete */
};

struct message_truth {
    struct arrow arrow;
    guint64 communicator;
};

/* A small MPI, in which a message arrives as it is sent. */
struct world {
    GRand *random;
    struct rank ranks[RANKS];
    GArray *messages, *requests;
    gint64 time, calm_since;
    int tags, wildcard_percent, cancel_percent, chunk_percent;
};

static bool chance(struct world *world, int percent)
{
    return g_rand_int_range(world->random, 0, 100) < percent;
}

static int below(struct world *world, guint limit)
{
    return g_rand_int_range(world->random, 0, (gint32)limit);
}

static struct message_truth *message_at(struct world *world, guint64 number)
{
    return &g_array_index(world->messages, struct message_truth, number);
}

static struct mock_request *request_at(struct world *world, guint index)
{
    return &g_array_index(world->requests, struct mock_request, index);
}

static struct mock_call next_call(struct world *world, enum mock_region region)
{
    world->time += STEP_NS;
    return (struct mock_call){world->time, world->time + CALL_NS, region, .peer = TAUT_NO_PEER};
}

static void act(struct rank *rank, struct action action)
{
    g_array_append_val(rank->actions, action);
}

static guint start(struct world *world, struct rank *rank, struct mock_call call)
{
    g_array_append_val(world->requests, ((struct mock_request){.call = call}));
    act(rank, (struct action){START, .request = world->requests->len - 1});
    return world->requests->len - 1;
}

static bool fits(const struct mock_call *receive, const struct message_truth *message)
{
    return receive->communicator == message->communicator &&
           (receive->peer == TAUT_ANY || receive->peer == (gint32)message->arrow.sender) &&
           (receive->tag == TAUT_ANY || receive->tag == message->arrow.tag);
}

/* Both queues are in order, and only their newest member can have a match. */
static void match(struct world *world, struct rank *rank)
{
    for (GList *receive = rank->unmatched.head; receive; receive = receive->next) {
        struct mock_request *request = request_at(world, GPOINTER_TO_UINT(receive->data));

        for (GList *sent = rank->unexpected.head; sent; sent = sent->next) {
            const struct message_truth *message = message_at(world, GPOINTER_TO_UINT(sent->data));

            if (!fits(&request->call, message))
                continue;
            request->source = (gint32)message->arrow.sender;
            request->tag = (gint32)message->arrow.tag;
            request->bytes = message->arrow.bytes;
            g_queue_push_tail(&rank->finished, receive->data);
            g_queue_delete_link(&rank->unmatched, receive);
            g_queue_delete_link(&rank->unexpected, sent);
            return;
        }
    }
}

static struct mock_call random_message(struct world *world, enum mock_region region)
{
    struct mock_call call = next_call(world, region);

    call.communicator = 1 + below(world, 2);
    call.peer = below(world, RANKS);
    call.tag = below(world, world->tags);
    return call;
}

static void send_one(struct world *world, struct rank *rank)
{
    struct mock_call call = random_message(world, chance(world, 50) ? MOCK_SEND : MOCK_ISEND);
    struct rank *receiver = &world->ranks[call.peer];

    call.bytes = world->messages->len;

    struct message_truth message = {
        {(guint)(rank - world->ranks), call.peer, call.start, 0, call.tag, call.bytes},
        call.communicator};

    g_array_append_val(world->messages, message);
    if (call.region == MOCK_SEND)
        act(rank, (struct action){CALL, .call = call});
    else
        g_queue_push_tail(&rank->finished, GUINT_TO_POINTER(start(world, rank, call)));
    g_queue_push_tail(&receiver->unexpected, GUINT_TO_POINTER(call.bytes));
    match(world, receiver);
}

static void post(struct world *world, struct rank *rank, struct mock_call call)
{
    call.bytes = CAPACITY;
    if (chance(world, world->wildcard_percent))
        call.peer = TAUT_ANY;
    if (chance(world, world->wildcard_percent))
        call.tag = TAUT_ANY;
    g_queue_push_tail(&rank->unmatched, GUINT_TO_POINTER(start(world, rank, call)));
    match(world, rank);
}

/* For a message that is already there; an earlier one like it would come first. */
static void receive_one(struct world *world, struct rank *rank)
{
    guint place = below(world, rank->unexpected.length);
    struct message_truth *message =
        message_at(world, GPOINTER_TO_UINT(g_queue_peek_nth(&rank->unexpected, place)));
    struct mock_call call = next_call(world, MOCK_IRECV);

    call.communicator = message->communicator;
    call.peer = (gint32)message->arrow.sender;
    call.tag = message->arrow.tag;
    if (place > 0) {
        post(world, rank, call);
        return;
    }
    call.region = MOCK_RECV;
    call.bytes = message->arrow.bytes;
    message->arrow.received_at = call.end;
    g_queue_pop_head(&rank->unexpected);
    act(rank, (struct action){CALL, .call = call});
}

static void wait_some(struct world *world, struct rank *rank)
{
    struct mock_call call = next_call(world, MOCK_WAITALL);

    act(rank, (struct action){ENTER, .call = call});
    do {
        guint index =
            GPOINTER_TO_UINT(g_queue_pop_nth(&rank->finished, below(world, rank->finished.length)));
        const struct mock_request *request = request_at(world, index);

        if (request->call.region == MOCK_IRECV && !request->is_cancelled)
            message_at(world, request->bytes)->arrow.received_at = call.end;
        act(rank, (struct action){COMPLETE, .request = index});
        if (chance(world, world->chunk_percent))
            act(rank, (struct action){.type = END_CHUNK});
    } while (rank->finished.length && chance(world, 50));
    act(rank, (struct action){LEAVE, .call = call});
}

/* It takes effect only on a receive that has no match yet. */
static void cancel_one(struct world *world, struct rank *rank, GQueue *among)
{
    gpointer index = g_queue_peek_nth(among, below(world, among->length));
    struct mock_request *request = request_at(world, GPOINTER_TO_UINT(index));
    struct mock_call call = next_call(world, MOCK_CANCEL);

    if (request->call.region != MOCK_IRECV || request->is_cancelling)
        return;
    request->is_cancelling = true;
    request->is_cancelled = g_queue_remove(&rank->unmatched, index);
    if (request->is_cancelled)
        g_queue_push_tail(&rank->finished, index);
    act(rank, (struct action){ENTER, .call = call});
    act(rank, (struct action){CANCEL, .request = GPOINTER_TO_UINT(index)});
    act(rank, (struct action){LEAVE, .call = call});
}

static void step(struct world *world)
{
    struct rank *rank = &world->ranks[below(world, RANKS)];
    GQueue *cancellable = chance(world, 70) ? &rank->unmatched : &rank->finished;

    if (chance(world, world->chunk_percent))
        act(rank, (struct action){.type = END_CHUNK});
    if (cancellable->length && chance(world, world->cancel_percent))
        cancel_one(world, rank, cancellable);
    else if (rank->finished.length && chance(world, 30))
        wait_some(world, rank);
    else if (rank->unexpected.length > (guint)below(world, MOST_PENDING))
        receive_one(world, rank);
    else if (rank->unmatched.length < MOST_PENDING && chance(world, 25))
        post(world, rank, random_message(world, MOCK_IRECV));
    else
        send_one(world, rank);
}

/* Leaves nothing in flight, and every rank in a new chunk. */
static void settle(struct world *world)
{
    for (struct rank *rank = world->ranks; rank < world->ranks + RANKS; rank++) {
        while (rank->unmatched.length)
            cancel_one(world, rank, &rank->unmatched);
        while (rank->unexpected.length)
            receive_one(world, rank);
        while (rank->finished.length)
            wait_some(world, rank);
        act(rank, (struct action){.type = END_CHUNK});
        act(rank, (struct action){CALL, .call = next_call(world, MOCK_BARRIER)});
    }
}

static void perform(int rank, void *data)
{
    struct world *world = data;
    const GArray *actions = world->ranks[rank].actions;

    for (guint i = 0; i < actions->len; i++) {
        const struct action *action = &g_array_index(actions, struct action, i);

        switch (action->type) {
        case CALL:
            mock_call(action->call);
            break;
        case START:
            mock_start(request_at(world, action->request));
            break;
        case ENTER:
            mock_enter(&action->call);
            break;
        case COMPLETE:
            mock_complete(request_at(world, action->request));
            break;
        case CANCEL:
            mock_cancel(request_at(world, action->request));
            break;
        case LEAVE:
            mock_leave(&action->call);
            break;
        case END_CHUNK:
            mock_end_chunk();
            break;
        }
    }
    mock_finalize(world->time + STEP_NS);
}

/* A stormy phase, then a calm one that takes up each rank's last two chunks. */
static void record_world(struct world *world, guint32 seed, guint stormy_steps,
                         const char *settings)
{
    *world = (struct world){
        .random = g_rand_new_with_seed(seed),
        .messages = g_array_new(FALSE, FALSE, sizeof(struct message_truth)),
        .requests = g_array_new(FALSE, FALSE, sizeof(struct mock_request)),
        .tags = 1 + (int)seed % 4,
        .wildcard_percent = (int[]){0, 5, 40}[seed % 3],
        .cancel_percent = (int[]){0, 1, 1, 5, 10}[seed % 5],
        .chunk_percent = stormy_steps > STORMY_STEPS ? 0 : 2,
    };
    for (int i = 0; i < RANKS; i++)
        world->ranks[i].actions = g_array_new(FALSE, FALSE, sizeof(struct action));
    for (guint i = 0; i < stormy_steps; i++)
        step(world);
    settle(world);
    world->calm_since = world->time;
    world->wildcard_percent = world->cancel_percent = world->chunk_percent = 0;
    for (guint i = 0; i < CALM_STEPS; i++)
        step(world);
    settle(world);
    assert_int_equal(record(&(struct recording){RANKS, perform, world, settings, .probes = 2,
                                                .elapsed = world->time + 2 * STEP_NS}),
                     0);
}

static void clear_world(struct world *world)
{
    for (int i = 0; i < RANKS; i++)
        g_array_unref(world->ranks[i].actions);
    g_array_unref(world->messages);
    g_array_unref(world->requests);
    g_rand_free(world->random);
}

/* Every arrow must be true, and every message sent after `whole_since` must have one. */
static void check_listing(struct world *world, const struct listing *listing, gint64 whole_since)
{
    guint lacking = 0;

    for (guint i = 0; i < world->messages->len; i++)
        lacking += message_at(world, i)->arrow.sent_at > whole_since;
    for (guint i = 0; i < listing->arrows->len; i++) {
        const struct arrow *arrow = &g_array_index(listing->arrows, struct arrow, i);

        assert_memory_equal(arrow, &message_at(world, arrow->bytes)->arrow, sizeof *arrow);
        lacking -= arrow->sent_at > whole_since;
    }
    assert_int_equal(lacking, 0);
    assert_int_equal(listing->totals.stretched, 0);
}

static guint check_arrows(struct world *world, gint64 whole_since)
{
    g_autoptr(Run) run = open_results();
    g_autoptr(Listing) listing = listing_of(run);
    g_autoptr(Listing) hasty = listing_in_bursts(run);

    check_listing(world, listing, whole_since);
    check_listing(world, hasty, whole_since);
    assert_int_equal(listing->late, 0);
    assert_true(hasty->late > 0);
    return listing->arrows->len;
}

static void spoil_chunks(struct world *world, int rank, int percent)
{
    g_autoptr(GArray) chunks = blocks_of(rank, TAUT_BLOCK_EVENTS);

    for (guint i = 0; i + 2 < chunks->len; i++) {
        const struct block_scan *chunk = &g_array_index(chunks, struct block_scan, i);

        if (!chance(world, percent))
            continue;
        if (chance(world, 50))
            erase_block(rank, chunk);
        else
            flip_byte(rank, chunk->offset + below(world, chunk->next - chunk->offset));
    }
}

static void no_pair_is_wrong_and_pairing_resumes(void **state)
{
    guint64 messages = 0, paired_after_damage = 0;

    (void)state;
    for (guint32 seed = 0; seed < PROGRAMS; seed++) {
        struct world world;

        record_world(&world, seed, STORMY_STEPS, NULL);
        messages += check_arrows(&world, 0);
        for (int round = 0; round < ROUNDS_OF_DAMAGE; round++) {
            spoil_chunks(&world, below(&world, RANKS), 10);

            guint paired = check_arrows(&world, world.calm_since);

            paired_after_damage += round == 0 ? paired : 0;
        }
        clear_world(&world);
    }
    /* A tenth of one rank's chunks must not cost all of its messages, which are over half. */
    assert_in_range(paired_after_damage, messages * 2 / 3, messages - 1);
}

static void no_pair_is_wrong_in_a_trace_that_starts_late(void **state)
{
    (void)state;
    for (guint32 seed = 0; seed < PROGRAMS; seed++) {
        struct world world;

        record_world(&world, seed, STORMY_STEPS, "start=2000");
        check_arrows(&world, world.calm_since);
        clear_world(&world);
    }
}

struct gauge {
    struct sink sink;
    size_t peak;
    guint calls;
};

static void read_gauge(struct sink *sink, const struct thread *thread, const struct call *call,
                       struct message *const *messages, guint count)
{
    struct gauge *gauge = (struct gauge *)sink;

    (void)thread, (void)call, (void)messages, (void)count;
    if (gauge->calls++ % 256 == 0)
        gauge->peak = MAX(gauge->peak, __sanitizer_get_current_allocated_bytes());
}

static size_t memory_to_replay(guint steps)
{
    struct world world;

    record_world(&world, 7, steps, NULL);
    spoil_chunks(&world, 0, 20);
    clear_world(&world);

    size_t before = __sanitizer_get_current_allocated_bytes();
    struct gauge gauge = {.sink = {read_gauge, read_gauge, NULL, NULL, 0}};
    struct replay replay = {.sinks = (struct sink *[]){&gauge.sink}, .sink_count = 1};
    g_autoptr(Run) run = open_results();

    assert_true(replay_run(run, &replay, NULL));
    assert_true(replay.totals.paired > steps / 10);
    return gauge.peak - before;
}

/* The allowance is for the history of channels that are out of step. */
static void memory_does_not_follow_the_length(void **state)
{
    (void)state;
    size_t brief = memory_to_replay(30000), lengthy = memory_to_replay(300000);

    assert_in_range(lengthy, 1, brief + 512 * 1024);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_pair_is_wrong_and_pairing_resumes),
        cmocka_unit_test(no_pair_is_wrong_in_a_trace_that_starts_late),
        cmocka_unit_test(memory_does_not_follow_the_length),
    };

    return run_record_tests(tests);
}
