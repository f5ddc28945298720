/* TAU's traces come into the model, and merge, whole or as a killed run leaves them. */
#include <sys/resource.h>
#include <unistd.h>

#include "tests/unit/listing.h"
#include "tests/unit/tau_traces.h"

#define MERGED_SAMPLE TRACE_SAMPLE "/merged"
#define MAIN_FILE TRACE_DIR "/tautrace.1.0.0.trc"
#define MAIN_EDF TRACE_DIR "/events.1.edf"

enum { SAMPLE_MAIN = 4, SAMPLE_TIMERS = 68, DUMP_NAME_AT = 6, DUMP_NAME_WIDTH = 30 };

/* A line for each entry and exit of one thread in the text of TAU's `tau_convert -dump`. */
static char *timers_in_dump(char **lines, const struct thread *thread)
{
    GString *text = g_string_new(NULL);

    for (; *lines; lines++) {
        if (**lines == '#' || !**lines)
            continue;

        g_autofree char *name = g_strndup(*lines + DUMP_NAME_AT, DUMP_NAME_WIDTH);
        char *at = *lines + DUMP_NAME_AT + DUMP_NAME_WIDTH;
        gint64 fields[4];
        bool is_timer = g_str_has_suffix(name, " \"") || strstr(name, "[PTHREAD]");

        for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
            fields[i] = g_ascii_strtoll(at, &at, 10);
        if (is_timer && !strchr(name, '|') && !strstr(name, ".TAU") &&
            fields[1] == thread->process->rank && fields[2] == thread->number)
            g_string_append_printf(text, "%.4s %ld %ld\n", strchr(name, '"') + 1, fields[0],
                                   fields[3]);
    }
    return g_string_free(text, FALSE);
}

static char *timers_in_run(const struct run *run, const struct thread *thread, guint *count)
{
    GString *text = g_string_new(NULL);
    struct decoder decoder;
    const struct call *call = &decoder.call;

    decoder_init(&decoder, run, thread);
    while (decoder_next(&decoder)) {
        const char *name = run_region(run, call->region)->name;

        if (call->type == CALL_LEAF || call->type == CALL_OPENS)
            g_string_append_printf(text, "%.4s %ld 1\n", name,
                                   (run->started_unix + call->start) / 1000);
        if (call->type == CALL_LEAF || call->type == CALL_CLOSES)
            g_string_append_printf(text, "%.4s %ld -1\n", name,
                                   (run->started_unix + call->end) / 1000);
        *count += call->type == CALL_LEAF || call->type == CALL_OPENS;
    }
    decoder_clear(&decoder);
    return g_string_free(text, FALSE);
}

static void the_sample_has_the_timers_of_taus_dump(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = open_run(TRACE_SAMPLE), merged = open_run(MERGED_SAMPLE);
    g_autofree char *dump = read_text(MERGED_SAMPLE "/tau_convert-dump.txt");
    g_auto(GStrv) lines = g_strsplit(dump, "\n", -1);
    guint count = run->threads->len;

    for (guint i = 0; i < run->threads->len; i++) {
        g_autofree char *read = timers_in_run(run, run->threads->pdata[i], &count);
        g_autofree char *dumped = timers_in_dump(lines, run->threads->pdata[i]);

        assert_string_equal(read, dumped);
    }
    assert_int_equal(count, SAMPLE_TIMERS);
    assert_int_equal(run->notes->len + merged->notes->len, 0);
    assert_same_runs(run, merged);
}

static void the_sample_has_its_programs_messages_and_values(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = open_run(TRACE_SAMPLE);
    g_autoptr(Listing) listing = listing_of(run);
    const struct thread *thread = run->threads->pdata[SAMPLE_MAIN];
    const struct process *process = thread->process;
    g_autofree char *text = list_thread(run, thread);

    assert_int_equal(listing->totals.sends, 5);
    assert_int_equal(listing->totals.paired, 5);
    assert_holds(text, " MPI_Wait <0:7:64\n"); /* whose record says 100000 */
    assert_holds(text, " MPI_Send >0:300:100000\n");
    assert_holds(text, " residual=10\n");
    assert_null(strstr(text, "residual=0"));
    assert_int_equal(total_of(run, thread, "MPI_Wait").received, 100064);
    assert_int_equal(total_of(run, thread, "step").calls, 2);
    assert_int_equal(total_of(run, thread, "MPI_Init_thread").exclusive, 100044000);
    assert_string_equal(process_attribute(process, "note"), "a<b & \"c\"");
    assert_string_equal(process_attribute(process, "TauTraceClockOffsetEnd"), "0");
    assert_string_equal(process->node->name, "node0");
    assert_string_equal(process->program, "ring");
    assert_int_equal(run->started_unix + process->work_start, 1798894216820578000);
    assert_int_equal(run->started_unix + process->work_end, 1798894216857938000);
}

static void append_field(GByteArray *out, guint64 value, guint size, bool is_big)
{
    for (guint i = 0; i < size; i++)
        g_byte_array_append(out, (guint8[]){(guint8)(value >> 8 * (is_big ? size - 1 - i : i))}, 1);
}

static void rewrite(const char *path, bool is_wide, bool is_big)
{
    g_autoptr(GBytes) bytes = read_bytes(path);
    g_autoptr(GByteArray) out = g_byte_array_new();
    const struct trace_record *records = g_bytes_get_data(bytes, NULL);

    for (gsize i = 0; i < g_bytes_get_size(bytes) / sizeof *records; i++) {
        append_field(out, (guint64)records[i].event, is_wide ? 8 : 4, is_big);
        append_field(out, records[i].node, 2, is_big);
        append_field(out, records[i].thread, 2, is_big);
        append_field(out, 0, is_wide ? 4 : 0, is_big);
        append_field(out, (guint64)records[i].parameter, 8, is_big);
        append_field(out, records[i].time, 8, is_big);
    }
    put_bytes(path, (const char *)out->data, out->len);
}

/* On node 3, a wide record has a 3 where a narrow one has its parameter. */
static void every_layout_reads_alike(G_GNUC_UNUSED void **state)
{
    for (int layout = 0; layout < 4; layout++) {
        begin_trace();
        put_thread(3, 0,
                   (struct step[]){ENTER(1, MPI_CALL),
                                   MESSAGE(2, EDF_ID_SEND, 40000, 50000, 1 << 25),
                                   EXIT(3, MPI_CALL),
                                   TRIPLE(4, -5),
                                   {0}});
        rewrite(TRACE_DIR "/tautrace.3.0.0.trc", layout & 1, layout & 2);

        g_autoptr(Run) run = open_run(TRACE_DIR);

        assert_lists(run, 0, "1-3 MPI_Waitall >40000:50000:33554432\n4 residual=-5\n");
    }
}

static void files_are_found_under_any_name(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) sample = open_run(TRACE_SAMPLE);

    copy_sample();
    merge_trace(TRACE_DIR);
    assert_int_equal(rename(TRACE_DIR "/tau.trc", TRACE_DIR "/app.trc"), 0);

    g_autoptr(Run) lone = open_run(TRACE_DIR "/app.trc"), one = open_run(MAIN_FILE);

    assert_same_runs(sample, lone);
    assert_int_equal(one->threads->len + one->notes->len, 1);
    assert_int_equal(rename(TRACE_DIR "/app.trc", "a") + rename(TRACE_DIR "/tau.edf", "b"), 0);

    g_autoptr(Run) named = import_open((const char *[]){"a", "b", NULL}, NULL, NULL);

    assert_same_runs(sample, named);
}

/* A shell may sort events.*.edf and tautrace.*.trc differently. */
static void each_trace_gets_its_own_nodes_definitions(G_GNUC_UNUSED void **state)
{
    copy_sample();

    g_autoptr(GArray) files =
        trace_files_find((const char *[]){MAIN_FILE, TRACE_DIR "/tautrace.1.0.0.trc",
                                          TRACE_DIR "/events.1.edf", MAIN_EDF, NULL},
                         NULL);

    assert_string_equal(g_array_index(files, struct trace_file, 0).edf_path, MAIN_EDF);
    assert_string_equal(g_array_index(files, struct trace_file, 1).edf_path,
                        TRACE_DIR "/events.1.edf");
}

static void definitions_may_be_saved_as_on_windows(G_GNUC_UNUSED void **state)
{
    copy_sample();

    g_autofree char *text = read_text(MAIN_EDF);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autofree char *joined = g_strjoinv(" \r\n\r\n", lines);
    g_autofree char *saved = g_strconcat("\xef\xbb\xbf", joined, NULL);

    put_file(MAIN_EDF, saved);

    g_autoptr(Run) run = open_run(TRACE_DIR), sample = open_run(TRACE_SAMPLE);

    assert_same_runs(run, sample);
}

static void values_fold_and_keep_their_times(G_GNUC_UNUSED void **state)
{
    begin_trace();
    put_thread(0, 0,
               (struct step[]){TRIPLE(1, 0),
                               TRIPLE(2, 7),
                               {3, RESIDUAL, 8},
                               {4, RESIDUAL, 0},
                               ENTER(5, MPI_CALL),
                               TRIPLE(6, 9),
                               EXIT(7, MPI_CALL),
                               ENTER(8, OUTER),
                               {9, RESIDUAL, 0},
                               ENTER(9, EDF_ID_FLUSH),
                               EXIT(11, EDF_ID_FLUSH),
                               {9, RESIDUAL, 3},
                               {9, RESIDUAL, 0},
                               EXIT(12, OUTER),
                               ENTER(13, INNER),
                               TRIPLE(14, 4),
                               EXIT(15, INNER),
                               {0}});

    g_autoptr(Run) run = open_run(TRACE_DIR);

    assert_lists(run, 0,
                 "1 residual=0\n2 residual=7\n3 residual=8\n4 residual=0\n5 residual=9\n"
                 "5-7 MPI_Waitall\n8 outer {\n9-11 FLUSH\n11 residual=3\n} 12\n"
                 "13 inner {\n14 residual=4\n} 15\n");
    assert_int_equal(run->notes->len, 0);
}

static void a_metric_rises_in_the_timer_that_ran(G_GNUC_UNUSED void **state)
{
    begin_trace();
    put_thread(0, 0,
               (struct step[]){{0, CYCLES, 1000},
                               ENTER(1, OUTER),
                               {1, CYCLES, 1001},
                               ENTER(2, INNER),
                               {2, CYCLES, 1011},
                               EXIT(2, INNER),
                               {2, CYCLES, 1111},
                               EXIT(4, OUTER),
                               {4, CYCLES, 1131},
                               {0}});

    g_autoptr(Run) run = open_run(TRACE_DIR);
    struct figures figures = figures_new();
    const double rises[] = {1, 30, 100}; /* of the application, outer and inner */

    figures_read(run, run->threads->pdata[0], &figures);
    assert_int_equal(figures.meters->len, G_N_ELEMENTS(rises));
    for (guint i = 0; i < figures.meters->len; i++) {
        const struct meter *meter = &g_array_index(figures.meters, struct meter, i);

        assert_true(meter->total == rises[meter->row]);
    }
    assert_int_equal(g_array_index(figures.rows, struct row, 2).parent, 1);
    figures_clear(&figures);
}

static void messages_pair_from_scopes_and_from_one_call(G_GNUC_UNUSED void **state)
{
    begin_trace();
    put_thread(0, 0,
               (struct step[]){ENTER(1, OUTER),
                               MESSAGE(2, EDF_ID_SEND, 1, 5, 10),
                               ENTER(3, INNER),
                               EXIT(4, INNER),
                               MESSAGE(5, EDF_ID_SEND, 1, 5, 20),
                               EXIT(6, OUTER),
                               MESSAGE(7, EDF_ID_SEND, 1, 6, 30),
                               {0}});
    put_thread(1, 0,
               (struct step[]){ENTER(1, MPI_CALL),
                               MESSAGE(8, EDF_ID_RECEIVE, 0, 6, 99),
                               MESSAGE(8, EDF_ID_RECEIVE, 0, 5, 99),
                               MESSAGE(8, EDF_ID_RECEIVE, 0, 5, 99),
                               EXIT(9, MPI_CALL),
                               {0}});

    g_autoptr(Run) run = open_run(TRACE_DIR);
    g_autoptr(Listing) listing = listing_of(run);
    g_autofree char *remark = convert_to(run, "tau", (struct export_options){0});
    g_autoptr(Run) again = open_run("tau");
    struct row outer = total_of(run, run->threads->pdata[0], "outer");

    assert_lists(run, 0,
                 "1 outer {\n2-2 (message) >1:5:10\n3-4 inner\n5-5 (message) >1:5:20\n} 6\n"
                 "7-7 (message) >1:6:30\n");
    assert_lists(run, 1, "1-9 MPI_Waitall <0:6:30 <0:5:10 <0:5:20\n");
    assert_int_equal(listing->totals.paired, 3);
    assert_int_equal(outer.calls, 1);
    assert_int_equal(outer.sent, 30);
    assert_string_equal(remark, "");
    assert_same_runs(run, again);
}

static void bad_nesting_and_clocks_are_mended_with_a_note(G_GNUC_UNUSED void **state)
{
    enum { DEEP = TAUT_MAX_DEPTH + 5 };
    struct step recursion[2 * DEEP + 1] = {0};

    for (int i = 0; i < 2 * DEEP; i++)
        recursion[i] = (struct step){(guint64)i, OUTER, i < DEEP ? TRACE_ENTRY : TRACE_EXIT};
    begin_trace();
    put_thread(0, 0,
               (struct step[]){
                   ENTER(100, OUTER), ENTER(50, INNER), EXIT(103, OUTER), EXIT(104, INNER), {0}});
    put_thread(0, 1, recursion);

    g_autoptr(Run) run = open_run(TRACE_DIR);

    assert_lists(run, 0, "100 outer {\n100-103 inner\n} 103\n");
    assert_int_equal(total_of(run, run->threads->pdata[1], "outer").calls, TAUT_MAX_DEPTH);
    assert_noted(run, "2 entries or exits of timers did not nest");
    assert_noted(run, "stepped back by up to 50");
    assert_noted(run, "5 calls inside 256 or more timers");
}

static void a_trace_cut_anywhere_gives_its_beginning(G_GNUC_UNUSED void **state)
{
    enum { LAST_TIMER = 91 * sizeof(struct trace_record), STRIDE = 29 };
    g_autoptr(Run) sample = open_run(TRACE_SAMPLE);
    g_autofree char *whole = list_thread(sample, sample->threads->pdata[SAMPLE_MAIN]);

    copy_sample();
    for (off_t size = LAST_TIMER; size >= 0; size -= size > 1500 ? STRIDE : 5 * STRIDE) {
        assert_int_equal(truncate(MAIN_FILE, size), 0);

        g_autoptr(Run) run = open_run(TRACE_DIR);
        g_autoptr(Listing) listing = listing_of(run);
        const struct thread *thread = run->threads->pdata[SAMPLE_MAIN];
        g_autofree char *text = list_thread(run, thread);
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

        for (char **line = lines; *line; line++)
            if (!strstr(*line, "(unfinished)"))
                assert_holds(whole, *line);
        assert_true(listing->totals.paired <= listing->totals.sends);
        assert_false(thread->is_whole);
        assert_true(((const struct thread *)run->threads->pdata[0])->is_whole);
        assert_noted(run, "tautrace.1.0.0.trc lacks TAU's closing records");
    }
}

static void lost_definitions_leave_numbered_events(G_GNUC_UNUSED void **state)
{
    for (int is_missing = 0; is_missing < 2; is_missing++) {
        copy_sample();
        assert_int_equal(is_missing ? unlink(MAIN_EDF) : truncate(MAIN_EDF, 230), 0);

        g_autoptr(Run) run = open_run(TRACE_DIR);
        g_autoptr(Listing) listing = listing_of(run);
        const struct thread *thread = run->threads->pdata[SAMPLE_MAIN];

        assert_false(thread->is_whole);
        assert_int_equal(listing->totals.paired, 5);
        assert_int_equal(total_of(run, thread, "(event 10 of node 1)").calls, 2);
        assert_noted(run, is_missing ? "events.1.edf is missing" : "events.1.edf lacks");
        assert_int_equal(merge_trace(TRACE_DIR).nameless_files, 1);

        g_autoptr(Run) merged = open_run(TRACE_DIR "/tau.trc");

        thread = merged->threads->pdata[SAMPLE_MAIN];
        assert_int_equal(total_of(merged, thread, "(event 10 of node 1)").calls, 2);
    }
}

static void assert_refused(const char *part)
{
    g_autoptr(GError) error = NULL;

    assert_null(run_open(TRACE_DIR, &error));
    assert_holds(error->message, part);
    begin_trace();
}

static void absurd_input_is_refused(G_GNUC_UNUSED void **state)
{
    copy_sample();
    put_file(MAIN_FILE, "This is a page of text, and not a trace at all.\n");
    assert_refused("tautrace.1.0.0.trc is no trace of TAU's");
    copy_sample();
    put_file(MAIN_EDF, "\xff\xfe"
                       "1");
    assert_refused("events.1.edf is no event file of TAU's, which is UTF-8");
    put_thread(0, 0, (struct step[]){ENTER((guint64)1 << 60, OUTER), {0}});
    assert_refused("after the year 2255");
    put_thread(0, 0, (struct step[]){ENTER((guint64)1 << 50, OUTER), {0}});
    assert_refused("more than ten years");
    put_thread(70000, 0, (struct step[]){{0}});
    assert_refused("is of node 70000");
}

/* The records of a merged file, but for its closing pairs. */
static GArray *events_in(const char *dir)
{
    g_autofree char *path = g_strconcat(dir, "/tau.trc", NULL);
    g_autofree char *edf_path = g_strconcat(dir, "/tau.edf", NULL);
    g_autoptr(GBytes) bytes = read_bytes(path);
    g_autoptr(Edf) edf = edf_read(edf_path, NULL);
    const struct trace_record *records = g_bytes_get_data(bytes, NULL);
    GArray *kept = g_array_new(FALSE, FALSE, sizeof *records);
    gint32 closing = 0;

    for (guint i = 0; i < edf->events->len; i++)
        closing = edf_at(edf, i)->type == EDF_CLOSE ? edf_at(edf, i)->id : closing;
    for (gsize i = 0; i < g_bytes_get_size(bytes) / sizeof *records; i++) {
        if (records[i].event == closing)
            i++;
        else
            g_array_append_val(kept, records[i]);
    }
    return kept;
}

static void merging_gives_taus_result(G_GNUC_UNUSED void **state)
{
    copy_sample();

    struct trace_merge_totals totals = merge_trace(TRACE_DIR);
    g_autofree char *edf = read_text(TRACE_DIR "/tau.edf");
    g_autofree char *taus_edf = read_text(MERGED_SAMPLE "/tau.edf");
    g_autoptr(GArray) events = events_in(TRACE_DIR), taus = events_in(MERGED_SAMPLE);

    assert_int_equal(totals.records, 716);
    assert_int_equal(totals.unclosed_threads, 0);
    assert_string_equal(edf, taus_edf);
    assert_int_equal(events->len, taus->len);
    assert_memory_equal(events->data, taus->data, taus->len * sizeof(struct trace_record));
}

static void many_threads_need_few_descriptors(G_GNUC_UNUSED void **state)
{
    enum { NODES = 20, THREADS = 10, CALLS = 20, DESCRIPTORS = 40 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct rlimit limit;

    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){DESCRIPTORS, limit.rlim_max});
    begin_trace();
    for (guint thread = 0; thread < NODES * THREADS; thread++) {
        struct step steps[2 * CALLS + 1] = {0};
        guint64 time = 0;

        for (int i = 0; i < 2 * CALLS; i++)
            steps[i] = (struct step){time += (guint64)g_rand_int_range(random, 0, 4), INNER,
                                     i % 2 ? TRACE_EXIT : TRACE_ENTRY};
        put_thread(thread / THREADS, thread % THREADS, steps);
    }
    merge_trace(TRACE_DIR);

    g_autoptr(Run) run = open_run(TRACE_DIR), merged = open_run(TRACE_DIR "/tau.trc");
    g_autoptr(GArray) events = events_in(TRACE_DIR);
    g_autofree char *remark = convert_to(merged, "tautrace", (struct export_options){0});
    g_autoptr(Run) again = open_run("tautrace");

    setrlimit(RLIMIT_NOFILE, &limit);
    assert_string_equal(remark, "");
    assert_int_equal(run->threads->len, NODES * THREADS);
    assert_same_runs(run, merged);
    assert_same_runs(run, again);
    for (guint i = 1; i < events->len; i++)
        assert_true(g_array_index(events, struct trace_record, i - 1).time <=
                    g_array_index(events, struct trace_record, i).time);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sample_has_the_timers_of_taus_dump),
        cmocka_unit_test(the_sample_has_its_programs_messages_and_values),
        cmocka_unit_test(every_layout_reads_alike),
        cmocka_unit_test(files_are_found_under_any_name),
        cmocka_unit_test(each_trace_gets_its_own_nodes_definitions),
        cmocka_unit_test(definitions_may_be_saved_as_on_windows),
        cmocka_unit_test(values_fold_and_keep_their_times),
        cmocka_unit_test(a_metric_rises_in_the_timer_that_ran),
        cmocka_unit_test(messages_pair_from_scopes_and_from_one_call),
        cmocka_unit_test(bad_nesting_and_clocks_are_mended_with_a_note),
        cmocka_unit_test(a_trace_cut_anywhere_gives_its_beginning),
        cmocka_unit_test(lost_definitions_leave_numbered_events),
        cmocka_unit_test(absurd_input_is_refused),
        cmocka_unit_test(merging_gives_taus_result),
        cmocka_unit_test(many_threads_need_few_descriptors),
    };

    return run_record_tests(tests);
}
