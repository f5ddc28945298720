/* Nested regions, values and categories, from the event path to the model. */
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/process.h"
#include "tests/unit/listing.h"
#include "tests/unit/recording.h"

enum { STEP = 1000, NAMES = 5, KILLS = 30 };

static const char *const names[NAMES] = {"a", "b", "c", "d", "e"};

static struct run *recorded(void (*program)(int, void *), void *data, const char *settings)
{
    record(&(struct recording){1, program, data, settings, .elapsed = 10 * SECOND});
    return open_results();
}

static struct row total(const struct run *run, const char *name)
{
    return total_of(run, run->threads->pdata[0], name);
}

static void known_tree(G_GNUC_UNUSED int rank, void *is_killed)
{
    mock_scope_enter(1 * SECOND, "user", "outer");
    mock_category(2 * SECOND, "exchange");
    mock_call((struct mock_call){2 * SECOND, 3 * SECOND, MOCK_SEND, .peer = -1, .bytes = 8});
    mock_scope_enter(4 * SECOND, "user", "outer");
    mock_value(5 * SECOND, "residual", 0.5, false);
    mock_value(5 * SECOND, "residual", -2, false);
    mock_scope_leave(6 * SECOND);
    taut_process_save(); /* a second sample of the fake clock */
    if (is_killed)
        raise(SIGKILL);
    mock_category(7 * SECOND, NULL);
    mock_scope_leave(8 * SECOND);
    fake_clock_set(10 * SECOND);
}

static void a_known_tree_has_its_times_even_if_killed(void **state)
{
    for (int is_killed = 0; is_killed <= 1; is_killed++) {
        g_autoptr(Run) run = recorded(known_tree, is_killed ? state : NULL, NULL);
        g_autoptr(Listing) listing = listing_of(run);
        struct figures figures = figures_new();
        gint64 flushing = total(run, "taut_flush").exclusive;

        assert_int_equal(total(run, "outer").calls, is_killed ? 1 : 2);
        assert_int_equal(total(run, "outer").inclusive, (is_killed ? 9 : 7) * SECOND);
        assert_int_equal(total(run, "outer").exclusive + flushing, (is_killed ? 8 : 6) * SECOND);
        assert_int_equal(total_of(run, run->lines->pdata[1], "exchange").inclusive,
                         (is_killed ? 8 : 5) * SECOND);
        assert_int_equal(listing->totals.calls, 3);
        figures_read(run, run->threads->pdata[0], &figures);

        const struct row *send = &g_array_index(figures.rows, struct row, 2);
        const struct value *value = &g_array_index(figures.values, struct value, 0);

        assert_int_equal(send->parent, 1);
        assert_string_equal(run_region(run, send->category)->name, "exchange");
        assert_string_equal(run_counter(run, value->counter)->name, "residual");
        assert_true(value->count == 2 && value->least == -2 && value->most == 0.5 &&
                    value->sum == -1.5 && value->squares == 4.25);
        figures_clear(&figures);
    }
}

/* At each step it enters or leaves a scope; the step's number gives its time. */
struct walk {
    guint32 seed;
    guint steps, most_depth;
};

static int next_move(GRand *random, guint depth, guint most_depth)
{
    bool enters = depth == 0 || (depth < most_depth && g_rand_int_range(random, 0, 100) < 52);

    return enters ? g_rand_int_range(random, 0, NAMES) : -1;
}

static void take_walk(G_GNUC_UNUSED int rank, void *data)
{
    const struct walk *walk = data;
    g_autoptr(GRand) random = g_rand_new_with_seed(walk->seed);

    for (guint step = 1, depth = 0; step <= walk->steps; step++) {
        int move = next_move(random, depth, walk->most_depth);

        if (move < 0)
            mock_scope_leave((gint64)step * STEP);
        else
            mock_scope_enter((gint64)step * STEP, "user", names[move]);
        depth += move < 0 ? -1u : 1;
    }
}

/* After any gap, the scopes that the decoder has open are those that the walk was in. */
static guint check_stacks(const struct run *run, const struct walk *walk)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(walk->seed);
    guint depth = 0, step = 0, continued = 0;
    int stack[TAUT_MAX_DEPTH];
    struct decoder decoder;
    const struct call *call = &decoder.call;

    decoder_init(&decoder, run, run->threads->pdata[0]);
    while (decoder_next(&decoder)) {
        continued += call->form == CALL_CONTINUED;
        if (call->type == CALL_LEAF || call->form != CALL_WHOLE || step == walk->steps)
            continue;
        for (; step < call->end / STEP; step++) {
            int move = next_move(random, depth, walk->most_depth);

            if (move < 0)
                depth--;
            else
                stack[depth++] = move;
        }
        assert_int_equal(call->depth, depth - (call->type == CALL_OPENS));
        assert_string_equal(run_region(run, call->region)->name, names[stack[call->depth]]);
    }
    decoder_clear(&decoder);
    return continued;
}

static void scopes_are_right_after_gaps(G_GNUC_UNUSED void **state)
{
    static const char *const settings[] = {"rank_budget=300000", "start=9000000",
                                           "duration=9000000", NULL};
    guint continued = 0;

    for (guint32 seed = 0; seed < G_N_ELEMENTS(settings); seed++) {
        struct walk walk = {seed, 80000, 5};
        g_autoptr(Run) run = recorded(take_walk, &walk, settings[seed]);
        g_autoptr(Listing) listing = listing_of(run);
        guint64 calls = 0;

        continued += check_stacks(run, &walk);
        for (int i = 0; i < NAMES; i++)
            calls += total(run, names[i]).calls;
        assert_in_range(calls, walk.steps / 2, walk.steps / 2 + walk.most_depth);
        assert_true(settings[seed] ? listing->totals.calls < calls
                                   : listing->totals.calls == calls);
    }
    assert_true(continued > 0);
}

static void descend(G_GNUC_UNUSED int rank, G_GNUC_UNUSED void *data)
{
    for (int i = 0; i < 1000; i++)
        mock_scope_enter(STEP, "function", "deep");
    for (int i = 0; i < 1000; i++)
        mock_scope_leave(SECOND + STEP);
    for (gint64 i = 0; i < 100; i++) {
        mock_scope_enter(2 * SECOND + i * MS, "function", "tiny");
        mock_scope_leave(2 * SECOND + i * MS + STEP);
        mock_scope_enter(2 * SECOND + i * MS + STEP, "function", "slow");
        mock_scope_leave(2 * SECOND + (i + 1) * MS);
    }
}

static void deep_and_tiny_calls_are_still_counted(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = recorded(descend, NULL, "throttle_calls=10;throttle_time=10000");

    assert_int_equal(total(run, "deep").calls, 1000);
    assert_int_equal(total(run, "deep").untimed, 1000 - TAUT_MAX_DEPTH);
    assert_int_equal(total(run, "deep").inclusive, SECOND);
    assert_int_equal(total(run, "tiny").calls, 100);
    assert_int_equal(total(run, "tiny").untimed, 90);
    assert_int_equal(total(run, "slow").untimed, 0);
}

static void walk_until_killed(int rank, void *data)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    struct itimerspec fuse = {.it_value.tv_nsec = 200000 + ((struct walk *)data)->seed * 37000};
    int timer;

    syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer);
    syscall(SYS_timer_settime, timer, 0, &fuse, NULL);
    take_walk(rank, data);
}

static void a_kill_leaves_the_same_calls_in_profile_and_trace(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = 0; seed < KILLS; seed++) {
        g_autoptr(Run) run = recorded(walk_until_killed, &(struct walk){seed, 5000000, 3}, NULL);
        guint64 profiled = 0, traced = 0;
        struct decoder decoder;

        for (int i = 0; i < NAMES; i++)
            profiled += total(run, names[i]).calls;
        decoder_init(&decoder, run, run->threads->pdata[0]);
        while (decoder_next(&decoder))
            traced += decoder.call.type == CALL_CLOSES && decoder.call.form == CALL_WHOLE;
        decoder_clear(&decoder);
        assert_int_equal(profiled, traced);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_known_tree_has_its_times_even_if_killed),
        cmocka_unit_test(scopes_are_right_after_gaps),
        cmocka_unit_test(deep_and_tiny_calls_are_still_counted),
        cmocka_unit_test(a_kill_leaves_the_same_calls_in_profile_and_trace),
    };

    return run_record_tests(tests);
}
