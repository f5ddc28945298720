#include "tools/read/tokens.h"

#include <string.h>

#include "tools/read/source.h"

struct symbol {
    guint64 communicator, bytes;
    gint64 detail;
    guint32 region, site, communicator_index;
    guint32 subject; /* the index of its file, or of its counter */
    gint32 peer;
    guint8 kind;
};

enum { FIRST_SYMBOLS = 8, FIRST_OPERATIONS = 4 };

enum step { STEP_MORE, STEP_CALL, STEP_DAMAGED };

/* Before any chunk is loaded, so that those of many lines lie close together. */
void tokens_begin(struct decoder *decoder)
{
    decoder->symbols = g_new(struct symbol, decoder->symbol_room = FIRST_SYMBOLS);
    decoder->call.operations = g_new(struct operation, decoder->operation_room = FIRST_OPERATIONS);
}

static void forget_inside(struct decoder *decoder)
{
    if (decoder->inside)
        g_array_set_size(decoder->inside, 0);
}

void tokens_begin_gap(struct decoder *decoder)
{
    forget_inside(decoder);
    decoder->in_gap = true;
    decoder->call.operation_count = 0;
    decoder->at = decoder->end;
    chunk_text_clear(&decoder->text);
}

static void refill_tokens(struct decoder *decoder)
{
    gsize unread = (gsize)(decoder->end - decoder->at);

    memmove(decoder->tokens, decoder->at, unread);
    decoder->at = decoder->tokens;
    decoder->end = decoder->tokens + unread +
                   chunk_text_take_tokens(&decoder->text, decoder->tokens + unread,
                                          sizeof decoder->tokens - unread);
}

/* Whether the chunk has another token. If so, all of its record can be read unchecked. */
static inline bool has_token(struct decoder *decoder)
{
    if (G_UNLIKELY(decoder->at > decoder->tokens + DECODER_TOKEN_WINDOW - DECODER_TOKEN_REACH) &&
        decoder->at <= decoder->end)
        refill_tokens(decoder);
    return decoder->at < decoder->end;
}

static bool refill_times(struct decoder *decoder)
{
    gsize size = chunk_text_take_times(&decoder->text, decoder->times, sizeof decoder->times);

    decoder->time_count = (guint)(size / sizeof *decoder->times);
    return decoder->time_count;
}

static bool load_chunk(struct decoder *decoder)
{
    const GArray *chunks = decoder->thread->source->chunks;
    g_autoptr(GByteArray) payload = g_byte_array_new();
    struct taut_block block;
    guint64 unreadable = G_MAXUINT64; /* the first such chunk; another copy may make it good */

    if (decoder->text.is_cut_short) {
        decoder->met_damage = true;
        tokens_begin_gap(decoder);
    }
    while (decoder->next_chunk < chunks->len) {
        const struct chunk_location *chunk =
            &g_array_index(chunks, struct chunk_location, decoder->next_chunk++);

        if (chunk->sequence < decoder->next_sequence) {
            decoder->saw_last |= (chunk->flags & TAUT_BLOCK_LAST) != 0;
            continue;
        }
        if (!chunk_load(decoder->run, chunk, &block, payload)) {
            unreadable = MIN(unreadable, chunk->sequence);
            continue;
        }
        decoder->met_damage |= unreadable < chunk->sequence;
        if (chunk->sequence > decoder->next_sequence || block.flags & TAUT_BLOCK_RESUMED)
            tokens_begin_gap(decoder);
        decoder->next_sequence = (guint64)chunk->sequence + 1;
        decoder->saw_last = block.flags & TAUT_BLOCK_LAST;
        decoder->ticks = ((const struct taut_chunk *)payload->data)->base_ticks;
        chunk_text_begin(&decoder->text, chunk, &block, payload);
        decoder->time_count = 0;
        refill_tokens(decoder);
        decoder->symbol_count = 0;
        forget_inside(decoder);
        decoder->request = 0;
        return true;
    }
    decoder->met_damage |= unreadable != G_MAXUINT64;
    return false;
}

/* By half, since each of many thousands of lines keeps what it has grown to. */
static guint grown(guint room)
{
    return room + room / 2 + 2;
}

static inline struct operation *add_operation(struct decoder *decoder, enum operation_type type)
{
    if (G_UNLIKELY(decoder->call.operation_count == decoder->operation_room)) {
        decoder->operation_room = grown(decoder->operation_room);
        decoder->call.operations =
            g_renew(struct operation, decoder->call.operations, decoder->operation_room);
    }

    struct operation *operation = &decoder->call.operations[decoder->call.operation_count++];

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

    guint32 number = (guint32)get(decoder);

    symbol.kind = (guint8)get(decoder);
    symbol.site = source_site(decoder->run, process, get(decoder));
    symbol.communicator = get(decoder);
    symbol.region = source_region_at(decoder->run, process, number, symbol.site);
    if (symbol.kind > TAUT_KIND_SCOPE && symbol.kind < TAUT_KIND_PART)
        symbol.subject = source_counter(process, number);
    else if (symbol.kind == TAUT_KIND_FILE)
        symbol.subject = source_file(process, symbol.communicator);
    else
        symbol.communicator_index =
            source_communicator(decoder->run, process, symbol.communicator)->index;
    symbol.peer = (gint32)get_signed(decoder);
    if (decoder->symbol_count == decoder->symbol_room) {
        decoder->symbol_room = grown(decoder->symbol_room);
        decoder->symbols = g_renew(struct symbol, decoder->symbols, decoder->symbol_room);
    }
    decoder->symbols[decoder->symbol_count++] = symbol;
}

static enum step read_inside(struct decoder *decoder)
{
    const struct process *process = decoder->thread->process;
    guint32 number = (guint32)get(decoder);
    guint64 address = get(decoder);

    if (!decoder->in_gap)
        return STEP_MORE;
    if (!decoder->inside)
        decoder->inside = g_array_new(FALSE, FALSE, sizeof(struct scope));

    struct scope scope = {.site = source_site(decoder->run, process, address)};

    scope.region = source_region_at(decoder->run, process, number, scope.site);
    g_array_append_val(decoder->inside, scope);
    return decoder->inside->len <= TAUT_MAX_DEPTH ? STEP_MORE : STEP_DAMAGED;
}

static void read_sum(struct decoder *decoder)
{
    struct operation *sum = add_operation(decoder, OPERATION_SUM);

    sum->direction = (guint8)get(decoder);
    sum->communicator = get(decoder);
    if (sum->direction == TAUT_COLLECTIVES)
        sum->communicator_index =
            source_communicator(decoder->run, decoder->thread->process, sum->communicator)->index;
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
        read_request(decoder, OPERATION_COMPLETE_SHORT)->value = get(decoder);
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
    case TAUT_TOKEN_INSIDE:
        return read_inside(decoder);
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
    while (has_token(decoder) && *decoder->at == TAUT_TOKEN_MORE_POLLS) {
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

/* The symbol of TAUT_TOKEN_LEAVE. */
static const struct symbol leaving = {.kind = TAUT_KIND_SCOPE, .peer = TAUT_NO_PEER};

static inline void take_instant(struct call *call, const struct symbol *symbol)
{
    call->type = symbol->kind != TAUT_KIND_SCOPE ? CALL_VALUE
                 : symbol == &leaving            ? CALL_CLOSES
                                                 : CALL_OPENS;
    call->form = CALL_WHOLE;
    call->end = call->start;
    call->counter = symbol->subject;
    call->file = 0;
    memcpy(&call->value, &symbol->bytes, sizeof call->value);
    call->bytes = 0;
    call->detail = 0;
    call->operation_count = 0;
}

static void take_device_work(struct call *call)
{
    bool is_received = call->kind == TAUT_KIND_TO_HOST;

    call->request = (guint64)call->detail;
    call->detail = is_received ? (gint64)call->bytes : 0;
    call->bytes = is_received ? 0 : call->bytes;
}

static inline enum step read_call(struct decoder *decoder, const struct symbol *symbol)
{
    struct call *call = &decoder->call;
    enum step step = STEP_CALL;

    if (G_UNLIKELY(decoder->time_count == 0) && !refill_times(decoder))
        return STEP_DAMAGED;

    struct taut_times times = decoder->times[--decoder->time_count];
    guint64 start = decoder->ticks + read_time(decoder, times.gap);
    guint64 duration = read_time(decoder, times.duration);

    decoder->ticks = start + duration;
    call->region = symbol->region;
    call->site = symbol->site;
    call->kind = symbol->kind;
    call->form = CALL_WHOLE;
    call->type = CALL_LEAF;
    call->depth = decoder->depth;
    call->communicator = symbol->communicator_index;
    call->file = symbol->subject;
    call->request = decoder->request;
    call->peer = symbol->peer;
    call->bytes = symbol->bytes;
    call->detail = symbol->detail;
    if (G_UNLIKELY(decoder->at < decoder->end && *decoder->at == TAUT_TOKEN_MORE_POLLS))
        step = read_polls(decoder, duration);

    gint64 start_time = clock_time(&decoder->clock, start);
    gint64 end_time = clock_time(&decoder->clock, decoder->ticks);

    call->start = MAX(start_time, decoder->time);
    call->end = MAX(end_time, call->start);
    if (G_UNLIKELY(symbol->kind >= TAUT_KIND_SCOPE))
        take_instant(call, symbol);
    else if (G_UNLIKELY(symbol->kind >= TAUT_KIND_LAUNCH))
        take_device_work(call);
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
    if (kind_is_message(kind) || symbol->kind == (TAUT_KIND_START_COLLECTIVE | TAUT_KIND_PART)) {
        struct operation *operation =
            add_operation(decoder, kind_is_send(kind)      ? OPERATION_SEND
                                   : kind_is_message(kind) ? OPERATION_POST
                                                           : OPERATION_START_COLLECTIVE);

        operation->peer = symbol->peer;
        operation->tag = symbol->detail;
        operation->communicator = symbol->communicator;
        operation->communicator_index = symbol->communicator_index;
        operation->value = symbol->bytes;
        operation->request = starts ? decoder->request : 0;
    }
    return symbol->kind & TAUT_KIND_PART ? STEP_MORE : read_call(decoder, symbol);
}

/* A guess, which looks only for short tokens. */
void decoder_prefetch_next(const struct decoder *decoder)
{
    const guint8 *at = decoder->at;

    if (decoder->time_count == 0)
        prefetch_object((const void *)((guintptr)decoder->text.times - sizeof decoder->times),
                        sizeof decoder->times);
    if (decoder_is_low_on_tokens(decoder))
        prefetch_object(decoder->text.tokens, DECODER_TOKEN_WINDOW - DECODER_TOKEN_REACH);
    while (decoder->end - at > 2 && *at == TAUT_TOKEN_COMPLETE)
        at += 2;
    if (decoder->end - at < 2)
        return;

    guint token = at[0] < 0x80 ? at[0] : (at[0] & 0x7f) | at[1] << 7;
    guint index = (token - TAUT_TOKEN_FIRST_SYMBOL) / 4;

    if (index < decoder->symbol_count)
        prefetch_object(&decoder->symbols[index], sizeof(struct symbol));
}

bool tokens_read_call(struct decoder *decoder)
{
    for (;;) {
        while (G_UNLIKELY(!has_token(decoder)))
            if (!load_chunk(decoder))
                return false;

        guint64 token = get(decoder);
        enum step step = STEP_MORE;

        if (token >= TAUT_TOKEN_FIRST_SYMBOL)
            step = read_symbol(decoder, token - TAUT_TOKEN_FIRST_SYMBOL);
        else if (token == TAUT_TOKEN_COMPLETE)
            read_request(decoder, OPERATION_COMPLETE);
        else if (token == TAUT_TOKEN_LEAVE)
            step = read_call(decoder, &leaving);
        else
            step = read_record(decoder, token);
        if (G_UNLIKELY(step == STEP_DAMAGED || decoder->at > decoder->end)) {
            decoder->met_damage = true;
            tokens_begin_gap(decoder);
        } else if (step == STEP_CALL) {
            return true;
        }
    }
}
