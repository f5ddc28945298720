/* Findings and the threads' efficiencies, on records whose answers are known. */
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/core/leaf.h"
#include "runtime/core/names.h"
#include "runtime/core/process.h"
#include "runtime/record/clock.h"
#include "tests/unit/mock_collectives.h"
#include "tests/unit/recording.h"

enum { RANKS = 4, TICK = 4, MICROSECOND = 1000 };

/* Each rank's time in a piece of work. */
typedef gint64 times[RANKS];

static struct summary *replayed(const char *dir)
{
    g_autoptr(GError) error = NULL;
    struct summary *summary = summary_open(dir, &error);

    assert_no_error(error);
    summary_replay(summary, (char *[]){NULL}, NULL, NULL, (struct replay){0}, &error);
    assert_no_error(error);
    return summary;
}

static struct summary *diagnosed(struct recording recording)
{
    recording.elapsed = 100 * SECOND;
    record(&recording);
    return replayed(RESULTS);
}

static const struct finding *finding_at(const struct summary *summary, guint index)
{
    return &g_array_index(summary->findings, struct finding, index);
}

/* `wanted` has each finding's kind and gain, as in "imbalance 1500 ms, io 20 ms". */
static void assert_findings(const struct summary *summary, const char *wanted)
{
    g_autoptr(GString) found = g_string_new(NULL);

    for (guint i = 0; i < summary->findings->len; i++)
        g_string_append_printf(found, "%s%s %.0f ms", i ? ", " : "", finding_at(summary, i)->kind,
                               (double)finding_at(summary, i)->gain / MS);
    assert_string_equal(found->str, wanted);
}

static void assert_first_says(const struct summary *summary, const char *text)
{
    assert_string_equal(finding_at(summary, 0)->text, text);
}

static void assert_diagnosis_has(const struct summary *summary, const char *pattern)
{
    g_autoptr(GString) text = g_string_new(NULL);

    diagnosis_append(text, summary, 20);
    if (!g_regex_match_simple(pattern, text->str, 0, 0))
        fail_msg("no %s in %s", pattern, text->str);
}

static void scope(gint64 start, gint64 end, const char *group, const char *name)
{
    mock_scope_enter(start, group, name);
    mock_scope_leave(end);
}

static void meet(gint64 start, gint64 end)
{
    mock_collective(start, end, "MPI_Allreduce", TAUT_NO_PEER, NULL);
}

/* All solve and then assemble, for the times in `data`, and meet at 10 s. */
static void two_steps(int rank, void *data)
{
    const times *steps = data;
    gint64 solved = steps[0][rank] * MS, assembled = solved + steps[1][rank] * MS;

    mock_world(rank, RANKS);
    scope(0, solved, "user", "solve");
    scope(solved, assembled, "user", "<assemble>");
    meet(assembled, 10 * SECOND);
    mock_finalize(10 * SECOND);
}

static void uneven_work_is_told_apart(G_GNUC_UNUSED void **state)
{
    static struct {
        times steps[2];
        const char *findings, *text;
    } cases[] = {
        {{{5000, 5000, 5000, 5000}, {5000, 5000, 5000, 5000}}, "", NULL},
        {{{5000, 5000, 5000, 5000}, {5000, 3680, 3680, 3680}}, "", NULL},
        {{{4000, 4000, 4000, 4000}, {6000, 6000, 2000, 2000}},
         "imbalance 2000 ms",
         "Ranks 0-1 spend 1.5 times the mean in `<assemble>`; the others wait 4.00 s for them in "
         "`MPI_Allreduce`."},
        {{{6000, 6000, 6000, 6000}, {0, 0, 4000, 0}},
         "serial_section 3000 ms",
         "Rank 2 alone spends 4.00 s in `<assemble>`; the others wait 4.00 s for it in "
         "`MPI_Allreduce`."},
        {{{2500, 2500, 2500, 5000}, {2500, 2500, 2500, 5000}}, "slow_node 3750 ms", NULL},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Summary) summary =
            diagnosed((struct recording){RANKS, two_steps, cases[i].steps, .probes = 0});

        assert_findings(summary, cases[i].findings);
        if (cases[i].text)
            assert_first_says(summary, cases[i].text);
    }
}

static void a_rank_that_hardly_works_is_named(G_GNUC_UNUSED void **state)
{
    times steps[2] = {{100, 9990, 9990, 9990}};
    g_autoptr(Summary) summary =
        diagnosed((struct recording){RANKS, two_steps, steps, .probes = 0});

    assert_holds(finding_at(summary, 0)->advice, "Rank 0 hardly works.");
}

static void others_end_early(int rank, G_GNUC_UNUSED void *data)
{
    mock_world(rank, RANKS);
    meet(rank ? 1 * SECOND : 4 * SECOND, 4 * SECOND);
    mock_finalize(rank ? 4 * SECOND : 10 * SECOND);
}

static void a_call_is_not_blamed_for_waiting_elsewhere(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) summary =
        diagnosed((struct recording){RANKS, others_end_early, NULL, .probes = 0});

    assert_holds(finding_at(summary, 0)->text, "9.00 s for it, partly in `MPI_Allreduce`.");
}

/* One sample outside every region, which stands for `time` on a processor. */
static void sample(const char *function, gint64 time)
{
    static struct taut_thread *lane;

    lane = lane ?: taut_lane_open(TAUT_LANE_SAMPLES, &taut_thread, NULL);

    struct taut_call call = {lane, .start = taut_clock_ticks(), .end = taut_clock_ticks()};

    call.point = taut_point_get(
        lane, 0, 0, taut_shape(taut_name("sample", function), TAUT_KIND_PLAIN, TAUT_NO_PEER, 0));
    taut_call_open(&call);
    taut_call_close(&call, (guint64)time, 0);
}

/* Rank 0 works twice as long, with a processor for a fifth of the time; `data` is its run delay. */
static void off_the_core(int rank, void *data)
{
    taut_process_attribute("run_delay_ns", data);
    mock_world(rank, 2);
    sample("solve", SECOND);
    if (rank == 0)
        sample("assemble", SECOND);
    meet(rank ? 5 * SECOND : 10 * SECOND, 10 * SECOND);
    mock_finalize(10 * SECOND);
}

static void samples_cover_time_in_the_run_queue_but_not_sleep(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) queued =
        diagnosed((struct recording){2, off_the_core, "8000000000", .probes = 0});
    g_autoptr(Summary) asleep = diagnosed((struct recording){2, off_the_core, "0", .probes = 0});

    assert_diagnosis_has(queued, "Rank 0 alone spends 5.00 s in `assemble`;");
    assert_diagnosis_has(asleep, "Rank 0 spends 1.3 times the mean outside MPI;");
}

static void samples_without_lines_get_advice(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) summary = diagnosed((struct recording){2, off_the_core, "0", .probes = 0});
    g_autofree char *text = summary_text(summary, SUMMARY_ROWS);

    assert_non_null(strstr(text, "Lines are known for 0% of those samples; compile with -g"));
}

static void in_turns(int rank, G_GNUC_UNUSED void *data)
{
    mock_world(rank, 2);
    meet(rank ? 1 * SECOND : 3 * SECOND, 3 * SECOND);
    meet(rank ? 6 * SECOND : 4 * SECOND, 6 * SECOND);
    mock_finalize(6 * SECOND);
}

static void ranks_that_take_turns(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) summary = diagnosed((struct recording){2, in_turns, .probes = 0});
    g_autoptr(Summary) partly = diagnosed((struct recording){2, in_turns, .settings = "ranks=0"});

    assert_findings(summary, "serialisation 2000 ms");
    /* Without rank 1's trace, nobody can say that no rank was late. */
    assert_findings(partly, "communication 2000 ms");
    assert_first_says(partly, "Even the busiest rank spends 2.00 s in MPI.");
    assert_string_equal(partly->waits->coverage, "rank 0");
}

/* As on an inter-communicator, the root names no root. */
static void across_groups(int rank, G_GNUC_UNUSED void *data)
{
    mock_world(rank, 2);
    mock_collective(rank ? 0 : SECOND, SECOND + TICK, "MPI_Bcast", rank ? 0 : TAUT_NO_PEER, NULL);
    mock_collective(rank ? 4 * SECOND : 2 * SECOND, 4 * SECOND + TICK, "MPI_Reduce",
                    rank ? 0 : TAUT_NO_PEER, NULL);
    mock_finalize(5 * SECOND);
}

static void the_root_of_an_inter_communicator_is_found(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) summary = diagnosed((struct recording){2, across_groups, .probes = 0});

    assert_int_equal(summary->waits->charges.totals[WAIT_LATE_BROADCAST], SECOND);
    assert_int_equal(summary->waits->charges.totals[WAIT_EARLY_REDUCE], 2 * SECOND);
}

static void taus_collectives_are_not_taken_for_transfer(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) summary = replayed(SOURCE_DIR "/tests/samples/tau/trace");

    assert_true(summary->profile->efficiency.is_known);
    assert_false(summary->profile->efficiency.has_ideal);
}

static void fenced(G_GNUC_UNUSED int rank, G_GNUC_UNUSED void *data)
{
    mock_named(SECOND, 2 * SECOND, "mpi-mock", "MPI_Win_fence", NULL, 0);
    mock_finalize(2 * SECOND);
}

static void a_fence_may_hide_waiting(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) summary = diagnosed((struct recording){2, fenced, .probes = 0});

    assert_first_says(summary, "Even the busiest rank spends 1.00 s in MPI.");
}

static void slow_to_start(int rank, G_GNUC_UNUSED void *data)
{
    gint64 start = rank ? 2 * SECOND : 0;

    mock_named(0, start, "mpi-mock", "MPI_Init", NULL, 0);
    taut_process.block.init_end = taut_clock_ticks();
    mock_world(rank, 2);
    meet(start, 2 * SECOND);
    mock_finalize(5 * SECOND);
}

static void unequal_starts_are_healthy(G_GNUC_UNUSED void **state)
{
    const char *settings[] = {NULL, "trace=0"};

    for (gsize i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_autoptr(Summary) summary =
            diagnosed((struct recording){2, slow_to_start, .settings = settings[i]});

        assert_findings(summary, "");
    }
}

/* 20,000 tiny messages take 1 s; or with `data`, next to nothing beside one that is huge. */
static void chatter(int rank, void *data)
{
    enum mock_region region = rank ? MOCK_RECV : MOCK_SEND;
    gint64 each = data ? MICROSECOND : 50 * MICROSECOND, time = 0;

    for (int i = 0; i < 20000; i++, time += each)
        mock_call(
            (struct mock_call){time, time + each, region, 0, TAUT_COMMUNICATOR_WORLD, !rank, 8, 0});
    if (data)
        mock_call((struct mock_call){time, SECOND, region, 0, TAUT_COMMUNICATOR_WORLD, !rank,
                                     4000000000, 0});
    mock_finalize(2 * SECOND);
}

static void tiny_messages_are_not_blamed_for_huge_ones(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) tiny = diagnosed((struct recording){2, chatter, .probes = 0});
    g_autoptr(Summary) huge = diagnosed((struct recording){2, chatter, "huge", .probes = 0});

    assert_findings(tiny, "tiny_messages 1000 ms");
    assert_findings(huge, "communication 1000 ms");
}

static void chatter_on_a_busy_node(int rank, void *data)
{
    taut_process_attribute("run_delay_ns", data);
    chatter(rank, NULL);
}

static void tiny_messages_are_not_blamed_for_a_busy_node(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) starved =
        diagnosed((struct recording){2, chatter_on_a_busy_node, "950000000", .probes = 0});
    g_autoptr(Summary) disturbed =
        diagnosed((struct recording){2, chatter_on_a_busy_node, "600000000", .probes = 0});

    assert_findings(starved, "shared_cores 950 ms");
    assert_findings(disturbed, "tiny_messages 1000 ms");
}

/* Rank 0 works for 4 s longer, while the others wait in the call that `data` names. */
static void late_to_a_file(int rank, void *data)
{
    mock_named(rank ? 6 * SECOND : 10 * SECOND, 10100 * MS, "mpi-io", data, NULL, 1 << 20);
    mock_finalize(10100 * MS);
}

static void lone_writer(int rank, G_GNUC_UNUSED void *data)
{
    mock_world(rank, RANKS);
    if (rank == 0)
        mock_named(6 * SECOND, 10 * SECOND, "mpi-io", "MPI_File_write", NULL, 1 << 30);
    meet(rank ? 6 * SECOND : 10 * SECOND, 10 * SECOND);
    mock_finalize(10 * SECOND);
}

static void io_is_told_from_waiting(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) late =
        diagnosed((struct recording){2, late_to_a_file, "MPI_File_write_all", .probes = 0});
    g_autoptr(Summary) lone = diagnosed((struct recording){RANKS, lone_writer, .probes = 0});

    assert_findings(late, "imbalance 2000 ms");
    assert_findings(lone, "serialised_io 4000 ms");
}

/* A thread's share of a parallel region, with the barrier at its end. */
struct share {
    const char *region;
    gint64 start, worked, end; /* in seconds */
};

static void take_share(struct share share)
{
    mock_scope_enter(share.start * SECOND, "openmp-parallel", share.region);
    mock_named(share.worked * SECOND - TICK, share.end * SECOND, "thread-wait",
               "omp end of parallel", NULL, 0);
    mock_scope_leave(share.end * SECOND);
}

static void *work(void *data)
{
    for (const struct share *share = data; share->region; share++)
        take_share(*share);
    return NULL;
}

/* The threads take turns on the fake clock. */
static void on_a_thread(gint64 start, void *(*function)(void *), void *data)
{
    pthread_t thread;

    fake_clock_set(start);
    pthread_create(&thread, NULL, function, data);
    pthread_join(thread, NULL);
}

static void run_worker(struct share *shares)
{
    on_a_thread(shares->start * SECOND, work, shares);
}

/* The phase `setup` is half serial; in `solve` the worker is idle for 4 s of 6. */
static void hybrid(int rank, void *second_region)
{
    mock_world(rank, 2);
    mock_scope_enter(0, "phase", "setup");
    take_share((struct share){"first", 2, 4, 4});
    mock_scope_leave(4 * SECOND);
    mock_scope_enter(4 * SECOND, "phase", "solve");
    take_share((struct share){second_region, 4, 10, 10});
    meet(10 * SECOND, 12 * SECOND);
    mock_scope_leave(12 * SECOND);
    run_worker((struct share[]){{"first", 2, 4, 4}, {second_region, 4, 6, 10}, {0}});
    mock_finalize(12 * SECOND);
}

/* Of 8 s on one thread, `setup` takes the milliseconds in `data`. */
static void mostly_serial(G_GNUC_UNUSED int rank, void *data)
{
    sample("setup", *(int *)data * MS);
    take_share((struct share){"loop", 8, 10, 10});
    run_worker((struct share[]){{"loop", 8, 10, 10}, {0}});
    mock_finalize(10 * SECOND);
}

static void serial_code_is_named_only_if_it_is_sizeable(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) much =
        diagnosed((struct recording){1, mostly_serial, &(int){7000}, .probes = 0});
    g_autoptr(Summary) little =
        diagnosed((struct recording){1, mostly_serial, &(int){10}, .probes = 0});

    assert_findings(much, "serial_section 4000 ms");
    assert_first_says(much,
                      "A rank works for 8.00 s on one of its 2 threads, most of all in `setup`.");
    assert_first_says(little, "A rank works for 8.00 s on one of its 2 threads.");
}

/* The main thread is in a region for the seconds in `data`; two others are for all 10. */
static void led_by_others(G_GNUC_UNUSED int rank, void *data)
{
    int seconds = *(int *)data;

    if (seconds)
        take_share((struct share){"loop", 0, seconds, seconds});
    for (int i = 0; i < 2; i++)
        run_worker((struct share[]){{"loop", 0, 10, 10}, {0}});
    mock_finalize(10 * SECOND);
}

static void waiting_for_other_threads_teams_is_no_serial_work(G_GNUC_UNUSED void **state)
{
    for (int seconds = 0; seconds < 2; seconds++) {
        g_autoptr(Summary) summary =
            diagnosed((struct recording){1, led_by_others, &seconds, .probes = 0});

        assert_findings(summary, "");
    }
}

static void assert_team(const struct efficiency *efficiency, double hybrid, double serial,
                        double regions)
{
    assert_true(efficiency->team.is_known);
    assert_float_equal(efficiency->team.hybrid, hybrid, 1e-6);
    assert_float_equal(efficiency->team.serial, serial, 1e-6);
    assert_float_equal(efficiency->team.regions, regions, 1e-6);
    assert_float_equal(efficiency->team.threads, (serial * regions), 1e-6);
}

static void threads_have_efficiencies_in_each_phase(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) summary = diagnosed((struct recording){2, hybrid, "second", .probes = 0});
    const struct efficiency *phases = (struct efficiency *)summary->profile->phases->data;

    assert_team(&summary->profile->efficiency, 14.0 / 24, 7.0 / 8, 0.8);
    assert_team(&phases[0], 8.0 / 16, 1, 4.0 / 6);
    assert_team(&phases[1], 6.0 / 8, 0.75, 1);
    assert_int_equal(summary->waits->charges.totals[WAIT_OPENMP_BARRIER], 2 * 4 * SECOND);
    assert_findings(summary, "thread_imbalance 2000 ms, communication 2000 ms");
    assert_diagnosis_has(summary, "solve +8.00 s +50.0% +75.0% .* 66.7% +100.0% +66.7%\n");
}

static void a_region_in_two_phases_gives_estimates(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) summary = diagnosed((struct recording){2, hybrid, "first", .probes = 0});

    assert_team(&summary->profile->efficiency, 14.0 / 24, 7.0 / 8, 0.8);
    assert_false(summary->profile->efficiency.team.is_estimate);
    assert_diagnosis_has(summary, "solve .* ~75.0%\n.*\n  ~ estimated");
}

/* Each of two threads makes 100 calls, at a price of 2 ms. */
static void costly(G_GNUC_UNUSED int rank, G_GNUC_UNUSED void *data)
{
    struct share shares[51] = {0};

    taut_process_attribute("clock_read_ps", "1000000000");
    for (int i = 0; i < 50; i++)
        take_share(shares[i] = (struct share){"loop", i, i + 1, i + 1});
    run_worker(shares);
    mock_finalize(50 * SECOND);
}

static void threads_pay_the_overhead_side_by_side(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) summary = diagnosed((struct recording){1, costly, .probes = 0});

    assert_int_equal(summary->overhead, 200 * MS);
    assert_findings(summary, "");
}

static void *write_all_along(G_GNUC_UNUSED void *data)
{
    mock_named(0, 8 * SECOND, "io", "write", "out", 1 << 30);
    return NULL;
}

/* With `data`, the main thread waits for the writer's last 3 s. */
static void background_writer(G_GNUC_UNUSED int rank, void *data)
{
    on_a_thread(0, write_all_along, NULL);
    if (data)
        mock_named(5 * SECOND, 8 * SECOND, "thread-wait", "pthread_join", NULL, 0);
    mock_finalize(8 * SECOND);
}

static void io_in_the_background_costs_what_is_waited_for(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) hidden = diagnosed((struct recording){1, background_writer, .probes = 0});
    g_autoptr(Summary) joined =
        diagnosed((struct recording){1, background_writer, "join", .probes = 0});

    assert_findings(hidden, "");
    assert_findings(joined, "io 3000 ms");
}

static void hold_memory(gint64 time, double bytes)
{
    taut_process_attribute("memory_limit_bytes", "1000");
    mock_value(time, "peak resident memory", bytes, false);
}

/* Two MPI runs in each rank, of 10 s each; only the first is uneven. */
static void two_runs(int rank, G_GNUC_UNUSED void *data)
{
    if (fork() == 0) {
        mock_init(rank, 2, true);
        mock_world(rank, 2);
        scope(0, rank ? 2 * SECOND : 10 * SECOND, "user", "mesh");
        meet(rank ? 2 * SECOND : 10 * SECOND, 10 * SECOND);
        hold_memory(10 * SECOND, 600);
        mock_finalize(10 * SECOND);
        exit(0);
    }
    wait(NULL);
    if (fork() == 0) {
        fake_clock_set(10 * SECOND);
        mock_init(rank, 2, true);
        mock_world(rank, 2);
        meet(19 * SECOND, 20 * SECOND);
        hold_memory(20 * SECOND, 600);
        mock_finalize(20 * SECOND);
        exit(0);
    }
    wait(NULL);
}

static void a_rank_is_all_its_runs_but_not_the_sum_of_their_memory(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) summary = diagnosed((struct recording){2, two_runs, .probes = 0});

    assert_findings(summary, "imbalance 4000 ms");
    assert_float_equal(summary->profile->efficiency.transfer, 0.95, 1e-6);
    assert_string_equal(run_region(summary->run, finding_at(summary, 0)->region)->name, "mesh");
}

static void all_at_once(int rank, G_GNUC_UNUSED void *data)
{
    hold_memory(0, 950);
    mock_world(rank, 2);
    mock_named(0, 5 * SECOND, "io", "write", "out", 1 << 30);
    mock_named(5 * SECOND, 9500 * MS, "mpi-mock", "MPI_Test", NULL, 0);
    meet(9500 * MS, 13500 * MS);
    meet(rank ? 13500 * MS : 20500 * MS, 20500 * MS);
    meet(rank ? 23500 * MS : 20500 * MS, 23500 * MS);
    meet(rank ? 23500 * MS : 26500 * MS, 26500 * MS);
    mock_finalize(26500 * MS);
}

/* The sixth is serialisation, for 3 s. */
static void five_at_most_and_a_risk_first(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) summary = diagnosed((struct recording){2, all_at_once, .probes = 0});

    assert_findings(
        summary,
        "memory 0 ms, io 5000 ms, polling 4500 ms, communication 4000 ms, imbalance 3500 ms");
}

static void hang(G_GNUC_UNUSED int rank, G_GNUC_UNUSED void *data)
{
    mock_enter(&(struct mock_call){SECOND, 0, MOCK_RECV, 0, TAUT_COMMUNICATOR_WORLD, 0, 8, 0});
    raise(SIGKILL);
}

static void a_hang_is_neither_slow_nor_called_healthy(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) summary = diagnosed((struct recording){1, hang, .probes = 0});

    assert_findings(summary, "");
    assert_diagnosis_has(summary, "None: in the work that was recorded");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uneven_work_is_told_apart),
        cmocka_unit_test(a_rank_that_hardly_works_is_named),
        cmocka_unit_test(a_call_is_not_blamed_for_waiting_elsewhere),
        cmocka_unit_test(samples_cover_time_in_the_run_queue_but_not_sleep),
        cmocka_unit_test(samples_without_lines_get_advice),
        cmocka_unit_test(ranks_that_take_turns),
        cmocka_unit_test(the_root_of_an_inter_communicator_is_found),
        cmocka_unit_test(taus_collectives_are_not_taken_for_transfer),
        cmocka_unit_test(a_fence_may_hide_waiting),
        cmocka_unit_test(unequal_starts_are_healthy),
        cmocka_unit_test(tiny_messages_are_not_blamed_for_huge_ones),
        cmocka_unit_test(tiny_messages_are_not_blamed_for_a_busy_node),
        cmocka_unit_test(io_is_told_from_waiting),
        cmocka_unit_test(threads_have_efficiencies_in_each_phase),
        cmocka_unit_test(a_region_in_two_phases_gives_estimates),
        cmocka_unit_test(serial_code_is_named_only_if_it_is_sizeable),
        cmocka_unit_test(waiting_for_other_threads_teams_is_no_serial_work),
        cmocka_unit_test(threads_pay_the_overhead_side_by_side),
        cmocka_unit_test(a_rank_is_all_its_runs_but_not_the_sum_of_their_memory),
        cmocka_unit_test(io_in_the_background_costs_what_is_waited_for),
        cmocka_unit_test(five_at_most_and_a_risk_first),
        cmocka_unit_test(a_hang_is_neither_slow_nor_called_healthy),
    };

    return run_record_tests(tests);
}
