/* Small records become archives, which libotf2's own otf2-print reads. */
#include <stdio.h>
#include <string.h>

#include "runtime/core/process.h"
#include "tools/export/export.h"

#include "tests/unit/recording.h"

enum { RANKS = 3, WORLD = TAUT_COMMUNICATOR_WORLD, BACKWARDS, US = 1000 };

static void define_communicator(guint64 id, guint64 parent, int rank, const char *name)
{
    struct taut_communicator_block block = {id, parent, .rank = rank, .size = RANKS};

    taut_process_define(TAUT_BLOCK_COMMUNICATOR, &block, sizeof block, name, strlen(name));
}

static struct mock_call call_at(gint64 us, enum mock_region region, guint64 communicator, int peer,
                                guint64 bytes)
{
    return (struct mock_call){us * US, (us + 1) * US, region, 0, communicator, peer, bytes, 7};
}

static void send_all(void)
{
    struct mock_request at_once = {.call = call_at(20, MOCK_ISEND, BACKWARDS, 2, 200)};
    struct mock_request awaited = {.call = call_at(30, MOCK_ISEND, BACKWARDS, 2, 300)};
    struct mock_call wait = call_at(40, MOCK_WAITALL, 0, TAUT_NO_PEER, 0);

    mock_call(call_at(10, MOCK_SEND, WORLD, 1, 100));
    mock_start(&at_once);
    mock_start(&awaited);
    mock_enter(&wait);
    mock_complete(&awaited);
    mock_leave(&wait);
    mock_call(call_at(50, MOCK_SEND, WORLD, 1, 999));
}

static void work_in_scopes(void)
{
    mock_scope_enter(1L * US, "phase", "step");
    mock_scope_enter(2L * US, "function", "solve");
    mock_value(3L * US, "heat", 1.5, false);
    mock_call(call_at(11, MOCK_RECV, WORLD, 0, 100));
    mock_scope_leave(13L * US);
    mock_value(14L * US, "cycles", 1e6, true);
    mock_category(15L * US, "cleaning");
    mock_call(call_at(16, MOCK_HOSTILE, 0, TAUT_NO_PEER, 0));
    for (int i = 0; i < 2; i++)
        mock_call(call_at(20 + 2 * i, MOCK_TEST, 0, TAUT_NO_PEER, 0));
    mock_category(35L * US, NULL);
    mock_scope_leave(36L * US);
}

static void program(int rank, G_GNUC_UNUSED void *data)
{
    define_communicator(WORLD, 0, rank, "MPI_COMM_WORLD");
    define_communicator(BACKWARDS, WORLD, RANKS - 1 - rank, "backwards");
    if (rank == 0) {
        send_all();
    } else if (rank == 1) {
        work_in_scopes();
    } else {
        mock_call(call_at(21, MOCK_RECV, BACKWARDS, 0, 200));
        mock_call(call_at(31, MOCK_RECV, BACKWARDS, 0, 300));
    }
    mock_finalize(60L * US);
}

static struct run *open_program(void)
{
    if (exporter_otf2.absence)
        skip();
    assert_int_equal(record(&(struct recording){RANKS, program, .elapsed = 100L * US}), 0);

    /* The mock probe names no files and no units. */
    struct run *run = open_results();

    for (guint i = 0; i < run->regions->len; i++) {
        struct region *region = run->regions->pdata[i];

        g_free(region->file);
        region->file = g_strconcat(region->name, ".c", NULL);
        region->line = 42;
    }
    g_free(run_counter(run, 1)->unit);
    ((struct counter *)run->counters->pdata[1])->unit = g_strdup("K");
    return run;
}

/* The definitions and events, without the numbers of definitions, and with single spaces. */
static char *print(const char *anchor)
{
    g_autofree char *command = g_strconcat("otf2-print -Werror -A ", anchor, NULL);
    g_autofree char *text = NULL, *complaints = NULL;
    g_autoptr(GRegex) noise = g_regex_new(" <\\d+>| +(?= )", 0, 0, NULL);
    int status;

    assert_true(g_spawn_command_line_sync(command, &text, &complaints, &status, NULL));
    assert_string_equal(complaints, "");
    assert_int_equal(status, 0);
    assert_null(strstr(text, "INVALID"));
    return g_regex_replace_literal(noise, text, -1, 0, "", 0, NULL);
}

static char *convert(struct run *run, struct export_options options, const char *remark)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) files =
        export_run(run, (char *[]){"otf2", NULL}, ".", &options, &(struct replay){0}, &error);

    assert_no_error(error);
    assert_string_equal(g_array_index(files, struct exported, 0).remark, remark);
    return print(g_array_index(files, struct exported, 0).file);
}

/* The parts are in the text, in this order. */
static G_GNUC_NULL_TERMINATED void assert_has(const char *text, ...)
{
    const char *at = text;
    va_list parts;

    va_start(parts, text);
    for (const char *part; at && (part = va_arg(parts, const char *));)
        if (!(at = strstr(at, part)))
            fprintf(stderr, "%s\nlacks: %s\n", text, part);
    va_end(parts);
    assert_non_null(at);
}

#define LEFT_OUT "sends and receives left out for want of their other end: "

static void messages_have_their_communicators_ranks(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = open_program();
    g_autofree char *text = convert(run, (struct export_options){0}, LEFT_OUT "1");

    assert_has(text, "3 Members: 2 (\"thread 0\"), 1 (\"thread 0\"), 0 (\"thread 0\")",
               "Name: \"backwards\", Group: \"\", Parent: \"MPI_COMM_WORLD\"",
               "MPI_SEND 0 10000 Receiver: 1 (\"thread 0\"), Communicator: \"MPI_COMM_WORLD\", "
               "Tag: 7, Length: 100",
               "MPI_RECV 1 12000 Sender: 0", "MPI_ISEND 0 20000 Receiver: 0",
               "MPI_ISEND_COMPLETE 0 20000 Request: 1", "MPI_RECV 2 22000 Sender: 2",
               "MPI_ISEND_COMPLETE 0 41000 Request: 2", NULL);
    assert_null(strstr(text, "MPI_ISEND_COMPLETE 0 30000"));
    assert_null(strstr(text, "Length: 999"));
}

static void scopes_values_polls_and_lanes_are_shown(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = open_program();
    g_autofree char *text = convert(run, (struct export_options){0}, LEFT_OUT "1");

    assert_has(text, "LOCATION 4294967297 Name: \"categories of thread 0\"",
               "Role: CODE, Paradigm: USER, Flags: {PHASE}",
               "Paradigm: COMPILER, Flags: NONE, File: \"solve.c\", Begin: 42",
               "Mode: ABSOLUTE_POINT", "Unit: \"K\"", "Mode: ACCUMULATED_START", NULL);
    assert_has(text, "ENTER 1 1000 Region: \"step\"", "ENTER 1 2000 Region: \"solve\"",
               "METRIC 1 3000", "(\"heat\"; DOUBLE; 1.5)", "LEAVE 1 13000 Region: \"solve\"",
               "(\"cycles\"; DOUBLE; 1e+06)", "ENTER 4294967297 15000 Region: \"cleaning\"",
               "ENTER 1 16000 Region: \"=a,\"b\"", "ENTER 1 20000 Region: \"MPI_Test (polling)\"",
               "(\"calls\"; UINT64; 2)", "LEAVE 1 36000 Region: \"step\"", NULL);
}

static void chosen_ranks_replace_an_earlier_archive(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = open_program();

    g_free(convert(run, (struct export_options){0}, LEFT_OUT "1"));
    assert_true(run_keep_ranks(run, "0+2", NULL));

    g_autofree char *text =
        convert(run, (struct export_options){0},
                "ranks in communicators count only the processes that are shown; " LEFT_OUT "2");

    assert_has(text, "Number of locations 2", "LOCATION 2 ", "MPI_ISEND 0 20000 Receiver: 0",
               "MPI_RECV 2 22000 Sender: 1", NULL);
    assert_false(g_file_test("otf2/traces/1.evt", G_FILE_TEST_EXISTS));
}

static void a_window_shows_no_half_of_a_message(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = open_program();
    g_autofree char *text =
        convert(run, (struct export_options){.from = 21L * US + 1, .name = "window.otf2"},
                "only from 21.0 us to the end; " LEFT_OUT "2");

    assert_has(text, "ENTER 1 21001 Region: \"step\"", "MPI_ISEND 0 30000", "MPI_RECV 2 32000",
               NULL);
    assert_null(strstr(text, "Length: 200"));
}

/* The test plays the replay, with a reading that overtakes a call as that of a lane can. */
static void files_and_early_readings_take_their_places(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = open_program();
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    struct export export = {run, &(struct export_options){0}, "io.otf2", ".", .remarks = remarks};
    const struct thread *thread = run->lines->pdata[0];
    struct call write = {
        100,        200, run->regions->len - 1, .kind = TAUT_KIND_FILE, .file = run->files->len,
        .bytes = 64};

    g_ptr_array_add(run->files, g_strnfill(300000, 'x'));

    struct sink *sink = exporter_otf2.begin(&export, NULL);

    sink->enter(sink, thread, &write, NULL, 0);
    sink->value(sink, thread, &(struct call){150, .counter = 1});
    sink->value(sink, thread, &(struct call){300, .counter = 1});
    sink->leave(sink, thread, &write, NULL, 0);
    sink->value(sink, thread, &(struct call){250, .counter = 1});
    assert_true(exporter_otf2.end(sink, false, NULL));
    assert_string_equal(remarks->pdata[0], "names cut short: 1");

    g_autofree char *text = print("io.otf2");

    assert_has(text, "ENTER 0 100", "(\"file\"; IO_FILE; \"file://xxx", "IO_OPERATION_BEGIN 0 100",
               "Mode: WRITE", "METRIC 0 150", "IO_OPERATION_COMPLETE 0 200", "Bytes Result: 64",
               "LEAVE 0 200", "METRIC 0 250", "METRIC 0 300", NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_have_their_communicators_ranks),
        cmocka_unit_test(scopes_values_polls_and_lanes_are_shown),
        cmocka_unit_test(chosen_ranks_replace_an_earlier_archive),
        cmocka_unit_test(a_window_shows_no_half_of_a_message),
        cmocka_unit_test(files_and_early_readings_take_their_places),
    };

    return run_record_tests(tests);
}
