/* The little of protobuf that Perfetto needs. Each writes at `out` and returns the new end. */
#ifndef TAUT_EXPORT_PROTOBUF_H
#define TAUT_EXPORT_PROTOBUF_H

#include <glib.h>
#include <string.h>

#include "runtime/record/varint.h"

enum { PB_VARINT = 0, PB_FIXED64 = 1, PB_LENGTH = 2 };

static inline guint8 *pb_number(guint8 *out, guint field, guint64 value)
{
    return taut_put_varint(taut_put_varint(out, field << 3 | PB_VARINT), value);
}

static inline guint8 *pb_fixed(guint8 *out, guint field, guint64 value)
{
    return mempcpy(taut_put_varint(out, field << 3 | PB_FIXED64), &value, sizeof value);
}

static inline guint8 *pb_text(guint8 *out, guint field, const char *text)
{
    gsize length = strlen(text);

    out = taut_put_varint(taut_put_varint(out, field << 3 | PB_LENGTH), length);
    return mempcpy(out, text, length);
}

/* Begins a nested message. Its fields go at the result, which pb_close must be given as `body`. */
static inline guint8 *pb_open(guint8 *out, guint field)
{
    return taut_put_varint(out, field << 3 | PB_LENGTH) + 1;
}

static inline guint8 *pb_close(guint8 *body, guint8 *end)
{
    gsize length = (gsize)(end - body);

    if (G_LIKELY(length < 0x80)) {
        body[-1] = (guint8)length;
        return end;
    }

    gsize extra = (g_bit_storage(length) - 1) / 7;

    memmove(body + extra, body, length);
    taut_put_varint(body - 1, length);
    return end + extra;
}

#endif
