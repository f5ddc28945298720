/* The summary's numbers, thinning, and names in each file format. */
#include <jansson.h>
#include <math.h>

#include "runtime/core/process.h"
#include "tests/unit/recording.h"
#include "tools/export/selection.h"

enum { MANY_CALLS = 5000 };

/* Rank 0 works 3 s and sends. Rank 1 works 1 s, receives until 3.5 s, and works 1 s more. */
static void worked_example(int rank, void *data)
{
    (void)data;
    if (rank == 0)
        mock_call(
            (struct mock_call){3 * SECOND, 3 * SECOND, MOCK_SEND, .communicator = 1, 1, 8, 0});
    else
        mock_call((struct mock_call){SECOND, 3500 * MS, MOCK_RECV, .communicator = 1, 0, 8, 0});
    mock_finalize(rank == 0 ? 3 * SECOND : 4500 * MS);
}

static void efficiencies_are_exact(void **state)
{
    (void)state;
    assert_int_equal(record(&(struct recording){2, worked_example, .elapsed = 5 * SECOND}), 0);

    g_autoptr(Summary) summary = open_summary(RESULTS);
    const struct efficiency *efficiency = &summary->profile->efficiency;
    const struct spread *receive =
        &g_array_index(summary->profile->splits[BY_REGION], struct spread, 1);

    assert_true(summary->coverage->is_complete && efficiency->is_known);
    assert_int_equal(efficiency->span, 4500 * MS);
    assert_int_equal(efficiency->busiest_rank, 0);
    assert_true(fabs(efficiency->load_balance - 2.5 / 3) < 1e-12);
    assert_true(fabs(efficiency->communication - 3 / 4.5) < 1e-12);
    assert_true(fabs(efficiency->parallel - 2.5 / 4.5) < 1e-12);
    assert_string_equal(run_region(summary->run, receive->region)->name, "MPI_Recv");
    assert_int_equal(receive->min, 0);
    assert_int_equal(receive->mean, 1250 * MS);
    assert_int_equal(receive->max, 2500 * MS);
    assert_int_equal(receive->max_rank, 1);
    assert_int_equal(summary->trace.paired, 1);
}

/* With `data`, all calls are equally long; the last is the longest. */
static void many_calls(int rank, void *data)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)rank);

    for (gint64 time = 0; time < MANY_CALLS * MS; time += MS)
        mock_call((struct mock_call){time, time + (data ? 400 : g_rand_int_range(random, 0, MS)),
                                     MOCK_BARRIER, .peer = TAUT_NO_PEER});
    mock_call((struct mock_call){MANY_CALLS * MS, 9 * SECOND, MOCK_BARRIER, .peer = TAUT_NO_PEER});
}

struct shown {
    struct sink sink;
    GHashTable *starts;
};

static void note_start(struct sink *sink, G_GNUC_UNUSED const struct thread *thread,
                       const struct call *call, G_GNUC_UNUSED struct message *const *messages,
                       G_GNUC_UNUSED guint count)
{
    g_hash_table_add(((struct shown *)sink)->starts, GSIZE_TO_POINTER(call->start));
}

static void check_thinning(struct run *run, guint64 limit)
{
    g_autoptr(GHashTable) starts = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    struct shown shown = {{note_start, note_start, NULL, NULL, 0}, starts};
    struct export export = {run, &(struct export_options){.viewer_calls = limit},
                            .remarks = remarks};
    struct selection *selection = selection_new(&export, true, &shown.sink);
    struct sink *sink = selection ? (struct sink *)selection : &shown.sink;
    struct decoder decoder;
    guint64 seen = 0;

    assert_true(replay_run(run, &(struct replay){.sinks = &sink, .sink_count = 1}, NULL));
    if (selection)
        assert_true(selection_end(selection, NULL));
    decoder_init(&decoder, run, run->threads->pdata[0]);
    for (; decoder_next(&decoder); seen++)
        if (seen < limit / 2 || decoder.call.end - decoder.call.start > SECOND)
            assert_true(g_hash_table_contains(starts, GSIZE_TO_POINTER(decoder.call.start)));
    decoder_clear(&decoder);
    assert_in_range(g_hash_table_size(starts), MIN(limit / 2, seen), limit);
    assert_int_equal(remarks->len, limit < seen);
    g_free(export.thinning);
}

static void thinning_keeps_the_start_and_the_longest_within_its_limit(void **state)
{
    for (int alike = 0; alike <= 1; alike++) {
        assert_int_equal(
            record(&(struct recording){1, many_calls, alike ? state : NULL, .elapsed = 9 * SECOND}),
            0);

        g_autoptr(Run) run = open_results();
        const guint64 limits[] = {2, 101, 3000, run->event_count - 1, run->event_count};

        for (gsize i = 0; i < G_N_ELEMENTS(limits); i++)
            check_thinning(run, limits[i]);
    }
}

/* The replay is given no deadline here, so only the other passes can notice it. */
static void passes_besides_the_replay_keep_to_the_deadline(void **state)
{
    static const struct {
        char *format;
        guint64 viewer_calls;
    } cases[] = {{"perfetto", 100}, {"otf2", G_MAXUINT64}, {"tautrace", G_MAXUINT64},
                 {"profile", 0},    {"tauxml", 0},         {"folded", 0}};

    (void)state;
    assert_int_equal(record(&(struct recording){2, many_calls, .elapsed = 9 * SECOND}), 0);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = open_results();
        g_autoptr(GError) error = NULL;
        char *formats[] = {cases[i].format, NULL};
        struct export_options options = {.viewer_calls = cases[i].viewer_calls, .deadline = 1};

        if (export_find(*formats, NULL)->absence)
            continue;
        assert_int_equal(g_mkdir_with_parents("late", 0777), 0);
        assert_null(export_run(run, formats, "late", &options, &(struct replay){0}, &error));
        assert_true(g_error_matches(error, TAUT_ERROR, TAUT_ERROR_OUT_OF_TIME));
        assert_int_equal(rmdir("late"), 0);
        options.deadline = G_MAXINT64;

        g_autoptr(GArray) files =
            export_run(run, formats, ".", &options, &(struct replay){0}, NULL);

        assert_true(files && files->len == 1);
    }
}

static void awkward_names(G_GNUC_UNUSED int rank, G_GNUC_UNUSED void *data)
{
    g_autofree char *endless = g_strnfill(5000, 'x');

    taut_process_attribute("<html>key", "<html>value");
    mock_scope_enter(1 * MS, "user", " <html>scope");
    mock_value(2 * MS, "<html>counter", 1, false);
    mock_value(2 * MS, endless, 1, false);
    mock_scope_enter(3 * MS, "user", endless);
    mock_scope_leave(4 * MS);
    mock_scope_leave(5 * MS);
}

static void no_name_is_a_page_to_java_or_too_long_for_vite(G_GNUC_UNUSED void **state)
{
    assert_int_equal(record(&(struct recording){1, awkward_names, .elapsed = SECOND}), 0);
    summary_free(open_summary(RESULTS));

    g_autofree char *paje = read_text("trace.paje"), *events = read_text("tau.edf");
    g_autofree char *profile = read_text("profile/profile.0.0.0");
    g_auto(GStrv) lines = g_strsplit(paje, "\n", -1);

    assert_holds(paje, "xxx\" \"");
    for (char **line = lines; *line; line++)
        assert_true(strlen(*line) < 4095);
    assert_holds(events, "< html>scope");
    assert_null(strstr(events, "\"<html>"));
    assert_holds(profile, "&lt; html&gt;value");
    assert_null(strstr(profile, "<html>") ?: strstr(profile, "&lt;html"));
}

static void hostile_call(int rank, void *data)
{
    (void)rank, (void)data;
    mock_call((struct mock_call){0, MS, MOCK_HOSTILE, .peer = TAUT_NO_PEER});
}

#define CLEAN_TAIL "?12 %s\\?[0m\xef\xbf\xbd"

static void hostile_names_stay_text(void **state)
{
    (void)state;
    assert_int_equal(record(&(struct recording){1, hostile_call, .elapsed = MS}), 0);
    assert_int_equal(rename(RESULTS "/record/node0.raw", RESULTS "/record/a\" \n%d.raw"), 0);

    g_autoptr(Summary) summary = open_summary(RESULTS);
    g_autofree char *paje = read_text("trace.paje");
    g_autofree char *json = summary_json(summary);
    g_autofree char *text = summary_text(summary, SUMMARY_ROWS);
    g_autofree char *csv = NULL;
    FILE *out = open_memstream(&csv, &(size_t){0});
    json_t *root = json_loads(json, 0, NULL);
    const char *region, *node;

    report_csv(summary->run, BY_REGION, out);
    fclose(out);
    assert_holds(csv, "\n0,0,0,\"'=a,\"\"b\"\"" CLEAN_TAIL "\",1,0.001000000,");
    assert_holds(paje, " S \"=a,'b'" CLEAN_TAIL "\" \"");
    assert_holds(paje, " H 0 \"a' ?%d\"\n");
    assert_holds(text, "  =a,\"b\"" CLEAN_TAIL " ");
    assert_int_equal(json_unpack(root, "{s[{ss}] s[{ss}]}", "regions", "region", &region, "nodes",
                                 "name", &node),
                     0);
    assert_string_equal(region, "=a,\"b\"" CLEAN_TAIL);
    assert_string_equal(node, "a\" ?%d");
    json_decref(root);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(efficiencies_are_exact),
        cmocka_unit_test(thinning_keeps_the_start_and_the_longest_within_its_limit),
        cmocka_unit_test(no_name_is_a_page_to_java_or_too_long_for_vite),
        cmocka_unit_test(passes_besides_the_replay_keep_to_the_deadline),
        cmocka_unit_test(hostile_names_stay_text),
    };

    return run_record_tests(tests);
}
