/* What the time on the critical path is put down to. */
#include "tests/unit/recording.h"
#include "tools/report/html/page.h"

static void work_between_polls(G_GNUC_UNUSED int rank, G_GNUC_UNUSED void *data)
{
    for (gint64 time = 0; time < 1000000; time += 1000)
        mock_call((struct mock_call){time, time + 100, MOCK_TEST, .peer = TAUT_NO_PEER});
    mock_finalize(1000000);
}

static void a_run_of_polls_is_charged_only_its_own_time(G_GNUC_UNUSED void **state)
{
    assert_int_equal(record(&(struct recording){1, work_between_polls, .elapsed = SECOND}), 0);

    g_autoptr(Summary) summary = open_summary(RESULTS);
    const struct path_share *shares = (struct path_share *)summary->waits->path->regions->data;

    assert_int_equal(shares[0].region, REGION_APPLICATION);
    assert_in_range(shares[0].time, 899000, 901000);
    assert_string_equal(run_region(summary->run, shares[1].region)->name, mock_names[MOCK_TEST]);
    assert_in_range(shares[1].time, 99000, 101000);
}

/* Rank 1 waits a second for its message, which with `data` it takes from any source. */
static void late_sender(int rank, void *data)
{
    struct mock_request receive = {
        {0, 0, MOCK_IRECV, 0, TAUT_COMMUNICATOR_WORLD, data ? TAUT_ANY : 0, 8, 0}, .bytes = 8};
    const struct mock_call wait = {0, SECOND + MS, MOCK_WAITALL, .peer = TAUT_NO_PEER};

    if (rank == 0) {
        mock_call(
            (struct mock_call){SECOND, SECOND, MOCK_SEND, 0, TAUT_COMMUNICATOR_WORLD, 1, 8, 0});
    } else {
        mock_start(&receive);
        mock_enter(&wait);
        mock_complete(&receive);
        mock_leave(&wait);
    }
    mock_finalize(2 * SECOND);
}

/* The replay has no `progress` here, so only the passes before and after it can stop. */
static struct summary *replayed_too_late(void *data)
{
    g_autoptr(GError) error = NULL;

    assert_int_equal(record(&(struct recording){2, late_sender, data, .elapsed = 2 * SECOND}), 0);

    struct summary *summary = summary_open(RESULTS, NULL);

    summary_illustrate(summary);
    assert_false(summary_replay(summary, (char *[]){NULL}, NULL,
                                &(struct export_options){.deadline = 1}, (struct replay){0},
                                &error));
    assert_true(g_error_matches(error, TAUT_ERROR, TAUT_ERROR_OUT_OF_TIME));
    return summary;
}

static void the_deadline_costs_the_path_and_not_the_waits(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) summary = replayed_too_late(NULL);
    g_autofree char *text = summary_text(summary, SUMMARY_ROWS), *json = summary_json(summary);

    assert_int_equal(summary->waits->charges.totals[WAIT_LATE_SENDER], SECOND);
    assert_holds(text, "late sender");
    assert_null(strstr(text, "Critical path"));
    assert_holds(json, "\"critical_path\": null");
    assert_true(page_write(summary, ".", PAGE_NAME, NULL));
}

static void the_pass_for_wildcards_keeps_to_it_too(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) summary = replayed_too_late("any");

    assert_null(summary->waits);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_of_polls_is_charged_only_its_own_time),
        cmocka_unit_test(the_deadline_costs_the_path_and_not_the_waits),
        cmocka_unit_test(the_pass_for_wildcards_keeps_to_it_too),
    };

    return run_record_tests(tests);
}
