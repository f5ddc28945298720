/* The names of counters, and the scaling of those that take turns. */
#include <linux/perf_event.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <glib.h>

#include "runtime/probes/counters/estimate.h"
// NOLINTNEXTLINE(bugprone-suspicious-include): probes are not in the tests' archive
#include "runtime/probes/counters/event_names.c"

static void names_stand_for_events_in_any_case(void **state)
{
    static const struct {
        const char *asked, *shown;
        enum counter_source source;
        uint32_t type;
        uint64_t config;
    } cases[] = {
        {"CPU-Cycles", "cycles", FROM_GROUP, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
        {"branch-misses", "branch-misses", FROM_GROUP, PERF_TYPE_HARDWARE, 5},
        {"l1-DCACHE-load-misses", "L1-dcache-load-misses", FROM_GROUP, PERF_TYPE_HW_CACHE, 0x10000},
        {"llc-stores", "LLC-stores", FROM_GROUP, PERF_TYPE_HW_CACHE, 0x102},
        {"node-prefetch-misses", "node-prefetch-misses", FROM_GROUP, PERF_TYPE_HW_CACHE, 0x10206},
        {"R01C2", "r1c2", FROM_GROUP, PERF_TYPE_RAW, 0x1c2},
        {"cs", "context-switches", FROM_RING, PERF_TYPE_SOFTWARE, 3},
        {"p_virtual_time", "P_VIRTUAL_TIME", FROM_CLOCK, 0, 0},
        {"papi_dp_ops", "PAPI_DP_OPS", FROM_PAPI, 0, 0},
        {"papi_native_net:::lo:rx:bytes", "PAPI_NATIVE_net:::lo:rx:bytes", FROM_PAPI, 0, 0},
        {"Energy", "ENERGY", FROM_ENERGY, 0, 0},
        {"r", "r", FROM_NOWHERE, 0, 0},
        {"r12345678901234567", "r12345678901234567", FROM_NOWHERE, 0, 0},
        {"cyclesx", "cyclesx", FROM_NOWHERE, 0, 0},
    };

    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct counter_event event = counter_event_named(cases[i].asked);

        assert_string_equal(event.name, cases[i].shown);
        assert_int_equal(event.source, cases[i].source);
        assert_int_equal(event.type, cases[i].type);
        assert_int_equal(event.config, cases[i].config);
    }
}

static void a_name_that_is_too_long_is_not_cut_into_another(void **state)
{
    g_autofree char *name = g_strdup_printf("PAPI_NATIVE_%0200d", 1);

    (void)state;
    assert_int_equal(counter_event_named(name).source, FROM_NOWHERE);
}

static void each_stretch_is_filled_at_its_own_rate(void **state)
{
    struct estimate estimate = {0};

    (void)state;
    assert_int_equal(estimate_advance(&estimate, (struct perf_reading){0, 100, 0}), 0);
    assert_int_equal(estimate_advance(&estimate, (struct perf_reading){1000, 200, 100}), 2000);
    assert_int_equal(estimate_advance(&estimate, (struct perf_reading){1100, 400, 200}), 2200);
    assert_int_equal(estimate_advance(&estimate, (struct perf_reading){1107, 450, 250}), 2207);
}

static void a_steady_rate_is_recovered_whatever_the_turns(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct estimate estimate = {0};
    struct perf_reading now = {3, 1, 1};

    (void)state;
    for (int i = 0; i < 10000; i++) {
        uint64_t ran = g_rand_boolean(random) ? g_rand_int(random) % 5000 : 0;

        now.count += 3 * ran;
        now.running_ns += ran;
        now.enabled_ns += ran + (g_rand_boolean(random) ? g_rand_int(random) % 50000 : 0);
        assert_int_equal(estimate_advance(&estimate, now), 3 * now.enabled_ns);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_stand_for_events_in_any_case),
        cmocka_unit_test(a_name_that_is_too_long_is_not_cut_into_another),
        cmocka_unit_test(each_stretch_is_filled_at_its_own_rate),
        cmocka_unit_test(a_steady_rate_is_recovered_whatever_the_turns),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
