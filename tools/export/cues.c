#include "tools/export/cues.h"

#include <string.h>

#include "runtime/record/varint.h"
#include "tools/read/sites.h"

#define ENDING "cues"

/*
 * A file is varints: the run's numbers of lines and of events, the detail, then cues. A cue is its
 * line with its type and whether it has messages, its time, and either its messages' count and
 * details, or its counter and its value's bits. Lines, times and ids are differences from the cue
 * before.
 */
enum cue_type { CUE_END, CUE_ENTER, CUE_LEAVE, CUE_CLOSE, CUE_VALUE };
enum { TYPE_MASK = 7, HAS_MESSAGES = 8, LINE_SHIFT = 4, CUE_ROOM = 4 * TAUT_VARINT_MAX_BYTES };
enum { MESSAGE_ROOM = 4 * TAUT_VARINT_MAX_BYTES };

struct latest {
    gint64 line, time, id;
};

struct script {
    struct output output;
    struct latest latest;
};

struct cues {
    struct sink sink;
    const struct export *export;
    struct script *scripts; /* by part */
    guint open_count;
    struct script **of_line;
    enum cue_detail detail;
};

static inline guint64 step_to(gint64 *latest, gint64 next)
{
    gint64 step = next - *latest;

    *latest = next;
    return taut_zigzag(step);
}

static inline guint8 *put_sender(guint8 *out, const struct sink *sink, const struct thread *thread,
                                 struct message *message)
{
    out = taut_put_varint(out, taut_zigzag((gint64)message->sender_line - thread->index));
    out = taut_put_varint(taut_put_varint(out, (guint64)message->tag), message->bytes);
    return taut_put_varint(out, *message_note(message, sink));
}

static inline struct script *put_cue(struct sink *sink, enum cue_type type,
                                     const struct thread *thread, gint64 time,
                                     struct message *const *messages, guint count)
{
    struct script *script = ((struct cues *)sink)->of_line[thread->index];
    guint8 *out = output_room(&script->output, CUE_ROOM + (gsize)count * MESSAGE_ROOM);

    out = taut_put_varint(out, step_to(&script->latest.line, thread->index) << LINE_SHIFT |
                                   (count ? HAS_MESSAGES : 0) | type);
    out = taut_put_varint(out, step_to(&script->latest.time, time));
    if (count)
        out = taut_put_varint(out, count);
    for (guint i = 0; i < count; i++)
        out = ((struct cues *)sink)->detail == CUES_WITH_IDS
                  ? taut_put_varint(out, step_to(&script->latest.id, (gint64)messages[i]->id))
                  : put_sender(out, sink, thread, messages[i]);
    script->output.at = out;
    return script;
}

static void enter(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *sent, guint count)
{
    /* A site that has no name makes a note, which belongs in this run and not in the part's. */
    sites_name(((struct cues *)sink)->export->run->sites, call->site);
    put_cue(sink, CUE_ENTER, thread, call->start, sent, count);
}

static void leave(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *received, guint count)
{
    put_cue(sink, call->type == CALL_CLOSES ? CUE_CLOSE : CUE_LEAVE, thread, call->end, received,
            count);
}

static void value(struct sink *sink, const struct thread *thread, const struct call *call)
{
    struct output *output = &put_cue(sink, CUE_VALUE, thread, call->start, NULL, 0)->output;
    guint64 bits;

    memcpy(&bits, &call->value, sizeof bits);
    output->at = taut_put_varint(taut_put_varint(output->at, call->counter), bits);
}

struct sink *cues_begin(const struct export *export, enum cue_detail detail, GError **error)
{
    const struct run *run = export->run;
    const struct parts *parts = export->parts;
    struct cues *cues = g_new(struct cues, 1);

    *cues = (struct cues){
        .sink = {enter, leave, value, NULL, 0},
        .export = export,
        .detail = detail,
        .scripts = g_new0(struct script, parts->all.count),
        .of_line = g_new(struct script *, run->lines->len),
    };
    for (guint i = 0; i < run->lines->len; i++) {
        const struct thread *thread = run->lines->pdata[i];

        cues->of_line[i] = &cues->scripts[parts->of_process[thread->process->index]];
    }
    for (; cues->open_count < parts->all.count; cues->open_count++) {
        g_autofree char *path = parts_path(&parts->all, cues->open_count, ENDING);
        struct output *output = &cues->scripts[cues->open_count].output;

        if (!output_create(output, path, error)) {
            cues_end(&cues->sink, NULL);
            return NULL;
        }
        output->at = taut_put_varint(
            taut_put_varint(output_room(output, CUE_ROOM), run->lines->len), run->event_count);
        *output->at++ = (guint8)detail;
    }
    return &cues->sink;
}

const struct export *cues_export(const struct sink *sink)
{
    return sink->enter == enter ? ((const struct cues *)sink)->export : NULL;
}

bool cues_end(struct sink *sink, GError **error)
{
    static const guint8 end[CUE_ROOM] = {CUE_END};
    struct cues *cues = (struct cues *)sink;
    bool is_written = true;

    for (guint i = 0; i < cues->open_count; i++) {
        output_write(&cues->scripts[i].output, end, sizeof end);
        is_written &= output_close(&cues->scripts[i].output, is_written ? error : NULL);
    }
    g_free(cues->of_line);
    g_free(cues->scripts);
    g_free(cues);
    return is_written;
}

struct noted_message {
    struct message message;
    guint64 note;
};

struct player {
    const struct run *run;
    struct sink *sink;
    const guint8 *at, *last; /* a cue may begin up to `last` */
    struct latest latest;
    struct decoder **decoders; /* by line; NULL before its first call */
    enum cue_detail detail;
    struct noted_message *messages;
    struct message **pointers;
    guint message_room;
};

static inline gint64 follow(gint64 *latest, guint64 step)
{
    return *latest += taut_unzigzag(step);
}

static inline void get_sender(struct player *player, const struct thread *thread,
                              struct noted_message *noted)
{
    const GPtrArray *lines = player->run->lines;
    guint64 line = (guint64)(thread->index + taut_unzigzag(taut_get_varint(&player->at)));
    const struct thread *sender = line < lines->len ? lines->pdata[line] : thread;

    noted->message.sender = sender;
    noted->message.sender_line = sender->index;
    noted->message.sender_rank = sender->process->rank;
    noted->message.tag = (gint64)taut_get_varint(&player->at);
    noted->message.bytes = taut_get_varint(&player->at);
    noted->note = taut_get_varint(&player->at);
}

static inline guint get_messages(struct player *player, const struct thread *thread)
{
    guint64 claimed = taut_get_varint(&player->at);
    guint count = (guint)MIN(claimed, (guint64)MAX(player->last - player->at, 0));

    if (G_UNLIKELY(count > player->message_room)) {
        player->message_room = 2 * count;
        player->messages = g_renew(struct noted_message, player->messages, player->message_room);
        player->pointers = g_renew(struct message *, player->pointers, player->message_room);
        for (guint i = 0; i < player->message_room; i++)
            player->pointers[i] = &player->messages[i].message;
    }
    for (guint i = 0; i < count && player->at <= player->last; i++)
        if (player->detail == CUES_WITH_SENDERS)
            get_sender(player, thread, &player->messages[i]);
        else
            player->messages[i].message.id =
                (guint64)follow(&player->latest.id, taut_get_varint(&player->at));
    return count;
}

static bool play_value(struct player *player, const struct thread *thread, gint64 time)
{
    struct call call = {time, time, .type = CALL_VALUE};

    call.counter = (guint32)taut_get_varint(&player->at);

    guint64 bits = taut_get_varint(&player->at);

    if (call.counter >= player->run->counters->len)
        return false;
    memcpy(&call.value, &bits, sizeof bits);
    player->sink->value(player->sink, thread, &call);
    return true;
}

/* The line's next call; or with CUE_LEAVE, the one that it is in. NULL if it does not fit. */
static inline struct call *cued_call(struct player *player, const struct thread *thread,
                                     enum cue_type type)
{
    struct decoder *decoder = player->decoders[thread->index];

    if (G_UNLIKELY(!decoder)) {
        decoder = player->decoders[thread->index] = g_new(struct decoder, 1);
        decoder_init(decoder, player->run, thread);
    }
    if (type == CUE_LEAVE)
        return &decoder->call;
    while (decoder_next(decoder))
        if (G_LIKELY(decoder->call.type != CALL_VALUE))
            return (type == CUE_CLOSE) == (decoder->call.type == CALL_CLOSES) ? &decoder->call
                                                                              : NULL;
    return NULL;
}

/* False if the cues are not this run's. */
static bool play(struct player *player)
{
    const struct run *run = player->run;
    struct sink *sink = player->sink;

    if (taut_get_varint(&player->at) != run->lines->len ||
        taut_get_varint(&player->at) != run->event_count)
        return false;
    player->detail = *player->at++;
    sink->number = 0;
    while (player->at < player->last) {
        guint64 head = taut_get_varint(&player->at);
        guint64 line = (guint64)follow(&player->latest.line, head >> LINE_SHIFT);
        gint64 time = follow(&player->latest.time, taut_get_varint(&player->at));
        enum cue_type type = head & TYPE_MASK;

        if (line >= run->lines->len || type == CUE_END)
            return false;

        const struct thread *thread = run->lines->pdata[line];
        guint count = head & HAS_MESSAGES ? get_messages(player, thread) : 0;

        if (player->at > player->last)
            return false;

        struct call *call = type == CUE_VALUE ? NULL : cued_call(player, thread, type);

        if (!call) {
            if (type != CUE_VALUE || !play_value(player, thread, time))
                return false;
        } else if (type == CUE_ENTER) {
            call->start = time;
            sink->enter(sink, thread, call, player->pointers, count);
        } else {
            call->end = time;
            sink->leave(sink, thread, call, player->pointers, count);
        }
    }
    return player->at == player->last && *player->at == CUE_END;
}

bool cues_play(const struct run *run, const struct export_part *part, struct sink *sink,
               GError **error)
{
    g_autofree char *path = parts_path(part, part->number, ENDING);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);

    if (!file)
        return false;
    if (g_mapped_file_get_length(file) < CUE_ROOM)
        return fail(error, "%s is cut short", path);

    struct player player = {run, sink, .at = (const guint8 *)g_mapped_file_get_contents(file)};

    player.decoders = g_new0(struct decoder *, run->lines->len);
    player.last = player.at + g_mapped_file_get_length(file) - CUE_ROOM;

    bool fits = play(&player);

    for (guint i = 0; i < run->lines->len; i++) {
        if (player.decoders[i])
            decoder_clear(player.decoders[i]);
        g_free(player.decoders[i]);
    }
    g_free(player.decoders);
    g_free(player.messages);
    g_free(player.pointers);
    return fits || fail(error, "the record in %s changed while it was being read", run->dir);
}
