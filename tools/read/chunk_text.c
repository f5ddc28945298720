#include "tools/read/chunk_text.h"

#include <string.h>

#include "tools/read/source.h"

enum { ALL_HELD = 128 << 20, LEAST_HELD = 4 << 10, LARGEST_TAKE = 256, USUAL_EVENT_BYTES = 8 };

static gsize appetite_of(const struct thread *thread)
{
    return MIN(thread->event_count, TAUT_CHUNK_BYTES / USUAL_EVENT_BYTES) * USUAL_EVENT_BYTES;
}

static gsize sum_appetites(const GPtrArray *threads)
{
    gsize sum = 0;

    for (guint i = 0; i < threads->len; i++)
        sum += appetite_of(threads->pdata[i]);
    return sum;
}

/* Shared by need, since most lanes hold only a few events. */
struct chunk_text chunk_text_new(const struct run *run, const struct thread *thread)
{
    if (!run->source->appetites)
        run->source->appetites = sum_appetites(run->lines) + sum_appetites(run->readings) + 1;

    gsize share = appetite_of(thread) * ALL_HELD / run->source->appetites;

    return (struct chunk_text){.most_held = MAX(share, LEAST_HELD), .run = run};
}

void chunk_text_clear(struct chunk_text *text)
{
    g_free(text->held);
    *text = (struct chunk_text){.most_held = text->most_held, .run = text->run};
}

bool chunk_load(const struct run *run, const struct chunk_location *chunk, struct taut_block *block,
                GByteArray *payload)
{
    return source_load(run, chunk->at, block, payload) && block->type == TAUT_BLOCK_EVENTS &&
           block->sequence == chunk->sequence;
}

static gsize times_size(const struct taut_block *block)
{
    return block->count * sizeof(struct taut_times);
}

static gsize tokens_size(const struct taut_block *block)
{
    return block->length - sizeof(struct taut_chunk) - times_size(block);
}

/* The same share of each stream, so that they tend to run out together. */
static gsize kept_of(const struct chunk_text *text, gsize size, gsize total)
{
    return total <= text->most_held ? size
                                    : MIN(MAX(size * text->most_held / total, LARGEST_TAKE), size);
}

/* `tokens` and `times` are the bytes still unread on each side of `boundary`. */
static void hold(struct chunk_text *text, const guint8 *boundary, gsize tokens, gsize times)
{
    gsize kept_tokens = kept_of(text, tokens, tokens + times);
    gsize kept_times = kept_of(text, times, tokens + times);

    g_free(text->held);
    text->tokens = text->held = g_malloc(kept_tokens + kept_times + 1);
    text->boundary = text->held + kept_tokens;
    text->times = text->boundary + kept_times;
    text->dropped_tokens = tokens - kept_tokens;
    text->dropped_times = times - kept_times;
    memcpy(text->held, boundary - tokens, kept_tokens);
    memcpy(text->held + kept_tokens, boundary + text->dropped_times, kept_times);
}

static const guint8 *boundary_of(const struct taut_block *block, const GByteArray *payload)
{
    return payload->data + block->length - times_size(block);
}

void chunk_text_begin(struct chunk_text *text, const struct chunk_location *chunk,
                      const struct taut_block *block, const GByteArray *payload)
{
    text->chunk = chunk;
    hold(text, boundary_of(block, payload), tokens_size(block), times_size(block));
}

static void read_again(struct chunk_text *text)
{
    g_autoptr(GByteArray) payload = g_byte_array_new();
    gsize tokens = (gsize)(text->boundary - text->tokens) + text->dropped_tokens;
    gsize times = (gsize)(text->times - text->boundary) + text->dropped_times;
    struct taut_block block;

    if (chunk_load(text->run, text->chunk, &block, payload) && tokens <= tokens_size(&block) &&
        times <= times_size(&block)) {
        hold(text, boundary_of(&block, payload), tokens, times);
    } else {
        chunk_text_clear(text);
        text->is_cut_short = true;
    }
}

gsize chunk_text_take_tokens(struct chunk_text *text, void *out, gsize size)
{
    if (text->dropped_tokens && (gsize)(text->boundary - text->tokens) < size)
        read_again(text);
    size = MIN(size, (gsize)(text->boundary - text->tokens));
    if (size) {
        memcpy(out, text->tokens, size);
        text->tokens += size;
    }
    return size;
}

gsize chunk_text_take_times(struct chunk_text *text, void *out, gsize size)
{
    if (text->dropped_times && (gsize)(text->times - text->boundary) < size)
        read_again(text);
    size = MIN(size, (gsize)(text->times - text->boundary));
    if (size) {
        text->times -= size;
        memcpy(out, text->times, size);
    }
    return size;
}
