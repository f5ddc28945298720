/*
 * tautrace.N.C.T.trc and events.N.edf. A rank's files need nothing of the other ranks, which may be
 * converted apart.
 */
#include "tools/export/tau_trace/encoder.h"
#include "tools/read/tau/trace_digest.h"
#include "tools/read/tau/trace_files.h"
#include "tools/read/transfers.h"
#include "tools/spill.h"

struct threads {
    struct sink sink;
    struct encoder encoder;
    struct spill *spill;
    struct transfers **transfers; /* by process; NULL once its messages are left out */
    GArray **receives;            /* by line: those of its open call, as struct transfer */
    guint cut_count;
    guint64 cancelled_count;
};

static inline guint8 *room(struct spill_stream *stream)
{
    return spill_room(stream, ENCODER_ROOM);
}

/* The thread's line, ready for records at that time; NULL if it is left out. */
static struct tau_line *line_at(struct threads *threads, const struct thread *thread, gint64 time,
                                struct spill_stream **stream)
{
    struct encoder *encoder = &threads->encoder;
    struct tau_line *line = &encoder->lines[thread->index];

    *stream = spill_stream(threads->spill, thread->index);
    line_move_to(line, encoder_ticks(encoder, time));
    return line->is_left_out ? NULL : line;
}

static void put_transfer(struct threads *threads, const struct tau_line *line,
                         struct spill_stream *stream, const struct transfer *transfer)
{
    spill_commit(stream, put_message(room(stream), &threads->encoder, line,
                                     transfer->type == TRANSFER_SEND ? EDF_ID_SEND : EDF_ID_RECEIVE,
                                     transfer->peer, transfer->tag, transfer->bytes));
}

/* Readers pair by order alone, which is wrong once the trace has missed a message. */
static bool loses_order(const struct thread *thread, const struct call *call)
{
    for (guint i = 0; i < call->operation_count; i++)
        if (call->operations[i].type == OPERATION_LOST_ORDER)
            return true;
    return call->region == REGION_NOT_TRACED && thread->uses_mpi;
}

static void cut_messages(struct threads *threads, const struct process *process)
{
    g_clear_pointer(&threads->transfers[process->index], transfers_free);
    threads->cut_count++;
}

static void follow_messages(struct threads *threads, const struct thread *thread,
                            const struct call *call, struct spill_stream *stream)
{
    guint count;
    const struct transfer *found =
        transfers_follow(threads->transfers[thread->process->index], call, &count);

    for (const struct transfer *transfer = found; transfer < found + count; transfer++) {
        bool is_whole = transfer->stage == TRANSFER_WHOLE;

        if (transfer->type == TRANSFER_SEND && (is_whole || transfer->stage == TRANSFER_BEGUN))
            put_transfer(threads, &threads->encoder.lines[thread->index], stream, transfer);
        else if (transfer->type == TRANSFER_SEND)
            threads->cancelled_count += transfer->stage == TRANSFER_CANCELLED;
        else if (transfer->type == TRANSFER_RECEIVE &&
                 (is_whole || transfer->stage == TRANSFER_DONE))
            g_array_append_vals(threads->receives[thread->index], transfer, 1);
    }
}

static void enter(struct sink *sink, const struct thread *thread, const struct call *call,
                  G_GNUC_UNUSED struct message *const *sent, G_GNUC_UNUSED guint count)
{
    struct threads *threads = (struct threads *)sink;
    struct spill_stream *stream;
    struct tau_line *line = line_at(threads, thread, call->start, &stream);

    if (!line)
        return;
    spill_commit(stream, put_entry(room(stream), &threads->encoder, line, call));
    if (call->type != CALL_LEAF || !threads->transfers[thread->process->index])
        return;
    if (G_UNLIKELY(loses_order(thread, call)))
        cut_messages(threads, thread->process);
    else
        follow_messages(threads, thread, call, stream);
}

static void leave(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *received, guint count)
{
    struct threads *threads = (struct threads *)sink;
    GArray *receives = threads->receives[thread->index];
    struct spill_stream *stream;
    struct tau_line *line = line_at(threads, thread, call->end, &stream);
    gint64 until = threads->encoder.export->options->until;

    if (!line)
        return;
    /* A call that the window cuts receives after it, and perhaps what is only sent after it. */
    if (until && call->end == until && count == 0)
        receives->len = 0;
    for (guint i = 0; i < receives->len; i++)
        put_transfer(threads, line, stream, &g_array_index(receives, struct transfer, i));
    for (guint i = 0; receives->len && i < count; i++)
        encoder_check_order(&threads->encoder, received[i]);
    receives->len = 0;
    spill_commit(stream, put_exit(room(stream), line));
}

static void value(struct sink *sink, const struct thread *thread, const struct call *call)
{
    struct threads *threads = (struct threads *)sink;
    struct spill_stream *stream;
    struct tau_line *line = line_at(threads, thread, call->start, &stream);

    if (line)
        spill_commit(stream, put_value(room(stream), &threads->encoder, line, call));
}

static void follow_processes(struct threads *threads, struct export *export)
{
    const struct export_options *options = export->options;
    const GPtrArray *processes = export->run->processes;
    bool hides_some = options->from || options->shortest;

    threads->transfers = g_new0(struct transfers *, processes->len);
    if (hides_some && !options->omits_messages)
        export_remark(export, "messages are left out, since readers would pair them wrongly; "
                              "the format tau keeps them");
    for (guint i = 0; !hides_some && !options->omits_messages && i < processes->len; i++) {
        const struct process *process = processes->pdata[i];

        threads->transfers[i] = transfers_new();
        if (process->has_unseen_messages)
            cut_messages(threads, process);
    }
}

/* The threads' files beside an imported trace are TAU's originals, of which ours keep less. */
static bool spares_originals(const struct export *export, GError **error)
{
    const struct digest *digest = trace_digest_of(export->run);

    if (!digest)
        return true;

    g_autofree char *dir = g_path_get_dirname(export->stage);
    g_autoptr(GArray) present = trace_files_in(dir);
    const char *source = g_array_index(digest->files, struct trace_file, 0).path;
    g_autofree char *name = g_path_get_basename(source);
    g_autofree char *namesake = g_build_filename(dir, name, NULL);

    return present->len == 0 || trace_files_spare(digest->files, namesake, NULL) ||
           fail(error, "will not replace the threads' traces in %s, the source; write elsewhere",
                dir);
}

static struct sink *begin(struct export *export, GError **error)
{
    if (!spares_originals(export, error))
        return NULL;

    const GPtrArray *lines = export->run->lines;
    struct threads *threads = g_new(struct threads, 1);

    *threads = (struct threads){
        .sink = {enter, leave, value, sink_allows_any, 0},
        .receives = g_new(GArray *, lines->len),
        .spill = spill_new(export->stage, lines->len),
    };
    encoder_init(&threads->encoder, export);
    export_prefetch_lines(export, spill_stream(threads->spill, 0), sizeof(struct spill_stream));
    follow_processes(threads, export);
    for (guint i = 0; i < lines->len; i++) {
        const struct thread *thread = lines->pdata[i];
        struct spill_stream *stream;
        struct tau_line *line =
            line_at(threads, thread, encoder_in_window(&threads->encoder, thread->start), &stream);

        threads->receives[i] = g_array_new(FALSE, FALSE, sizeof(struct transfer));
        if (line)
            spill_commit(stream, put_birth(room(stream), &threads->encoder, line));
    }
    return &threads->sink;
}

static void close_line(struct threads *threads, const struct thread *thread)
{
    struct encoder *encoder = &threads->encoder;
    struct spill_stream *stream;
    struct tau_line *line =
        line_at(threads, thread, encoder_in_window(encoder, thread->end), &stream);

    if (!line)
        return;
    spill_commit(stream, put_death(room(stream), encoder, line));
    if (thread == thread->process->main_thread) {
        g_autoptr(GByteArray) metadata = encoder_metadata(encoder, thread->process);

        spill_write(stream, metadata->data, metadata->len);
    }
    spill_commit(stream, put_closing(room(stream), line));
}

/* The events that one node's records use. */
struct usage {
    const struct edf *edf;
    guint32 *indexes; /* by id: one more than the event's index */
    bool *is_used;    /* by id */
    GArray *events;
};

static void note_usage(struct usage *usage, const guint8 *at, const guint8 *end)
{
    for (; at < end; at += sizeof(struct trace_record)) {
        gint32 id;

        memcpy(&id, at + offsetof(struct trace_record, event), sizeof id);
        if (id > usage->edf->latest_id || usage->is_used[id] || !usage->indexes[id])
            continue;
        usage->is_used[id] = true;
        g_array_append_vals(usage->events, edf_at(usage->edf, usage->indexes[id] - 1), 1);
    }
}

static bool write_line(struct threads *threads, const struct thread *thread, struct usage *usage,
                       GError **error)
{
    g_autofree char *path =
        g_strdup_printf("%s/" TRACE_THREAD_FILE, threads->encoder.export->stage,
                        thread->process->rank, thread->process->number, thread->number);
    struct spill_reader reader;
    struct output output;

    if (!output_create(&output, path, error))
        return false;
    spill_reader_init(&reader, spill_stream(threads->spill, thread->index));
    while (!export_gives_up(threads->encoder.export) && spill_reader_has_more(&reader)) {
        note_usage(usage, reader.at, reader.end);
        output_write(&output, reader.at, (gsize)(reader.end - reader.at));
        reader.at = reader.end;
    }
    spill_reader_clear(&reader);
    return output_close(&output, error);
}

static bool write_definitions(const struct export *export, guint rank, struct usage *usage,
                              GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/" TRACE_NODE_EDF, export->stage, rank);
    struct output output;

    if (usage->events->len == 0)
        return true;
    if (!output_create(&output, path, error))
        return false;
    for (guint i = 0; i < usage->events->len; i++)
        usage->is_used[g_array_index(usage->events, struct edf_event, i).id] = false;
    tau_events_write(usage->events, &output);
    g_array_set_size(usage->events, 0);
    return output_close(&output, error);
}

static bool write_files(struct threads *threads, GError **error)
{
    const struct export *export = threads->encoder.export;
    const struct edf *edf = threads->encoder.events.edf;
    struct thread *const *lines = (struct thread *const *)export->run->lines->pdata;
    guint count = export->run->lines->len;

    for (guint i = 0; i < count; i++)
        close_line(threads, lines[i]);

    struct usage usage = {edf, g_new0(guint32, (gsize)edf->latest_id + 1),
                          g_new0(bool, (gsize)edf->latest_id + 1),
                          g_array_new(FALSE, FALSE, sizeof(struct edf_event))};
    bool is_good = true;

    for (guint i = 0; i < edf->events->len; i++)
        usage.indexes[edf_at(edf, i)->id] = i + 1;
    for (guint i = 0; is_good && i < count && !export->has_given_up; i++) {
        guint rank = lines[i]->process->rank;

        if (!threads->encoder.lines[i].is_left_out)
            is_good = write_line(threads, lines[i], &usage, error);
        if (is_good && (i + 1 == count || lines[i + 1]->process->rank != rank))
            is_good = write_definitions(export, rank, &usage, error);
    }
    g_free(usage.indexes);
    g_free(usage.is_used);
    g_array_unref(usage.events);
    return is_good && spill_check(threads->spill, error);
}

static bool end(struct sink *sink, bool is_abandoned, GError **error)
{
    struct threads *threads = (struct threads *)sink;
    struct export *export = threads->encoder.export;
    bool is_good = is_abandoned || write_files(threads, error);

    export_remark_count(export,
                        "processes whose messages stop where the trace first missed one, since "
                        "readers pair them by order",
                        threads->cut_count);
    export_remark_count(export, "sends shown although they were cancelled",
                        threads->cancelled_count);
    encoder_clear(&threads->encoder);
    for (guint i = 0; i < export->run->processes->len; i++)
        g_clear_pointer(&threads->transfers[i], transfers_free);
    for (guint i = 0; i < export->run->lines->len; i++)
        g_array_unref(threads->receives[i]);
    g_free(threads->transfers);
    g_free(threads->receives);
    spill_free(threads->spill);
    g_free(threads);
    return is_good;
}

const struct exporter exporter_tau_threads = {
    "tautrace",     "tautrace.N.C.T.trc",
    "TAU's tools",  .stale = "tautrace.+([0-9]).+([0-9]).+([0-9]).trc events.+([0-9]).edf",
    .begin = begin, .end = end,
};
