#include "tools/export/tau_trace/encoder.h"

#include <math.h>

#include "tools/export/arguments.h"
#include "tools/read/tau/trace_digest.h"

static void number_lines(struct encoder *encoder)
{
    const GPtrArray *threads = encoder->export->run->lines;
    g_autofree guint32 *numbers = export_number_lines(encoder->export->run);

    for (guint i = 0; i < threads->len; i++) {
        guint rank = ((const struct thread *)threads->pdata[i])->process->rank;
        struct tau_line *line = &encoder->lines[i];

        line->latest.node = (guint16)rank;
        line->latest.thread = (guint16)numbers[i];
        line->is_left_out = rank > TRACE_MAX_NUMBER || numbers[i] > TRACE_MAX_NUMBER;
        encoder->losses.lines += line->is_left_out;
    }
}

void encoder_init(struct encoder *encoder, struct export *export)
{
    const struct digest *digest = trace_digest_of(export->run);

    *encoder = (struct encoder){
        .export = export,
        .lines = g_new0(struct tau_line, export->run->lines->len),
        .receipts = g_new0(struct latest_receipt, 1 << RECEIPT_BITS),
        .message_region = digest && digest->message_region ? digest->message_region : G_MAXUINT32,
    };
    tau_events_init(&encoder->events, export->run);
    number_lines(encoder);
    export_prefetch_lines(export, encoder->lines, sizeof *encoder->lines);
}

static void remark_on_losses(const struct encoder *encoder)
{
    const struct {
        guint64 count;
        const char *what;
    } losses[] = {
        {encoder->losses.lines, "threads left out, whose rank or number is above 65,535"},
        {encoder->losses.peers, "sends and receives left out, whose peer is no rank up to 65,535"},
        {encoder->losses.tags, "sends and receives whose larger tag is written as 65,535"},
        {encoder->losses.lengths, "sends and receives whose length is cut to just under 64 MiB"},
        {encoder->losses.long_lengths,
         "sends and receives of 32 MiB or more, which TAU's Java tools show as negative"},
        {encoder->losses.overtaken,
         "messages overtaken by one of the same ranks and tag, whose arrows readers will swap"},
        {encoder->losses.fractions, "values rounded to whole numbers"},
        {encoder->losses.extremes, "values left out, which do not fit in 64 bits"},
        {encoder->losses.polls, "polls folded into timers named (polling)"},
        {encoder->events.changed_names, "names changed for quotes, length or likeness"},
    };

    if (!encoder->export->run->is_imported)
        export_remark(encoder->export, "times are whole microseconds");
    for (gsize i = 0; i < G_N_ELEMENTS(losses); i++)
        export_remark_count(encoder->export, losses[i].what, losses[i].count);
}

void encoder_clear(struct encoder *encoder)
{
    for (int i = 0; i < CHECK_LAG; i++)
        encoder_finish_check(encoder);
    remark_on_losses(encoder);
    for (guint i = 0; i < encoder->export->run->lines->len; i++)
        g_free(encoder->lines[i].outer);
    g_free(encoder->lines);
    g_free(encoder->receipts);
    tau_events_clear(&encoder->events);
}

gint64 encoder_in_window(const struct encoder *encoder, gint64 time)
{
    const struct export_options *options = encoder->export->options;

    return MAX(options->until ? MIN(time, options->until) : time, options->from);
}

static guint8 *put_triple(guint8 *out, const struct tau_line *line, gint32 event, gint64 value)
{
    return put_record(put_record(put_record(out, line, event, 0), line, event, value), line, event,
                      0);
}

guint8 *put_polls(guint8 *out, struct encoder *encoder, const struct tau_line *line,
                  const struct call *call)
{
    guint64 count = count_polls(call);

    encoder->losses.polls += count;
    return put_triple(out, line, tau_events_polls(&encoder->events), (gint64)count);
}

guint8 *put_value(guint8 *out, struct encoder *encoder, const struct tau_line *line,
                  const struct call *call)
{
    if (G_UNLIKELY(!(fabs(call->value) < 0x1p63))) {
        encoder->losses.extremes++;
        return out;
    }

    gint32 event = tau_events_counter(&encoder->events, call->counter);
    gint64 whole = (gint64)call->value;

    if ((double)whole != call->value) {
        encoder->losses.fractions++;
        whole = llround(call->value);
    }
    return run_counter(encoder->export->run, call->counter)->is_total
               ? put_record(out, line, event, whole)
               : put_triple(out, line, event, whole);
}

guint8 *put_wall_clock(guint8 *out, const struct tau_line *line)
{
    return put_record(out, line, EDF_ID_WALL_CLOCK,
                      (gint64)(line->latest.time / TRACE_TICKS_PER_S));
}

guint8 *put_birth(guint8 *out, struct encoder *encoder, const struct tau_line *line)
{
    out = put_wall_clock(put_record(out, line, EDF_ID_INIT, TRACE_INIT_PARAMETER), line);
    return put_record(out, line, encoder->events.timers[REGION_APPLICATION], TRACE_ENTRY);
}

guint8 *put_death(guint8 *out, struct encoder *encoder, const struct tau_line *line)
{
    return put_record(out, line, encoder->events.timers[REGION_APPLICATION], TRACE_EXIT);
}

guint8 *put_closing(guint8 *out, const struct tau_line *line)
{
    return put_wall_clock(put_record(out, line, EDF_ID_CLOSE, 0), line);
}

GByteArray *encoder_metadata(struct encoder *encoder, const struct process *process)
{
    const struct tau_line *line = &encoder->lines[process->main_thread->index];
    g_autoptr(GArray) ids = tau_events_metadata(&encoder->events, process);
    GByteArray *records = g_byte_array_new();

    for (guint i = 0; i < ids->len; i++) {
        guint8 room[ENCODER_ROOM];
        guint8 *end = put_triple(room, line, g_array_index(ids, gint32, i), 1);

        g_byte_array_append(records, room, (guint)(end - room));
    }
    return records;
}
