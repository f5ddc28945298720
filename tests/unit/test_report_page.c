/* What report.html is made from: clusters, the survey, the sketch and the pulse; and its size. */
#include <glib/gstdio.h>
#include <math.h>

#include "tests/unit/recording.h"
#include "tools/report/html/page.h"

enum { WORLD = TAUT_COMMUNICATOR_WORLD, STEP_NS = 10000, LONG_STEPS = 60000 };

static struct summary *illustrated(struct recording recording)
{
    g_autoptr(GError) error = NULL;

    assert_int_equal(record(&recording), 0);

    struct summary *summary = summary_open(RESULTS, &error);

    summary_illustrate(summary);
    summary_replay(summary, (char *[]){NULL}, NULL, NULL, (struct replay){0}, &error);
    assert_no_error(error);
    return summary;
}

static void assert_close(double found, double wanted, double share)
{
    if (!(fabs(found - wanted) <= share * fabs(wanted)))
        fail_msg("%.9g is not %.9g", found, wanted);
}

static const struct sketch_line *line_at(const struct summary *summary, guint place)
{
    return &g_array_index(summary->sketch->lines, struct sketch_line, place);
}

static const char *name_of(const struct summary *summary, guint32 region)
{
    return run_region(summary->run, region)->name;
}

static double total_of(const double *bins)
{
    double total = 0;

    for (guint i = 0; i < PULSE_BINS; i++)
        total += bins[i];
    return total;
}

static double held_up(const struct pulse *pulse)
{
    double total = 0;

    for (guint i = 0; i < pulse->activity_count; i++)
        total += total_of(pulse->activities[i].time);
    return total;
}

static void planted_groups_are_the_clusters(G_GNUC_UNUSED void **state)
{
    enum { RANKS = 500, WIDTH = MAX_CLUSTERS };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int groups = 1; groups <= MAX_CLUSTERS; groups++) {
        g_autoptr(GPtrArray) features = g_ptr_array_new();
        static gint64 times[WIDTH][RANKS];
        int group_of[RANKS];

        /* The last group is one rank, which must not drown among the others. */
        for (int rank = 0; rank < RANKS; rank++) {
            group_of[rank] = rank < groups ? rank : g_rand_int_range(random, 0, MAX(groups - 1, 1));
            for (int i = 0; i < WIDTH; i++)
                times[i][rank] = g_rand_int_range(random, 95, 105) + (i == group_of[rank]) * 400;
        }
        for (int i = 0; i < WIDTH; i++)
            g_ptr_array_add(features, times[i]);

        g_autofree struct clusters *clusters = clusters_find(features, RANKS);

        assert_int_equal(clusters->count, groups);
        assert_true(clusters->widest < 5 * WIDTH);
        for (int rank = 0; rank < RANKS; rank++)
            assert_int_equal(clusters->of_rank[rank], group_of[rank]);
        for (int group = 0; group < groups; group++)
            assert_int_equal(group_of[clusters->typical[group]], group);
    }
}

static void no_ranks_make_no_cluster(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) features = g_ptr_array_new();
    g_autofree struct clusters *none = clusters_find(features, 0);
    g_autofree struct clusters *alike = clusters_find(features, 3);

    assert_int_equal(none->count, 0);
    assert_int_equal(alike->count, 1);
}

/* In each step, rank 0 works for 7 tenths and sends; rank 1 works for 2, and receives until 8. */
static void exchange(int rank, void *steps)
{
    gint64 time = 0;

    for (int step = 0; step < GPOINTER_TO_INT(steps); step++, time += STEP_NS) {
        mock_call((struct mock_call){time + (rank ? 2000 : 7000), time + 8000,
                                     rank ? MOCK_RECV : MOCK_SEND, .communicator = WORLD,
                                     .peer = 1 - rank, .bytes = 64});
    }
    mock_finalize(time);
}

static struct summary *exchanged(int steps)
{
    return illustrated((struct recording){2, exchange, GINT_TO_POINTER(steps),
                                          .elapsed = (gint64)steps * STEP_NS});
}

static void a_short_trace_keeps_every_call_and_message(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) summary = exchanged(100);
    const struct sketch *sketch = summary->sketch;

    assert_true(sketch->is_whole);
    assert_int_equal(sketch->lines->len, 2);
    assert_int_equal(line_at(summary, 0)->calls->len, 100);
    assert_int_equal(sketch->messages->len, 100);
    for (guint i = 0; i < 100; i++) {
        const struct sketch_message *message =
            &g_array_index(sketch->messages, struct sketch_message, i);

        assert_int_equal(g_array_index(line_at(summary, 1)->calls, struct sketch_call, i).start,
                         i * STEP_NS + 2000);
        assert_int_equal(message->receiver - message->sender, 1);
        assert_int_equal(message->sent_at, i * STEP_NS + 7000);
        assert_int_equal(message->received_at, i * STEP_NS + 8000);
    }
    assert_close(held_up(sketch->pulse), 100 * 7000, 1e-9);
    assert_close(total_of(sketch->pulse->bytes[FLOW_SENT]), 100 * 64, 1e-9);
    assert_int_equal(summary->survey->matrix[1].messages, 100);
    assert_int_equal(summary->survey->matrix[1].bytes, 100 * 64);
    assert_int_equal(summary->survey->matrix[2].messages, 0);
    assert_int_equal(summary->clusters->count, 2);
    assert_int_equal(summary->survey->columns->len, 3);
    for (guint i = 0; i < 3; i++) {
        const struct column *column = &g_array_index(summary->survey->columns, struct column, i);
        const struct spread *spread = column_spread(column, summary->profile);

        assert_int_equal(column->times[spread->max_rank], spread->max);
        assert_int_equal(column->times[1 - spread->max_rank], spread->min);
    }
}

/* Only the receives have bytes; Taut's own writing is among the calls too. */
static void assert_stretch_is_whole(const GArray *calls, const struct stretch *stretch)
{
    gint64 found = 0, wanted = 0;

    for (guint i = 0; i < calls->len; i++) {
        const struct sketch_call *call = &g_array_index(calls, struct sketch_call, i);

        found += call->bytes && call->end > stretch->start && call->start < stretch->end;
    }
    for (gint64 time = 0; time < (gint64)LONG_STEPS * STEP_NS; time += STEP_NS)
        wanted += time + 8000 > stretch->start && time + 2000 < stretch->end;
    assert_true(wanted > 1000);
    assert_int_equal(found, wanted);
}

static void a_long_trace_is_binned_truly_and_has_whole_stretches(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) summary = exchanged(LONG_STEPS);
    const struct sketch *sketch = summary->sketch;
    const struct sketch_line *receiver = line_at(summary, 1);
    double receiving = 0;

    assert_false(sketch->is_whole);
    assert_in_range(line_at(summary, 0)->calls->len + receiver->calls->len + sketch->messages->len,
                    SKETCH_RECORDS - 100, SKETCH_RECORDS + 100);
    assert_int_equal(sketch->stretches->len, 8);
    for (guint i = 0; i < sketch->stretches->len; i++)
        assert_stretch_is_whole(receiver->calls,
                                &g_array_index(sketch->stretches, struct stretch, i));
    for (guint i = 0; i < receiver->bins->len; i++) {
        const struct sketch_bins *bins = &g_array_index(receiver->bins, struct sketch_bins, i);

        if (bins->share)
            assert_string_equal(name_of(summary, bins->holdup), mock_names[MOCK_RECV]);
        receiving += (double)sketch->bin_width * bins->count * bins->share / SKETCH_FULL_SHARE;
    }
    assert_close(receiving, LONG_STEPS * 6000.0, 0.01);
    assert_close(held_up(sketch->pulse), LONG_STEPS * 7000.0, 1e-9);
}

static void readings_and_idling(int rank, G_GNUC_UNUSED void *data)
{
    mock_scope_enter(0, "thread", "OpenMP worker");
    mock_value(0, "level", 10 + 20 * rank, false);
    mock_value(0, "total", 0, true);
    mock_scope_enter(2 * SECOND, "user", "task");
    mock_scope_leave(5 * SECOND);
    mock_value(5 * SECOND, "level", 100, false);
    mock_value(5 * SECOND, "total", 35, true);
    mock_scope_leave(10 * SECOND);
    mock_finalize(10 * SECOND);
}

static void levels_are_held_and_totals_become_rates(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) summary =
        illustrated((struct recording){2, readings_and_idling, .elapsed = 10 * SECOND});
    const struct pulse *pulse = summary->sketch->pulse;
    guint early = (guint)(SECOND / pulse->width), late = (guint)(9 * SECOND / pulse->width);

    assert_int_equal(pulse->curves->len, 2);

    const struct curve *level = pulse->curves->pdata[0], *rate = pulse->curves->pdata[1];

    assert_close(level->bins[early].least, 10, 1e-9);
    assert_close(level->bins[early].most, 30, 1e-9);
    assert_close(level->bins[early].sum / level->bins[early].threads, 20, 1e-9);
    assert_close(level->bins[late].least, 100, 1e-9);
    assert_close(rate->bins[early].most, 7, 1e-9);
    assert_int_equal(rate->bins[late].threads, 0);
    assert_close(held_up(pulse), 2 * 7e9, 1e-9);
}

/* More ranks than lines, without the cost of recording them. */
static void wanted_ranks_are_drawn_among_many(G_GNUC_UNUSED void **state)
{
    enum { RANKS = 10000, WANTED = 7777 };
    g_autofree struct process *processes = g_new0(struct process, RANKS);
    g_autofree struct thread *threads = g_new0(struct thread, RANKS);
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(guint));
    struct run run = {.threads = lines, .lines = lines, .regions = none, .counters = none};
    struct replay replay = {.sinks = (struct sink *[1]){0}};
    guint8 tenths[10] = {0};
    bool is_drawn = false;

    for (guint i = 0; i < RANKS; i++) {
        processes[i].rank = i;
        threads[i] = (struct thread){&processes[i], i, .event_count = 1};
        g_ptr_array_add(lines, &threads[i]);
    }
    run.regions = g_ptr_array_new();
    g_ptr_array_add(run.regions, &(struct region){"(application)", "application", .file = ""});
    g_array_append_vals(wanted, &(guint){WANTED}, 1);

    struct sketch *sketch = sketch_end(sketch_begin(&run, wanted, &replay));

    assert_int_equal(sketch->lines->len, SKETCH_LINES);
    assert_int_equal(sketch->traced_ranks, RANKS);
    for (guint i = 0; i < SKETCH_LINES; i++) {
        guint rank = g_array_index(sketch->lines, struct sketch_line, i).thread->process->rank;

        is_drawn |= rank == WANTED;
        tenths[rank * 10 / RANKS]++;
    }
    assert_true(is_drawn);
    for (int i = 0; i < 10; i++)
        assert_in_range(tenths[i], 20, 36);
    sketch_free(sketch);
    g_ptr_array_unref(run.regions);
}

static void many_regions(G_GNUC_UNUSED int rank, G_GNUC_UNUSED void *data)
{
    for (int i = 0; i < 100; i++) {
        char name[16];

        g_snprintf(name, sizeof name, "region %d", i);
        mock_scope_enter(i * MS, "user", name);
        mock_scope_leave((i + 1) * MS);
    }
    mock_finalize(100 * MS);
}

static void names_of_any_length_leave_the_page_small(G_GNUC_UNUSED void **state)
{
    enum { LENGTH = 20001 };
    g_autoptr(Summary) summary =
        illustrated((struct recording){1, many_regions, .elapsed = SECOND});
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GError) error = NULL;
    GStatBuf status;

    for (guint i = 1; i < summary->run->regions->len; i++) {
        struct region *region = summary->run->regions->pdata[i];
        GString *name = g_string_new("</script>");

        while (name->len < LENGTH)
            g_string_append_unichar(name, (gunichar)g_rand_int_range(random, 0x4e00, 0x9000));
        g_free(region->name);
        region->name = g_string_free(name, FALSE);
    }
    page_write(summary, ".", PAGE_NAME, &error);
    assert_no_error(error);
    assert_int_equal(g_stat(PAGE_NAME, &status), 0);
    assert_in_range(status.st_size, 100 * 1000, 1000 * 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planted_groups_are_the_clusters),
        cmocka_unit_test(no_ranks_make_no_cluster),
        cmocka_unit_test(a_short_trace_keeps_every_call_and_message),
        cmocka_unit_test(a_long_trace_is_binned_truly_and_has_whole_stretches),
        cmocka_unit_test(levels_are_held_and_totals_become_rates),
        cmocka_unit_test(wanted_ranks_are_drawn_among_many),
        cmocka_unit_test(names_of_any_length_leave_the_page_small),
    };

    return run_record_tests(tests);
}
