/* Text into an output's room, for the formats that write millions of lines. Each returns the end.
 */
#ifndef TAUT_EXPORT_DIGITS_H
#define TAUT_EXPORT_DIGITS_H

#include <glib.h>
#include <string.h>

static inline guint8 *put_text(guint8 *out, const char *text)
{
    return mempcpy(out, text, strlen(text));
}

/* The last `count` digits, with leading zeros. */
static inline guint8 *put_digits(guint8 *out, guint64 value, int count)
{
    for (int i = count; i-- > 0; value /= 10)
        out[i] = (guint8)('0' + value % 10);
    return out + count;
}

static inline guint8 *put_number(guint8 *out, guint64 value)
{
    int count = 1;

    for (guint64 rest = value; rest >= 10; rest /= 10)
        count++;
    return put_digits(out, value, count);
}

#endif
