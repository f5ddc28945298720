/* What is written as a TAU trace reads back the same, or else the remark says what is lost. */
#include "tests/unit/listing.h"
#include "tests/unit/tau_traces.h"

#define US(count) ((gint64)(count)*1000)

static const char *const formats[] = {"tau", "tautrace"};

static void the_sample_survives_a_round_trip(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) sample = open_run(TRACE_SAMPLE);

    put_file("tautrace/tautrace.9.0.0.trc", "an earlier conversion's");
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *remark = convert_to(sample, formats[i], (struct export_options){0});
        g_autoptr(Run) again = open_run(formats[i]);

        assert_string_equal(remark, "");
        assert_int_equal(again->notes->len, 0);
        assert_same_runs(sample, again);
    }
}

static void the_source_is_never_replaced(G_GNUC_UNUSED void **state)
{
    copy_sample();
    merge_trace(TRACE_DIR);

    g_autoptr(Run) run = open_run(TRACE_DIR "/tau.trc");

    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autoptr(GError) error = NULL;

        assert_null(export_run(run, (char *[]){(char *)formats[i], NULL}, "./" TRACE_DIR,
                               &(struct export_options){0}, &(struct replay){0}, &error));
        assert_holds(error->message, "will not replace");
    }
}

static void exchange(int rank, gint64 time, gint64 tag, guint64 bytes)
{
    mock_call((struct mock_call){time, time + US(2), rank ? MOCK_RECV : MOCK_SEND,
                                 .communicator = 1, .peer = !rank, bytes, tag});
}

static void go_past_the_limits(int rank, G_GNUC_UNUSED void *data)
{
    mock_scope_enter(US(1), "my group|second", "a \"quoted\" name");
    exchange(rank, US(2), 65536, 1 << 26);
    exchange(rank, US(5), 65535, 1 << 25);
    mock_scope_leave(US(8));
    mock_scope_enter(US(9), "user", "a 'quoted' name");
    mock_value(US(10), "EV_INIT", 10.75, false);
    mock_value(US(11), "huge", 1e30, false);
    mock_value(US(12), "total", 5, true);
    mock_scope_leave(US(13));
    for (int i = 0; i < 50; i++)
        mock_call((struct mock_call){US(14 + i), US(15 + i), MOCK_TEST, .peer = TAUT_NO_PEER});
    mock_finalize(US(70));
}

static void what_does_not_fit_is_told(G_GNUC_UNUSED void **state)
{
    record(&(struct recording){2, go_past_the_limits, .elapsed = US(80)});

    g_autoptr(Run) run = open_results();

    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *remark = convert_to(run, formats[i], (struct export_options){0});
        g_autoptr(Run) again = open_run(formats[i]);
        g_autofree char *text = list_thread(again, again->threads->pdata[1]);

        assert_holds(text, "1 a 'quoted' name {\n2-4 MPI_Recv <0:65535:67108863\n"
                           "5-7 MPI_Recv <0:65535:33554432\n} 8\n9 a 'quoted' name #");
        assert_holds(text, "=11\n12 total=5\n} 13\n");
        assert_holds(text, "10 EV_INIT #");
        assert_holds(text, " Polls folded=");
        assert_holds(text, " MPI_Test() (polling)\n");
        assert_holds(remark, "times are whole microseconds");
        assert_holds(remark, "tag is written as 65,535: 2;");
        assert_holds(remark, "just under 64 MiB: 2;");
        assert_holds(remark, "show as negative: 4;");
        assert_holds(remark, "rounded to whole numbers: 2;");
        assert_holds(remark, "do not fit in 64 bits: 2;");
        assert_holds(remark, "likeness: 3");
    }
}

enum { MESSAGES = 60000 };

/* The sender's further calls give it a gap of its own. Each message's size is its number. */
static void overflow_the_budget(int rank, G_GNUC_UNUSED void *data)
{
    for (int i = 0; i < MESSAGES; i++) {
        exchange(rank, US(10 * i + 1), 0, (guint64)i);
        if (rank == 0)
            mock_call((struct mock_call){US(10 * i + 4), US(10 * i + 5), MOCK_BARRIER,
                                         .peer = TAUT_NO_PEER});
    }
    mock_finalize(US(10 * MESSAGES));
}

static void pairing_by_order_stays_true_across_gaps(G_GNUC_UNUSED void **state)
{
    record(&(struct recording){2, overflow_the_budget, .settings = "rank_budget=150000",
                               .elapsed = US(10 * MESSAGES)});

    g_autoptr(Run) run = open_results();
    g_autoptr(Listing) recorded = listing_of(run);

    assert_true(((const struct thread *)run->threads->pdata[0])->gap_count);
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *remark = convert_to(run, formats[i], (struct export_options){0});
        g_autoptr(Run) again = open_run(formats[i]);
        g_autoptr(Listing) listing = listing_of(again);

        assert_int_equal(total_of(again, again->threads->pdata[0], "(not traced)").calls, 1);
        assert_true(listing->arrows->len > 0);
        for (guint k = 0; k < listing->arrows->len; k++) {
            const struct arrow *arrow = &g_array_index(listing->arrows, struct arrow, k);

            assert_int_equal(arrow->received_at / US(10), arrow->bytes);
        }
        if (i == 0)
            assert_int_equal(listing->totals.sends, recorded->totals.paired);
        else
            assert_holds(remark, "messages stop where the trace first missed one");
    }
}

static void a_window_cuts_lives_and_keeps_only_true_messages(G_GNUC_UNUSED void **state)
{
    struct export_options window = {.from = US(203000), .until = US(205760)};
    g_autoptr(Run) sample = open_run(TRACE_SAMPLE);

    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *remark = convert_to(sample, formats[i], window);
        g_autoptr(Run) again = open_run(formats[i]);
        g_autoptr(Listing) listing = listing_of(again);

        assert_holds(remark, i == 0 ? "only from" : "messages are left out");
        assert_int_equal(again->started_unix, sample->started_unix + window.from);
        assert_int_equal(again->elapsed, window.until - window.from);
        assert_int_equal(listing->totals.sends, i == 0 ? 2 : 0);
        assert_int_equal(listing->totals.paired, listing->totals.sends);
        assert_int_equal(again->notes->len, 0);
    }
}

static void send_late(int rank, G_GNUC_UNUSED void *data)
{
    exchange(rank, US(1 + rank), 0, 1);
    mock_call((struct mock_call){US(rank ? 10 : 30), US(40), rank ? MOCK_RECV : MOCK_SEND,
                                 .communicator = 1, .peer = !rank, 2});
    mock_finalize(US(50));
}

static void a_receive_that_the_window_cuts_gets_nothing(G_GNUC_UNUSED void **state)
{
    record(&(struct recording){2, send_late, .elapsed = US(60)});

    g_autoptr(Run) run = open_results();

    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_free(convert_to(run, formats[i], (struct export_options){.until = US(20)}));

        g_autoptr(Run) again = open_run(formats[i]);
        g_autofree char *text = list_thread(again, again->threads->pdata[1]);

        assert_holds(text, "2-4 MPI_Recv <0:0:1\n10-20 MPI_Recv\n");
    }
}

enum { MANY_SENDS = 30000 }; /* more than the writer keeps track of */

/* Only every third receive lasts long enough to be shown. The tag 1 stays in flight throughout. */
static void receive_briefly(int rank, G_GNUC_UNUSED void *data)
{
    if (rank == 0)
        exchange(rank, US(1), 1, 7);
    for (int i = 1; i <= MANY_SENDS; i++)
        mock_call((struct mock_call){US(10 * i), US(10 * i + (rank && i % 3 ? 1 : 2)),
                                     rank ? MOCK_RECV : MOCK_SEND, .communicator = 1, .peer = !rank,
                                     (guint64)i, 2});
    if (rank == 1)
        exchange(rank, US(10 * MANY_SENDS + 10), 1, 7);
    mock_finalize(US(10 * MANY_SENDS + 20));
}

static void a_send_outlasts_many_that_are_never_received(G_GNUC_UNUSED void **state)
{
    record(&(struct recording){2, receive_briefly, .elapsed = US(10 * MANY_SENDS + 30)});

    g_autoptr(Run) run = open_results();

    g_free(convert_to(run, "tau", (struct export_options){.shortest = US(2)}));

    g_autoptr(Run) again = open_run("tau");
    g_autoptr(Listing) listing = listing_of(again);
    g_autofree char *text = list_thread(again, again->threads->pdata[0]);

    assert_holds(text,
                 "1-3 MPI_Send >1:1:7\n10-12 MPI_Send\n20-22 MPI_Send\n30-32 MPI_Send >1:2:3\n");
    assert_int_equal(listing->totals.sends, MANY_SENDS / 3 + 1);
    assert_int_equal(listing->totals.paired, listing->totals.sends);
}

/* Node 1's clock is behind, so the replay delays its calls until after its end. */
static void a_delayed_thread_outlives_its_calls(G_GNUC_UNUSED void **state)
{
    begin_trace();
    put_thread(0, 0, (struct step[]){MESSAGE(500, EDF_ID_SEND, 1, 0, 8), TRIPLE(900, 1), {0}});
    put_thread(1, 0,
               (struct step[]){ENTER(1, MPI_CALL),
                               MESSAGE(2, EDF_ID_RECEIVE, 0, 0, 8),
                               EXIT(2, MPI_CALL),
                               ENTER(3, INNER),
                               EXIT(4, INNER),
                               {0}});
    put_thread(2, 0, (struct step[]){MESSAGE(5, EDF_ID_SEND, 3, 0, 8), {0}});
    put_thread(3, 0,
               (struct step[]){MESSAGE(1, EDF_ID_RECEIVE, 2, 0, 8),
                               TRIPLE(9, 1),
                               ENTER(10, INNER),
                               EXIT(10, INNER),
                               {0}});

    g_autoptr(Run) run = open_run(TRACE_DIR);
    g_autofree char *remark = convert_to(run, "tau", (struct export_options){0});
    g_autoptr(Run) again = open_run("tau");

    assert_string_equal(remark, "");
    assert_lists(again, 1, "1-500 MPI_Waitall <0:0:8\n501-501 inner\n");
    assert_int_equal(total_of(again, again->threads->pdata[3], "inner").calls, 1);
    assert_int_equal(again->notes->len, 0);
    for (guint i = 0; i < again->threads->len; i++)
        assert_true(((const struct thread *)again->threads->pdata[i])->is_whole);
}

static void receive_on_two_communicators(int rank, G_GNUC_UNUSED void *data)
{
    for (int i = 0; i < 2; i++)
        mock_call((struct mock_call){US(1 + 10 * rank + i), US(2 + 10 * rank + i),
                                     rank ? MOCK_RECV : MOCK_SEND, .communicator = 1 + (rank != i),
                                     .peer = !rank});
    mock_finalize(US(20));
}

static void arrows_that_readers_will_swap_are_counted(G_GNUC_UNUSED void **state)
{
    record(&(struct recording){2, receive_on_two_communicators, .elapsed = US(30)});

    g_autoptr(Run) run = open_results();

    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *remark = convert_to(run, formats[i], (struct export_options){0});

        assert_holds(remark, "readers will swap: 1");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sample_survives_a_round_trip),
        cmocka_unit_test(the_source_is_never_replaced),
        cmocka_unit_test(what_does_not_fit_is_told),
        cmocka_unit_test(pairing_by_order_stays_true_across_gaps),
        cmocka_unit_test(arrows_that_readers_will_swap_are_counted),
        cmocka_unit_test(a_window_cuts_lives_and_keeps_only_true_messages),
        cmocka_unit_test(a_receive_that_the_window_cuts_gets_nothing),
        cmocka_unit_test(a_send_outlasts_many_that_are_never_received),
        cmocka_unit_test(a_delayed_thread_outlives_its_calls),
    };

    return run_record_tests(tests);
}
