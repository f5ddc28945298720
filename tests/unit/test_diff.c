/* What changed between two runs, and the gate, on runs whose answers are known. */
#include <stdlib.h>

#include "tests/unit/comparing.h"
#include "tests/unit/tau_profiles.h"
#include "tools/compare/common_name.h"
#include "tools/compare/difference.h"

static char *csv_of(const struct digest *a, const struct digest *b)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);

    cells_write_csv(difference_rows(a, b), DIFFERENCE_COLUMNS, out);
    fclose(out);
    return text;
}

static void assert_judged(const char *texts, const struct digest *a, const struct digest *b,
                          enum verdict wanted, const char *reason)
{
    g_autoptr(GArray) limits = limits_of(texts);
    g_autoptr(GPtrArray) reasons = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) text = g_string_new(NULL);
    enum verdict verdict = gate_judge(limits, a, b, reasons);

    gate_append(text, verdict, reasons);
    assert_holds(text->str, reason);
    assert_int_equal(verdict, wanted);
}

static void changes_are_exact_and_the_largest_is_first(G_GNUC_UNUSED void **state)
{
    g_autoptr(Digest) a =
        digest_of_job((struct job){2, 2 * SECOND, 8 * SECOND, 3 * SECOND, "old", false});
    g_autoptr(Digest) b =
        digest_of_job((struct job){4, 2 * SECOND, 4 * SECOND, SECOND, "=a,\"b", false});
    g_autofree char *csv = csv_of(a, b);
    g_autoptr(GString) text = g_string_new(NULL);

    assert_holds(csv, DIFFERENCE_COLUMNS
                 "\nrun,elapsed,both,0,0,13.000000000,7.000000000,-6.000000000,-0.461538462,"
                 "13.000000000,7.000000000,0\n"
                 "region,kernel,both,2,4,8.000000000,4.000000000,-4.000000000,-0.500000000,"
                 "8.000000000,4.000000000,0\n"
                 "region,old,a,2,0,3.000000000,0.000000000,-3.000000000,-1.000000000,"
                 "3.000000000,0.000000000,0\n"
                 "region,\"'=a,\"\"b\",b,0,4,0.000000000,1.000000000,1.000000000,,0.000000000,1."
                 "000000000,0\n"
                 "region,MPI_Bcast,both,2,4,1.000000000,1.500000000,0.500000000,");
    difference_append(text, a, b, 3);
    assert_holds(text->str, "the runs differ in size");
    assert_holds(text->str, "load balance            92%     79%    -13.7  points");
    assert_holds(text->str, "only in A\n");
    assert_holds(text->str, "more, which --all lists");
    assert_judged("0%", a, a, VERDICT_PASSED, "Passed");
    assert_judged("solve=50%", b, a, VERDICT_SLOWER, "solve went from 4.00 s to 8.00 s (+100.0%)");
    assert_judged("old=5%", a, b, VERDICT_UNKNOWN, "'old' is not in results");
    assert_judged("old=5%", b, a, VERDICT_UNKNOWN, "'old' is not in results");
    assert_judged("Solve=5%|90%", a, b, VERDICT_UNKNOWN, "is called 'Solve'");

    g_autoptr(Digest) cut = digest_of_job((struct job){2, SECOND, SECOND, .is_unfinished = true});

    assert_judged("10%", a, cut, VERDICT_UNKNOWN, "results is a partial run");
    assert_judged("10%", cut, a, VERDICT_UNKNOWN, "results is a partial run");
}

static void a_limit_itself_passes_and_noise_trips_nothing(G_GNUC_UNUSED void **state)
{
    g_autoptr(Digest) a = made_up(0, 100 * SECOND, 30 * SECOND);
    g_autoptr(Digest) b = made_up(0, 100 * SECOND, 33 * SECOND);

    put_entry(a, ENTRY_REGION, "tiny", MS, 1);
    put_entry(b, ENTRY_REGION, "tiny", SECOND, 1);
    put_entry(a, ENTRY_REGION, "MPI_Init", SECOND, 1);
    put_entry(b, ENTRY_REGION, "MPI_Init", 9 * SECOND, 1);
    put_entry(a, ENTRY_FUNCTION, "hot", 10 * SECOND, 100);
    put_entry(b, ENTRY_FUNCTION, "hot", 13 * SECOND, 130);
    assert_judged("10%| 10 % |3s|solve = 3000 ms", a, b, VERDICT_PASSED, "Passed");
    assert_judged("9.9%", a, b, VERDICT_SLOWER, "(+10.0%), and the limit is 9.9%");
    assert_judged("2.5s", a, b, VERDICT_SLOWER, "(+3.00 s), and the limit is 2500 ms");
    assert_judged("1%|solve=20%", a, b, VERDICT_PASSED, "Passed");
    assert_judged("elapsed=0%", a, b, VERDICT_PASSED, "Passed");
    assert_judged("tiny=10%", a, b, VERDICT_SLOWER, "tiny went");
    put_entry(b, ENTRY_FUNCTION, "hot", 20 * SECOND, 200);
    assert_judged("10%", a, b, VERDICT_SLOWER, "hot, by its samples, went");
    b->elapsed += SECOND;
    assert_judged("elapsed=0.5%", a, b, VERDICT_SLOWER, "the elapsed time went");
    digest_find(b, ENTRY_REGION, "tiny")->is_throttled = true;
    assert_judged("tiny=10%", a, b, VERDICT_UNKNOWN, "throttled");
}

static void a_limit_that_is_unclear_is_refused(G_GNUC_UNUSED void **state)
{
    for (const char *const *text = (const char *[]){"10", "0.1", "", "-5%", "1,5%", "solve", "nan%",
                                                    "solve=", "10%%", "2 apples", "\xff", NULL};
         *text; text++) {
        g_autoptr(GError) error = NULL;

        assert_null(gate_parse((const char *[]){*text, NULL}, &error));
        assert_holds(error->message, "--fail-above '");
    }

    g_autoptr(GArray) limits = limits_of("A::operator==2min");

    assert_string_equal(g_array_index(limits, struct limit, 0).name, "A::operator=");
    assert_int_equal(g_array_index(limits, struct limit, 0).time, 120 * SECOND);
}

static void a_run_meets_its_own_copy_in_taus_format(G_GNUC_UNUSED void **state)
{
    g_autoptr(Digest) own = digest_of_job((struct job){2, 2 * SECOND, 8 * SECOND, .extra = 0});
    g_autoptr(Run) run = open_results();

    write_tau(run, "profile", "copy", (struct export_options){0});

    g_autoptr(Digest) copy = digest_of_path("copy/profile");

    assert_true(copy->is_imported);
    assert_int_equal(copy->entries->len, own->entries->len);
    for (guint i = 0; i < own->entries->len; i++) {
        const struct entry *entry = own->entries->pdata[i];
        const struct entry *found = digest_find(copy, entry->kind, entry->name);

        assert_non_null(found);
        assert_int_equal(found->exclusive, entry->exclusive);
        assert_int_equal(found->calls, entry->calls);
    }
}

static void taus_names_become_tauts(G_GNUC_UNUSED void **state)
{
    static const struct {
        char *tau, *file, *own;
    } names[] = {
        {"int main(int, char **) C", "a.c", "main"},
        {"double *Grid::row(int) const", "a.cc", "Grid::row"},
        {"step(1)", "", "step(1)"},
        {"[PTHREAD] worker", "", "worker"},
        {"[PTHREAD] addr=<0x7f13bbca9890>", "(unknown)", "[unknown code]"},
        {"UNRESOLVED /lib/libm.so.6", NULL, "[libm.so.6]"},
        {"flux(double const*)", NULL, "flux"},
    };
    g_autoptr(Digest) flat = digest_of_path(TAU_SAMPLES "profile-flat");
    const struct entry *reduce = digest_find(flat, ENTRY_REGION, "MPI_Allreduce");

    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *name = common_name(
            &(struct region){names[i].tau, "", names[i].file ? REGION_OTHER : REGION_SAMPLE,
                             names[i].file ?: "", 1});

        assert_string_equal(name, names[i].own);
    }
    assert_null(digest_find(flat, ENTRY_REGION, "taupreload_main"));
    assert_null(digest_find(flat, ENTRY_REGION, "MPI Collective Sync"));
    assert_int_equal(reduce->exclusive, 53500);
}

static void a_run_without_samples_has_lost_no_functions(G_GNUC_UNUSED void **state)
{
    g_autoptr(Digest) a = made_up(0, SECOND, SECOND), b = made_up(0, SECOND, SECOND);
    g_autoptr(GString) text = g_string_new(NULL);

    put_entry(a, ENTRY_FUNCTION, "flux", SECOND, 100);
    difference_append(text, a, b, 9);
    assert_holds(text->str, "has no samples");
    assert_null(strstr(text->str, "flux"));
    put_entry(b, ENTRY_FUNCTION, "flux", 1100 * MS, 110);
    difference_append(text, a, b, 9);
    assert_holds(text->str, "+100 ms  +10.0%           100           110  within sampling error");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(changes_are_exact_and_the_largest_is_first),
        cmocka_unit_test(a_limit_itself_passes_and_noise_trips_nothing),
        cmocka_unit_test(a_limit_that_is_unclear_is_refused),
        cmocka_unit_test(a_run_meets_its_own_copy_in_taus_format),
        cmocka_unit_test(taus_names_become_tauts),
        cmocka_unit_test(a_run_without_samples_has_lost_no_functions),
    };

    return run_record_tests(tests);
}
