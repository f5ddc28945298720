/* Values and files as people type and save them. */
#include <string.h>

#include "tests/unit/template_fixture.h"

static const char clean[] = "trace: true\nrank_budget: 512 MiB\nformats: [paje]\nenv:\n  A: b\n";

static void assert_same_as_clean(const char *bytes, size_t length)
{
    put_file("t.yaml", clean);

    g_autofree char *expected = settings_of("t.yaml");

    put_bytes("t.yaml", bytes, length);
    assert_spec_sets("t.yaml", expected);
}

static void spellings_give_the_same_value(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"rank_budget: 512MB", "rank_budget=536870912"},
        {"Rank-Budget: 512 mib", "rank_budget=536870912"},
        {"rankBudget: 0.5G", "rank_budget=536870912"},
        {"rank_budget: 512\u00a0MiB", "rank_budget=536870912"},
        {"rank_budget: Unlimited", "rank_budget=18446744073709551615"},
        {"viewer_calls: 3M", "viewer_calls=3000000"},
        {"viewer_calls: 3,000,000", "viewer_calls=3000000"},
        {"viewer_calls: 3_000_000", "viewer_calls=3000000"},
        {"viewer_calls: 3e6", "viewer_calls=3000000"},
        {"viewer_calls: 1.5 million", "viewer_calls=1500000"},
        {"duration: 90s", "duration=90000000000"},
        {"duration: 1.5 min", "duration=90000000000"},
        {"duration: 0.1 s", "duration=100000000"},
        {"duration: 5 \u00b5s", "duration=5000"},
        {"start: 0", "start=0"},
        {"finish_time: AUTO", "finish_time=0"},
        {"mpi_queries: Yes", "mpi_queries=1"},
        {"trace: off", "trace=0"},
        {"formats: Paje", "formats=paje"},
        {"formats: paje, perfetto, paje", "formats=paje+perfetto"},
        {"formats:\n- paje\n- perfetto", "formats=paje+perfetto"},
        {"formats: none", "formats="},
        {"formats: []", "formats="},
        {"ranks: 0-3,8", "ranks=0-3+8"},
        {"ranks: [8, 2 - 3, 0-1, 2]", "ranks=0-3+8"},
        {"ranks: ALL", "ranks=all"},
        {"output: null", "output="},
        {"env: {B: yes, A: 010, C: }", "env.A=010;env.B=yes;env.C="},
        {"env.A: x;y=z", "env.A=x%3By%3Dz"},
        {"env: {LD_PRELOAD: '/a/$LIB/b.so c.so'}", "env.LD_PRELOAD=/a/%24LIB/b.so%20c.so"},
        {"rank_budget: &b 1 KiB\nstep_budget: *b", "rank_budget=1024;step_budget=1024"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_yaml_sets(cases[i][0], cases[i][1]);
}

static void refusals_give_place_cause_and_nearest_name(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\nrank_buget: 1G", "t.yaml:2: unknown key 'rank_buget'; the nearest is 'rank_budget'"},
        {"formats:\n- perfetto\n- pjae",
         "t.yaml:3: formats: unknown format 'pjae'; the nearest is 'paje'"},
        {"trace: ture", "t.yaml:1: trace: unknown word 'ture'; the nearest is 'true'"},
        {"trace: -1", "unknown word '-1'"},
        {"finish_time: atuo", "the nearest is 'auto'"},
        {"rank_budget: 1 GiG", "the nearest is 'GiB'"},
        {"ranks: al", "the nearest is 'all'"},
        {"finish_limit: 1 h", "unknown key 'finish_limit'"},
        {"rank_budget: 512", "'512' needs a unit"},
        {"duration: 90", "'90' needs a unit"},
        {"duration: 1,500 s", "with a point for decimals"},
        {"duration: 1:30", "cannot read '1:30'"},
        {"duration: -1 s", "cannot read '-1 s'"},
        {"viewer_calls: 500.000", "not a whole number"},
        {"finish_time: 0 s", "more than 0"},
        {"rank_budget: 1e30 TiB", "too large"},
        {"start: unlimited", "cannot read 'unlimited'"},
        {"trace:", "the value is missing"},
        {"trace: [true]", "expected one value, not a list"},
        {"ranks: 3-1", "runs backwards"},
        {"ranks: 1,000", "'000' is not a rank"},
        {"ranks: 4294967296", "is not a rank"},
        {"ranks: []", "no rank is named"},
        {"formats: [none, paje]", "'none' cannot be listed"},
        {"output: ~", "a bare ~ is ambiguous"},
        {"output: /scratch/$NOT_SET/runs", "the variable NOT_SET in"},
        {"output: /scratch/${USER:-me}", "only $NAME and ${NAME} are expanded"},
        {"env:\n  PATH: /opt:${PATH}", "t.yaml:2: env.PATH: variables are not expanded"},
        {"env:\n  TAUT_DIR: x", "t.yaml:2: env.TAUT_DIR: the variables"},
        {"env: {SLURM_TAU_X: x}", "Taut's own"},
        {"env: {A=B: x}", "a variable's name"},
        {"env: {A: \"\\0\"}", "NUL"},
        {"env:\n- A=b", "t.yaml:2: expected lines of the form 'name: value'"},
        {"env: {A: 1}\nenv.A: 2", "t.yaml:2: env.A is set twice"},
        {"trace: on\nTrace: on", "t.yaml:2: trace is set twice, first in t.yaml:1"},
        {"trace: on\n---\nstart: 0", "t.yaml:3: a second document"},
        {"trace:\u00a0on\nstart: 0", "t.yaml:1: a no-break space"},
        {"```yaml\ntrace: on\n```", "t.yaml:1: a Markdown fence"},
        {"trace:true", "a space after the colon"},
        {"env:\n\tA: b", "t.yaml:2: YAML does not allow a tab"},
        {"trace: on\nformats: [paje\n", "that starts on line 2"},
        {"trace: on\n# caf\xe9 noir\n",
         "t.yaml:2: invalid trailing UTF-8 octet; save the file as UTF-8"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_yaml_refused(cases[i][0], cases[i][1]);
}

static void saved_forms_give_the_clean_result(void **state)
{
    (void)state;
    static const char *const forms[] = {
        "\xef\xbb\xbftrace: true\r\nrank_budget: 512 MiB\r\nformats: [paje]\r\nenv:\r\n  A: b\r\n",
        "---\n\n# note\nTRACE: True  \n\nRANK_BUDGET: '512M'\nFormats: paje\nEnv:\n    A: b\n---\n",
        "{\"rank_budget\": \"512MB\", \"formats\": [\"paje\"], \"env\": {\"A\": \"b\"}}",
    };
    size_t length = 0;
    g_autofree char *marked = g_strconcat("\xef\xbb\xbf", clean, NULL);
    g_autofree char *utf16 = g_convert(marked, -1, "UTF-16LE", "UTF-8", NULL, &length, NULL);

    assert_same_as_clean(utf16, length);
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        assert_same_as_clean(forms[i], strlen(forms[i]));
}

static void output_is_made_absolute(void **state)
{
    (void)state;
    g_autofree char *here = g_get_current_dir();
    g_autofree char *runs = g_build_filename(here, "runs", NULL);
    g_autofree char *home_runs = g_build_filename(here, "home/runs", NULL);
    g_autoptr(Draft) relative = try_spec("output=./runs", NULL);
    g_autoptr(Draft) under_home = try_spec("output=~/runs", NULL);

    assert_string_equal(relative->experiment->output, runs);
    assert_string_equal(under_home->experiment->output, home_runs);
    assert_spec_sets("output=/a b", "output=/a%20b");
}

static void spec_items(void **state)
{
    (void)state;
    assert_spec_sets("Trace, formats = paje+perfetto,", "formats=paje+perfetto");
    assert_spec_sets("ranks=8+0-3,env.A=b=c", "env.A=b%3Dc");
    assert_spec_refused("ranks=0-3,8", "'8': expected key=value");
    assert_spec_refused("trace,rnaks=1", "'rnaks=1': unknown key 'rnaks'; the nearest is 'ranks'");
    assert_spec_refused("start=1s,start=2s", "start is set twice");
    assert_spec_refused("extends=trace", "unknown key 'extends'");
    assert_spec_refused("env=A", "write env.NAME=value");
    assert_spec_refused("env.A=\xff", "not UTF-8");
}

static void paths_take_variables(G_GNUC_UNUSED void **state)
{
    g_autofree char *own = g_strconcat("output=/scratch/", g_get_user_name(), NULL);

    g_setenv("SCRATCH", "/big", TRUE);
    g_setenv("PROJECT", "cat", TRUE);
    g_unsetenv("USER");
    assert_yaml_sets("output: $SCRATCH/${PROJECT}s/$", "output=/big/cats/%24");
    assert_yaml_sets("output: /scratch/$USER", own);
    g_setenv("PROJECT", "", TRUE);
    assert_spec_refused("output=/big/$PROJECT", "PROJECT in '/big/$PROJECT' is not set");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_give_the_same_value),
        cmocka_unit_test(refusals_give_place_cause_and_nearest_name),
        cmocka_unit_test(saved_forms_give_the_clean_result),
        cmocka_unit_test(output_is_made_absolute),
        cmocka_unit_test(paths_take_variables),
        cmocka_unit_test(spec_items),
    };

    return cmocka_run_group_tests(tests, template_fixture_setup, template_fixture_teardown);
}
