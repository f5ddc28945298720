/* Work on a device, from the probes' interface to the profile, the timeline and the findings. */
#include <stdio.h>

#include "runtime/core/names.h"
#include "runtime/probes/device/device.h"
#include "tests/unit/listing.h"
#include "tests/unit/recording.h"
#include "tools/analyse/findings/findings.h"
#include "tools/export/links.h"

#define US ((int64_t)1000)
#define LIFE (10 * SECOND)
#define DEVICE_EPOCH ((uint64_t)777 * SECOND)

static struct taut_device_clock device_clock;

static uint64_t ticks_at(int64_t time)
{
    fake_clock_set(time);
    return taut_clock_ticks();
}

/* Times are true ones, and the device's clock has no drift. */
static void put(const char *queue, enum taut_kind kind, int64_t start, int64_t length)
{
    uint64_t now = ticks_at(LIFE);

    taut_device_clock_read(&device_clock, DEVICE_EPOCH + LIFE, now, now);
    taut_device_put(&device_clock,
                    &(struct taut_work){
                        kind, kind == TAUT_KIND_KERNEL ? taut_name(TAUT_GROUP_KERNEL, "k") : 0,
                        taut_device_queue(queue), taut_launch_new(), DEVICE_EPOCH + (uint64_t)start,
                        DEVICE_EPOCH + (uint64_t)(start + length),
                        kind == TAUT_KIND_KERNEL ? 0 : 1000, 0});
}

static struct run *recorded(void (*program)(int, void *), void *data)
{
    record(&(struct recording){1, program, data, .elapsed = LIFE});
    return open_results();
}

static struct row total(const struct run *run, const char *name)
{
    struct row sum = {0};

    for (guint i = run->threads->len; i < run->lines->len; i++) {
        struct row row = total_of(run, run->lines->pdata[i], name);

        sum.calls += row.calls;
        sum.inclusive += row.inclusive;
        sum.sent += row.sent;
        sum.received += row.received;
    }
    return sum;
}

struct collector {
    struct sink sink;
    GArray *work; /* struct call */
};

static void collect(struct sink *sink, G_GNUC_UNUSED const struct thread *thread,
                    const struct call *call, G_GNUC_UNUSED struct message *const *messages,
                    G_GNUC_UNUSED guint count)
{
    if (kind_is_device_work(call->kind))
        g_array_append_val(((struct collector *)sink)->work, *call);
}

static void ignore(G_GNUC_UNUSED struct sink *sink, G_GNUC_UNUSED const struct thread *thread,
                   G_GNUC_UNUSED const struct call *call,
                   G_GNUC_UNUSED struct message *const *messages, G_GNUC_UNUSED guint count)
{
}

static GArray *work_of(struct run *run)
{
    struct collector collector = {{collect, ignore, NULL, NULL, 0},
                                  g_array_new(FALSE, FALSE, sizeof(struct call))};

    assert_true(replay_run(
        run, &(struct replay){.sinks = (struct sink *[]){&collector.sink}, .sink_count = 1}, NULL));
    return collector.work;
}

static void overlapping(G_GNUC_UNUSED int rank, G_GNUC_UNUSED void *data)
{
    put("q", TAUT_KIND_TO_DEVICE, 2 * SECOND, 2 * SECOND);
    put("q", TAUT_KIND_KERNEL, 3 * SECOND, 2 * SECOND);
    put("q", TAUT_KIND_KERNEL, 1 * SECOND, 2 * SECOND);
    put("q", TAUT_KIND_TO_HOST, 4 * SECOND, 2 * SECOND);
}

static void overlapping_and_late_work_keeps_its_place_on_further_lines(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = recorded(overlapping, NULL);
    g_autoptr(GArray) work = work_of(run);
    const struct call *all = (struct call *)work->data;

    assert_int_equal(run->lines->len, 4);
    assert_string_equal(((struct thread *)run->lines->pdata[3])->name, "q, line 3");
    assert_int_equal(work->len, 4);
    for (guint i = 0; i < 4; i++) {
        assert_int_equal(all[i].start, (i + 1) * SECOND);
        assert_int_equal(all[i].end, (i + 3) * SECOND);
        assert_int_equal(all[i].request, ((guint[]){6, 2, 4, 8})[i]);
    }
    assert_true(all[1].bytes == 1000 && all[1].detail == 0);
    assert_true(all[3].bytes == 0 && all[3].detail == 1000);
    assert_int_equal(total(run, "copy to device").sent, 1000);
    assert_int_equal(total(run, "copy to host").received, 1000);
}

static void unruly(G_GNUC_UNUSED int rank, G_GNUC_UNUSED void *data)
{
    put("q", TAUT_KIND_KERNEL, SECOND, SECOND);
    taut_device_put(
        &device_clock,
        &(struct taut_work){TAUT_KIND_TO_HOST, .queue = taut_device_queue("q"), .bytes = 5});
    put("early", TAUT_KIND_KERNEL, -700 * SECOND, MS);
    put("late", TAUT_KIND_KERNEL, 700 * SECOND, MS);
    taut_process.era |= TAUT_ERA_PAUSED;
    put("q", TAUT_KIND_KERNEL, 3 * SECOND, SECOND);
    taut_process.era += TAUT_ERA_STEP - TAUT_ERA_PAUSED;
    put("q", TAUT_KIND_KERNEL, 5 * SECOND, SECOND);
    fake_clock_set(LIFE + MS);
}

static void wild_times_stay_in_the_run_and_a_pause_is_followed(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = recorded(unruly, NULL);
    g_autoptr(GArray) work = work_of(run);

    assert_int_equal(run->lines->len, 4);
    assert_int_equal(total(run, "k").inclusive, 2 * SECOND + 2 * MS);
    assert_int_equal(total(run, "(paused)").calls, 1);
    assert_int_equal(total(run, "copy to host").received, 5);
    assert_int_equal(work->len, 5);
    for (guint i = 0; i < work->len; i++)
        assert_in_range(g_array_index(work, struct call, i).start, 0, LIFE);
}

enum { CROWD = 5000 };

static int64_t length_of(int index)
{
    return (index % 97 + 1) * US;
}

static void crowded(G_GNUC_UNUSED int rank, G_GNUC_UNUSED void *data)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(7);
    char queue[16];

    for (int i = 0; i < CROWD; i++) {
        snprintf(queue, sizeof queue, "q%d", g_rand_int_range(dice, 0, 2 * TAUT_MAX_QUEUES));
        put(queue, TAUT_KIND_KERNEL, g_rand_int_range(dice, 1, 9000) * MS, length_of(i));
    }
}

static void past_the_bounds_on_lines_the_profile_is_still_exact(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = recorded(crowded, NULL);
    g_autoptr(GArray) work = work_of(run);
    int64_t time = 0;

    for (int i = 0; i < CROWD; i++)
        time += length_of(i);
    assert_int_equal(total(run, "k").calls, CROWD);
    assert_int_equal(total(run, "k").inclusive, time);
    assert_int_equal(work->len, CROWD);
    assert_int_equal(run->lines->len, 1 + 2 * TAUT_MAX_QUEUES + 1);
    assert_int_equal(run->notes->len, 1);
    assert_non_null(strstr(run->notes->pdata[0], "drawn late or short"));
}

/* The clock is read each second but the last four, with an uncertainty of 4 us. */
static void drifting(G_GNUC_UNUSED int rank, void *data)
{
    double rate = *(double *)data;

    for (int64_t time = SECOND; time <= 5 * SECOND; time += SECOND) {
        uint64_t before = ticks_at(time - 2 * US), after = ticks_at(time + 2 * US);

        taut_device_clock_read(&device_clock, DEVICE_EPOCH + (uint64_t)((double)time * rate),
                               before, after);
    }

    uint64_t start = DEVICE_EPOCH + (uint64_t)(9.0 * SECOND * rate);

    fake_clock_set(LIFE);
    taut_device_put(&device_clock,
                    &(struct taut_work){TAUT_KIND_KERNEL, .queue = taut_device_queue("q"),
                                        .start_ns = start, .end_ns = start + MS});
}

static void a_drifting_clock_is_followed_past_its_last_reading(G_GNUC_UNUSED void **state)
{
    for (int millionths = -200; millionths <= 200; millionths += 200) {
        g_autoptr(Run) run = recorded(drifting, &(double){1 + millionths * 1e-6});
        g_autoptr(GArray) work = work_of(run);
        const struct call *kernel = (struct call *)work->data;

        assert_in_range(kernel->start, 9 * SECOND - 8 * US, 9 * SECOND + 8 * US);
        assert_int_equal(kernel->end - kernel->start, MS);
    }
}

struct planting {
    int kernels;
    int64_t kernel_time, copy_time;
    const char *kinds;
};

static void planted(G_GNUC_UNUSED int rank, void *data)
{
    const struct planting *plan = data;

    put("copies", TAUT_KIND_TO_DEVICE, 0, plan->copy_time);
    for (int i = 0; i < plan->kernels; i++)
        put("kernels", TAUT_KIND_KERNEL, plan->copy_time + i * plan->kernel_time,
            plan->kernel_time);
}

static void each_planted_waste_is_found_and_a_busy_device_has_none(G_GNUC_UNUSED void **state)
{
    static const struct planting plans[] = {
        {9, SECOND, MS, ""},
        {2000, 4 * MS, 1500 * MS, ""},
        {2, SECOND, MS, "idle_gpu "},
        {2, SECOND, 7 * SECOND, "gpu_transfers "},
        {101000, 2 * US, MS, "idle_gpu tiny_kernels "},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(plans); i++) {
        g_autoptr(Run) run = recorded(planted, (void *)&plans[i]);
        g_autoptr(Profile) profile = profile_reduce(run);
        g_autofree void *memo = NULL;
        g_autoptr(GArray) findings = findings_make(run, profile, NULL, &memo);
        g_autoptr(GString) kinds = g_string_new(NULL);

        for (guint k = 0; k < findings->len; k++)
            g_string_append_printf(kinds, "%s ", g_array_index(findings, struct finding, k).kind);
        assert_string_equal(kinds->str, plans[i].kinds);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlapping_and_late_work_keeps_its_place_on_further_lines),
        cmocka_unit_test(wild_times_stay_in_the_run_and_a_pause_is_followed),
        cmocka_unit_test(past_the_bounds_on_lines_the_profile_is_still_exact),
        cmocka_unit_test(a_drifting_clock_is_followed_past_its_last_reading),
        cmocka_unit_test(each_planted_waste_is_found_and_a_busy_device_has_none),
    };

    return run_record_tests(tests);
}
