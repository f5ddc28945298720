/* SLOG2's big-endian fields, into an output's room. Each function returns the end of its field. */
#ifndef TAUT_EXPORT_SLOG2_ENCODING_H
#define TAUT_EXPORT_SLOG2_ENCODING_H

#include <string.h>

#include "tools/export/labels.h"
#include "tools/output.h"

enum { MOST_STRING_BYTES = G_MAXINT16, BOX_BYTES = 16, POINTER_BYTES = 12, WEIGHT_BYTES = 16 };

enum shape { SHAPE_EVENT, SHAPE_STATE, SHAPE_ARROW, SHAPE_COUNT };

/* A part of the file, which readers load whole. */
struct extent {
    guint64 offset, size;
};

static inline struct extent extent_since(const struct output *output, guint64 offset)
{
    return (struct extent){offset, output_offset(output) - offset};
}

static inline gint32 preview_category(enum shape shape)
{
    return shape == SHAPE_EVENT ? -1 : shape == SHAPE_ARROW ? -2 : -3;
}

static inline guint8 *put_8(guint8 *out, guint8 value)
{
    *out = value;
    return out + 1;
}

static inline guint8 *put_16(guint8 *out, guint16 value)
{
    return mempcpy(out, &(guint16){GUINT16_TO_BE(value)}, sizeof value);
}

static inline guint8 *put_32(guint8 *out, guint32 value)
{
    return mempcpy(out, &(guint32){GUINT32_TO_BE(value)}, sizeof value);
}

static inline guint8 *put_64(guint8 *out, guint64 value)
{
    return mempcpy(out, &(guint64){GUINT64_TO_BE(value)}, sizeof value);
}

static inline guint8 *put_float(guint8 *out, float value)
{
    guint32 bits;

    memcpy(&bits, &value, sizeof bits);
    return put_32(out, bits);
}

static inline guint8 *put_double(guint8 *out, double value)
{
    guint64 bits;

    memcpy(&bits, &value, sizeof bits);
    return put_64(out, bits);
}

static inline guint8 *put_seconds(guint8 *out, double nanoseconds)
{
    return put_double(out, nanoseconds / 1e9);
}

static inline guint8 *put_pointer(guint8 *out, struct extent extent)
{
    return put_32(put_64(out, extent.offset), (guint32)extent.size);
}

/* An event has only the first. */
static inline guint8 *put_vertices(guint8 *out, enum shape shape, double start, guint32 from,
                                   double end, guint32 to)
{
    out = put_32(put_seconds(put_16(out, shape == SHAPE_EVENT ? 1 : 2), start), from);
    return shape == SHAPE_EVENT ? out : put_32(put_seconds(out, end), to);
}

/* What some drawables of one category add up to, in nanoseconds. */
struct weight {
    double inclusive, exclusive;
    guint64 count;
};

/* The file has the times as shares of a `length`. */
static inline guint8 *put_weight(guint8 *out, const struct weight *weight, gint64 length)
{
    out = put_float(out, length ? (float)(weight->inclusive / (double)length) : 0);
    out = put_float(out, length ? (float)(weight->exclusive / (double)length) : 0);
    return put_64(out, weight->count);
}

static inline void write_16(struct output *output, guint16 value)
{
    output->at = put_16(output_room(output, sizeof value), value);
}

static inline void write_32(struct output *output, guint32 value)
{
    output->at = put_32(output_room(output, sizeof value), value);
}

/* False if the text had to be cut. */
static inline bool write_string(struct output *output, const char *text)
{
    gsize length = fitting_length(text, strlen(text), MOST_STRING_BYTES);

    write_16(output, (guint16)length);
    output_write(output, text, length);
    return !text[length];
}

#endif
