/* Nodes whose clocks disagree. */
#include "tests/unit/listing.h"
#include "tests/unit/recording.h"

#define US ((gint64)1000)
#define PLANTED_AT (50 * SECOND)
#define PLANTED_WAIT (200 * MS)
#define ELAPSED (100 * SECOND)

enum { EXCHANGES = 2000 };

#define assert_near(value, wanted, error)                                                          \
    assert_in_range((value) - (wanted) + (error), 0, 2 * (error))

/* Rank 1 begins to receive PLANTED_WAIT before rank 0 sends. */
static void late_sender(int rank, void *data)
{
    (void)data;
    mock_call((struct mock_call){PLANTED_AT - rank * PLANTED_WAIT, PLANTED_AT + 20 * MS,
                                 rank ? MOCK_RECV : MOCK_SEND, .communicator = 1, .peer = !rank});
    mock_finalize(ELAPSED);
}

/* Returns the wait as the trace has it. */
static gint64 measure_wait(int probes, struct clock_fault fault, const char *note)
{
    assert_int_equal(record(&(struct recording){2, late_sender, .faults[1] = fault,
                                                .probes = probes, .elapsed = ELAPSED}),
                     0);

    g_autoptr(Run) run = open_results();
    g_autoptr(Listing) listing = listing_of(run);
    const struct arrow *arrow = (const struct arrow *)listing->arrows->data;

    assert_int_equal(listing->arrows->len, 1);
    assert_int_equal(listing->totals.stretched, 0);
    assert_int_equal(((struct node *)run->nodes->pdata[1])->probed, probes > 0);
    assert_string_equal(run->notes->len ? run->notes->pdata[0] : "", note);
    return arrow->sent_at -
           (arrow->received_at - total_of(run, run->threads->pdata[1], "MPI_Recv").exclusive);
}

static void two_probes_correct_offset_and_drift(void **state)
{
    (void)state;
    for (int sign = -1; sign <= 1; sign += 2)
        assert_near(measure_wait(
                        2, (struct clock_fault){9999 * SECOND, sign * 7 * SECOND, sign * 5e-4}, ""),
                    PLANTED_WAIT, 20);
}

static void one_probe_corrects_the_offset(void **state)
{
    (void)state;
    assert_int_equal(measure_wait(1, (struct clock_fault){9999 * SECOND, 7 * SECOND, 0}, ""),
                     PLANTED_WAIT);
    assert_near(measure_wait(1, (struct clock_fault){0, 7 * SECOND, 1e-4}, ""),
                PLANTED_WAIT - (PLANTED_AT - PLANTED_WAIT) / 10000, 20);
}

static void without_probes_the_wall_clock_serves_unless_plainly_wrong(void **state)
{
    (void)state;
    assert_int_equal(measure_wait(0, (struct clock_fault){9999 * SECOND, 0, 0}, ""), PLANTED_WAIT);
    assert_int_equal(
        measure_wait(0, (struct clock_fault){0, -3600 * SECOND, 0},
                     "the clock of node1 is off by -3600.000 s; it was aligned at the end of "
                     "MPI_Init"),
        PLANTED_WAIT);
}

/* A counter of 2.5 GHz that runs 300 ppm fast, under a kernel that slews its own clock. */
static struct taut_clock_sample counter_sample(gint64 time, bool is_probe)
{
    double seconds = (double)time / SECOND;

    return (struct taut_clock_sample){
        .ticks = ((guint64)1 << 50) + (guint64)(seconds * 2.5e9 * 1.0003 / 16),
        .monotonic_ns = (guint64)(5 * SECOND + time + (gint64)(seconds * seconds * US)),
        .realtime_ns = (guint64)(FAKE_EPOCH + 7 * SECOND + time),
        .reference_ns = is_probe ? (guint64)(FAKE_EPOCH + time) : 0,
        .is_counter = true,
    };
}

static void the_counter_follows_the_probes(void **state)
{
    const struct taut_clock_sample samples[] = {
        counter_sample(0, true), counter_sample(SECOND, false), counter_sample(80 * SECOND, false),
        counter_sample(ELAPSED, true)};
    struct node_clock clock = {0};

    (void)state;
    for (gsize i = 0; i < G_N_ELEMENTS(samples); i++)
        node_clock_add(&clock, &samples[i]);

    struct clock_line line = node_clock_ticks(&clock, true, FAKE_EPOCH);

    for (gint64 time = 0; time <= ELAPSED; time += PLANTED_WAIT)
        assert_near(clock_time(&line, counter_sample(time, false).ticks), time, 20);
}

static void ping_pong(int rank, void *data)
{
    (void)data;
    for (gint64 i = 0; i < EXCHANGES; i++)
        mock_call((struct mock_call){
            PLANTED_AT + i * 10 * US, PLANTED_AT + i * 10 * US + (i % 2 == rank ? US : 5 * US),
            i % 2 == rank ? MOCK_SEND : MOCK_RECV, .communicator = 1, .peer = !rank});
    mock_finalize(ELAPSED);
}

/* The drift that one probe cannot see puts a node 2 ms out, which is 200 messages. */
static void no_receive_ends_before_its_send(void **state)
{
    (void)state;
    for (int sign = -1; sign <= 1; sign += 2) {
        assert_int_equal(record(&(struct recording){2, ping_pong, .faults[1].drift = sign * 4e-5,
                                                    .probes = 1, .elapsed = ELAPSED}),
                         0);

        g_autoptr(Run) run = open_results();
        g_autoptr(Listing) listing = listing_of(run);

        assert_int_equal(listing->totals.paired, EXCHANGES);
        assert_int_equal(listing->late, 0);
        assert_near(listing->totals.longest_stretch, 2 * MS, 10 * US);
    }
}

/* Rank 1 receives a message that rank 0 is never seen to send. */
static void unsent_message(int rank, void *data)
{
    (void)data;
    if (rank == 1)
        mock_call((struct mock_call){0, MS, MOCK_RECV, .communicator = 1});
    else
        for (gint64 time = 0; time < 100 * MS; time += MS)
            mock_call((struct mock_call){time, time + US, MOCK_BARRIER, .peer = TAUT_NO_PEER});
}

static void only_a_receive_that_waits_in_vain_comes_late(void **state)
{
    (void)state;
    assert_int_equal(record(&(struct recording){2, unsent_message, .probes = 2, .elapsed = SECOND}),
                     0);

    g_autoptr(Run) run = open_results();
    g_autoptr(Listing) listing = listing_of(run);

    assert_int_equal(listing->totals.paired + listing->totals.stretched, 0);
    assert_int_equal(listing->totals.calls, 101);
    /* Its end, and both ends of the flush that follows it, if there is one. */
    assert_in_range(listing->late, 1, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_probes_correct_offset_and_drift),
        cmocka_unit_test(one_probe_corrects_the_offset),
        cmocka_unit_test(without_probes_the_wall_clock_serves_unless_plainly_wrong),
        cmocka_unit_test(the_counter_follows_the_probes),
        cmocka_unit_test(no_receive_ends_before_its_send),
        cmocka_unit_test(only_a_receive_that_waits_in_vain_comes_late),
    };

    return run_record_tests(tests);
}
