/* Random programs, written by any number of parts, against the same written by one process. */
#include <stdio.h>
#include <string.h>

#include "runtime/core/process.h"
#include "tools/export/cues.h"
#include "tools/finish/job_size.h"
#include "tools/tree.h"

#include "tests/unit/recording.h"
#include "tests/unit/vandal.h"

enum { PROGRAMS = 16, STEPS = 600, STEP_NS = 1000, CALL_NS = 100, MOST_PENDING = 6, DEEPEST = 3 };

struct program {
    guint32 seed;
    int ranks;
};

struct player {
    gint64 time;
    struct mock_request pending[MOST_PENDING];
    guint pending_count, depth;
};

static struct mock_call next_call(struct player *player, enum mock_region region, int peer, int tag)
{
    player->time += 2L * CALL_NS;
    return (struct mock_call){
        player->time, player->time + CALL_NS, region, 0, TAUT_COMMUNICATOR_WORLD, peer, 8, tag};
}

static void wait_for_all(struct player *player)
{
    struct mock_call wait = next_call(player, MOCK_WAITALL, TAUT_NO_PEER, 0);

    mock_enter(&wait);
    for (guint i = 0; i < player->pending_count; i++)
        mock_complete(&player->pending[i]);
    mock_leave(&wait);
    player->pending_count = 0;
}

static void transfer(struct player *player, enum mock_region region, int peer, int tag)
{
    if (region == MOCK_SEND || region == MOCK_RECV) {
        mock_call(next_call(player, region, peer, tag));
        return;
    }

    struct mock_request *request = &player->pending[player->pending_count++];

    *request = (struct mock_request){next_call(player, region, peer, tag), .source = peer,
                                     .tag = tag, .bytes = 8};
    mock_start(request);
    if (player->pending_count == MOST_PENDING)
        wait_for_all(player);
}

static void do_something_else(struct player *player, int choice)
{
    gint64 time = player->time += 2L * CALL_NS;

    if (choice == 0 && player->depth < DEEPEST)
        mock_scope_enter(time, "user", player->depth++ ? "inner" : "outer");
    else if (choice == 1 && player->depth && player->depth--)
        mock_scope_leave(time);
    else if (choice == 2)
        mock_value(time, time % 3 ? "heat" : "cold", (double)time / 7, false);
    else if (choice == 3)
        mock_category(time, time % 3 ? "cleaning" : NULL);
    else if (choice == 4)
        mock_end_chunk();
    else
        mock_call(next_call(player, MOCK_TEST, TAUT_NO_PEER, 0));
}

/* Every rank draws the same numbers. A late sender's message seems to arrive before it leaves. */
static void perform(int rank, void *data)
{
    const struct program *program = data;
    g_autoptr(GRand) random = g_rand_new_with_seed(program->seed);
    struct taut_communicator_block world = {TAUT_COMMUNICATOR_WORLD, .rank = rank,
                                            .size = program->ranks};
    struct player player = {0};

    taut_process_define(TAUT_BLOCK_COMMUNICATOR, &world, sizeof world, "world", strlen("world"));
    for (gint64 step = 1; step <= STEPS; step++) {
        int from = g_rand_int_range(random, 0, program->ranks);
        int to = g_rand_int_range(random, 0, program->ranks), tag = g_rand_int_range(random, 0, 3);
        int style = g_rand_int_range(random, 0, 64), choice = g_rand_int_range(random, 0, 7);
        bool is_late = style < 4 && rank == from && rank != to;

        player.time = MAX(player.time,
                          step * 4 * STEP_NS + (is_late || rank != from) * STEP_NS * (1 + is_late));
        if (rank == from)
            transfer(&player, style & 1 ? MOCK_ISEND : MOCK_SEND, to, tag);
        if (rank == to) {
            transfer(&player, style & 2 ? MOCK_IRECV : MOCK_RECV, from, tag);
            do_something_else(&player, choice);
        }
    }
    wait_for_all(&player);
    mock_finalize(player.time + STEP_NS);
}

/* Every other one has gaps. */
static struct run *open_program(guint32 seed)
{
    struct program program = {seed, 2 + (int)seed % (MOCK_RANKS - 1)};

    assert_int_equal(record(&(struct recording){program.ranks, perform, &program, .probes = 2,
                                                .elapsed = (STEPS + 9L) * 4 * STEP_NS}),
                     0);

    g_autoptr(GArray) chunks = blocks_of(1, TAUT_BLOCK_EVENTS);

    if (seed % 2 && chunks->len > 2)
        erase_block(1, &g_array_index(chunks, struct block_scan, chunks->len / 2));
    return open_results();
}

static guint crew_size_for(guint32 seed)
{
    return 2 + seed * 5 % MOCK_RANKS;
}

static guint parts_written;

static bool work_backwards(const struct export_part *parts, GError **error)
{
    for (struct export_part part = *parts; part.number < part.count; part.number++) {
        struct export_part own = part;

        own.number = part.count - 1 - part.number;
        parts_written += part.round == 0;
        if (!export_write_part(&own, error))
            return false;
    }
    return true;
}

static bool refuse(G_GNUC_UNUSED const struct export_part *parts, GError **error)
{
    g_set_error_literal(error, TAUT_ERROR, TAUT_ERROR_FAILED, "no nodes");
    return false;
}

static bool pretend(G_GNUC_UNUSED const struct export_part *parts, G_GNUC_UNUSED GError **error)
{
    return true;
}

/* Returns the remark, or else the error. */
static char *convert(struct run *run, const char *format, const char *dir, const struct crew *crew,
                     guint64 viewer_calls)
{
    const struct export_options options = {viewer_calls, .crew = crew};
    g_autoptr(GError) error = NULL;

    tree_remove(dir);
    g_mkdir_with_parents(dir, 0700);
    parts_written = 0;

    g_autoptr(GArray) files = export_run(run, (char *[]){(char *)format, NULL}, dir, &options,
                                         &(struct replay){.is_hasty = run->rank_count % 2}, &error);

    return g_strdup(files ? g_array_index(files, struct exported, 0).remark ?: "" : error->message);
}

static void assert_same_file(const char *name)
{
    g_autofree char *one = g_strconcat("one/", name, NULL),
                    *many = g_strconcat("many/", name, NULL);
    g_autofree char *expected = NULL, *found = NULL;
    gsize expected_size, found_size;

    assert_true(g_file_get_contents(one, &expected, &expected_size, NULL));
    assert_true(g_file_get_contents(many, &found, &found_size, NULL));
    assert_int_equal(found_size, expected_size);
    assert_memory_equal(found, expected, found_size);
}

static guint count_entries(const char *dir)
{
    g_autoptr(GPtrArray) entries = tree_list(dir);

    return entries->len;
}

static void otf2_has_the_same_bytes(struct run *run, guint size)
{
    g_autofree char *alone = convert(run, "otf2", "one", NULL, 0);
    g_autofree char *shared = convert(run, "otf2", "many", &(struct crew){size, work_backwards}, 0);
    g_autoptr(GPtrArray) files = tree_list("one/otf2/traces");

    assert_string_equal(shared, alone);
    assert_in_range(parts_written, 2, size);
    assert_int_equal(files->len, 2 * run->lines->len);
    assert_int_equal(count_entries("many/otf2/traces"), files->len);
    assert_int_equal(count_entries("many"), 1);
    assert_same_file("otf2/traces.def");
    for (guint i = 0; i < files->len; i++)
        assert_same_file((const char *)files->pdata[i] + strlen("one/"));
}

/* All that Perfetto's packets are made from, as a text for each part. */
struct diary {
    struct sink sink;
    const guint *part_of;
    GString *texts[MOCK_RANKS];
};

static void write_down(struct sink *sink, const struct thread *thread, const char *text,
                       struct message *const *messages, guint count)
{
    struct diary *diary = (struct diary *)sink;
    GString **all = &diary->texts[diary->part_of[thread->process->index]];

    *all = *all ?: g_string_new(NULL);
    g_string_append_printf(*all, "\n%u %s", thread->index, text);
    for (guint i = 0; i < count; i++)
        g_string_append_printf(*all, " #%lu", messages[i]->id);
}

static void note_enter(struct sink *sink, const struct thread *thread, const struct call *call,
                       struct message *const *sent, guint count)
{
    char text[200];

    snprintf(text, sizeof text, "enter %ld %u %d %lu %ld %u", call->start, export_label(call),
             call->peer, call->bytes, call->detail,
             call->form == CALL_POLLING ? call->poll_count : 0);
    write_down(sink, thread, text, sent, count);
}

static void note_leave(struct sink *sink, const struct thread *thread, const struct call *call,
                       struct message *const *received, guint count)
{
    char text[200];

    snprintf(text, sizeof text, "leave %ld %u", call->end, call->region);
    write_down(sink, thread, text, received, count);
}

static void note_value(struct sink *sink, const struct thread *thread, const struct call *call)
{
    char text[200];

    snprintf(text, sizeof text, "value %ld %u %a", call->start, call->counter, call->value);
    write_down(sink, thread, text, NULL, 0);
}

static struct replay_totals cues_repeat_the_replay(struct run *run, guint size)
{
    struct export export = {run, .parts = parts_new(run, &(struct crew){.size = size}, "", ".")};
    struct diary truth = {{note_enter, note_leave, note_value, NULL, 0},
                          .part_of = export.parts->of_process};
    struct diary repeated = truth;
    struct sink *cues = cues_begin(&export, CUES_WITH_IDS, NULL);
    struct replay replay = {.sinks = (struct sink *[]){&truth.sink, cues}, .sink_count = 2};

    assert_true(replay_run(run, &replay, NULL));
    assert_true(cues_end(cues, NULL));
    for (struct export_part part = export.parts->all; part.number < part.count; part.number++) {
        g_autoptr(Run) own = open_results();

        assert_true(cues_play(own, &part, &repeated.sink, NULL));
        assert_string_equal(repeated.texts[part.number]->str, truth.texts[part.number]->str);
        g_string_free(repeated.texts[part.number], TRUE);
        g_string_free(truth.texts[part.number], TRUE);
    }
    parts_free(export.parts);
    return replay.totals;
}

static void parts_give_what_one_process_does(G_GNUC_UNUSED void **state)
{
    guint64 stretched = 0, paired = 0, sends = 0;

    for (guint32 seed = 0; seed < PROGRAMS; seed++) {
        g_autoptr(Run) run = open_program(seed);
        struct replay_totals totals = cues_repeat_the_replay(run, crew_size_for(seed));

        stretched += totals.stretched;
        paired += totals.paired;
        sends += totals.sends;
        if (!exporter_otf2.absence)
            otf2_has_the_same_bytes(run, crew_size_for(seed));
    }
    assert_true(stretched > PROGRAMS);
    assert_in_range(paired, sends / 2, sends - 1);
}

static void a_thinned_file_is_written_by_one(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = open_program(2);
    g_autofree char *alone = convert(run, "perfetto", "one", NULL, 500);
    g_autofree char *shared = convert(run, "perfetto", "many", &(struct crew){3, refuse}, 500);

    assert_holds(shared, "thinned to 4");
    assert_string_equal(shared, alone);
    assert_same_file("trace.pftrace");
}

static void a_part_that_fails_or_is_missing_leaves_no_file(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = open_program(2);

    for (const char *const *format = export_names(); *format; format++) {
        if (!export_find(*format, NULL)->write_part)
            continue;

        g_autofree char *refused =
            convert(run, *format, "many", &(struct crew){3, refuse}, G_MAXUINT64);

        assert_string_equal(refused, "no nodes");
        assert_int_equal(count_entries("many"), 0);

        g_autofree char *missed =
            convert(run, *format, "many", &(struct crew){3, pretend}, G_MAXUINT64);

        assert_holds(missed, "No such file");
        assert_int_equal(count_entries("many"), 0);
    }
}

static void a_part_refuses_a_record_that_has_changed(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = open_program(2);

    run->event_count++;

    g_autofree char *complaint =
        convert(run, "perfetto", "many", &(struct crew){2, work_backwards}, G_MAXUINT64);

    assert_holds(complaint, "changed while it was being read");
}

static void the_job_grows_with_the_trace(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = open_program(2);
    g_autoptr(Experiment) experiment = experiment_new();
    struct job_size small = job_size_for(run, experiment);

    run->event_count = 600L * 1000 * 1000;
    assert_int_equal(small.nodes, 1);
    assert_int_equal(job_size_for(run, experiment).nodes, 1);
    assert_int_equal(job_size_for(run, experiment).minutes, small.minutes + 20);
    experiment->viewer_calls = EXPERIMENT_UNLIMITED;
    assert_int_equal(job_size_for(run, experiment).nodes, MIN(3, run->nodes->len));
    run->event_count *= 100;
    assert_int_equal(job_size_for(run, experiment).nodes, run->nodes->len);

    assert_int_equal(job_size_read_limit("infinite"), G_MAXUINT);
    assert_int_equal(job_size_read_limit("5:30"), 5);
    assert_int_equal(job_size_read_limit("2:30:00"), 150);
    assert_int_equal(job_size_read_limit("1-00:10:00"), 1450);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_give_what_one_process_does),
        cmocka_unit_test(a_thinned_file_is_written_by_one),
        cmocka_unit_test(a_part_that_fails_or_is_missing_leaves_no_file),
        cmocka_unit_test(a_part_refuses_a_record_that_has_changed),
        cmocka_unit_test(the_job_grows_with_the_trace),
    };

    return run_record_tests(tests);
}
