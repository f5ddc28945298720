/* Checksums that make each block of a node's file stand alone. */
#ifndef TAUT_RECORD_BLOCK_H
#define TAUT_RECORD_BLOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/uio.h>

#include "runtime/record/export.h"
#include "runtime/record/format.h"

/* The least span for a payload. */
static inline uint32_t taut_block_span(size_t length)
{
    size_t padded = (length + TAUT_BLOCK_ALIGNMENT - 1) & ~(size_t)(TAUT_BLOCK_ALIGNMENT - 1);

    return (uint32_t)(sizeof(struct taut_block) + padded);
}

/* Fills in the magic, version, length and sums, and raises `span` to hold the payload. */
void taut_block_seal(struct taut_block *block, const struct iovec *payload, int parts);

bool taut_block_header_is_intact(const struct taut_block *block);
bool taut_block_payload_is_intact(const struct taut_block *block, const void *payload);

TAUT_EXPORT uint64_t taut_hash(const void *bytes, size_t length, uint64_t seed);

#endif
