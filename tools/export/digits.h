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
#define TENS(d) d "0" d "1" d "2" d "3" d "4" d "5" d "6" d "7" d "8" d "9"
    static const char pairs[] = TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5")
        TENS("6") TENS("7") TENS("8") TENS("9");
#undef TENS
    int left = count;

#pragma GCC unroll 4
    for (; left >= 2; left -= 2, value /= 100)
        memcpy(out + left - 2, pairs + 2 * (value % 100), 2);
    if (left)
        *out = (guint8)('0' + value % 10);
    return out + count;
}

static inline guint8 *put_number(guint8 *out, guint64 value)
{
    int count = 1;

    for (guint64 tenth = value / 10, power = 1; power <= tenth; power *= 10)
        count++;
    return put_digits(out, value, count);
}

#endif
