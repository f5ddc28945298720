#include "tools/read/decoder.h"

#include <string.h>

#include "runtime/record/varint.h"
#include "tools/read/source.h"

struct symbol {
    guint64 communicator, bytes;
    gint64 detail;
    guint32 region, site;
    gint32 peer;
    guint8 kind;
};

enum step { STEP_MORE, STEP_CALL, STEP_DAMAGED };

void decoder_init(struct decoder *decoder, const struct run *run, const struct thread *thread)
{
    *decoder = (struct decoder){
        .run = run,
        .thread = thread,
        .clock = thread->process->source->clock,
        .time = thread->start,
        .ended = thread->source->chunks->len == 0,
    };
}

void decoder_clear(struct decoder *decoder)
{
    g_clear_pointer(&decoder->payload, g_byte_array_unref);
    g_clear_pointer(&decoder->polls, g_array_unref);
    g_clear_pointer(&decoder->symbols, g_free);
    g_clear_pointer(&decoder->operations, g_free);
}

static void begin_gap(struct decoder *decoder)
{
    decoder->in_gap = true;
    decoder->operation_count = 0;
    decoder->at = decoder->end;
}

static bool load_chunk(struct decoder *decoder)
{
    const GArray *chunks = decoder->thread->source->chunks;
    struct taut_block block;
    guint64 unreadable = G_MAXUINT64; /* the first such chunk; another copy may make it good */

    if (!decoder->payload)
        decoder->payload = g_byte_array_new();
    while (decoder->next_chunk < chunks->len) {
        const struct chunk_location *chunk =
            &g_array_index(chunks, struct chunk_location, decoder->next_chunk++);

        if (chunk->sequence < decoder->next_sequence) {
            decoder->saw_last |= (chunk->flags & TAUT_BLOCK_LAST) != 0;
            continue;
        }
        if (!source_load(decoder->run, chunk->at, &block, decoder->payload) ||
            block.type != TAUT_BLOCK_EVENTS || block.sequence != chunk->sequence) {
            unreadable = MIN(unreadable, chunk->sequence);
            continue;
        }
        decoder->met_damage |= unreadable < chunk->sequence;
        if (chunk->sequence > decoder->next_sequence || block.flags & TAUT_BLOCK_RESUMED)
            begin_gap(decoder);
        decoder->next_sequence = (guint64)chunk->sequence + 1;
        decoder->saw_last = block.flags & TAUT_BLOCK_LAST;
        decoder->ticks = ((const struct taut_chunk *)decoder->payload->data)->base_ticks;
        decoder->at = decoder->payload->data + sizeof(struct taut_chunk);
        decoder->times = decoder->payload->data + block.length;
        decoder->end = decoder->times - block.count * sizeof(struct taut_times);
        decoder->symbol_count = 0;
        decoder->request = 0;
        return true;
    }
    decoder->met_damage |= unreadable != G_MAXUINT64;
    return false;
}

static inline struct operation *add_operation(struct decoder *decoder, enum operation_type type)
{
    if (G_UNLIKELY(decoder->operation_count == decoder->operation_room)) {
        decoder->operation_room = 2 * decoder->operation_room + 2;
        decoder->operations =
            g_renew(struct operation, decoder->operations, decoder->operation_room);
    }

    struct operation *operation = &decoder->operations[decoder->operation_count++];

    operation->type = type;
    return operation;
}

static inline guint64 get(struct decoder *decoder)
{
    return taut_get_varint(&decoder->at);
}

static inline gint64 get_signed(struct decoder *decoder)
{
    return taut_unzigzag(get(decoder));
}

static void read_definition(struct decoder *decoder)
{
    const struct process *process = decoder->thread->process;
    struct symbol symbol = {0};

    symbol.region = source_region(decoder->run, process, (guint32)get(decoder));
    symbol.kind = (guint8)get(decoder);
    symbol.site = source_site(decoder->run, process, get(decoder));
    symbol.communicator = get(decoder);
    symbol.peer = (gint32)get_signed(decoder);
    if (decoder->symbol_count == decoder->symbol_room) {
        decoder->symbol_room = 2 * decoder->symbol_room + 8;
        decoder->symbols = g_renew(struct symbol, decoder->symbols, decoder->symbol_room);
    }
    decoder->symbols[decoder->symbol_count++] = symbol;
}

static void read_sum(struct decoder *decoder)
{
    struct operation *sum = add_operation(decoder, OPERATION_SUM);

    sum->direction = (guint8)get(decoder);
    sum->communicator = get(decoder);
    sum->peer = (gint32)get_signed(decoder);
    sum->value = get(decoder);
}

static inline struct operation *read_request(struct decoder *decoder, enum operation_type type)
{
    struct operation *operation = add_operation(decoder, type);

    operation->request = decoder->request - (guint64)get_signed(decoder);
    return operation;
}

static enum step read_record(struct decoder *decoder, guint64 token)
{
    struct operation *operation;

    switch (token) {
    case TAUT_TOKEN_DEFINE:
        read_definition(decoder);
        break;
    case TAUT_TOKEN_SUM:
        read_sum(decoder);
        break;
    case TAUT_TOKEN_REQUEST_NUMBER:
        decoder->request = get(decoder);
        break;
    case TAUT_TOKEN_COMPLETE_SHORT:
        read_request(decoder, OPERATION_COMPLETE)->value = get(decoder);
        break;
    case TAUT_TOKEN_COMPLETE_WILD:
        operation = read_request(decoder, OPERATION_COMPLETE_WILD);
        operation->value = get(decoder);
        operation->peer = (gint32)get_signed(decoder);
        operation->tag = (gint64)get(decoder);
        break;
    case TAUT_TOKEN_CANCEL:
        read_request(decoder, OPERATION_CANCEL);
        break;
    case TAUT_TOKEN_CANCELLED:
        read_request(decoder, OPERATION_CANCELLED);
        break;
    case TAUT_TOKEN_LOST_ORDER:
        add_operation(decoder, OPERATION_LOST_ORDER);
        break;
    default:
        return STEP_DAMAGED;
    }
    return STEP_MORE;
}

static void count_polls(GArray *polls, guint32 region, guint64 calls)
{
    guint at = 0;

    while (at < polls->len && g_array_index(polls, struct poll_count, at).region != region)
        at++;
    if (at == polls->len)
        g_array_append_val(polls, ((struct poll_count){region, 0}));
    g_array_index(polls, struct poll_count, at).calls += calls;
}

static enum step read_polls(struct decoder *decoder, guint64 inside)
{
    guint32 until = 0;

    if (!decoder->polls)
        decoder->polls = g_array_new(FALSE, FALSE, sizeof(struct poll_count));
    g_array_set_size(decoder->polls, 0);
    count_polls(decoder->polls, decoder->call.region, 1);
    while (decoder->at < decoder->end && *decoder->at == TAUT_TOKEN_MORE_POLLS) {
        struct taut_polls polls;

        memcpy(&polls, decoder->at + 1, sizeof polls);
        decoder->at += 1 + sizeof polls;
        if (polls.symbol >= decoder->symbol_count)
            return STEP_DAMAGED;
        count_polls(decoder->polls, decoder->symbols[polls.symbol].region, polls.count);
        inside += polls.ticks;
        until = MAX(until, polls.until);
    }
    decoder->ticks += until;
    decoder->call.form = CALL_POLLING;
    decoder->call.polls = (const struct poll_count *)decoder->polls->data;
    decoder->call.poll_count = decoder->polls->len;
    decoder->call.polling_time = clock_length(&decoder->clock, (gint64)inside);
    return STEP_CALL;
}

static inline guint64 read_time(struct decoder *decoder, guint16 stored)
{
    return G_LIKELY(stored != TAUT_TIME_ESCAPE) ? stored : (guint64)get_signed(decoder);
}

static inline enum step read_call(struct decoder *decoder, const struct symbol *symbol)
{
    struct call *call = &decoder->call;
    struct taut_times times;
    enum step step = STEP_CALL;

    if (G_UNLIKELY(decoder->times == decoder->end))
        return STEP_DAMAGED;
    decoder->times -= sizeof times;
    memcpy(&times, decoder->times, sizeof times);

    guint64 start = decoder->ticks + read_time(decoder, times.gap);
    guint64 duration = read_time(decoder, times.duration);

    decoder->ticks = start + duration;
    call->region = symbol->region;
    call->site = symbol->site;
    call->kind = symbol->kind;
    call->form = CALL_WHOLE;
    call->peer = symbol->peer;
    call->bytes = symbol->bytes;
    call->detail = symbol->detail;
    if (G_UNLIKELY(decoder->at < decoder->end && *decoder->at == TAUT_TOKEN_MORE_POLLS))
        step = read_polls(decoder, duration);

    gint64 start_time = clock_time(&decoder->clock, start);
    gint64 end_time = clock_time(&decoder->clock, decoder->ticks);

    call->start = MAX(start_time, decoder->time);
    call->end = MAX(end_time, call->start);
    return step;
}

static inline enum step read_symbol(struct decoder *decoder, guint64 token)
{
    if (G_UNLIKELY(token / 4 >= decoder->symbol_count))
        return STEP_DAMAGED;

    struct symbol *symbol = &decoder->symbols[token / 4];
    guint kind = symbol->kind & ~TAUT_KIND_PART;
    bool starts = kind == TAUT_KIND_START_SEND || kind == TAUT_KIND_START_RECEIVE ||
                  kind == TAUT_KIND_START_COLLECTIVE;

    if (token & TAUT_NEW_BYTES)
        symbol->bytes += (guint64)get_signed(decoder);
    if (token & TAUT_NEW_DETAIL)
        symbol->detail = (gint64)((guint64)symbol->detail + (guint64)get_signed(decoder));
    decoder->request += starts;
    if (kind_is_message(kind)) {
        struct operation *operation =
            add_operation(decoder, kind_is_send(kind) ? OPERATION_SEND : OPERATION_POST);

        operation->peer = symbol->peer;
        operation->tag = symbol->detail;
        operation->communicator = symbol->communicator;
        operation->value = symbol->bytes;
        operation->request = starts ? decoder->request : 0;
    }
    return symbol->kind & TAUT_KIND_PART ? STEP_MORE : read_call(decoder, symbol);
}

/* False when the chunks are used up. */
static bool read_next_call(struct decoder *decoder)
{
    for (;;) {
        while (G_UNLIKELY(decoder->at == decoder->end))
            if (!load_chunk(decoder))
                return false;

        guint64 token = get(decoder);
        enum step step = STEP_MORE;

        if (token >= TAUT_TOKEN_FIRST_SYMBOL)
            step = read_symbol(decoder, token - TAUT_TOKEN_FIRST_SYMBOL);
        else if (token == TAUT_TOKEN_COMPLETE)
            read_request(decoder, OPERATION_COMPLETE);
        else
            step = read_record(decoder, token);
        if (G_UNLIKELY(step == STEP_DAMAGED || decoder->at > decoder->end)) {
            decoder->met_damage = true;
            begin_gap(decoder);
        } else if (step == STEP_CALL) {
            return true;
        }
    }
}

/* What follows the last chunk: the call that the thread ended in, if it is known. */
static bool read_open_call(struct decoder *decoder)
{
    const struct open_call *open = &decoder->thread->open_call;

    if (!decoder->saw_last)
        begin_gap(decoder);
    if (!decoder->thread->has_open_call)
        return false;
    decoder->call = (struct call){
        .start = MAX(open->start, decoder->time),
        .end = MAX(decoder->thread->end, decoder->time),
        .region = open->region,
        .site = open->site,
        .kind = open->kind,
        .form = CALL_UNFINISHED,
        .peer = open->peer,
        .detail = kind_is_message(open->kind) ? open->detail : 0,
    };
    return true;
}

/* A gap's end is known only from the call after it, which waits its turn meanwhile. */
static void put_gap_first(struct decoder *decoder, bool has_call)
{
    gint64 end = has_call ? decoder->call.start : MAX(decoder->thread->end, decoder->time);

    decoder->in_gap = false;
    decoder->has_after_gap = has_call;
    decoder->after_gap = decoder->call;
    decoder->operations_after_gap = decoder->operation_count;
    decoder->operation_count = 0;
    decoder->call = (struct call){decoder->time, end, REGION_NOT_TRACED, .peer = TAUT_NO_PEER};
}

bool decoder_next(struct decoder *decoder)
{
    if (G_UNLIKELY(decoder->has_after_gap)) {
        decoder->has_after_gap = false;
        decoder->call = decoder->after_gap;
        decoder->operation_count = decoder->operations_after_gap;
    } else {
        if (G_UNLIKELY(decoder->ended))
            return false;
        decoder->operation_count = 0;
        decoder->ended = !read_next_call(decoder);

        bool has_call = !decoder->ended || read_open_call(decoder);

        if (G_UNLIKELY(decoder->in_gap))
            put_gap_first(decoder, has_call);
        else if (G_UNLIKELY(!has_call))
            return false;
    }
    decoder->time = decoder->call.end;
    return true;
}
