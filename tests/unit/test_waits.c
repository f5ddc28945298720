/* Wait states, the ideal time and the critical path, on traces whose answers are known. */
#include <math.h>

#include "tests/unit/mock_collectives.h"
#include "tests/unit/recording.h"

enum { WORLD = TAUT_COMMUNICATOR_WORLD, RANKS = 4 };

static struct summary *analysed(struct recording recording)
{
    g_autoptr(GError) error = NULL;

    recording.elapsed = 100 * SECOND;
    assert_int_equal(record(&recording), 0);

    struct summary *summary = summary_open(RESULTS, &error);

    summary_replay(summary, (char *[]){NULL}, NULL, NULL, (struct replay){0}, &error);
    assert_no_error(error);
    return summary;
}

static void assert_near(double found, double wanted, double slack)
{
    if (fabs(found - wanted) > slack)
        fail_msg("%.9g is not %.9g", found, wanted);
}

static void assert_waits(const struct summary *summary, const gint64 wanted[WAIT_STATE_COUNT])
{
    for (int state = 0; state < WAIT_STATE_COUNT; state++)
        assert_int_equal(summary->waits->charges.totals[state], wanted[state]);
}

static void message(gint64 start, gint64 end, enum mock_region region, int peer)
{
    mock_call(
        (struct mock_call){start, end, region, .communicator = WORLD, .peer = peer, .bytes = 8});
}

static void one_message(int rank, G_GNUC_UNUSED void *data)
{
    mock_scope_enter(0, "phase", "all");
    if (rank == 0)
        message(3 * SECOND, 3 * SECOND, MOCK_SEND, 1);
    else
        message(1 * SECOND, 3500 * MS, MOCK_RECV, 0);
    mock_scope_leave(rank ? 4500 * MS : 3 * SECOND);
    mock_finalize(rank ? 4500 * MS : 3 * SECOND);
}

static void a_late_sender_has_its_known_answers(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) summary = analysed((struct recording){2, one_message, .probes = 0});
    const struct efficiency *both[] = {&summary->profile->efficiency,
                                       (struct efficiency *)summary->profile->phases->data};
    const struct critical_path *path = summary->waits->path;

    assert_int_equal(summary->profile->phases->len, 1);
    for (int i = 0; i < 2; i++) {
        assert_near(both[i]->load_balance, 2.5 / 3, 1e-9);
        assert_near(both[i]->communication, 3 / 4.5, 1e-9);
        assert_near(both[i]->serialisation, 0.75, 1e-9);
        assert_near(both[i]->transfer, 4 / 4.5, 1e-9);
    }
    assert_waits(summary, (gint64[WAIT_STATE_COUNT]){[WAIT_LATE_SENDER] = 2 * SECOND});
    assert_int_equal(summary->waits->charges.caused[0], 2 * SECOND);
    assert_int_equal(summary->waits->charges.waited[1], 2 * SECOND);
    assert_int_equal(path->by_process[0], 3 * SECOND);
    assert_int_equal(path->by_process[1], 1500 * MS);
    assert_int_equal(g_array_index(path->regions, struct path_share, 0).time, 4 * SECOND);
    assert_int_equal(g_array_index(path->regions, struct path_share, 1).time, 500 * MS);
    assert_null(summary->waits->coverage);
}

static void wait_for(gint64 start, gint64 end, const struct mock_request *requests, int count)
{
    struct mock_call call = {start, end, MOCK_WAITALL, .peer = TAUT_NO_PEER};

    mock_enter(&call);
    for (int i = 0; i < count; i++)
        mock_complete(&requests[i]);
    mock_leave(&call);
}

/* Rank 0 waits 2 s in a send, none in an eager one, and in one Waitall 3 s and then 1 s more. */
static void receivers(int rank, G_GNUC_UNUSED void *data)
{
    struct mock_request requests[] = {
        {{10 * SECOND, 10 * SECOND, MOCK_ISEND, 0, WORLD, 1, 8, 0}, .bytes = 8},
        {{10 * SECOND, 10 * SECOND, MOCK_IRECV, 0, WORLD, 1, 8, 0}, .bytes = 8},
        {{10 * SECOND, 10 * SECOND, MOCK_IRECV, 0, WORLD, 1, 8, 0}, .bytes = 8},
    };

    if (rank == 0) {
        message(1 * SECOND, 3100 * MS, MOCK_SEND, 1);
        message(4 * SECOND, 4001 * MS, MOCK_SEND, 1);
        for (int i = 0; i < 3; i++)
            mock_start(&requests[i]);
        wait_for(10 * SECOND, 14100 * MS, requests, 3);
    } else {
        message(3 * SECOND, 3100 * MS, MOCK_RECV, 0);
        message(6 * SECOND, 6001 * MS, MOCK_RECV, 0);
        message(12 * SECOND, 12001 * MS, MOCK_SEND, 0);
        message(13 * SECOND, 13001 * MS, MOCK_SEND, 0);
        message(14 * SECOND, 14100 * MS, MOCK_RECV, 0);
    }
    mock_finalize(15 * SECOND);
}

static void a_call_is_charged_no_time_twice(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) summary = analysed((struct recording){2, receivers, .probes = 0});

    assert_waits(summary, (gint64[WAIT_STATE_COUNT]){
                              [WAIT_LATE_SENDER] = 3 * SECOND, [WAIT_LATE_RECEIVER] = 3 * SECOND});
}

enum { EXCHANGES = 300, EXCHANGE_NS = 100 * 1000, STARTS = 4 };

/* When a rank makes each of its starts: sends to the next two ranks, then receives from two. */
struct exchange {
    gint64 times[RANKS][STARTS];
};

static struct exchange plan_exchange(GRand *random, gint64 start)
{
    struct exchange exchange = {0};

    for (int rank = 0; rank < RANKS; rank++) {
        gint64 time = start + 4 * (gint64)g_rand_int_range(random, 0, 5000);
        int first = g_rand_int_range(random, 0, STARTS);

        for (int i = 0; i < STARTS; i++)
            exchange.times[rank][(first + i) % STARTS] = time +=
                4 * (gint64)g_rand_int_range(random, 1, 1000);
    }
    return exchange;
}

static int peer_of(int rank, int start)
{
    return (rank + (start < 2 ? start + 1 : RANKS + 1 - start)) % RANKS;
}

static void play_exchanges(int rank, void *data)
{
    const struct exchange *exchanges = data;

    for (gint64 round = 0; round < EXCHANGES; round++) {
        const gint64 *times = exchanges[round].times[rank];
        struct mock_request requests[STARTS];
        int first = 0;

        for (int i = 0; i < STARTS; i++)
            first = times[i] < times[first] ? i : first;
        for (int k = 0; k < STARTS; k++) {
            int i = (first + k) % STARTS;

            requests[i] =
                (struct mock_request){{times[i], times[i], i < 2 ? MOCK_ISEND : MOCK_IRECV, 0,
                                       WORLD, peer_of(rank, i), 8, 0},
                                      .bytes = 8};
            mock_start(&requests[i]);
        }
        wait_for(times[(first + STARTS - 1) % STARTS], (round + 1) * EXCHANGE_NS, requests, STARTS);
    }
    mock_finalize((gint64)EXCHANGES * EXCHANGE_NS);
}

static void add_exchange_waits(const struct exchange *exchange, gint64 waits[WAIT_STATE_COUNT])
{
    for (int rank = 0; rank < RANKS; rank++) {
        gint64 ready = 0, sent = 0, posted = 0;

        for (int i = 0; i < STARTS; i++) {
            gint64 *latest = i < 2 ? &posted : &sent;

            ready = MAX(ready, exchange->times[rank][i]);
            *latest = MAX(*latest, exchange->times[peer_of(rank, i)][i ^ 2]);
        }
        waits[WAIT_LATE_SENDER] += MAX(sent - ready, 0);
        waits[WAIT_LATE_RECEIVER] += MAX(posted - MAX(sent, ready), 0);
    }
}

static void calls_that_come_early_change_no_wait(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    static struct exchange exchanges[EXCHANGES];
    gint64 waits[WAIT_STATE_COUNT] = {0};

    for (gint64 round = 0; round < EXCHANGES; round++) {
        exchanges[round] = plan_exchange(random, round * EXCHANGE_NS);
        add_exchange_waits(&exchanges[round], waits);
    }
    assert_true(waits[WAIT_LATE_RECEIVER] > 0);

    g_autoptr(Summary) ordered =
        analysed((struct recording){RANKS, play_exchanges, exchanges, .probes = 0});
    g_autoptr(Summary) hasty = summary_open(RESULTS, NULL);

    assert_true(summary_replay(hasty, (char *[]){NULL}, NULL, NULL,
                               (struct replay){.is_hasty = true}, NULL));
    assert_waits(ordered, waits);
    assert_waits(hasty, waits);
    assert_memory_equal(hasty->waits->charges.caused, ordered->waits->charges.caused,
                        RANKS * sizeof(gint64));
    assert_memory_equal(hasty->waits->path->by_process, ordered->waits->path->by_process,
                        RANKS * sizeof(gint64));
    assert_near(hasty->profile->efficiency.transfer, ordered->profile->efficiency.transfer, 1e-12);
}

struct rounds {
    guint32 seed;
    int count;
    gint64 latency;

    gint64 waits[WAIT_STATE_COUNT], ideal[RANKS], real[RANKS];
};

static const struct {
    const char *name;
    enum wait_state state;
} collectives[] = {
    {"MPI_Barrier", WAIT_BARRIER},       {"MPI_Allreduce", WAIT_ALL_TO_ALL},
    {"MPI_Bcast", WAIT_LATE_BROADCAST},  {"MPI_Gatherv", WAIT_EARLY_REDUCE},
    {"MPI_Iallreduce", WAIT_ALL_TO_ALL},
};

static gint64 released(const gint64 *arrivals, enum wait_state state, int rank, int root)
{
    gint64 time = arrivals[rank];

    for (int other = 0; other < RANKS; other++)
        if (state == WAIT_LATE_BROADCAST ? other == root
                                         : state != WAIT_EARLY_REDUCE || rank == root)
            time = MAX(time, arrivals[other]);
    return time;
}

static void make_call(const char *name, gint64 start, gint64 end, int root)
{
    struct mock_request request;

    if (name[strlen("MPI_")] != 'I') {
        mock_collective(start, end, name, root, NULL);
        return;
    }
    mock_collective(start, start, name, root, &request);
    wait_for(start, end, &request, 1);
}

/* Plays every rank, with messages that take `latency` and with none; records `me`, if a rank. */
static void play_rounds(int me, void *data)
{
    struct rounds *rounds = data;
    g_autoptr(GRand) random = g_rand_new_with_seed(rounds->seed);

    if (me >= 0)
        mock_world(me, RANKS);
    for (int round = 0; round < rounds->count; round++) {
        int kind = g_rand_int_range(random, 0, G_N_ELEMENTS(collectives));
        enum wait_state state = collectives[kind].state;
        int root = state >= WAIT_LATE_BROADCAST ? g_rand_int_range(random, 0, RANKS) : TAUT_NO_PEER;
        gint64 real[RANKS], ideal[RANKS];

        for (int rank = 0; rank < RANKS; rank++) {
            gint64 work = (gint64)g_rand_int_range(random, 1, 1000) * 4000;

            real[rank] = rounds->real[rank] + work;
            ideal[rank] = rounds->ideal[rank] + work;
        }
        for (int rank = 0; rank < RANKS; rank++) {
            rounds->waits[state] += released(real, state, rank, root) - real[rank];
            rounds->real[rank] = released(real, state, rank, root) + rounds->latency;
            rounds->ideal[rank] = released(ideal, state, rank, root);
        }
        if (me >= 0)
            make_call(collectives[kind].name, real[me], rounds->real[me], root);
    }
    if (me >= 0)
        mock_finalize(rounds->real[me]);
}

static gint64 latest(const gint64 *times)
{
    return released(times, WAIT_BARRIER, 0, 0);
}

static void random_collectives_agree_with_a_simulation(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = 0; seed < 4; seed++) {
        struct rounds rounds = {seed, 300, .latency = 400000};
        g_autoptr(Summary) summary =
            analysed((struct recording){RANKS, play_rounds, &rounds, .probes = 0});
        const struct critical_path *path = summary->waits->path;
        gint64 on_path = 0;

        play_rounds(-1, &rounds);
        assert_waits(summary, rounds.waits);
        assert_near(summary->profile->efficiency.transfer,
                    (double)latest(rounds.ideal) / (double)latest(rounds.real), 1e-9);
        for (guint i = 0; i < path->regions->len; i++) {
            const struct path_share *share = &g_array_index(path->regions, struct path_share, i);

            on_path += share->time;
            /* No waiting is on it: of each call, at most its latency. */
            if (share->region != REGION_APPLICATION)
                assert_int_equal(share->time % rounds.latency, 0);
        }
        assert_int_equal(on_path, latest(rounds.real));
    }
}

/* Unprobed, the clocks differ by more than a collective takes, so members seem to leave early. */
static void skewed_clocks_lose_no_waits(G_GNUC_UNUSED void **state)
{
    struct rounds rounds = {7, 300, .latency = 4000};
    g_autoptr(Summary) summary = analysed(
        (struct recording){RANKS, play_rounds, &rounds,
                           .faults = {{0}, {.wall_offset = 40000}, {.wall_offset = -20000}}});

    play_rounds(-1, &rounds);
    for (int kind = WAIT_BARRIER; kind <= WAIT_EARLY_REDUCE; kind++)
        assert_near((double)summary->waits->charges.totals[kind], (double)rounds.waits[kind],
                    0.03 * (double)rounds.waits[kind]);
}

static void a_partial_trace_says_which_part_and_invents_no_wait(G_GNUC_UNUSED void **state)
{
    struct rounds rounds = {3, 2000, .latency = 400000};
    g_autoptr(Summary) summary = analysed((struct recording){
        RANKS, play_rounds, &rounds, "start=2000000000;duration=2000000000", .probes = 0});
    double share = summary->waits->share;

    play_rounds(-1, &rounds);
    assert_holds(summary->waits->coverage, "% of the run, from 2.0");
    assert_near(share, 2e9 / (double)latest(rounds.real), 0.01);
    assert_near((double)summary->waits->charges.totals[WAIT_ALL_TO_ALL] / share,
                (double)rounds.waits[WAIT_ALL_TO_ALL],
                0.15 * (double)rounds.waits[WAIT_ALL_TO_ALL]);
    assert_near(summary->profile->efficiency.transfer,
                (double)latest(rounds.ideal) / (double)latest(rounds.real), 0.01);
}

static void a_pile_returns_what_outgrew_its_memory(G_GNUC_UNUSED void **state)
{
    struct pile pile = pile_new(3 * sizeof(guint32));
    guint32 count = 200000;

    for (guint32 i = 0; i < count; i++)
        *(guint32 *)pile_push(&pile) = i;
    for (const guint32 *record; (record = pile_pop(&pile));)
        assert_int_equal(*record, --count);
    assert_int_equal(count, 0);
    assert_true(pile_clear(&pile, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_late_sender_has_its_known_answers),
        cmocka_unit_test(a_call_is_charged_no_time_twice),
        cmocka_unit_test(calls_that_come_early_change_no_wait),
        cmocka_unit_test(random_collectives_agree_with_a_simulation),
        cmocka_unit_test(skewed_clocks_lose_no_waits),
        cmocka_unit_test(a_partial_trace_says_which_part_and_invents_no_wait),
        cmocka_unit_test(a_pile_returns_what_outgrew_its_memory),
    };

    return run_record_tests(tests);
}
