/* Windows and minimum durations, Chrome JSON and folded stacks, on random nested programs. */
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/unit/recording.h"
#include "tools/export/selection.h"
#include "tools/read/rows.h"

enum { SEEDS = 6, CHOICES = 40, STEPS = 400, STEP = 1000, DEEPEST = 6, LENGTH = STEPS * STEP };

/* In each step a rank opens or closes a scope or gives a value; then rank 0 sends to rank 1. */
static void nested_program(int rank, void *data)
{
    static const char *const names[] = {"solve", "a;b \"c\" \\ \xc3\xa9", "io"};
    g_autoptr(GRand) random = g_rand_new_with_seed(*(guint32 *)data * 2 + (guint32)rank);
    int depth = 0;

    for (gint64 time = 0; time < LENGTH; time += STEP) {
        int choice = g_rand_int_range(random, 0, 5), length = 4 * g_rand_int_range(random, 0, 100);

        if (choice < 2 && depth < DEEPEST && ++depth)
            mock_scope_enter(time, "user", names[g_rand_int_range(random, 0, 3)]);
        else if (choice < 4 && depth > 0 && depth--)
            mock_scope_leave(time);
        else
            mock_value(time, "residual", time % 7 ? (double)time / 8 - 1000 : INFINITY, false);
        mock_call((struct mock_call){time + 4, time + 4 + length, rank ? MOCK_RECV : MOCK_SEND,
                                     .communicator = 1, !rank, 8, 0});
    }
    while (depth--)
        mock_scope_leave(LENGTH);
    mock_finalize(LENGTH);
}

static struct run *record_nested(guint32 seed)
{
    assert_int_equal(record(&(struct recording){2, nested_program, &seed, .elapsed = LENGTH}), 0);
    return open_results();
}

struct bar {
    gint64 start, end;
    guint64 sent, received; /* the message's id, or 0 */
    guint32 region;
};

/* What a sink was given. Each line's bars are in the order of their beginning. */
struct picture {
    struct sink sink;
    GArray *bars[2], *open[2], *readings;
};

static void enter(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *sent, guint count)
{
    struct picture *picture = (struct picture *)sink;
    struct bar bar = {call->start, -1, count ? sent[0]->id : 0, 0, call->region};

    g_array_append_val(picture->open[thread->index], picture->bars[thread->index]->len);
    g_array_append_val(picture->bars[thread->index], bar);
}

static void leave(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *received, guint count)
{
    struct picture *picture = (struct picture *)sink;
    GArray *open = picture->open[thread->index];

    assert_true(open->len > 0);

    struct bar *bar = &g_array_index(picture->bars[thread->index], struct bar,
                                     g_array_index(open, guint, open->len - 1));

    assert_int_equal(bar->region, call->region);
    bar->end = call->end;
    bar->received = count ? received[0]->id : 0;
    g_array_set_size(open, open->len - 1);
}

static void value(struct sink *sink, G_GNUC_UNUSED const struct thread *thread,
                  const struct call *call)
{
    g_array_append_val(((struct picture *)sink)->readings, call->start);
}

static struct picture picture_of(struct run *run, const struct export_options *options)
{
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    struct picture picture = {{enter, leave, value, NULL, 0},
                              .readings = g_array_new(FALSE, FALSE, sizeof(gint64))};
    struct export export = {run, options, .remarks = remarks};

    for (int line = 0; line < 2; line++) {
        picture.bars[line] = g_array_new(FALSE, FALSE, sizeof(struct bar));
        picture.open[line] = g_array_new(FALSE, FALSE, sizeof(guint));
    }

    struct selection *selection = selection_new(&export, options->viewer_calls, &picture.sink);
    struct sink *sink = selection ? (struct sink *)selection : &picture.sink;

    assert_true(replay_run(run, &(struct replay){.sinks = &sink, .sink_count = 1}, NULL));
    if (selection)
        assert_true(selection_end(selection, NULL));
    g_free(export.thinning);
    assert_int_equal(picture.open[0]->len + picture.open[1]->len, 0);
    return picture;
}

static void picture_clear(struct picture *picture)
{
    for (int line = 0; line < 2; line++) {
        g_array_unref(picture->bars[line]);
        g_array_unref(picture->open[line]);
    }
    g_array_unref(picture->readings);
}

static void check_choice(const struct picture *whole, const struct picture *part,
                         const struct export_options *options)
{
    gint64 from = options->from, until = options->until ? options->until : G_MAXINT64;
    bool is_sent[STEPS + 1] = {false};
    guint readings = 0;

    for (int line = 0; line < 2; line++) {
        guint count = 0;

        for (guint i = 0; i < whole->bars[line]->len; i++) {
            const struct bar *bar = &g_array_index(whole->bars[line], struct bar, i);

            if (bar->end - bar->start < options->shortest || bar->end < from || bar->start > until)
                continue;
            assert_true(count < part->bars[line]->len);

            const struct bar *shown = &g_array_index(part->bars[line], struct bar, count++);

            is_sent[bar->sent] = bar->start >= from && !options->omits_messages;
            assert_int_equal(shown->region, bar->region);
            assert_int_equal(shown->start, MAX(bar->start, from));
            assert_int_equal(shown->end, MIN(bar->end, until));
            assert_int_equal(shown->sent, is_sent[bar->sent] ? bar->sent : 0);
            assert_int_equal(shown->received,
                             is_sent[bar->received] && bar->end <= until ? bar->received : 0);
        }
        assert_int_equal(count, part->bars[line]->len);
    }
    for (guint i = 0; i < whole->readings->len; i++)
        readings += g_array_index(whole->readings, gint64, i) >= from &&
                    g_array_index(whole->readings, gint64, i) <= until;
    assert_int_equal(part->readings->len, options->omits_values ? 0 : readings);
}

static void a_selection_is_the_whole_cut_to_size(void **state)
{
    (void)state;
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        g_autoptr(Run) run = record_nested(seed);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct picture whole = picture_of(run, &(struct export_options){0});

        assert_true(whole.bars[0]->len > STEPS && whole.readings->len > 0);
        for (int choice = 0; choice < CHOICES; choice++) {
            gint64 from = choice & 1 ? g_rand_int_range(random, 0, LENGTH) : 0;
            const struct export_options options = {
                .from = from,
                .until = choice & 2 ? from + g_rand_int_range(random, 1, LENGTH / 4) : 0,
                .shortest = choice & 4 ? g_rand_int_range(random, 1, choice & 8 ? 9000 : 400) : 0,
                .omits_messages = choice % 11 == 0,
                .omits_values = choice % 13 == 0,
            };
            struct picture part = picture_of(run, &options);

            check_choice(&whole, &part, &options);
            picture_clear(&part);
        }
        picture_clear(&whole);
    }
}

static void thinning_keeps_scopes_nested_and_within_the_limit(void **state)
{
    (void)state;
    g_autoptr(Run) run = record_nested(SEEDS);

    for (guint64 limit = 1; limit < STEPS; limit *= 3) {
        struct picture part =
            picture_of(run, &(struct export_options){.viewer_calls = limit, .from = LENGTH / 8});

        assert_in_range(part.bars[0]->len + part.bars[1]->len, 1, limit);
        picture_clear(&part);
    }
}

static void write_format(struct run *run, const char *format)
{
    const struct export_options options = {.viewer_calls = EXPERIMENT_UNLIMITED};
    g_autoptr(GArray) files =
        export_run(run, (char *[]){(char *)format, NULL}, ".", &options, &(struct replay){0}, NULL);

    assert_non_null(files);
}

static void chrome_json_holds_every_bar_and_arrow(void **state)
{
    (void)state;
    g_autoptr(Run) run = record_nested(SEEDS + 1);
    struct picture whole = picture_of(run, &(struct export_options){0});
    guint counts[128] = {0}, begun[2] = {0}, finite = 0;
    json_t *event;
    size_t index;

    write_format(run, "chrome");

    json_t *root = json_load_file("trace.json", JSON_REJECT_DUPLICATES, NULL);

    json_array_foreach(json_object_get(root, "traceEvents"), index, event)
    {
        const char *phase = json_string_value(json_object_get(event, "ph"));
        json_int_t line = json_integer_value(json_object_get(event, "tid")) - 1;
        gint64 time = llround(json_number_value(json_object_get(event, "ts")) * 1000);
        json_t *reading = json_object_get(json_object_get(event, "args"), "value");

        counts[(guchar)*phase]++;
        if (*phase == 'C')
            assert_true(json_number_value(reading) == (double)time / 8 - 1000);
        if (*phase != 'B')
            continue;

        const struct bar *bar = &g_array_index(whole.bars[line], struct bar, begun[line]++);

        assert_int_equal(time, bar->start);
        assert_string_equal(json_string_value(json_object_get(event, "name")),
                            run_region(run, bar->region)->name);
    }
    for (guint i = 0; i < whole.readings->len; i++)
        finite += g_array_index(whole.readings, gint64, i) % 7 != 0;
    assert_int_equal(counts['B'], whole.bars[0]->len + whole.bars[1]->len);
    assert_int_equal(counts['E'], counts['B']);
    assert_int_equal(counts['C'], finite);
    assert_true(counts['s'] == STEPS && counts['f'] == STEPS);
    json_decref(root);
    picture_clear(&whole);
}

static void folded_stacks_count_each_moment_once(void **state)
{
    (void)state;
    g_autoptr(Run) run = record_nested(SEEDS + 2);
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    gint64 total = 0, lives = 0;

    write_format(run, "folded");

    g_autofree char *text = read_text("stacks.folded");
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);

    assert_holds(text, ";solve;a:b \"c\" \\ \xc3\xa9;MPI_Send ");
    for (char **line = lines; *line; line++) {
        char *number = strrchr(*line, ' ');

        *number++ = '\0';
        total += g_ascii_strtoll(number, NULL, 10);
        assert_true(g_hash_table_add(paths, *line));
    }
    for (guint i = 0; i < run->threads->len; i++) {
        const struct thread *thread = run->threads->pdata[i];

        lives += thread->end - thread->start;
    }
    assert_int_equal(total, lives);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_selection_is_the_whole_cut_to_size),
        cmocka_unit_test(thinning_keeps_scopes_nested_and_within_the_limit),
        cmocka_unit_test(chrome_json_holds_every_bar_and_arrow),
        cmocka_unit_test(folded_stacks_count_each_moment_once),
    };

    return run_record_tests(tests);
}
