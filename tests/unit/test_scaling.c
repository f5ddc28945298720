/* Scaling studies whose answers are known. */
#include <math.h>

#include "tests/unit/comparing.h"
#include "tools/compare/scaling.h"

#define MARKUP "<script>'&\"</script>"

static GPtrArray *no_runs(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)digest_free);
}

static struct scaling *study(const GPtrArray *runs, bool is_weak)
{
    g_autoptr(GError) error = NULL;
    struct scaling *scaling = scaling_new(runs, is_weak, &error);

    assert_no_error(error);
    return scaling;
}

static void assert_exactly(double found, double wanted)
{
    if (!(fabs(found - wanted) < 1e-9))
        fail_msg("%.12g is not %.12g", found, wanted);
}

static const char *sentence(const struct scaling *scaling, guint index)
{
    assert_in_range(index + 1, 1, scaling->laggards->len);
    return g_array_index(scaling->laggards, struct laggard, index).sentence;
}

/* The extra region halves once, and then stays. */
static void amdahls_law_has_its_known_answers(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) runs = no_runs();

    for (int ranks = 4; ranks; ranks /= 2)
        g_ptr_array_add(
            runs, digest_of_job((struct job){ranks, 4 * SECOND, 16 * SECOND / ranks,
                                             ranks > 1 ? 2 * SECOND : 4 * SECOND, MARKUP, false}));

    g_autoptr(Scaling) scaling = study(runs, false);
    const struct point *four = scaling_point(scaling, 2);
    g_autofree char *page = scaling_page(scaling, 9);

    assert_exactly(four->speedup, 2.4);
    assert_exactly(four->efficiency, 0.6);
    assert_exactly(four->run->factors[FACTOR_LOAD_BALANCE], 0.7);
    assert_exactly(four->computation, 24.0 / 28);
    assert_exactly(four->global, 0.6);
    assert_true(isnan(four->run->factors[FACTOR_TRANSFER]));
    assert_int_equal(scaling->laggards->len, 2);
    assert_string_equal(sentence(scaling, 0),
                        "MPI_Bcast grows: it takes no time on 1 rank and 3.00 s on 4 ranks, which "
                        "is 3.00 s more than ideal, or 30% of that run.");
    assert_holds(sentence(scaling, 1), MARKUP " stops scaling after 2 ranks: it takes 4.00 s");
    assert_null(strstr(page, "<script"));
    assert_holds(page, "&lt;script&gt;");
    assert_null(strstr(page, "nan"));
}

static void weak_scaling_keeps_a_ranks_work(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) runs = no_runs();

    g_ptr_array_add(runs, digest_of_job((struct job){2, 0, 8 * SECOND, 0, NULL, false}));
    g_ptr_array_add(runs, digest_of_job((struct job){4, 0, 8 * SECOND, 2 * SECOND, "sum", false}));
    put_file(RESULTS "/summary.json", "{\"efficiency\": {\"serialisation\": 0.5, \"transfer\": 1},"
                                      " \"analysed\": {\"share\": 0.25}}");
    digest_free(runs->pdata[1]);
    runs->pdata[1] = digest_of_path(RESULTS);

    g_autoptr(Scaling) scaling = study(runs, true);
    g_autoptr(GString) text = g_string_new(NULL);

    assert_exactly(scaling_point(scaling, 1)->speedup, 1.6);
    assert_exactly(scaling_point(scaling, 1)->global, 0.8);
    assert_int_equal(scaling->laggards->len, 1);
    scaling_append(text, scaling, 9);
    assert_holds(text->str, "\n  sum grows");
    assert_holds(text->str, "serialisation       -   50%");
    assert_holds(text->str, "the 25% of the run that was traced");
}

static void a_size_is_its_median_run_and_a_flawed_one_is_left_out(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) runs = no_runs();
    g_autoptr(GError) error = NULL;
    struct digest *wide = made_up(0, 5 * SECOND, 20 * SECOND);

    g_ptr_array_add(runs, made_up(0, 90 * SECOND, 90 * SECOND));
    g_ptr_array_add(runs, made_up(0, 19 * SECOND, 19 * SECOND));
    g_ptr_array_add(runs, made_up(0, 20 * SECOND, 20 * SECOND));
    g_ptr_array_add(runs, wide);
    wide->cores = 16;
    digest_find(wide, ENTRY_REGION, "solve")->threads = 4;

    g_autoptr(Scaling) scaling = study(runs, false);

    assert_true(scaling->has_threads);
    assert_int_equal(scaling_point(scaling, 0)->repeats, 3);
    assert_int_equal(scaling_point(scaling, 0)->slowest, 90 * SECOND);
    assert_exactly(scaling_point(scaling, 1)->efficiency, 1);
    assert_int_equal(scaling->laggards->len, 0);
    wide->status = STATUS_FAILED;
    assert_null(scaling_new(runs, false, &error));
    assert_holds(error->message, "all have 4 ranks");
    assert_holds(error->message, "exited with an error, and is left out");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(amdahls_law_has_its_known_answers),
        cmocka_unit_test(weak_scaling_keeps_a_ranks_work),
        cmocka_unit_test(a_size_is_its_median_run_and_a_flawed_one_is_left_out),
    };

    return run_record_tests(tests);
}
