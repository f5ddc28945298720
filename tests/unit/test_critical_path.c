/* What the time on the critical path is put down to. */
#include "tests/unit/recording.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_of_polls_is_charged_only_its_own_time)};

    return run_record_tests(tests);
}
