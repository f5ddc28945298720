/* The layer of TAU_* variables. */
#include <string.h>

#include "tests/unit/template_fixture.h"
#include "tools/experiment/tau_variables.h"
#include "tools/export/export.h"

struct example {
    const char *variables; /* apart by ';' */
    const char *spec;
    const char *settings; /* items of the flat settings, apart by spaces */
    const char *remark;   /* a part of the only one, or NULL for none */
};

static const struct example examples[] = {
    {"TAU_TRACE=1", "trace=false", "trace=0", NULL},
    {"TAU_TRACE=On", "", "trace=1 formats=perfetto+tau rank_budget=67108864", NULL},
    {"TAU_TRACE= yes\r;TAU_TRACE_FORMAT=OTF2", "", "formats=perfetto+otf2", NULL},
    {"TAU_TRACE=1", "formats=paje", "formats=paje", NULL},
    {"TAU_TRACE_FORMAT=otf2", "", "formats=perfetto", NULL},
    {"TAU_TRACE=0", "", "trace=0", "TAU_TRACE=0 sets trace=false"},
    {"TAU_TRACE=;TAU_PROFILE=1", "", "trace=1 formats=perfetto", NULL},
    {"TAU_TRACE=2", "", "formats=perfetto", "TAU_TRACE=2 is not supported"},
    {"TAU_PROFILE_FORMAT=merged", "formats=profile", "formats=profile", NULL},
    {"TAU_PROFILE_FORMAT=merged", "", "formats=perfetto+tauxml", NULL},
    {"TAU_PROFILE_FORMAT=merged;TAU_PROFILE=0", "", "formats=perfetto", NULL},
    {"TAU_PROFILE_FORMAT=snapshot", "", "formats=perfetto", "=snapshot is not supported"},
    {"TAU_CALLPATH=1", "", "tau_callpath=2", NULL},
    {"TAU_CALLPATH_DEPTH=100;TAU_CALLPATH=1", "", "tau_callpath=100", NULL},
    {"TAU_CALLPATH_DEPTH=100;TAU_CALLPATH=0", "", "tau_callpath=1", NULL},
    {"TAU_CALLPATH_DEPTH=deep;TAU_CALLPATH=1", "", "tau_callpath=2", "=deep is not supported"},
    {"TAU_METRICS=TIME", "", "counters=", NULL},
    {"TAU_METRICS=TIME:PAPI_FP_INS:PAPI_NATIVE_perf::CYCLES", "",
     "counters=PAPI_FP_INS+PAPI_NATIVE_perf%3A%3ACYCLES", NULL},
    {"TAU_METRICS=PAPI_NATIVE_A:u, P_WALL_CLOCK_TIME;TAU_TRACK_POWER=1", "",
     "counters=PAPI_NATIVE_A%3Au+ENERGY", NULL},
    {"TAU_PAPI_DOMAIN=:PAPI_DOM_OTHER:PAPI_DOM_USER", "", "counter_domains=user+interrupt", NULL},
    {"TAU_SAMPLING=1;TAU_EBS_PERIOD=500;TAU_EBS_UNWIND=1", "",
     "sample_period=500000 sample_stacks=1 sample_timer=1", NULL},
    {"TAU_EBS_SOURCE=PAPI_FP_INS;TAU_EBS_PERIOD=1000000", "", "sample_period=10000000",
     "TAU_EBS_SOURCE=PAPI_FP_INS is not supported"},
    {"TAU_EBS_PERIOD=0", "", "sample_period=10000000", "TAU_EBS_PERIOD=0 is ignored: "},
    {"TAU_THROTTLE_NUMCALLS=5;TAU_THROTTLE_PERCALL=2.5", "", "throttle_calls=5 throttle_time=2500",
     NULL},
    {"TAU_THROTTLE=0;TAU_THROTTLE_NUMCALLS=5", "", "throttle_calls=18446744073709551615", NULL},
    {"TAU_TRACK_MEMORY_LEAKS=1;TAU_TRACK_HEAP=0", "", "heap=1", NULL},
    {"TAU_SELECT_FILE=/a b,c=d", "", "select_file=/a%20b%2Cc%3Dd", NULL},
    {"TAU_OMPT_SUPPORT_LEVEL=basic", "openmp_tasks=true", "openmp_tasks=1", NULL},
    {"TAU_TRACK_HEAP=0", "env.TAU_TRACK_HEAP=1", "heap=1", NULL},
    {"TAU_VERBOSE=1;TAU_TRACK_HEAP=1", "", "heap=1", "TAU_TRACK_HEAP=1 sets heap=true"},
    {"TAU_COMPENSATE=1\n\xff", "", "trace=1", "TAU_COMPENSATE=1?"},
    {"TAU_COMPENSATE=0;TAU_MAKEFILE=x;TAU_ROOT=x;TAU_OPTIONS=-x;TAU_LIB_DIR=x;TAU_METADATA=<a=b>;"
     "TAUT_ROOT=x;PATH=x",
     "", "trace=1", NULL},
};

static void check_outcome(const struct example *example, const struct experiment *experiment,
                          const GPtrArray *remarks)
{
    g_autofree char *settings = experiment_to_settings(experiment);
    g_autofree char *all = g_strconcat(";", settings, ";", NULL);
    g_auto(GStrv) items = g_strsplit(example->settings, " ", -1);

    for (char **item = items; *item; item++) {
        g_autofree char *wanted = g_strconcat(";", *item, ";", NULL);

        assert_holds(all, wanted);
    }
    assert_holds(remarks->len ? remarks->pdata[0] : "none", example->remark ?: "none");
    assert_in_range(remarks->len, 0, 1);
}

static void check(const struct example *example, bool is_bare)
{
    g_auto(GStrv) environment = g_strsplit(example->variables, ";", -1);
    g_auto(GStrv) items = g_strsplit(example->spec, ",", -1);
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Draft) draft = draft_new(export_names());

    assert_true(draft_apply_items(draft, items, NULL));
    tau_variables_apply(draft, environment, is_bare, remarks);
    check_outcome(example, draft->experiment, remarks);
}

static void variables_set_their_keys(void **state)
{
    (void)state;
    for (gsize i = 0; i < G_N_ELEMENTS(examples); i++)
        check(&examples[i], false);
}

static void a_bare_experiment_keeps_its_timeline(void **state)
{
    (void)state;
    check(&(struct example){"TAU_TRACE=0;TAU_PROFILE=1", "", "trace=1 formats=perfetto", "keeps"},
          true);
    check(&(struct example){"TAU_TRACE=0", "trace=false", "trace=0", NULL}, true);
}

static void variables_come_between_the_template_and_the_spec(void **state)
{
    (void)state;
    put_file("t.yaml", "heap: false\ntau_callpath: 9\n");
    g_setenv("TAU_TRACK_HEAP", "1", TRUE);
    g_setenv("TAU_CALLPATH", "1", TRUE);
    assert_spec_sets("t.yaml", "heap=1");
    assert_spec_sets("t.yaml", "tau_callpath=2");
    assert_spec_sets("t.yaml,tau_callpath=7", "tau_callpath=7");
    g_unsetenv("TAU_TRACK_HEAP");
    g_unsetenv("TAU_CALLPATH");
}

static void variables_apply_to_frozen_settings(void **state)
{
    (void)state;
    const struct example example = {.settings = "io=1 heap=1 tau_callpath=7 output=/then"};
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    const struct spec_request request = {
        .spec = "deleted.yaml,tau_callpath=7,output=then",
        .frozen = "io=1;tau_callpath=7;output=/then",
        .environment = (char *[]){"TAU_TRACK_HEAP=1", "TAU_CALLPATH=1", NULL},
        .remarks = remarks,
    };
    g_autoptr(Experiment) experiment = spec_resolve_request(&request, export_names(), NULL);

    assert_non_null(experiment);
    check_outcome(&example, experiment, remarks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variables_set_their_keys),
        cmocka_unit_test(a_bare_experiment_keeps_its_timeline),
        cmocka_unit_test(variables_come_between_the_template_and_the_spec),
        cmocka_unit_test(variables_apply_to_frozen_settings),
    };

    return cmocka_run_group_tests(tests, template_fixture_setup, template_fixture_teardown);
}
