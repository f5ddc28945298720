/* Nests the calls that tokens.c reads, and adds those that stand for gaps and a thread's end. */
#include "tools/read/decoder.h"

#include "tools/read/source.h"
#include "tools/read/tokens.h"

void decoder_init(struct decoder *decoder, const struct run *run, const struct thread *thread)
{
    *decoder = (struct decoder){
        .text = chunk_text_new(run, thread),
        .run = run,
        .thread = thread,
        .clock = thread->process->source->clock,
        .time = thread->start,
        .ended = thread->source->chunks->len == 0,
    };
    if (run->source->trace.importer && thread->event_count) {
        decoder->cursor = run->source->trace.importer->begin(run->source->trace.data, thread);
        decoder->is_diverted = true;
    } else {
        tokens_begin(decoder);
    }
    decoder->at = decoder->end = decoder->tokens;
}

void decoder_clear(struct decoder *decoder)
{
    chunk_text_clear(&decoder->text);
    g_clear_pointer(&decoder->polls, g_array_unref);
    g_clear_pointer(&decoder->symbols, g_free);
    if (decoder->cursor)
        decoder->run->source->trace.importer->end(g_steal_pointer(&decoder->cursor));
    else
        g_free(decoder->call.operations);
    decoder->call.operations = NULL;
    decoder->call.operation_count = 0;
    decoder->at = decoder->end;
    g_clear_pointer(&decoder->scopes, g_array_unref);
    g_clear_pointer(&decoder->inside, g_array_unref);
    g_clear_pointer(&decoder->queue, g_array_unref);
}

/* What follows the last chunk: the call that the thread ended in, if it is known. */
static bool read_open_call(struct decoder *decoder)
{
    const struct open_call *open = &decoder->thread->open_call;

    if (!decoder->saw_last)
        tokens_begin_gap(decoder);
    if (!decoder->thread->has_open_call)
        return false;
    decoder->call = (struct call){
        .start = MAX(open->start, decoder->time),
        .end = MAX(decoder->thread->end, decoder->time),
        .region = open->region,
        .site = open->site,
        .kind = open->kind < TAUT_KIND_SCOPE ? open->kind : TAUT_KIND_PLAIN,
        .form = CALL_UNFINISHED,
        .peer = open->peer,
        .communicator = open->communicator->index,
        .operations = decoder->call.operations,
        .operation_count = decoder->call.operation_count,
        .detail = kind_is_message(open->kind) ? open->detail : 0,
    };
    return true;
}

/* Gives the call its place among the scopes; false if it has none, which only damage causes. */
static inline bool nest(struct decoder *decoder, struct call *call)
{
    if (call->type == CALL_OPENS) {
        if (G_UNLIKELY(decoder->depth == TAUT_MAX_DEPTH))
            return false;
        if (G_UNLIKELY(!decoder->scopes))
            decoder->scopes = g_array_new(FALSE, FALSE, sizeof(struct scope));
        if (G_UNLIKELY(decoder->depth == decoder->scopes->len))
            g_array_set_size(decoder->scopes, decoder->depth + 1u);
        g_array_index(decoder->scopes, struct scope, decoder->depth) =
            (struct scope){call->start, call->region, call->site};
        call->depth = decoder->depth++;
    } else if (call->type == CALL_CLOSES) {
        if (G_UNLIKELY(decoder->depth == 0))
            return false;
        call->depth = --decoder->depth;

        const struct scope *scope = &g_array_index(decoder->scopes, struct scope, call->depth);

        call->start = scope->start;
        call->region = scope->region;
        call->site = scope->site;
    } else {
        call->depth = decoder->depth;
    }
    return true;
}

static void enqueue(struct decoder *decoder, struct call call)
{
    if (!decoder->queue)
        decoder->queue = g_array_new(FALSE, FALSE, sizeof call);
    call.operations = decoder->call.operations;
    if (nest(decoder, &call)) {
        g_array_append_val(decoder->queue, call);
        decoder->time = call.end;
        decoder->is_diverted = true;
    }
}

static struct call edge_of_scope(enum call_type type, enum call_form form, gint64 time)
{
    return (struct call){time,         time,         .kind = TAUT_KIND_SCOPE,
                         .form = form, .type = type, .peer = TAUT_NO_PEER};
}

static void close_scopes(struct decoder *decoder, gint64 time)
{
    while (decoder->depth)
        enqueue(decoder, edge_of_scope(CALL_CLOSES, CALL_UNFINISHED, time));
}

/* A gap's end is known only from the call after it, which waits its turn meanwhile. */
static void enqueue_gap(struct decoder *decoder, gint64 end)
{
    decoder->in_gap = false;
    close_scopes(decoder, decoder->time);
    enqueue(decoder, (struct call){decoder->time, end, REGION_NOT_TRACED, .peer = TAUT_NO_PEER});
    for (guint i = 0; decoder->inside && i < decoder->inside->len; i++) {
        struct call call = edge_of_scope(CALL_OPENS, CALL_CONTINUED, end);

        call.region = g_array_index(decoder->inside, struct scope, i).region;
        call.site = g_array_index(decoder->inside, struct scope, i).site;
        enqueue(decoder, call);
    }
}

/* Queues the call that was just read, if any, with what a gap or the thread's end adds to it. */
static void enqueue_irregular(struct decoder *decoder)
{
    bool has_call = !decoder->ended || read_open_call(decoder);
    gint64 last = MAX(decoder->thread->end, decoder->time);

    if (decoder->in_gap)
        enqueue_gap(decoder, has_call ? decoder->call.start : last);
    if (has_call)
        enqueue(decoder, decoder->call);
    if (decoder->ended)
        close_scopes(decoder, MAX(last, decoder->time));
}

static bool next_diverted(struct decoder *decoder)
{
    if (decoder->cursor)
        return decoder->run->source->trace.importer->next(decoder->cursor, &decoder->call);
    decoder->call = g_array_index(decoder->queue, struct call, decoder->queue_next++);
    if (decoder->queue_next == decoder->queue->len) {
        g_array_set_size(decoder->queue, 0);
        decoder->queue_next = 0;
        decoder->is_diverted = false;
    }
    return true;
}

bool decoder_next(struct decoder *decoder)
{
    while (G_LIKELY(!decoder->is_diverted)) {
        if (G_UNLIKELY(decoder->ended))
            return false;
        decoder->call.operation_count = 0;
        decoder->ended = !tokens_read_call(decoder);
        if (G_UNLIKELY(decoder->ended || decoder->in_gap)) {
            enqueue_irregular(decoder);
        } else if (G_LIKELY(decoder->call.type == CALL_LEAF) || nest(decoder, &decoder->call)) {
            decoder->time = decoder->call.end;
            return true;
        }
    }
    return next_diverted(decoder);
}
