/* TAU's profiles, into the model. */
#include <string.h>

#include "tools/analyse/profile.h"
#include "tools/tree.h"

#include "tests/unit/tau_profiles.h"

#define COLUMNS "# Name Calls Subrs Excl Incl ProfileCalls\n"
#define ONE_TIMER "1 templated_functions\n" COLUMNS "\"main\" 1 0 5 5 0 GROUP=\"A\"\n0 aggregates\n"

static struct run *open_text(const char *text)
{
    tree_remove("in");
    put_file("in/profile.0.0.0", text);
    return open_run("in");
}

static struct row total(const struct run *run, const char *name)
{
    return total_of(run, run->threads->pdata[0], name);
}

static const char *name_of(const struct run *run, const GArray *rows, guint32 row)
{
    return run_region(run, g_array_index(rows, struct row, row).region)->name;
}

static void assert_refused(const char *path, const char *text, const char *message_part)
{
    g_autoptr(GError) error = NULL;

    tree_remove("in");
    put_file(path, text);
    assert_null(run_open("in", &error));
    assert_holds(error->message, message_part);
}

static void in_every_sample_the_exclusive_times_make_up_each_life(G_GNUC_UNUSED void **state)
{
    const char *const samples[] = {"flat", "callpath", "comm-matrix", "multi", "merged"};
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct row));

    for (gsize i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autofree char *path = g_strconcat(TAU_SAMPLES "profile-", samples[i], NULL);
        g_autoptr(Run) run = open_run(path);

        assert_int_equal(run->threads->len, 8);
        assert_int_equal(total(run, "MPI_Send").calls, 3);
        assert_string_equal(process_attribute(run->processes->pdata[1], "note"), "a<b & \"c\"");
        for (guint k = 0; k < run->threads->len; k++) {
            const struct thread *thread = run->threads->pdata[k];
            gint64 sum = 0;

            rows_read(run, thread, rows);
            for (guint row = 0; row < rows->len; row++)
                sum += g_array_index(rows, struct row, row).exclusive;
            assert_int_equal(sum, thread->end - thread->start);
            assert_true(thread->is_whole);
        }
    }
}

static void whole_call_paths_become_a_tree(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = open_run(TAU_SAMPLES "profile-callpath");
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct row));
    g_autoptr(GString) callers = g_string_new(NULL);

    rows_read(run, run->threads->pdata[0], rows);
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);

        if (strcmp(name_of(run, rows, i), "MPI_Send") == 0)
            g_string_append_printf(callers, "%s:%d ", name_of(run, rows, row->parent),
                                   (int)row->calls);
    }
    assert_string_equal(callers->str, "taupreload_main:1 step:2 ");
}

static void the_matrix_the_efficiency_and_the_meters_come_out(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = open_run(TAU_SAMPLES "profile-comm-matrix");
    g_autoptr(Run) multi = open_run(TAU_SAMPLES "profile-multi");
    const struct process *first = run->processes->pdata[0];
    struct profile *profile = profile_reduce(run);
    struct figures figures = figures_new();

    assert_int_equal(total(run, "MPI_Send").sent, 100072);
    assert_int_equal(first->work_end - first->work_start, (170751 - 101858 - 63904) * 1000);
    assert_true(profile->efficiency.is_known);
    profile_free(profile);

    figures_read(multi, multi->threads->pdata[0], &figures);

    const struct value *value = &g_array_index(figures.values, struct value, 0);

    assert_string_equal(
        run_counter(multi, g_array_index(figures.meters, struct meter, 0).counter)->name,
        "CPU_TIME");
    assert_string_equal(run_counter(multi, value->counter)->name, "residual");
    assert_true(value->count == 2 && value->sum == 16.125 && value->least == 5.375);
    figures_clear(&figures);
}

static void lines_that_repeat_time_are_not_counted(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = open_text(
        "11 templated_functions_MULTI_TIME\n" COLUMNS
        "\"main [{a.c} {3,1}-{9,1}]\" 1 1 10 100 0 GROUP=\"TAU_PHASE\"\n"
        "\"f\" 1 2 20 90 0 GROUP=\"TAU_USER\"\n"
        "\"say \"hi\"  [THROTTLED]\" 2 0 70 70 0 GROUP=\"TAU_DISABLE\"\n"
        "\"main [{a.c} {3,1}-{9,1}] => f\" 1 2 20 90 0 GROUP=\"TAU_CALLPATH\"\n"
        "\"f => say \"hi\"\" 2 0 70 70 0 GROUP=\"TAU_CALLPATH\"\n"
        "\"f [ <n> = <4> ]\" 1 2 20 90 0 GROUP=\"TAU_PARAM | TAU_USER\"\n"
        "\"[CONTEXT] f\" 3 0 0 15 0 GROUP=\"TAU_SAMPLE_CONTEXT\"\n"
        "\"f => [CONTEXT] f\" 3 0 0 15 0 GROUP=\"TAU_SAMPLE_CONTEXT\"\n"
        "\"[SAMPLE] g [{a.c} {7}]\" 3 0 15 15 0 GROUP=\"TAU_SAMPLE\"\n"
        "\"f => [CONTEXT] f => [SAMPLE] g [{a.c} {7}]\" 3 0 15 15 0 GROUP=\"TAU_SAMPLE\"\n"
        "\"[CALLSITE] f [@] main\" 1 2 20 90 0 GROUP=\"TAU_CALLSITE\"\n"
        "0 aggregates\n");
    struct figures figures = figures_new();

    figures_read(run, run->threads->pdata[0], &figures);

    const struct sample *sample = &g_array_index(figures.samples, struct sample, 0);
    const struct region *first = run_region(run, g_array_index(figures.rows, struct row, 1).region);

    assert_int_equal(figures.rows->len, 4);
    assert_int_equal(run->elapsed, 100000);
    assert_int_equal(total(run, "say \"hi\"").exclusive, 70000);
    assert_true(first->role == REGION_PHASE && first->line == 3 && strcmp(first->file, "a.c") == 0);
    assert_true(figures.samples->len == 1 && sample->count == 3 && sample->time == 15000);
    assert_string_equal(name_of(run, figures.rows, sample->row), "f");
    assert_true(has_note(run, "throttled"));
    figures_clear(&figures);
}

static void old_and_resaved_files_read_alike(G_GNUC_UNUSED void **state)
{
    const char *const texts[] = {
        ONE_TIMER,
        "\xef\xbb\xbf"
        "1 templated_functions\r\n\r\n# Name\r\n\"main\" 1.0 0 5E+00 5 0 GROUP=\"A\" \r\n0 "
        "aggregates",
        "1 templated_functions\n\"main\" 1 0 5 5 0\n0 aggregates\n\n",
        "1 templated_functions\n# SumExclSqr\n\"main\" 1 0 5 5 25 1\n5 5\n0 aggregates\n",
        "1 templated_functions\n# Name <metadata><a></b>\n\"main\" 1 0 5 5 0\n0 aggregates\n",
    };

    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(Run) run = open_text(texts[i]);

        assert_int_equal(total(run, "main").inclusive, 5000);
        assert_false(run->is_damaged);
    }
}

static void gaps_are_kept_and_a_dump_stands_in(G_GNUC_UNUSED void **state)
{
    tree_remove("in");
    put_file("in/profile.2.0.3", ONE_TIMER);
    put_file("in/dump.2.0.3", "damaged\n");
    put_file("in/dump.10.0.0", ONE_TIMER);
    put_file("in/profile.11.0.0", "");

    g_autoptr(Run) run = open_run("in");
    struct thread *const *threads = (struct thread *const *)run->threads->pdata;

    assert_int_equal(run->threads->len, 2);
    assert_true(threads[0]->process->rank == 2 && threads[0]->number == 3 && threads[0]->is_whole);
    assert_true(threads[1]->process->rank == 10 && !threads[1]->is_whole);
    assert_true(has_note(run, "only a dump") && has_note(run, "profile.11.0.0 ends early"));
}

/* A timer in a cut file has its true time, or is absent from a thread that is not called whole. */
static void check_cuts(const char *sample, const char *path, gsize step)
{
    g_autofree char *text = NULL;
    gsize length, damaged = 0;

    assert_true(g_file_get_contents(sample, &text, &length, NULL));
    tree_remove("in");
    put_bytes(path, text, length);

    g_autoptr(Run) whole = open_run("in");

    for (gsize cut = 0; cut < length; cut += step) {
        g_autoptr(GError) error = NULL;

        put_bytes(path, text, cut);

        g_autoptr(Run) run = run_open("in", &error);

        if (!run) {
            assert_true(strstr(error->message, "end before") || strstr(error->message, "no whole"));
            continue;
        }

        for (guint i = 0; i < run->threads->len; i++) {
            const struct thread *thread = run->threads->pdata[i];
            const struct process *process = whole->processes->pdata[thread->process->rank];
            struct row read = total_of(run, thread, "compute");
            struct row known = total_of(whole, process->threads->pdata[thread->number], "compute");

            assert_true(read.inclusive == known.inclusive || (!read.calls && !thread->is_whole));
        }
        assert_int_equal(run->is_damaged, has_note(run, "ends early"));
        damaged += run->is_damaged;
    }
    assert_true(damaged > length / step / 2);
}

static void what_is_whole_of_a_cut_file_is_used(G_GNUC_UNUSED void **state)
{
    check_cuts(TAU_SAMPLES "profile-comm-matrix/profile.0.0.0", "in/profile.0.0.0", 13);
    check_cuts(TAU_SAMPLES "profile-merged/tauprofile.xml", "in/tauprofile.xml", 397);
}

static void bad_files_are_refused_with_their_cause(G_GNUC_UNUSED void **state)
{
    assert_refused("in/profile.0.0.0", "hello\n", "profile.0.0.0, line 1: expected");
    assert_refused("in/profile.0.0.0", "1 templated_functions\n" COLUMNS "\"f\" 1 0 5,5 6 0\n",
                   "line 3: expected a timer");
    assert_refused("in/profile.0.0.0", "1 templated_functions\r# Name\r", "line 1: expected");
    assert_refused("in/profile.99999999999.0.0", ONE_TIMER, "is above 16777215");
    assert_refused("in/tauprofile.xml", "<profile_xml><a></b>", "tauprofile.xml: ");
    assert_refused("in/tauprofile.xml",
                   "<profile_xml><thread id='t' node='0' context='0' thread='0'/>"
                   "<definitions thread='t'><metric id='0'><name>TIME</name></metric></definitions>"
                   "<profile thread='t'><interval_data metrics='0'>7 1 0 5 5</interval_data>"
                   "</profile></profile_xml>",
                   "the row \"7 1 0 5 5\"");
}

static void a_file_that_changes_adds_no_region(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = open_text(ONE_TIMER);
    guint regions = run->regions->len;

    put_file("in/profile.0.0.0", "1 templated_functions\n\"other\" 1 0 5 5 0\n0 aggregates\n");
    assert_int_equal(total(run, "other").calls, 0);
    assert_int_equal(run->regions->len, regions);
}

/* `items` is "KEY=VALUE,...". */
static void put_profile(const char *path, const char *items)
{
    g_autoptr(GString) text = g_string_new("1 templated_functions\n# Name Calls # <metadata>");
    g_auto(GStrv) words = g_strsplit_set(items, "=,", -1);

    for (char **word = words; *word; word += 2)
        g_string_append_printf(text, "<attribute><name>%s</name><value>%s</value></attribute>",
                               word[0], word[1]);
    g_string_append(text, "</metadata>\n\"MPI_Init()\" 1 0 5 5 0\n0 aggregates\n");
    put_file(path, text->str);
}

static void check_pair(const char *first, const char *path, const char *second, guint threads,
                       bool is_damaged)
{
    tree_remove("in");
    put_profile("in/profile.0.0.0", first);
    put_profile(path, second);

    g_autoptr(Run) run = open_run("in");

    assert_int_equal(run->threads->len, threads);
    assert_int_equal(has_note(run, "another run"), threads == 1);
    assert_int_equal(run->is_damaged, is_damaged);
}

static void only_what_is_surely_of_another_run_is_left_out(G_GNUC_UNUSED void **state)
{
    const char *rank = "in/profile.1.0.0", *thread = "in/profile.0.0.1";
    const char *tau = "TAU Version=2,Hostname=a,Starting Timestamp=50";

    check_pair("Taut Launch=a,Taut Ranks=1", rank, "Taut Launch=b", 1, false);
    check_pair("Taut Launch=a,Taut Ranks=2", rank, "Taut Launch=b", 1, true);
    check_pair("Taut Launch=a,Taut Ranks=1", rank, "Taut Launch=a", 2, false);
    check_pair("Taut Launch=a,Taut Ranks=1", rank, "", 1, false);
    check_pair("Taut Launch=a,Taut Ranks=2", rank, "", 2, false);
    check_pair("pid=7", thread, "pid=8", 1, false);
    check_pair("pid=7", thread, "", 2, false);
    check_pair(tau, rank, "TAU Version=2,Hostname=a,Ending Timestamp=40", 1, false);
    check_pair(tau, rank, "TAU Version=2,Hostname=a,Ending Timestamp=60", 2, false);
    check_pair(tau, rank, "TAU Version=2,Hostname=b,Ending Timestamp=40", 2, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_every_sample_the_exclusive_times_make_up_each_life),
        cmocka_unit_test(whole_call_paths_become_a_tree),
        cmocka_unit_test(the_matrix_the_efficiency_and_the_meters_come_out),
        cmocka_unit_test(lines_that_repeat_time_are_not_counted),
        cmocka_unit_test(old_and_resaved_files_read_alike),
        cmocka_unit_test(gaps_are_kept_and_a_dump_stands_in),
        cmocka_unit_test(what_is_whole_of_a_cut_file_is_used),
        cmocka_unit_test(bad_files_are_refused_with_their_cause),
        cmocka_unit_test(a_file_that_changes_adds_no_region),
        cmocka_unit_test(only_what_is_surely_of_another_run_is_left_out),
    };

    return run_record_tests(tests);
}
