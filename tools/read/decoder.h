/* One thread's trace, call by call. */
#ifndef TAUT_READ_DECODER_H
#define TAUT_READ_DECODER_H

#include "runtime/record/varint.h"
#include "tools/read/call.h"
#include "tools/read/chunk_text.h"
#include "tools/read/clocks.h"
#include "tools/read/prefetch.h"

enum {
    DECODER_TOKEN_WINDOW = 192,
    DECODER_TOKEN_REACH = 8 * TAUT_VARINT_MAX_BYTES, /* more than a token and its operands take */
    DECODER_USUAL_CALL_BYTES = 12,
    DECODER_TIME_WINDOW = 32,
    DECODER_PREFETCHED_OPERATIONS = 32,
};

/* It must not be moved. */
struct decoder {
    struct call call;

    /* The rest is private. */
    const guint8 *at, *end; /* in `tokens`; only damage takes `at` past `end` */
    guint64 ticks, request;
    gint64 time;
    struct symbol *symbols;
    guint symbol_count, symbol_room;
    struct clock_line clock;
    guint operation_room, time_count;
    guint16 depth;
    bool in_gap, ended, is_diverted;

    /*
     * The next few bytes of the chunk's two streams. A replay changes lines at every event, and the
     * chunks of a thousand lines lie on more pages than a CPU's TLB holds.
     */
    guint8 tokens[DECODER_TOKEN_WINDOW];
    struct taut_times times[DECODER_TIME_WINDOW]; /* read from the last, as in the chunk */
    struct chunk_text text;

    const struct run *run;
    const struct thread *thread;
    GArray *polls;
    guint next_chunk;
    guint64 next_sequence;
    bool saw_last;
    bool met_damage;
    GArray *scopes, *inside; /* those that are open; and those that the chunk began in */
    GArray *queue;           /* calls that come before any more are read */
    guint queue_next;
    void *cursor; /* an importer's */
};

void decoder_init(struct decoder *decoder, const struct run *run, const struct thread *thread);
void decoder_clear(struct decoder *decoder);

/* Moves to the next event. Times never go back, and every scope that opens also closes. */
bool decoder_next(struct decoder *decoder);

/* Whether the next call is likely to refill `tokens`. */
static inline bool decoder_is_low_on_tokens(const struct decoder *decoder)
{
    return decoder->at + DECODER_USUAL_CALL_BYTES >
           decoder->tokens + DECODER_TOKEN_WINDOW - DECODER_TOKEN_REACH;
}

/* Two steps, best some time apart, that fetch the call's operations and what decoder_next needs. */
static inline void decoder_prefetch_stream(const struct decoder *decoder)
{
    prefetch_object(decoder->call.operations,
                    CLAMP(decoder->call.operation_count, 1, DECODER_PREFETCHED_OPERATIONS) *
                        sizeof(struct operation));
    prefetch(decoder->at, 1);
    if (decoder->time_count == 0 || decoder_is_low_on_tokens(decoder))
        prefetch_object(&decoder->text, offsetof(struct chunk_text, held));
    prefetch(&decoder->times[(decoder->time_count - 1) % DECODER_TIME_WINDOW], 1);
}

void decoder_prefetch_next(const struct decoder *decoder);

#endif
