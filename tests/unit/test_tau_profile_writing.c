/* Runs as TAU's profiles, read back. */
#include <string.h>

#include "runtime/core/process.h"
#include "tools/export/tau_profile/sheets.h"
#include "tools/read/import.h"
#include "tools/read/source.h"

#include "tests/unit/tau_profiles.h"

size_t __sanitizer_get_current_allocated_bytes(void);

enum { STEP = 1001, NAMES = 4 };

static const char *const names[NAMES] = {"a", "b \"c\" <&>", "d e", "f"};

static struct run *recorded(int ranks, void (*program)(int, void *), void *data,
                            const char *settings)
{
    record(&(struct recording){ranks, program, data, settings, .elapsed = 10 * SECOND});
    return open_results();
}

static char *written(struct run *run, struct export_options options)
{
    write_tau(run, "profile", "out", options);
    return spell_profiles("out/profile");
}

static void the_samples_lose_nothing_through_both_formats(G_GNUC_UNUSED void **state)
{
    const char *const samples[] = {"flat", "callpath", "comm-matrix", "multi", "merged"};

    for (gsize i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autofree char *path = g_strconcat(TAU_SAMPLES "profile-", samples[i], NULL);
        g_autofree char *before = spell_profiles(path);
        g_autoptr(Run) run = open_run(path);

        write_tau(run, "tauxml", "xml", (struct export_options){0});

        g_autoptr(Run) again = open_run("xml/tauprofile.xml");
        g_autofree char *after = written(again, (struct export_options){.callpath_depth = 1});

        assert_string_equal(after, before);
    }
}

/* The numbers are those of MPI_Send in the statistics that TAU itself gave the sample. */
static void the_xml_ends_with_statistics_over_threads(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = open_run(TAU_SAMPLES "profile-merged");

    write_tau(run, "tauxml", "xml", (struct export_options){0});

    g_autofree char *text = read_text("xml/tauprofile.xml");

    assert_holds(strstr(text, "\"total\""), " 5 0 27030 27030\n");
    assert_holds(strstr(text, "\"mean_all\""), " 0.625 0 3378.75 3378.75\n");
    assert_holds(strstr(text, "\"mean_no_null\""), " 2.5 0 13515 13515\n");
    assert_holds(strstr(text, "\"stddev_all\""), " 0 6103.0876355743");
    assert_holds(strstr(text, "\"stddev_no_null\""), " 0.5 0 3464 3464\n");
    assert_holds(strstr(text, "\"min_no_null\""), " 2 0 10051 10051\n");
    assert_holds(strstr(text, "\"max_no_null\""), " 3 0 16979 16979\n");
}

static void walk(int rank, void *seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(GPOINTER_TO_UINT(seed) * 10 + (guint)rank);
    gint64 now = SECOND;
    int depth = 0;

    for (int step = 0; step < 300 || depth > 0; step++, now += 2 * STEP) {
        int choice = step < 300 ? g_rand_int_range(random, 0, 5) : 0;
        int name = g_rand_int_range(random, 0, NAMES);

        if (choice < 2 && depth > 0) {
            mock_scope_leave(now);
            depth--;
        } else if (choice < 4 && depth < 6) {
            mock_scope_enter(now, name ? "user" : "phase", names[name]);
            depth++;
        } else {
            mock_call((struct mock_call){now, now + STEP, MOCK_SEND, .peer = name % 2,
                                         .bytes = (guint64)g_rand_int_range(random, 0, 5000)});
        }
    }
    fake_clock_set(10 * SECOND);
}

static char *matrix_of(const struct run *run)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);

    report_matrix(run, out);
    fclose(out);
    return text;
}

static void assert_same_totals(const struct run *run, const struct run *again, bool is_tree)
{
    const char *const regions[] = {names[0], names[1],   names[2],
                                   names[3], "MPI_Send", "(application)"};
    g_autofree char *matrix = matrix_of(run), *matrix_again = matrix_of(again);

    assert_string_equal(matrix_again, matrix);
    for (guint i = 0; i < run->threads->len; i++) {
        assert_int_equal(((struct thread *)again->threads->pdata[i])->has_scopes, is_tree);
        for (gsize k = 0; k < G_N_ELEMENTS(regions); k++) {
            struct row one = total_of(run, run->threads->pdata[i], regions[k]);
            struct row other = total_of(again, again->threads->pdata[i], regions[k]);

            assert_true(one.calls > 0);
            assert_int_equal(other.calls, one.calls);
            assert_int_equal(other.exclusive, one.exclusive);
            assert_int_equal(other.inclusive, one.inclusive);
            assert_int_equal(other.sent, one.sent);
        }
    }
}

static void random_trees_keep_their_totals_at_every_depth(G_GNUC_UNUSED void **state)
{
    for (guint seed = 1; seed <= 3; seed++) {
        g_autoptr(Run) run = recorded(2, walk, GUINT_TO_POINTER(seed), NULL);

        for (guint depth = 0; depth <= 3; depth++) {
            bool is_xml = (seed + depth) % 2;

            write_tau(run, is_xml ? "tauxml" : "profile", "out",
                      (struct export_options){.callpath_depth = depth});

            g_autoptr(Run) again = open_run(is_xml ? "out" : "out/profile");

            assert_same_totals(run, again, depth == 0);
        }
    }
}

static void known_program(G_GNUC_UNUSED int rank, G_GNUC_UNUSED void *data)
{
    mock_scope_enter(1 * MS, "phase", "solve");
    mock_scope_enter(2 * MS, "user", "a => b");
    mock_category(2 * MS, "halo");
    mock_call((struct mock_call){3 * MS, 4 * MS, MOCK_SEND, .bytes = 8});
    mock_call((struct mock_call){4 * MS, 5 * MS, MOCK_SEND, .bytes = 8});
    mock_category(6 * MS, NULL);
    mock_call((struct mock_call){6 * MS, 7 * MS, MOCK_HOSTILE, .peer = -1});
    mock_value(7 * MS, "residual", 3, false);
    mock_value(7 * MS, "residual", -1, false);
    mock_scope_leave(8 * MS);
    mock_scope_leave(9 * MS);
    for (gint64 i = 0; i < 30; i++) {
        mock_scope_enter(SECOND + i * MS, "function", "tiny");
        mock_scope_leave(SECOND + i * MS + 1000);
    }
    fake_clock_set(10 * SECOND);
}

static void a_known_program_has_taus_lines(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = recorded(1, known_program, NULL, "throttle_calls=10;throttle_time=10000");
    g_autofree char *deep = written(run, (struct export_options){0});
    g_autofree char *flat =
        written(run, (struct export_options){.callpath_depth = 1, .omits_matrix = true});

    assert_holds(deep, "'.TAU application => solve => a = > b => MPI_Send()  ' 2 0 2000 2000 "
                       "TAU_CALLPATH|MPI\n");
    assert_holds(deep, "'MPI_Send()   [ <category> = <halo> ]' 2 0 2000 2000 TAU_PARAM|MPI\n");
    assert_holds(deep, "'[CATEGORY] halo' 1 0 4000 4000 TAU_CATEGORY\n");
    assert_holds(deep, "'tiny [THROTTLED]' 30 0 10 10 ");
    assert_holds(deep, "event 'residual' 2 3 -1 1 10\n");
    assert_holds(deep, "event 'Message size sent to node 0' 2 8 8 8 128\n");
    assert_holds(deep, "=a,\"b\"?12 %s\\?[0m");
    assert_null(strstr(deep, "Taut Estimates"));
    assert_holds(flat, "'solve => MPI_Send()  ' 2 0 2000 2000 ");
    assert_holds(flat, "'.TAU application => solve' 1 1 ");
    assert_holds(flat, "TAU_UTILITY|TAU_PHASE\n");
    assert_null(strstr(deep, "TAU_PHASE"));
    assert_null(strstr(flat, "sent to node"));
}

#define FOREIGN "\u00fc\u20ac\U0001f600"

static void foreign_program(G_GNUC_UNUSED int rank, G_GNUC_UNUSED void *data)
{
    mock_scope_enter(1 * MS, "user", FOREIGN);
    mock_scope_leave(2 * MS);
}

static void the_xml_spells_any_name_in_ascii(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = recorded(1, foreign_program, NULL, NULL);

    write_tau(run, "tauxml", "xml", (struct export_options){0});

    g_autofree char *text = read_text("xml/tauprofile.xml"), *lines = spell_profiles("xml");

    assert_true(g_str_is_ascii(text));
    assert_holds(lines, "'" FOREIGN "' 1 0 1000 1000 ");
}

enum { DEPTH = 30, LEAVES = 200, LONG_NAME = 1000, LONGEST_LINE = 25000 };

static void deep_program(G_GNUC_UNUSED int rank, G_GNUC_UNUSED void *data)
{
    for (int i = 0; i < DEPTH + LEAVES; i++) {
        g_autofree char *name = g_strdup_printf("%0*d", i < DEPTH ? LONG_NAME : 1, i);
        gint64 now = (i + 1) * MS;

        mock_scope_enter(now, "user", name);
        if (i < DEPTH)
            continue;
        mock_call((struct mock_call){now, now + STEP, MOCK_SEND, .bytes = 8});
        mock_scope_leave(now + STEP);
    }
    fake_clock_set(10 * SECOND);
}

static bool weigh_sheet(const struct tau_sheets *sheets, void *before, G_GNUC_UNUSED GError **error)
{
    const struct tau_sheet *sheet = sheets->sheet;
    gsize text = 0;

    for (guint i = 0; i < sheet->timers->len + sheet->events->len; i++) {
        const GString *name = i < sheet->timers->len
                                  ? tau_sheets_timer_name(sheets, i)
                                  : tau_sheets_event_name(sheets, i - sheet->timers->len);

        assert_true(name->len < LONGEST_LINE);
        text += name->len;
    }
    assert_true(text > (gsize)3 * LEAVES * (LONGEST_LINE - 2 * LONG_NAME));
    assert_true(__sanitizer_get_current_allocated_bytes() < *(gsize *)before + text / 10);
    return true;
}

static void long_paths_are_cut_and_never_all_in_memory(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = recorded(1, deep_program, NULL, NULL);
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    struct export export = {run, &(struct export_options){0}, .remarks = remarks};
    gsize before = __sanitizer_get_current_allocated_bytes();
    struct tau_sheets sheets;

    tau_sheets_init(&sheets, &export);
    assert_true(tau_sheets_each(&sheets, weigh_sheet, &before, NULL));
    tau_sheets_finish(&sheets);
}

/* Figures of every kind, for which the mock probe has no events. */
static void invent_figures(void *data, const struct thread *thread, struct figures *figures)
{
    struct run *run = data;
    guint32 outer = import_region(run, "sample", "outer", "", 0);
    guint32 inner = import_region(run, "sample", "inner", "", 0);
    const struct row rows[] = {
        {REGION_APPLICATION, .calls = 1, .inclusive = 9000, .exclusive = 5000},
        {import_region(run, "io", "write", "", 0), .kind = TAUT_KIND_FILE, .size_class = 7,
         .calls = 2, .operations = 2, .inclusive = 4000, .exclusive = 4000, .sent = 200,
         .file = run->files->len - 1},
        {import_region(run, "mpi-collective", "MPI_Iallreduce", "", 0),
         .kind = TAUT_KIND_START_COLLECTIVE, .calls = 1, .operations = 1, .sent = 24},
    };
    const struct sample samples[] = {{outer, .caller = SAMPLE_NO_CALLER},
                                     {inner, .row = 1, .count = 3, .time = 3000}};
    const struct meter meters[] = {{import_counter(run, "a/b", "", true), 0, 5},
                                   {import_counter(run, "a/b", "", true), 1, 7}};
    const struct allocation heap = thread->number
                                       ? (struct allocation){.frees = 1, .freed_bytes = 10}
                                       : (struct allocation){.count = 9, .bytes = 90};

    g_array_append_vals(figures->rows, rows, G_N_ELEMENTS(rows));
    if (figures->samples)
        g_array_append_vals(figures->samples, samples, G_N_ELEMENTS(samples));
    if (figures->meters)
        g_array_append_vals(figures->meters, meters, G_N_ELEMENTS(meters));
    if (figures->allocations)
        g_array_append_val(figures->allocations, heap);
}

static void samples_meters_files_and_the_heap_have_taus_names(G_GNUC_UNUSED void **state)
{
    static const struct importer inventor = {.figures = invent_figures};
    g_autoptr(Run) run = open_run(TAU_SAMPLES "profile-flat");
    struct imported real = run->source->profile;

    g_ptr_array_add(run->files, g_strdup("/data"));
    run->source->profile = (struct imported){&inventor, run};
    total_of(run, run->threads->pdata[0], "write");

    g_autofree char *text = written(run, (struct export_options){.callpath_depth = 2});

    run->source->profile = real;
    assert_true(g_file_test("out/profile/MULTI__a_b/profile.1.0.3", G_FILE_TEST_EXISTS));
    assert_holds(text, "a/b '.TAU application' 1 0 5 12 ");
    assert_holds(text, "TIME '[SAMPLE] inner' 3 0 3 3 TAU_SAMPLE\n");
    assert_holds(text,
                 "TIME '.TAU application => write()   => [CONTEXT] write()   => [UNWIND] outer "
                 "=> [SAMPLE] inner' 3 0 3 3 ");
    assert_holds(text, "event 'Bytes Written <file=/data>' 2 100 100 100 20000\n");
    assert_holds(text, "event 'Write Bandwidth (MB/s)' 2 50 50 50 5000\n");
    assert_holds(text, "event 'Message size for iall-reduce' 1 24 24 24 576\n");
    assert_holds(text, "event 'MEMORY LEAK! Heap Allocate : ' 6 10 10 10 600\n");
    assert_holds(text, "Taut Estimates=");

    g_autoptr(Run) again = open_run("out/profile");

    assert_int_equal(total_of(again, again->threads->pdata[0], "write").exclusive, 4000);
}

static void a_conversion_replaces_the_last_unless_the_folder_is_shared(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = open_run(TAU_SAMPLES "profile-flat");
    char *const formats[] = {"profile", NULL};

    assert_true(run_keep_ranks(run, "1", NULL));
    put_file("again/profile/profile.7.0.0", "");
    put_file("again/profile/profile.notes.0.0", "");
    put_file("again/profile.0.0.0", "");
    g_array_unref(export_run(run, formats, "again",
                             &(struct export_options){.name = "profile.N.C.T", .is_shared = true},
                             &(struct replay){0}, NULL));
    assert_true(g_file_test("again/profile.1.0.3", G_FILE_TEST_EXISTS));
    assert_true(g_file_test("again/profile/profile.7.0.0", G_FILE_TEST_EXISTS));

    g_autoptr(GArray) files =
        export_run(run, formats, "again", &(struct export_options){0}, &(struct replay){0}, NULL);

    assert_false(g_file_test("again/profile/profile.7.0.0", G_FILE_TEST_EXISTS));
    assert_true(g_file_test("again/profile/profile.notes.0.0", G_FILE_TEST_EXISTS));
    assert_true(g_file_test("again/profile.0.0.0", G_FILE_TEST_EXISTS));
    assert_holds(g_array_index(files, struct exported, 0).remark, "stops at rank 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_samples_lose_nothing_through_both_formats),
        cmocka_unit_test(the_xml_ends_with_statistics_over_threads),
        cmocka_unit_test(random_trees_keep_their_totals_at_every_depth),
        cmocka_unit_test(a_known_program_has_taus_lines),
        cmocka_unit_test(the_xml_spells_any_name_in_ascii),
        cmocka_unit_test(long_paths_are_cut_and_never_all_in_memory),
        cmocka_unit_test(samples_meters_files_and_the_heap_have_taus_names),
        cmocka_unit_test(a_conversion_replaces_the_last_unless_the_folder_is_shared),
    };

    return run_record_tests(tests);
}
