/* tau.trc and tau.edf: all threads in the order of time. */
#include "tools/export/tau_trace/encoder.h"
#include "tools/read/tau/trace_digest.h"
#include "tools/read/tau/trace_files.h"

/* A thread's start or end. */
struct boundary {
    gint64 time;
    guint line;
    bool is_end;
};

enum stage { UNBORN, ALIVE, DEAD, OVERDUE };

struct life {
    enum stage stage;
    guint64 death_offset, death_ticks;
};

/* A record that may have to be withdrawn. The offset of a free one is the next free place. */
struct send {
    guint64 offset, ticks;
    guint line;
    bool is_free;
};

/*
 * Sends that are never received must not fill the memory. So once there are too many in flight, all
 * are withdrawn, and any that is then received is restored. A message's note is its record's number
 * and its place among the sends.
 */
enum { SENDS_OF_LINE = 1 << 13, PLACE_BITS = 21, MOST_SENDS = 1 << PLACE_BITS };

struct merged {
    struct sink sink;
    struct encoder encoder;
    struct output *output, *definitions;
    guint64 now; /* ticks */
    guint64 late_count;
    struct life *lives;
    GArray *boundaries;
    guint passed;
    gint64 next_boundary;
    GArray *sends; /* those in flight; the first is never used */
    guint64 free_send, most_sends;
};

static inline guint8 *room(struct merged *merged)
{
    return output_room(merged->output, ENCODER_ROOM);
}

static void withdraw(struct merged *merged, guint index, guint64 offset, guint64 ticks)
{
    struct tau_line then = merged->encoder.lines[index];
    struct trace_record filler;

    then.latest.time = ticks;
    put_wall_clock((guint8 *)&filler, &then);
    output_patch(merged->output, offset, &filler, sizeof filler);
}

static void pass(struct merged *merged, const struct boundary *boundary)
{
    struct tau_line *line = &merged->encoder.lines[boundary->line];
    struct life *life = &merged->lives[boundary->line];

    if (life->stage != (boundary->is_end ? ALIVE : UNBORN))
        return;
    if (line->depth) {
        life->stage = OVERDUE;
        return;
    }
    merged->now = MAX(merged->now, encoder_ticks(&merged->encoder, boundary->time));
    line_move_to(line, merged->now);
    *life =
        (struct life){boundary->is_end ? DEAD : ALIVE, output_offset(merged->output), merged->now};
    merged->output->at =
        (boundary->is_end ? put_death : put_birth)(room(merged), &merged->encoder, line);
}

/* A thread is born before the calls of that moment, and dies after them. */
static void pass_boundaries(struct merged *merged, gint64 time)
{
    for (; merged->passed < merged->boundaries->len; merged->passed++) {
        const struct boundary *next =
            &g_array_index(merged->boundaries, struct boundary, merged->passed);

        merged->next_boundary = next->time + next->is_end;
        if (time < merged->next_boundary)
            return;
        pass(merged, next);
    }
    merged->next_boundary = G_MAXINT64;
}

/* The replay may delay a thread's calls past its end. It then lives to the end of the file. */
static void revive(struct merged *merged, guint index, gint64 time)
{
    struct life *life = &merged->lives[index];

    if (life->stage == DEAD) {
        withdraw(merged, index, life->death_offset, life->death_ticks);
        life->stage = OVERDUE;
    }
    pass(merged, &(struct boundary){time, index, false});
}

/* The thread's line, ready for records at that time; NULL if it is left out. */
static inline struct tau_line *line_at(struct merged *merged, const struct thread *thread,
                                       gint64 time)
{
    struct tau_line *line = &merged->encoder.lines[thread->index];
    guint64 ticks = encoder_ticks(&merged->encoder, time);

    if (G_UNLIKELY(line->is_left_out))
        return NULL;
    if (G_UNLIKELY(time >= merged->next_boundary))
        pass_boundaries(merged, time);
    if (G_UNLIKELY(merged->lives[thread->index].stage != ALIVE))
        revive(merged, thread->index, time);
    merged->late_count += ticks < merged->now;
    line->latest.time = merged->now = MAX(merged->now, ticks);
    return line;
}

static inline struct send *send_at(const struct merged *merged, guint64 index)
{
    return &g_array_index(merged->sends, struct send, index);
}

/* Readers pair by order alone, so a send that is never received would take another's receive. */
static void withdraw_unpaired(struct merged *merged)
{
    for (guint i = 1; i < merged->sends->len; i++) {
        const struct send *send = send_at(merged, i);

        if (!send->is_free)
            withdraw(merged, send->line, send->offset, send->ticks);
    }
    g_array_set_size(merged->sends, 1);
    merged->free_send = 0;
}

/* Returns the message's note, or 0 if it is left out. */
static inline guint64 put_send(struct merged *merged, const struct tau_line *line,
                               const struct message *message)
{
    guint8 *out = room(merged);
    guint64 offset = output_offset(merged->output), index = merged->free_send;

    merged->output->at = put_message(out, &merged->encoder, line, EDF_ID_SEND, message->receiver,
                                     message->tag, message->bytes);
    if (G_UNLIKELY(merged->output->at == out))
        return 0;
    if (G_LIKELY(index)) {
        merged->free_send = send_at(merged, index)->offset;
        prefetch(send_at(merged, merged->free_send), 1);
    } else {
        if (merged->sends->len == merged->most_sends)
            withdraw_unpaired(merged);
        index = merged->sends->len;
        g_array_set_size(merged->sends, merged->sends->len + 1);
    }
    *send_at(merged, index) = (struct send){offset, merged->now, message->sender_line, false};
    return offset / sizeof(struct trace_record) << PLACE_BITS | index;
}

/* The record's time has stayed as it was. */
static void restore(struct merged *merged, const struct message *message, guint64 offset)
{
    struct trace_record send;

    put_record((guint8 *)&send, &merged->encoder.lines[message->sender_line], EDF_ID_SEND,
               trace_message_pack(fit_message(message->receiver, message->tag, message->bytes)));
    output_patch(merged->output, offset, &send, offsetof(struct trace_record, time));
}

static inline void keep_send(struct merged *merged, const struct message *message, guint64 note)
{
    guint64 index = note % MOST_SENDS, offset = (note >> PLACE_BITS) * sizeof(struct trace_record);

    if (G_UNLIKELY(index >= merged->sends->len || send_at(merged, index)->is_free ||
                   send_at(merged, index)->offset != offset)) {
        restore(merged, message, offset);
        return;
    }
    *send_at(merged, index) = (struct send){merged->free_send, .is_free = true};
    merged->free_send = index;
}

static void enter(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *sent, guint count)
{
    struct merged *merged = (struct merged *)sink;
    struct tau_line *line = line_at(merged, thread, call->start);

    if (line)
        merged->output->at = put_entry(room(merged), &merged->encoder, line, call);
    for (guint i = 0; i < count; i++)
        *message_note(sent[i], sink) = line ? put_send(merged, line, sent[i]) : 0;
}

static void leave(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *received, guint count)
{
    struct merged *merged = (struct merged *)sink;
    struct tau_line *line = line_at(merged, thread, call->end);

    if (!line)
        return;
    for (guint i = 0; i < count; i++) {
        const struct message *message = received[i];
        guint64 note = *message_note(received[i], sink);

        if (G_UNLIKELY(!note))
            continue;
        keep_send(merged, message, note);
        encoder_check_order(&merged->encoder, message);
        merged->output->at =
            put_message(room(merged), &merged->encoder, line, EDF_ID_RECEIVE,
                        (gint32)message->sender_rank, message->tag, message->bytes);
    }
    merged->output->at = put_exit(room(merged), line);
}

static void value(struct sink *sink, const struct thread *thread, const struct call *call)
{
    struct merged *merged = (struct merged *)sink;
    struct tau_line *line = line_at(merged, thread, call->start);

    if (line)
        merged->output->at = put_value(room(merged), &merged->encoder, line, call);
}

static int by_time(gconstpointer a, gconstpointer b)
{
    const struct boundary *one = a, *other = b;

    return COMPARE(one->time, other->time) ?: one->is_end - other->is_end;
}

static GArray *list_boundaries(const struct encoder *encoder)
{
    const GPtrArray *threads = encoder->export->run->lines;
    GArray *boundaries = g_array_new(FALSE, FALSE, sizeof(struct boundary));

    for (guint i = 0; i < threads->len; i++) {
        const struct thread *thread = threads->pdata[i];
        struct boundary both[] = {
            {encoder_in_window(encoder, thread->start), i, false},
            {encoder_in_window(encoder, MAX(thread->start, thread->end)), i, true}};

        if (!encoder->lines[i].is_left_out)
            g_array_append_vals(boundaries, both, G_N_ELEMENTS(both));
    }
    g_array_sort(boundaries, by_time);
    return boundaries;
}

static char *definitions_name(const char *name)
{
    gsize stem = strlen(name) - (g_str_has_suffix(name, ".trc") ? strlen(".trc") : 0);

    return g_strdup_printf("%.*s.edf", (int)stem, name);
}

static struct output *open_sparing(struct export *export, const char *name, GError **error)
{
    const struct digest *digest = trace_digest_of(export->run);
    g_autofree char *dir = g_path_get_dirname(export->stage);
    g_autofree char *path = g_build_filename(dir, name, NULL);

    return !digest || trace_files_spare(digest->files, path, error)
               ? export_open(export, name, error)
               : NULL;
}

static struct sink *begin(struct export *export, GError **error)
{
    g_autofree char *name = definitions_name(export->name);
    struct output *output = open_sparing(export, export->name, error);
    struct output *definitions = output ? open_sparing(export, name, error) : NULL;

    if (!definitions)
        return NULL;

    struct merged *merged = g_new(struct merged, 1);

    *merged = (struct merged){
        .sink = {enter, leave, value, NULL, 0},
        .output = output,
        .definitions = definitions,
        .lives = g_new0(struct life, export->run->lines->len),
        .next_boundary = G_MININT64,
        .most_sends = MIN((guint64) export->run->lines->len * SENDS_OF_LINE, MOST_SENDS),
        .sends = g_array_new(FALSE, TRUE, sizeof(struct send)),
    };
    g_array_set_size(merged->sends, 1);
    encoder_init(&merged->encoder, export);
    export_prefetch_lines(export, merged->lives, sizeof *merged->lives);
    merged->boundaries = list_boundaries(&merged->encoder);
    return &merged->sink;
}

/* TAU 2.35's Java tools stop at the first closing pair, so all of those come last. */
static void close_lines(struct merged *merged)
{
    struct encoder *encoder = &merged->encoder;
    const GPtrArray *threads = encoder->export->run->lines;

    for (guint i = 0; i < threads->len; i++) {
        const struct thread *thread = threads->pdata[i];
        struct tau_line *line = &encoder->lines[i];

        line_move_to(line, merged->now);
        if (merged->lives[i].stage == OVERDUE)
            merged->output->at = put_death(room(merged), encoder, line);
        if (line->is_left_out || thread != thread->process->main_thread)
            continue;

        g_autoptr(GByteArray) metadata = encoder_metadata(encoder, thread->process);

        if (metadata->len)
            output_write(merged->output, metadata->data, metadata->len);
    }
    for (guint i = 0; i < threads->len; i++)
        if (!encoder->lines[i].is_left_out)
            merged->output->at = put_closing(room(merged), &encoder->lines[i]);
}

static bool end(struct sink *sink, bool is_abandoned, G_GNUC_UNUSED GError **error)
{
    struct merged *merged = (struct merged *)sink;

    if (!is_abandoned) {
        pass_boundaries(merged, G_MAXINT64);
        withdraw_unpaired(merged);
        close_lines(merged);
        tau_events_write(merged->encoder.events.edf->events, merged->definitions);
    }
    export_remark_count(merged->encoder.export, "events moved later, for time order",
                        merged->late_count);
    encoder_clear(&merged->encoder);
    g_array_unref(merged->boundaries);
    g_array_unref(merged->sends);
    g_free(merged->lives);
    g_free(merged);
    return true;
}

const struct exporter exporter_tau = {"tau", "tau.trc", "TAU's tools", .begin = begin, .end = end};
