/* Finding templates, layering them, and the limits on their size. */
#include <stdio.h>
#include <sys/stat.h>

#include "tests/unit/template_fixture.h"
#include "tools/experiment/template.h"

#define UNLIMITED "18446744073709551615"

static void installed_templates(void **state)
{
    (void)state;
    assert_spec_sets(NULL, "name=default;trace=1;fold_polls=1;mpi_queries=0;sampling=1");
    assert_spec_sets(NULL,
                     "rank_budget=67108864;"
                     "step_budget=4294967296;ranks=all;start=0;duration=" UNLIMITED
                     ";formats=perfetto;viewer_calls=2000000;finish_time=0;finish_limit=" UNLIMITED
                     ";output=");
    assert_spec_sets("profile", "name=profile;trace=0");
    assert_spec_sets("profile", "formats=");
    assert_spec_sets("trace", "fold_polls=0");
    assert_spec_sets("trace", "rank_budget=" UNLIMITED ";step_budget=" UNLIMITED);
    assert_spec_sets("trace", "formats=perfetto+otf2+paje+slog2;viewer_calls=" UNLIMITED);
    assert_spec_refused("profil", "unknown template 'profil'; the nearest is 'profile'");
}

static void names_are_sought_in_order_and_never_here(void **state)
{
    (void)state;
    g_autofree char *here = g_get_current_dir();
    g_autofree char *path = g_strdup_printf(".::relative:%s/group:%s/group", here, here);

    put_file("mine.yaml", "ranks: 1");
    put_file("relative/mine.yaml", "ranks: 2");
    g_setenv("TAUT_TEMPLATE_PATH", path, TRUE);
    assert_spec_refused("mine", "unknown template 'mine'");
    assert_spec_sets("mine.yaml", "ranks=1");

    put_file("group/profile.yml", "extends: profile\nranks: 3\nstart: 3 ns");
    assert_spec_sets("profile", "ranks=3");
    put_file(USER_TEMPLATES "profile.yaml", "extends: profile\nranks: 4");
    assert_spec_sets("profile", "ranks=4;start=3");
    assert_spec_sets("profile", "trace=0");

    g_unsetenv("TAUT_TEMPLATE_PATH");
    remove(USER_TEMPLATES "profile.yaml");
}

static void extends_is_relative_to_its_file(void **state)
{
    (void)state;
    put_file("n=4/base.yaml", "name: base\nextends: profile\nranks: 1\nenv: {A: 1, B: 1}");
    put_file("n=4/top.yaml", "ranks: 2\nenv: {B: 2}\nextends: base.yaml");
    assert_spec_sets("./n=4/top.yaml", "name=top;trace=0");
    assert_spec_sets("./n=4/top.yaml", "ranks=2");
    assert_spec_sets("./n=4/top.yaml,env.C=3", "env.A=1;env.B=2;env.C=3");
    assert_yaml_refused("\nextends: base.yaml", "t.yaml:2: extends: cannot read ./base.yaml");
    assert_yaml_refused("extends: trcae",
                        "t.yaml:1: extends: unknown template 'trcae'; the nearest is 'trace'");
    assert_yaml_refused("extends: [trace]", "expected one value");
}

static void cycles_and_long_chains_are_refused(void **state)
{
    (void)state;
    put_file("other.yaml", "extends: t.yaml");
    assert_yaml_refused("extends: other.yaml", "cycle: t.yaml -> ./other.yaml -> ./t.yaml");

    put_file("0.yaml", "ranks: 7");
    for (int i = 1; i <= TEMPLATE_CHAIN_MAX; i++) {
        g_autofree char *path = g_strdup_printf("%d.yaml", i);
        g_autofree char *text = g_strdup_printf("extends: %d.yaml", i - 1);

        put_file(path, text);
    }
    assert_spec_sets("15.yaml", "ranks=7");
    assert_spec_refused("16.yaml", "limit of 16 templates");
}

static void site_defaults_yield_and_limits_do_not(void **state)
{
    (void)state;
    put_file(SITE_FILE,
             "defaults: {rank_budget: 1 KiB, formats: paje}\n"
             "limits:\n  rank_budget: 2 KiB\n  step_budget: 1 TiB\n  finish_time: 5 s\n");
    assert_spec_sets(NULL, "rank_budget=1024;step_budget=4294967296");
    assert_spec_sets(NULL,
                     "formats=paje;viewer_calls=2000000;finish_time=0;finish_limit=5000000000");
    assert_spec_sets("rank_budget=1.5K", "rank_budget=1536");
    assert_spec_sets("trace", "rank_budget=2048;step_budget=1099511627776");
    assert_spec_sets("trace", "viewer_calls=" UNLIMITED);
    assert_spec_sets("finish_time=unlimited", "finish_time=5000000000");

    g_autoptr(Draft) draft = try_spec("trace,ranks=1", NULL);

    assert_holds(draft_origin(draft, "rank_budget"), "site limit, ");
    assert_holds(draft_origin(draft, "rank_budget"), "site.yaml:3");
    assert_holds(draft_origin(draft, "formats"), "trace.yaml:");
    assert_string_equal(draft_origin(draft, "ranks"), "SPEC");
    assert_null(draft_origin(draft, "start"));
    remove(SITE_FILE);
}

static void mistakes_in_the_site_file_are_refused(void **state)
{
    (void)state;
    put_file(SITE_FILE, "limit: {rank_budget: 1G}");
    assert_spec_refused(NULL, "site.yaml:1: unknown key 'limit'; the nearest is 'limits'");
    put_file(SITE_FILE, "limits:\n  duration: 1 s");
    assert_spec_refused(NULL, "site.yaml:2: unknown limit 'duration'");
    put_file(SITE_FILE, "limits:\n  finish_time: auto");
    assert_spec_refused(NULL, "site.yaml:2: finish_time: a limit is a time");
    remove(SITE_FILE);
}

static void the_shipped_site_file_changes_nothing(void **state)
{
    (void)state;
    g_autofree char *without = settings_of(NULL);
    g_autofree char *shipped = NULL;

    assert_true(g_file_get_contents(SOURCE_DIR "/site/site.yaml", &shipped, NULL, NULL));
    put_file(SITE_FILE, shipped);
    assert_spec_sets(NULL, without);
    remove(SITE_FILE);
}

static void only_regular_files_are_read(void **state)
{
    (void)state;
    assert_int_equal(mkfifo("fifo.yaml", 0600), 0);
    assert_spec_refused("fifo.yaml", "not a regular file");
    assert_spec_refused("/dev/zero", "not a regular file");
    assert_spec_refused("share/", "not a regular file");
    assert_yaml_sets("", "name=t;trace=1");
}

static void oversized_input_is_refused(void **state)
{
    (void)state;
    g_autofree char *huge = g_strnfill(DOCUMENT_SIZE_MAX + 1, '#');
    g_autofree char *deep = g_strnfill(DOCUMENT_SIZE_MAX, '[');
    g_autofree char *word = g_strnfill(EXPERIMENT_SETTINGS_MAX, 'x');
    g_autofree char *long_value = g_strconcat("env:\n  A: ", word, NULL);
    g_autofree char *aliases = g_strconcat("a: &a ", word, "\nb: &b [*a, *a]\nc: [*b, *b]", NULL);

    assert_yaml_refused(huge, "larger than the limit of 128 KiB");
    assert_yaml_refused(deep, "t.yaml:1: nested deeper than the limit of 8");
    assert_yaml_refused(aliases, "t.yaml:3: with its aliases expanded");
    assert_yaml_refused("ranks: &a [*a]", "names no earlier, complete value");
    assert_yaml_refused(long_value, "the longest is env.A (template, t.yaml:2)");
    assert_spec_refused(huge, "the SPEC is longer");
}

static void the_site_says_where_to_finish(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"finishing:\n  sumbit: true", "site.yaml:2: unknown key 'sumbit'"},
        {"finishing:\n  login_time: 5", "site.yaml:2: login_time: "},
        {"finishing:\n  submit: on\n  Submit: off", "site.yaml:3: submit is set twice"},
        {"finishing:\n  slurm_bin: bin", "must begin with /"},
        {"finishing:\n  partition: [a, b]", "partition: expected one value"},
        {"finishing: true", "site.yaml:1: finishing: expected lines"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        put_file(SITE_FILE, cases[i][0]);
        assert_spec_refused("default", cases[i][1]);
    }
    put_file(SITE_FILE, "Finishing:\r\n  Submit: Yes\r\n\r\n  login-time: 5 min\r\n");
    assert_spec_sets("finish_job=no", "finish_job=0");
    remove(SITE_FILE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_site_says_where_to_finish),
        cmocka_unit_test(installed_templates),
        cmocka_unit_test(names_are_sought_in_order_and_never_here),
        cmocka_unit_test(extends_is_relative_to_its_file),
        cmocka_unit_test(cycles_and_long_chains_are_refused),
        cmocka_unit_test(site_defaults_yield_and_limits_do_not),
        cmocka_unit_test(mistakes_in_the_site_file_are_refused),
        cmocka_unit_test(the_shipped_site_file_changes_nothing),
        cmocka_unit_test(only_regular_files_are_read),
        cmocka_unit_test(oversized_input_is_refused),
    };

    return cmocka_run_group_tests(tests, template_fixture_setup, template_fixture_teardown);
}
