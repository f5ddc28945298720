/* A radix sort, since every call passes through here: qsort would double a conversion's time. */
#include "tools/export/slog2/order.h"

#include <stdlib.h>

#include "tools/read/run.h"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static inline guint digit_of(const struct span *span, gint64 least, guint shift)
{
    return (guint64)(span->start - least) >> shift & (DIGITS - 1);
}

static void distribute(const struct span *spans, struct span *sorted, gsize count, gint64 least,
                       guint shift)
{
    gsize places[DIGITS] = {0};

    for (gsize i = 0; i < count; i++)
        places[digit_of(&spans[i], least, shift)]++;
    for (gsize digit = 0, place = 0; digit < DIGITS; digit++) {
        place += places[digit];
        places[digit] = place - places[digit];
    }
    for (gsize i = 0; i < count; i++)
        sorted[places[digit_of(&spans[i], least, shift)]++] = spans[i];
}

static int outer_first(const void *first, const void *second)
{
    const struct span *a = first, *b = second;

    return a->end != b->end ? COMPARE(b->end, a->end) : COMPARE(b->index, a->index);
}

/* Drawables come in the order of their ends, so those with one start mostly need only turning. */
static void sort_tie(struct span *spans, gsize count)
{
    for (gsize i = 1; i < count; i++) {
        if (outer_first(&spans[i], &spans[i - 1]) > 0) {
            qsort(spans, count, sizeof *spans, outer_first);
            return;
        }
    }
    for (struct span *low = spans, *high = spans + count - 1; low < high; low++, high--) {
        struct span kept = *low;

        *low = *high;
        *high = kept;
    }
}

static void break_ties(struct span *spans, gsize count)
{
    for (gsize first = 0, next = 1; first < count; first = next++) {
        while (next < count && spans[next].start == spans[first].start)
            next++;
        if (next - first > 1)
            sort_tie(spans + first, next - first);
    }
}

const struct span *spans_sort(struct span *spans, gsize count)
{
    gint64 least = G_MAXINT64, most = 0;

    if (count < 2)
        return spans;
    for (gsize i = 0; i < count; i++) {
        least = MIN(least, spans[i].start);
        most = MAX(most, spans[i].start);
    }

    struct span *spare = spans + count;

    for (guint shift = 0; shift < g_bit_storage((gulong)(most - least)); shift += DIGIT_BITS) {
        struct span *sorted = spare;

        distribute(spans, sorted, count, least, shift);
        spare = spans;
        spans = sorted;
    }
    break_ties(spans, count);
    return spans;
}
