#include "tools/units.h"

#include <stdio.h>

struct short_text units_count(guint64 count)
{
    struct short_text result;
    char digits[24], *out = result.text;
    int length = snprintf(digits, sizeof digits, "%" G_GUINT64_FORMAT, count);

    for (int i = 0; i <= length; i++) {
        if (i > 0 && i < length && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return result;
}

/* Three significant digits, or more in the largest unit; the smallest has no fractions. */
static struct short_text scaled(double value, double step, const char *const *units)
{
    struct short_text result;
    const char *const *unit = units;

    for (; unit[1] && value >= 999.5; unit++)
        value /= step;
    snprintf(result.text, sizeof result.text, "%.*f %s",
             unit == units || value >= 99.95 ? 0
             : value >= 9.995                ? 1
                                             : 2,
             value, *unit);
    return result;
}

struct short_text units_time(gint64 ns)
{
    return scaled((double)ns, 1000, (const char *[]){"ns", "us", "ms", "s", NULL});
}

struct short_text units_bytes(guint64 bytes)
{
    return scaled((double)bytes, 1024, (const char *[]){"B", "KiB", "MiB", "GiB", "TiB", NULL});
}
