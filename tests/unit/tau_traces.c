#include "tests/unit/tau_traces.h"

#include "tools/tree.h"

#define EPOCH ((guint64)1700000000 * TRACE_TICKS_PER_S)

static const char definitions[] = "12 dynamic_trace_events\n"
                                  "1 TAU_UTILITY 0 \".TAU application \" EntryExit\n"
                                  "2 TAU_USER 0 \"outer \" EntryExit\n"
                                  "3 TAU_USER 0 \"inner \" EntryExit\n"
                                  "4 MPI 0 \"MPI_Waitall()  \" EntryExit\n"
                                  "5 TAUEVENT 0 \"residual\" TriggerValue\n"
                                  "6 TAUEVENT 1 \"cycles\" TriggerValue\n"
                                  "60000 TRACER 0 \"EV_INIT\" none\n"
                                  "60001 TRACER 0 \"FLUSH\" EntryExit\n"
                                  "60003 TRACER 0 \"FLUSH_CLOSE\" none\n"
                                  "60005 TRACER 0 \"WALL_CLOCK\" none\n"
                                  "60007 TAU_MESSAGE -7 \"MESSAGE_SEND\" par\n"
                                  "60008 TAU_MESSAGE -8 \"MESSAGE_RECV\" par\n";

static void add_steps(GArray *records, guint node, guint thread, const struct step *steps)
{
    for (; steps->event; steps++) {
        struct trace_record record = {steps->event, (guint16)node, (guint16)thread,
                                      steps->parameter, EPOCH + steps->time};

        g_array_append_val(records, record);
    }
}

void put_thread(guint node, guint thread, const struct step *steps)
{
    g_autofree char *path = g_strdup_printf(TRACE_DIR "/" TRACE_THREAD_FILE, node, 0, thread);
    g_autofree char *edf_path = g_strdup_printf(TRACE_DIR "/" TRACE_NODE_EDF, node);
    g_autoptr(GArray) records = g_array_new(FALSE, FALSE, sizeof(struct trace_record));

    add_steps(records, node, thread,
              (struct step[]){{0, EDF_ID_INIT, TRACE_INIT_PARAMETER}, ENTER(0, APPLICATION), {0}});
    add_steps(records, node, thread, steps);

    guint64 end = g_array_index(records, struct trace_record, records->len - 1).time - EPOCH;

    add_steps(
        records, node, thread,
        (struct step[]){
            EXIT(end, APPLICATION), {end, EDF_ID_CLOSE, 0}, {end, EDF_ID_WALL_CLOCK, 7}, {0}});
    put_bytes(path, records->data, records->len * sizeof(struct trace_record));
    if (!g_file_test(edf_path, G_FILE_TEST_EXISTS))
        put_file(edf_path, definitions);
}

void begin_trace(void)
{
    tree_remove(TRACE_DIR);
}

GBytes *read_bytes(const char *path)
{
    char *bytes;
    gsize size;

    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    return g_bytes_new_take(bytes, size);
}

void copy_sample(void)
{
    g_autoptr(GPtrArray) paths = tree_list(TRACE_SAMPLE);

    begin_trace();
    for (guint i = 0; i < paths->len; i++) {
        if (g_file_test(paths->pdata[i], G_FILE_TEST_IS_DIR))
            continue;

        g_autofree char *copy = g_strconcat(TRACE_DIR, strrchr(paths->pdata[i], '/'), NULL);
        g_autoptr(GBytes) bytes = read_bytes(paths->pdata[i]);

        put_bytes(copy, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    }
}

struct trace_merge_totals merge_trace(const char *dir)
{
    g_autoptr(GArray) files = trace_files_in(dir);
    g_autoptr(GError) error = NULL;
    g_autoptr(TraceMerge) merge = trace_merge_new(files, (struct trace_merge_options){0}, &error);
    struct output trace, edf;
    struct trace_record batch[7];
    struct trace_merge_totals totals;

    assert_no_error(error);
    assert_true(output_open(&trace, dir, "tau.trc", NULL));
    assert_true(output_open(&edf, dir, "tau.edf", NULL));
    for (gsize count; (count = trace_merge_next(merge, batch, G_N_ELEMENTS(batch)));)
        output_write(&trace, batch, count * sizeof *batch);
    assert_true(trace_merge_end(merge, &edf, &totals, NULL));
    assert_true(output_publish(&trace, NULL) && output_publish(&edf, NULL));
    return totals;
}

char *convert_to(struct run *run, const char *format, struct export_options options)
{
    g_autoptr(GError) error = NULL;

    g_mkdir_with_parents(format, 0700);

    g_autoptr(GArray) files = export_run(run, (char *[]){(char *)format, NULL}, format, &options,
                                         &(struct replay){0}, &error);

    assert_no_error(error);
    return g_strdup(g_array_index(files, struct exported, 0).remark ?: "");
}

/* As TAU's clock would count it. */
static long ticks_of(const struct run *run, gint64 time)
{
    return (run->started_unix % TRACE_NS_PER_TICK + time) / TRACE_NS_PER_TICK;
}

static void list_call(GString *text, const struct run *run, const struct call *call)
{
    const char *name = run_region(run, call->region)->name;
    long start = ticks_of(run, call->start), end = ticks_of(run, call->end);

    if (call->type == CALL_VALUE)
        g_string_append_printf(text, "%ld %s=%.17g", start, run_counter(run, call->counter)->name,
                               call->value);
    else if (call->type == CALL_OPENS)
        g_string_append_printf(text, "%ld %s {", start, name);
    else if (call->type == CALL_CLOSES)
        g_string_append_printf(text, "} %ld", end);
    else
        g_string_append_printf(text, "%ld-%ld %s", start, end, name);
    g_string_append(text, export_form_suffixes[call->form]);
    for (guint i = 0; i < call->operation_count; i++) {
        const struct operation *operation = &call->operations[i];

        if (operation->type == OPERATION_SEND || operation->type == OPERATION_POST)
            g_string_append_printf(text, " %c%d:%ld:%lu",
                                   operation->type == OPERATION_SEND ? '>' : '<', operation->peer,
                                   operation->tag, operation->value);
    }
    g_string_append_c(text, '\n');
}

char *list_thread(const struct run *run, const struct thread *thread)
{
    GString *text = g_string_new(NULL);
    struct decoder decoder;
    guint64 count = 0;

    decoder_init(&decoder, run, thread);
    while (decoder_next(&decoder)) {
        list_call(text, run, &decoder.call);
        count += decoder.call.type != CALL_CLOSES;
    }
    decoder_clear(&decoder);
    assert_int_equal(count, thread->event_count);
    return g_string_free(text, FALSE);
}

static char *list_run(const struct run *run)
{
    GString *text = g_string_new(NULL);

    g_string_append_printf(text, "%ld\n", run->started_unix);
    for (guint i = 0; i < run->lines->len; i++) {
        const struct thread *thread = run->lines->pdata[i];
        const struct process *process = thread->process;
        g_autofree char *calls = list_thread(run, thread);

        g_string_append_printf(text, "%u.%u %ld-%ld whole:%d\n%s", process->rank, thread->number,
                               thread->start, thread->end, thread->is_whole, calls);
        for (guint k = 0; thread == process->main_thread && k < process->metadata->len; k++) {
            const struct attribute *item = &g_array_index(process->metadata, struct attribute, k);

            g_string_append_printf(text, "%s=%s\n", item->key, item->value);
        }
    }
    /* A trace cannot hold a double quote. */
    return g_strdelimit(g_string_free(text, FALSE), "\"", '\'');
}

void assert_lists(const struct run *run, guint thread, const char *expected)
{
    g_autofree char *text = list_thread(run, run->lines->pdata[thread]);

    assert_string_equal(text, expected);
}

void assert_same_runs(const struct run *one, const struct run *other)
{
    g_autofree char *text = list_run(one), *other_text = list_run(other);

    assert_string_equal(text, other_text);
}

void assert_noted(const struct run *run, const char *part)
{
    g_autoptr(GString) notes = g_string_new(NULL);

    for (guint i = 0; i < run->notes->len; i++)
        g_string_append_printf(notes, "%s\n", (const char *)run->notes->pdata[i]);
    assert_holds(notes->str, part);
}
