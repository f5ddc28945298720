/* The agenda against a plain list of times. */
#include "tests/unit/template_fixture.h"
#include "tools/read/agenda.h"

static void check_first(struct agenda *agenda, const gint64 *times, guint count)
{
    struct turn first = agenda_first(agenda);
    gint64 earliest = AGENDA_NEVER;

    for (guint i = 0; i < count; i++)
        earliest = MIN(earliest, times[i]);
    assert_int_equal(first.time, earliest);
    assert_true(earliest == AGENDA_NEVER || times[first.line] == earliest);
}

static void the_earliest_line_always_comes_first(G_GNUC_UNUSED void **state)
{
    static const guint counts[] = {1, 2, 128, 129, 300};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (gsize i = 0; i < G_N_ELEMENTS(counts); i++) {
        guint count = counts[i];
        g_autofree gint64 *times = g_new(gint64, count);
        struct agenda agenda;

        agenda_init(&agenda, count);
        for (guint line = 0; line < count; line++)
            agenda_set(&agenda, line, times[line] = g_rand_int_range(random, 0, 100));
        for (gint64 now = 0; now < 20000; now++) {
            /* Mostly the line whose turn it is; but any may be moved, to any time. */
            gsize line = g_rand_int_range(random, 0, 4) ? agenda_first(&agenda).line
                                                        : g_rand_int(random) % count;

            times[line] = g_rand_int_range(random, 0, 20) ? now + g_rand_int_range(random, -20, 400)
                                                          : AGENDA_NEVER;
            agenda_set(&agenda, line, times[line]);
            check_first(&agenda, times, count);
        }
        for (guint line = 0; line < count; line++) {
            agenda_set(&agenda, line, times[line] = AGENDA_NEVER);
            check_first(&agenda, times, count);
        }
        agenda_clear(&agenda);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_earliest_line_always_comes_first)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
