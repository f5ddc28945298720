/* The history's file, and regressions among the runs in it. */
#include <unistd.h>

#include "tests/unit/comparing.h"
#include "tools/compare/baseline.h"
#include "tools/compare/trend.h"

#define HISTORY "history.sqlite"

static struct database *open_history(enum database_use use)
{
    g_autoptr(GError) error = NULL;
    struct database *database = database_open(HISTORY, use, &error);

    assert_no_error(error);
    return database;
}

static void close_history(struct database *database)
{
    g_autoptr(GError) error = NULL;

    database_close(database, &error);
    assert_no_error(error);
}

static struct database *new_history(void)
{
    unlink(HISTORY);
    return open_history(DATABASE_CREATE);
}

static void write_with_sqlite(const char *sql)
{
    sqlite3 *handle;

    assert_int_equal(sqlite3_open(HISTORY, &handle), SQLITE_OK);
    assert_int_equal(sqlite3_exec(handle, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(handle);
}

/* Takes `digest`. */
static gint64 keep(struct database *database, struct digest *digest)
{
    gint64 id = history_add(database, digest, "kept");

    digest_free(digest);
    return id;
}

/* Takes `outsider`, which may be NULL. */
static void assert_checked(struct database *database, struct digest *outsider, char *label,
                           enum verdict wanted, const char *part)
{
    g_autoptr(Digest) taken = outsider;
    g_autoptr(GArray) limits = limits_of("10%");
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    struct trend trend = {database, {NULL, (char *[]){label, NULL}}, limits, BASELINE_RUNS, text,
                          NULL};
    enum verdict verdict = trend_check(&trend, taken, 0, &error);

    assert_no_error(error);
    assert_holds(text->str, part);
    assert_int_equal(verdict, wanted);
}

static void one_outlier_neither_hides_nor_causes_an_alarm(G_GNUC_UNUSED void **state)
{
    struct database *database = new_history();
    const int solves[] = {50, 51, 400, 49, 50};

    for (int i = 0; i < 5; i++) {
        if (i == 2)
            assert_checked(database, made_up(9, SECOND, SECOND), NULL, VERDICT_UNKNOWN, "has 2");
        keep(database, made_up(i + 1, 500 * SECOND, solves[i] * SECOND));
    }
    assert_checked(database, NULL, NULL, VERDICT_PASSED, "Run 5: ");
    assert_checked(database, made_up(9, 500 * SECOND, 55 * SECOND), NULL, VERDICT_PASSED, "5 earl");
    assert_checked(database, made_up(9, 500 * SECOND, 65 * SECOND), NULL, VERDICT_SLOWER,
                   "solve went from 50.0 s to 65.0 s (+30.0%)");
    /* Only what began before it counts, and never the run itself. */
    assert_checked(database, made_up(4, 500 * SECOND, 49 * SECOND), NULL, VERDICT_PASSED, "3 earl");
    assert_checked(database, made_up(0, 501 * SECOND, SECOND), NULL, VERDICT_UNKNOWN, "has 0");
    close_history(database);
}

static void a_noisy_program_is_allowed_its_spread(G_GNUC_UNUSED void **state)
{
    struct database *database = new_history();

    for (int i = 0; i < 5; i++)
        keep(database, made_up(i, (80 + 10 * i) * SECOND, SECOND));
    assert_checked(database, made_up(9, 144 * SECOND, SECOND), NULL, VERDICT_PASSED,
                   "median of 100 s, and chance explains up to 44.5 s more");
    assert_checked(database, made_up(9, 145 * SECOND, SECOND), NULL, VERDICT_SLOWER, "+45.0%");
    close_history(database);
}

static bool is_last_flagged(struct database *database, const char *limit_texts)
{
    g_autoptr(GArray) limits = limits_of(limit_texts);
    g_autoptr(GString) text = g_string_new(NULL);
    json_auto_t *rows = json_array();

    assert_true(trend_show(&(struct trend){database, {0}, limits, BASELINE_RUNS, text, rows},
                           "solve", NULL));
    return json_is_true(json_object_get(json_array_get(rows, json_array_size(rows) - 1), "slower"));
}

static void a_region_is_shown_against_its_own_limit(G_GNUC_UNUSED void **state)
{
    struct database *database = new_history();

    for (int i = 1; i <= 4; i++)
        keep(database, made_up(i, 500 * SECOND, (i < 4 ? 100 : 130) * SECOND));
    assert_true(is_last_flagged(database, "10%|other=50%"));
    assert_false(is_last_flagged(database, "10%|solve=50%"));
    assert_true(is_last_flagged(database, "solve=10%|50%"));
    close_history(database);
}

static void only_runs_that_are_alike_are_compared(G_GNUC_UNUSED void **state)
{
    struct database *database = new_history();

    for (int i = 0; i < 6; i++) {
        struct digest *digest = made_up(i, SECOND, SECOND);

        digest->ranks -= i == 0;
        digest->cores += i == 1;
        digest->is_imported = i == 2;
        digest->status = i == 3 ? STATUS_PARTIAL : STATUS_COMPLETE;
        digest->program[0] = i == 4 ? 'o' : 'a';
        history_label(database, keep(database, digest), "'; --");
    }
    assert_checked(database, made_up(9, SECOND, SECOND), "'; --", VERDICT_UNKNOWN, "has 1");
    assert_checked(database, made_up(9, SECOND, SECOND), "other", VERDICT_UNKNOWN, "has 0");
    close_history(database);
}

static void a_run_comes_back_as_it_went_in(G_GNUC_UNUSED void **state)
{
    g_autoptr(Digest) in = digest_of_job((struct job){2, SECOND, 3 * SECOND, 8, "');--", false});
    struct database *database = new_history();

    digest_find(in, ENTRY_REGION, "solve")->threads = 2;
    assert_int_equal(history_find(database, in), 0);
    assert_int_equal(history_add(database, in, "here"), 1);
    close_history(database);
    database = open_history(DATABASE_CHANGE);
    assert_int_equal(history_find(database, in), 1);

    g_autoptr(GPtrArray) runs = history_runs(database);
    const struct digest *out = ((struct kept_run *)runs->pdata[0])->digest;

    history_load(database, runs->pdata[0], NULL);
    assert_int_equal(out->elapsed, 4 * SECOND + 8);
    assert_memory_equal(out->factors, in->factors, sizeof in->factors);
    assert_int_equal(out->entries->len, in->entries->len);
    assert_int_equal(digest_find(out, ENTRY_REGION, "');--")->exclusive, 8);
    assert_int_equal(digest_find(out, ENTRY_REGION, "solve")->inclusive, 3 * SECOND);
    assert_true(digest_find(out, ENTRY_REGION, "solve")->threads == 2);
    assert_true(history_remove(database, 1));
    assert_false(history_remove(database, 1));
    assert_int_equal(
        database_value(database, database_query(database, "SELECT count(*) FROM times", "")), 0);
    assert_int_equal(history_add(database, in, "here"), 2);
    close_history(database);
}

static void version_1_is_read_and_added_to(G_GNUC_UNUSED void **state)
{
    g_autofree char *dump = read_text(SOURCE_DIR "/tests/samples/history/version-1.sql");
    g_autoptr(GArray) limits = limits_of("10%");
    g_autoptr(GString) text = g_string_new(NULL);
    json_auto_t *rows = json_array();

    unlink(HISTORY);
    write_with_sqlite(dump);

    struct database *database = open_history(DATABASE_CREATE);
    struct trend trend = {database, {"amdahl", NULL}, limits, BASELINE_RUNS, text, rows};

    assert_checked(database, NULL, "nightly", VERDICT_SLOWER, "MPI_Bcast went from 231 ms to 676");
    assert_int_equal(keep(database, made_up(0, SECOND, SECOND)), 5);
    assert_true(trend_show(&trend, "MPI_Bcast", NULL));
    assert_holds(text->str, "676 ms  231 ms  +192.1%  slower  it's =odd nightly\n");
    assert_int_equal(json_array_size(rows), 4);
    json_array_clear(rows);
    assert_false(trend_show(&trend, "solve", NULL));
    close_history(database);
}

static void assert_refused_untouched(const char *part)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *before = NULL, *after = NULL;
    gsize length, new_length;

    assert_true(g_file_get_contents(HISTORY, &before, &length, NULL));
    assert_null(database_open(HISTORY, DATABASE_CREATE, &error));
    assert_holds(error->message, part);
    assert_true(g_file_get_contents(HISTORY, &after, &new_length, NULL));
    assert_int_equal(new_length, length);
    assert_memory_equal(before, after, length);
}

static void other_files_are_refused_untouched(G_GNUC_UNUSED void **state)
{
    close_history(new_history());
    write_with_sqlite("PRAGMA user_version = 2");
    assert_refused_untouched("version 2");
    write_with_sqlite("PRAGMA user_version = 1");
    assert_int_equal(truncate(HISTORY, 5000), 0);
    assert_refused_untouched("malformed");
    unlink(HISTORY);
    write_with_sqlite("PRAGMA user_version = 1; CREATE TABLE runs (id)");
    assert_refused_untouched("not a history of Taut's");
    put_file(HISTORY, "x");
    assert_refused_untouched("not a history of Taut's");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_outlier_neither_hides_nor_causes_an_alarm),
        cmocka_unit_test(a_noisy_program_is_allowed_its_spread),
        cmocka_unit_test(a_region_is_shown_against_its_own_limit),
        cmocka_unit_test(only_runs_that_are_alike_are_compared),
        cmocka_unit_test(a_run_comes_back_as_it_went_in),
        cmocka_unit_test(version_1_is_read_and_added_to),
        cmocka_unit_test(other_files_are_refused_untouched),
    };

    return run_record_tests(tests);
}
