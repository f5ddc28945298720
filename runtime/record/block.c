#include "runtime/record/block.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static uint32_t header_sum(const struct taut_block *block)
{
    return (uint32_t)XXH3_64bits(block, offsetof(struct taut_block, header_sum));
}

void taut_block_seal(struct taut_block *block, const struct iovec *payload, int parts)
{
    XXH3_state_t state;
    size_t length = 0;

    XXH3_INITSTATE(&state);
    XXH3_64bits_reset(&state);
    for (int i = 0; i < parts; i++) {
        XXH3_64bits_update(&state, payload[i].iov_base, payload[i].iov_len);
        length += payload[i].iov_len;
    }
    block->magic = TAUT_MAGIC;
    block->version = TAUT_FORMAT_VERSION;
    block->length = (uint32_t)length;
    if (block->span < taut_block_span(length))
        block->span = taut_block_span(length);
    block->payload_sum = XXH3_64bits_digest(&state);
    block->header_sum = header_sum(block);
}

bool taut_block_header_is_intact(const struct taut_block *block)
{
    return block->magic == TAUT_MAGIC && block->header_sum == header_sum(block) &&
           block->length <= TAUT_BLOCK_MAX_BYTES;
}

bool taut_block_payload_is_intact(const struct taut_block *block, const void *payload)
{
    return block->payload_sum == XXH3_64bits(payload, block->length);
}

uint64_t taut_hash(const void *bytes, size_t length, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes, length, seed);
}
