/* An experiment survives each of its written forms, and damage to them is refused cleanly. */
#include <string.h>

#include "tests/unit/template_fixture.h"
#include "tools/experiment/plan.h"

enum { ROUND_TRIPS = 200, MUTATIONS = 1500 };

static void append_random_text(GString *spec, GRand *random)
{
    static const char *const pieces[] = {
        "a", "null", "~", " ", "\n", "\t",   "\"", "'",      "\\",     ": ",        " #",
        "%", ";",    "=", "+", "*",  "\x01", "\r", "\u00e9", "\u2028", "\U0001F600"};

    for (int count = g_rand_int_range(random, 0, 5); count > 0; count--)
        g_string_append(spec, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
}

static guint64 random_amount(GRand *random)
{
    guint64 bits = (guint64)g_rand_int(random) << 32 | g_rand_int(random);

    return 1 + (bits >> g_rand_int_range(random, 2, 64));
}

static char *random_spec(GRand *random)
{
    static const char *const templates[] = {"default", "profile", "trace"};
    GString *spec = g_string_new(templates[g_rand_int_range(random, 0, G_N_ELEMENTS(templates))]);
    int first_rank = g_rand_int_range(random, 0, 9);

    g_string_append_printf(spec, ",rank_budget=%" G_GUINT64_FORMAT "B", random_amount(random));
    g_string_append_printf(spec, ",start=%" G_GUINT64_FORMAT "ns", random_amount(random));
    g_string_append_printf(spec, ",viewer_calls=%" G_GUINT64_FORMAT, random_amount(random));
    g_string_append_printf(spec, ",duration=%.3f min", g_rand_double_range(random, 1, 99));
    g_string_append_printf(spec, ",mpi_queries=%d", g_rand_boolean(random));
    g_string_append_printf(spec, ",ranks=%d-%d+5", first_rank, first_rank + 2);
    g_string_append(spec, ",output=/");
    append_random_text(spec, random);
    g_string_append(spec, ",name=");
    append_random_text(spec, random);
    g_string_append(spec, ",env.null=");
    append_random_text(spec, random);
    return g_string_free(spec, FALSE);
}

static void assert_survives_settings(const char *settings)
{
    g_autoptr(Experiment) experiment = experiment_from_settings(settings, NULL);

    assert_non_null(experiment);

    g_autofree char *again = experiment_to_settings(experiment);

    assert_string_equal(again, settings);
}

static void assert_survives_every_form(const struct experiment *experiment)
{
    g_autofree char *settings = experiment_to_settings(experiment);
    g_autofree char *yaml = experiment_to_yaml(experiment);

    assert_survives_settings(settings);
    put_file("experiment.yaml", yaml);

    g_autofree char *from_yaml = settings_of("experiment.yaml");

    assert_string_equal(from_yaml, settings);
}

static GString *mutate(const char *text, GRand *random)
{
    static const char syntax[] = "[]{}&*!|>'\"%#:,-?=+;.~ \n\t019e";
    GString *mutant = g_string_new(text);

    for (int count = g_rand_int_range(random, 1, 4); count > 0; count--) {
        int at = g_rand_int_range(random, 0, (int)mutant->len);

        if (g_rand_boolean(random))
            g_string_insert_c(mutant, at, syntax[g_rand_int_range(random, 0, sizeof syntax)]);
        else if (g_rand_boolean(random))
            g_string_erase(mutant, at, 1);
        else
            mutant->str[at] = (char)g_rand_int(random);
    }
    return mutant;
}

/* Returns whether the SPEC was accepted. */
static bool assert_sound_or_refused(const char *spec)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Draft) draft = try_spec(spec, &error);

    assert_true(!draft != !error);
    if (draft)
        assert_survives_every_form(draft->experiment);
    return draft != NULL;
}

static void assert_plan_refused(const char *json, const char *message_part)
{
    g_autoptr(GError) error = NULL;

    put_file("results/record/plan.json", json);
    assert_null(plan_read("results", &error));
    assert_holds(error->message, message_part);
}

static void random_experiments_survive_every_form(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int i = 0; i < ROUND_TRIPS; i++) {
        g_autofree char *spec = random_spec(random);

        assert_true(assert_sound_or_refused(spec));
    }
}

static void mutants_are_sound_or_refused(void **state)
{
    (void)state;
    static const char yaml[] = "extends: trace\nrank_budget: &b 1.5 GiB\nstep_budget: *b\n"
                               "ranks: [0-3, 8]\nformats:\n- paje\nenv:\n  A: \"b\"\n";
    static const char spec[] = "trace,ranks=0-3+8,start=1.5s,formats=paje,env.A=b,output=/a";
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autofree char *settings = settings_of(spec);
    int accepted = 0;

    for (int i = 0; i < MUTATIONS; i++) {
        g_autoptr(GString) bad_yaml = mutate(yaml, random);
        g_autoptr(GString) bad_spec = mutate(spec, random);
        g_autoptr(GString) bad_settings = mutate(settings, random);
        g_autoptr(GError) error = NULL;
        g_autoptr(Experiment) experiment = experiment_from_settings(bad_settings->str, &error);

        assert_true(!experiment != !error);
        put_bytes("t.yaml", bad_yaml->str, bad_yaml->len);
        accepted += assert_sound_or_refused("t.yaml") + assert_sound_or_refused(bad_spec->str);
    }
    assert_in_range(accepted, MUTATIONS / 50, MUTATIONS);
}

static void settings_skip_unknown_keys_and_refuse_bad_values(void **state)
{
    (void)state;
    g_autoptr(Experiment) experiment = experiment_from_settings("future=1;trace=0;env.A=%3B", NULL);

    assert_false(experiment->trace);
    assert_true(experiment->fold_polls);
    assert_string_equal(g_hash_table_lookup(experiment->env, "A"), ";");
    assert_null(experiment_from_settings("rank_budget=-1", NULL));
    assert_null(experiment_from_settings("trace", NULL));
    assert_null(experiment_from_settings("name=%0", NULL));
    assert_null(experiment_from_settings("env.TAUT_DIR=/x", NULL));
}

static void a_plan_is_read_back(void **state)
{
    (void)state;
    g_autofree char *settings = settings_of("trace,env.A=b");
    g_autoptr(Experiment) experiment = experiment_from_settings(settings, NULL);
    struct plan written = {.step = "4711.0",
                           .command = "./app \"caf\xe9\"",
                           .nodes = 2,
                           .tasks = 8,
                           .experiment = experiment};

    assert_false(plan_write(&written, "results", NULL));
    g_mkdir_with_parents("results/record", 0700);
    assert_true(plan_write(&written, "results", NULL));

    g_autoptr(Plan) plan = plan_read("results", NULL);
    g_autofree char *read_settings = experiment_to_settings(plan->experiment);

    assert_string_equal(plan->step, "4711.0");
    assert_string_equal(plan->command, "./app \"caf\ufffd\"");
    assert_int_equal(plan->nodes, 2);
    assert_int_equal(plan->tasks, 8);
    assert_string_equal(read_settings, settings);
}

static void a_damaged_plan_is_refused(void **state)
{
    (void)state;
    assert_plan_refused("{\"version\": 1,", "plan.json: line 1");
    assert_plan_refused("{\"version\": 2}", "version 2");
    assert_plan_refused("{\"version\": 1}", "step");
    assert_plan_refused("{\"version\": 1, \"step\": \"\", \"command\": \"\", \"nodes\": -1, "
                        "\"tasks\": 0, \"settings\": \"\"}",
                        "out of range");
}

static void the_manual_has_every_key_and_built_in_value(void **state)
{
    (void)state;
    g_autofree char *manual = NULL;

    assert_true(g_file_get_contents(SOURCE_DIR "/docs/templates.md", &manual, NULL, NULL));
    for (const struct key *key = NULL; (key = keys_next(key, 0));) {
        g_autofree char *name = g_strdup_printf("`%s`", key->name);

        assert_holds(manual, name);
    }
    for (const struct key *key = NULL; (key = keys_next(key, KEY_IN_TEMPLATE | KEY_IN_SETTINGS));) {
        g_autofree char *row = g_strdup_printf("^\\| `%s` \\|[^|]*\\| `%s` \\|", key->name,
                                               *key->built_in ? key->built_in : "\"\"");

        assert_string_equal(g_regex_match_simple(row, manual, G_REGEX_MULTILINE, 0) ? "" : row, "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_experiments_survive_every_form),
        cmocka_unit_test(mutants_are_sound_or_refused),
        cmocka_unit_test(settings_skip_unknown_keys_and_refuse_bad_values),
        cmocka_unit_test(a_plan_is_read_back),
        cmocka_unit_test(a_damaged_plan_is_refused),
        cmocka_unit_test(the_manual_has_every_key_and_built_in_value),
    };

    return cmocka_run_group_tests(tests, template_fixture_setup, template_fixture_teardown);
}
