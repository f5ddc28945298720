/* Base-128 integers, low bits first, as in the record's tokens and in protobuf. */
#ifndef TAUT_RECORD_VARINT_H
#define TAUT_RECORD_VARINT_H

#include <stdint.h>

#define TAUT_VARINT_MAX_BYTES 10

static inline uint8_t *taut_put_varint(uint8_t *out, uint64_t value)
{
    while (__builtin_expect(value > 0x7f, 0)) {
        *out++ = (uint8_t)(value | 0x80);
        value >>= 7;
    }
    *out++ = (uint8_t)value;
    return out;
}

/* Reads at most TAUT_VARINT_MAX_BYTES, unchecked: pad the buffer and test `*in` afterwards. */
static inline uint64_t taut_get_varint(const uint8_t **in)
{
    uint64_t byte = *(*in)++, value = byte & 0x7f;

    for (unsigned shift = 7; __builtin_expect(byte > 0x7f, 0) && shift < 64; shift += 7) {
        byte = *(*in)++;
        value |= (byte & 0x7f) << shift;
    }
    return value;
}

static inline uint64_t taut_zigzag(int64_t value)
{
    return (uint64_t)value << 1 ^ (uint64_t)(value >> 63);
}

static inline int64_t taut_unzigzag(uint64_t value)
{
    return (int64_t)(value >> 1 ^ -(value & 1));
}

#endif
