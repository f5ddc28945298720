/* What the replay gives the SLOG2 exporter is what a strict, separate reader finds in its file. */
#include <signal.h>
#include <stdlib.h>

#include "tests/unit/recording.h"
#include "tools/export/selection.h"
#include "tools/export/slog2/limits.h"

#define FILE_NAME "trace.slog2"

enum { RANKS = 4, ROUNDS = 70, ROUND_NS = 4000, TICK_NS = 4, MOST_DEPTH = 6, SEEDS = 2 };

static const struct slog2_limits small_leaves = {1000, 1000, G_MAXINT32, {G_MAXUINT, G_MAXUINT}};

/* Stands before the exporter, and lists what passes as the reader does, but for states' details. */
struct witness {
    struct sink sink, *behind;
    const struct run *run;
    GPtrArray *lines, *open_names[MOCK_RANKS];
    gint64 latest;
    guint late;
};

struct conversion {
    char *given, *remarks;
    guint late;
};

static void clear_conversion(struct conversion *conversion)
{
    g_free(conversion->given);
    g_free(conversion->remarks);
}

typedef struct conversion Conversion;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Conversion, clear_conversion)

#define NOTE(witness, ...) g_ptr_array_add((witness)->lines, g_strdup_printf(__VA_ARGS__))

static void enter(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *sent, guint count)
{
    struct witness *witness = (struct witness *)sink;

    g_ptr_array_add(witness->open_names[thread->index],
                    g_strconcat(run_region(witness->run, call->region)->name,
                                export_form_suffixes[call->form], NULL));
    witness->behind->enter(witness->behind, thread, call, sent, count);
}

static void leave(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *received, guint count)
{
    struct witness *witness = (struct witness *)sink;
    GPtrArray *names = witness->open_names[thread->index];
    g_autofree char *name = g_ptr_array_remove_index(names, names->len - 1);

    NOTE(witness, "state|%u|%u|%ld|%ld|%s", thread->index, thread->index, call->start, call->end,
         name);
    for (guint i = 0; i < count; i++)
        NOTE(witness, "arrow|%u|%u|%ld|%ld|message|%ld|%lu", received[i]->sender->index,
             thread->index, received[i]->sent_at, call->end, received[i]->tag, received[i]->bytes);
    witness->late += call->end < witness->latest;
    witness->latest = MAX(witness->latest, call->end);
    witness->behind->leave(witness->behind, thread, call, received, count);
}

static void value(struct sink *sink, const struct thread *thread, const struct call *call)
{
    struct witness *witness = (struct witness *)sink;

    NOTE(witness, "event|%u|%ld|%ld|%s|%.1f", thread->index, call->start, call->start,
         run_counter(witness->run, call->counter)->name, call->value);
    witness->behind->value(witness->behind, thread, call);
}

static int by_text(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

/* Takes the array. */
static char *sorted_text(GPtrArray *lines)
{
    g_ptr_array_sort(lines, by_text);
    g_ptr_array_add(lines, NULL);

    g_auto(GStrv) texts = (char **)g_ptr_array_free(lines, FALSE);

    return g_strjoinv("\n", texts);
}

static struct conversion convert(const struct slog2_limits *limits, struct export_options options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Run) run = open_results();
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func(g_free);
    struct export export = {run, &options, FILE_NAME, ".", g_ptr_array_new(), .outputs = outputs};
    struct witness witness = {{enter, leave, value, NULL, 0},
                              slog2_begin_within(&export, limits, &error),
                              run,
                              .lines = g_ptr_array_new()};
    struct selection *selection = selection_new(&export, false, &witness.sink);
    struct sink *first = selection ? (struct sink *)selection : &witness.sink;

    assert_true(run->lines->len <= MOCK_RANKS);
    for (guint i = 0; i < MOCK_RANKS; i++)
        witness.open_names[i] = g_ptr_array_new();
    assert_true(replay_run(run, &(struct replay){.sinks = &first, .sink_count = 1}, &error));
    if (selection)
        assert_true(selection_end(selection, NULL));
    assert_true(exporter_slog2.end(witness.behind, false, &error));
    assert_true(output_close(outputs->pdata[0], &error));
    for (guint i = 0; i < MOCK_RANKS; i++)
        g_ptr_array_unref(witness.open_names[i]);
    return (struct conversion){sorted_text(witness.lines), sorted_text(export.remarks),
                               witness.late};
}

static char *read_file(const char *how)
{
    static const char reader[] = SOURCE_DIR "/tests/system/readers/slog2.py";
    const char *command[] = {"python3", "-B", reader, how, FILE_NAME, NULL};
    char *text = NULL;
    int status = -1;

    g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &text, NULL,
                 &status, NULL);
    assert_int_equal(status, 0);
    return text;
}

/* The drawables in `text`, in the witness's form. */
static char *drawables_of(char *text)
{
    GPtrArray *lines = g_ptr_array_new();

    for (char *rest = NULL, *line = strtok_r(text, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        if (g_str_has_prefix(line, "state|"))
            *strrchr(line, '|') = '\0';
        if (line[0] != '{')
            g_ptr_array_add(lines, g_strdup(line));
    }
    return sorted_text(lines);
}

/* Returns the depth of the tree. */
static long assert_file_has(const char *how, const char *given)
{
    g_autofree char *text = read_file(how);
    long depth = strtol(text + strlen("{\"depth\":"), NULL, 10);
    g_autofree char *found = drawables_of(text);

    assert_string_equal(found, given);
    return depth;
}

struct walker {
    GRand *random;
    gint64 time;
    int depth;
};

/* Often no time at all, so that states share their starts and ends. */
static gint64 step(struct walker *walker)
{
    gint64 ticks = g_rand_int_range(walker->random, -10, 15);

    return walker->time += TICK_NS * MAX(ticks, 0);
}

static void make_call(struct walker *walker, struct mock_call call)
{
    call.start = step(walker);
    call.end = step(walker);
    mock_call(call);
}

static void wander(struct walker *walker)
{
    static const char *const names[] = {"solve", "assemble", "refine"};

    for (int i = 0; i < 10; i++) {
        const char *name = names[g_rand_int_range(walker->random, 0, G_N_ELEMENTS(names))];
        int choice = g_rand_int_range(walker->random, 0, 6);

        if (choice < 2 && walker->depth < MOST_DEPTH) {
            walker->depth++;
            mock_scope_enter(step(walker), "user", name);
        } else if (choice < 4 && walker->depth > 0) {
            walker->depth--;
            mock_scope_leave(step(walker));
        } else if (choice == 4) {
            mock_value(step(walker), name, g_rand_int_range(walker->random, -9, 9) + 0.5, false);
        } else {
            make_call(walker, (struct mock_call){.region = MOCK_TEST, .peer = TAUT_NO_PEER});
        }
    }
}

/* Rank 1 once receives what nobody sent, and so comes late; the last rank is killed in a call. */
static void random_program(int rank, void *data)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(*(guint32 *)data * RANKS + (guint32)rank);
    struct walker walker = {random, 0, 0};

    for (int round = 0; round < ROUNDS; round++) {
        int distance = 1 + round % (RANKS - 1);
        struct mock_call send = {.region = MOCK_SEND, .communicator = 1, .tag = round}, receive;

        send.peer = (rank + distance) % RANKS;
        send.bytes = (guint64)1 << round % 40;
        receive = send;
        receive.region = MOCK_RECV;
        receive.peer = (rank + RANKS - distance) % RANKS;
        walker.time = (gint64)round * ROUND_NS;
        wander(&walker);
        make_call(&walker, send);
        walker.time += ROUND_NS / 2;
        make_call(&walker, receive);
        receive.communicator = 2;
        if (rank == 1 && round == ROUNDS * 3 / 4)
            make_call(&walker, receive);
    }
    mock_finalize(walker.time);
    if (rank == RANKS - 1) {
        mock_enter(
            &(struct mock_call){walker.time, walker.time, MOCK_BARRIER, .peer = TAUT_NO_PEER});
        raise(SIGKILL);
    }
}

static void record_random_program(guint32 seed)
{
    record(&(struct recording){RANKS, random_program, &seed, .elapsed = (gint64)ROUNDS * ROUND_NS});
}

static void a_deep_tree_holds_every_drawable(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        record_random_program(seed);

        g_auto(Conversion) conversion = convert(&small_leaves, (struct export_options){0});

        assert_string_equal(conversion.remarks, "");
        assert_holds(conversion.given, "MPI_Barrier (unfinished)");
        assert_true(conversion.late > 0);
        assert_true(assert_file_has("list", conversion.given) >= 6);
    }
}

static void a_window_holds_its_part(G_GNUC_UNUSED void **state)
{
    record_random_program(SEEDS);

    struct export_options window = {.from = 30001, .until = 90001, .shortest = 8};
    g_auto(Conversion) part = convert(&small_leaves, window);

    assert_holds(part.given, "|30001|");
    assert_true(assert_file_has("list", part.given) >= 3);

    g_auto(Conversion) none = convert(&small_leaves, (struct export_options){.from = 1000000000});

    assert_string_equal(none.given, "");
    assert_int_equal(assert_file_has("list", ""), 0);
}

static void trimmed_previews_are_remarked_and_cost_no_drawable(G_GNUC_UNUSED void **state)
{
    struct slog2_limits limits = {8000, 8000, G_MAXINT32, {5, 7}};

    record_random_program(SEEDS);

    g_auto(Conversion) conversion = convert(&limits, (struct export_options){0});

    assert_holds(conversion.remarks, "previews show only the busiest");
    assert_file_has("trimmed", conversion.given);
}

static void ten_calls_at_once(G_GNUC_UNUSED int rank, G_GNUC_UNUSED void *data)
{
    for (int i = 0; i < 10; i++)
        mock_call((struct mock_call){8, 8, MOCK_BARRIER, .peer = TAUT_NO_PEER});
    mock_finalize(8);
}

static void what_overfills_a_node_is_counted(G_GNUC_UNUSED void **state)
{
    struct slog2_limits limits = {40, 40, 250, {G_MAXUINT, G_MAXUINT}};

    record(&(struct recording){1, ten_calls_at_once, .elapsed = 8});

    g_auto(Conversion) conversion = convert(&limits, (struct export_options){0});
    g_autofree char *facts = read_file("facts");

    assert_holds(conversion.remarks, "left out: 3,");
    assert_holds(facts, "\"states\": 7,");
}

static void telling_program(G_GNUC_UNUSED int rank, G_GNUC_UNUSED void *data)
{
    mock_scope_enter(9000100, "user", "<HTML><b>bold");
    mock_call(
        (struct mock_call){9000200, 9000300, MOCK_SEND, 1, 1, 0, (guint64)5 << 32, G_MAXINT32});
    mock_call(
        (struct mock_call){9000400, 9000500, MOCK_RECV, 2, 1, 0, (guint64)5 << 32, G_MAXINT32});
    for (gint64 time = 9000600; time <= 9000732; time += 44)
        mock_call((struct mock_call){time, time + 40, time == 9000644 ? MOCK_IPROBE : MOCK_TEST,
                                     .peer = TAUT_NO_PEER});
    mock_call((struct mock_call){9001000, 9001100, MOCK_HOSTILE, .peer = TAUT_NO_PEER});
    mock_value(9001200, "größe", 1e300, false);
    mock_finalize(9001200);
    raise(SIGKILL);
}

static void a_click_shows_exact_details(G_GNUC_UNUSED void **state)
{
    record(&(struct recording){1, telling_program, .elapsed = 9002000});

    g_auto(Conversion) conversion = convert(&small_leaves, (struct export_options){0});
    g_autofree char *text = read_file("list");

    assert_holds(text,
                 "state|0|0|9000200|9000300|MPI_Send|peer=0 tag=2147483647 bytes=21474836480\n");
    assert_string_equal(conversion.remarks, "");
    assert_holds(text, "arrow|0|0|9000200|9000500|message|2147483647|21474836480\n");
    assert_holds(text, "|9000772|MPI_Iprobe (polling)|polling_ns=120 MPI_Iprobe=1 MPI_Test=2\n");
    assert_holds(text, "event|0|9001200|9001200|größe|1e+300\n");
    assert_holds(text, "|< HTML><b>bold|unfinished\n");
    assert_holds(text, "state|0|0|9001000|9001100|=a,\"b\"");
}

/* The runtime keeps names short, but another tool's need not be. */
static void long_texts_are_cut_between_characters(G_GNUC_UNUSED void **state)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) name = g_string_new(NULL);

    record(&(struct recording){1, telling_program, .elapsed = 9002000});

    g_autoptr(Run) run = open_results();

    while (name->len < 40000)
        g_string_append(name, "€");
    for (guint i = 0; i < run->regions->len; i++) {
        struct region *region = run->regions->pdata[i];

        if (strcmp(region->name, "MPI_Test") == 0 || strcmp(region->name, "MPI_Send") == 0) {
            g_free(region->name);
            region->name = g_strdup(name->str);
        }
    }

    g_autoptr(GArray) files = export_run(run, (char *[]){"slog2", NULL}, ".",
                                         &(struct export_options){0}, &(struct replay){0}, &error);
    g_autofree char *text = read_file("list");

    assert_string_equal(g_array_index(files, struct exported, 0).remark,
                        "names cut to 32,767 bytes: 2; details of calls cut to 32,765 bytes: 1");
    g_string_append(g_string_prepend(g_string_truncate(name, 32766), "|9000200|9000300|"),
                    "|peer=0");
    assert_holds(text, name->str);
}

static void many_lines_open_in_blocks(G_GNUC_UNUSED void **state)
{
    enum { LINES = 300 };
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) nothing = g_ptr_array_new(), lines = g_ptr_array_new();
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func(g_free);
    g_autofree struct process *processes = g_new0(struct process, LINES);
    g_autofree struct thread *threads = g_new0(struct thread, LINES);
    struct run run = {.lines = lines, .regions = nothing, .counters = nothing};
    struct export export = {&run, &(struct export_options){0}, FILE_NAME, ".", .outputs = outputs};

    for (guint i = 0; i < LINES; i++) {
        processes[i] = (struct process){.rank = i / 2 * 4, .number = i % 2};
        threads[i] = (struct thread){.process = &processes[i], .index = i};
        g_ptr_array_add(lines, &threads[i]);
    }
    assert_true(exporter_slog2.end(exporter_slog2.begin(&export, &error), false, &error));
    assert_true(output_close(outputs->pdata[0], &error));

    g_autofree char *facts = read_file("facts");

    assert_holds(facts, "\"maps\": [[\"Blocks of Ranks\", [\"From Rank\", \"Rank*10+Thread\"], ");
    assert_holds(facts, "[0, 280], [0, 281], [32, 320], [32, 321], [32, 360]");
    assert_holds(facts, "[\"Rank\", \"Process\", \"Thread\"], [[0, 0, 0], [0, 1, 0], [4, 0, 0]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_deep_tree_holds_every_drawable),
        cmocka_unit_test(a_window_holds_its_part),
        cmocka_unit_test(trimmed_previews_are_remarked_and_cost_no_drawable),
        cmocka_unit_test(what_overfills_a_node_is_counted),
        cmocka_unit_test(a_click_shows_exact_details),
        cmocka_unit_test(long_texts_are_cut_between_characters),
        cmocka_unit_test(many_lines_open_in_blocks),
    };

    return run_record_tests(tests);
}
