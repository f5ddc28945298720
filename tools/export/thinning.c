#include "tools/export/thinning.h"

#include "tools/units.h"

/* Lengths are counted in 32 steps for each power of two. */
enum { STEP_BITS = 5, STEPS = 1 << STEP_BITS, BUCKETS = 64 * STEPS };

static guint bucket_of(guint64 length)
{
    guint shift = (guint)MAX((int)g_bit_storage(length) - 1 - STEP_BITS, 0);

    return shift * STEPS + (guint)(length >> shift);
}

static gint64 least_length(guint bucket)
{
    guint shift = bucket < 2 * STEPS ? 0 : bucket / STEPS - 1;

    return (gint64)(bucket - shift * STEPS) << shift;
}

struct thinning thinning_plan(const struct run *run, guint64 limit)
{
    guint64 most = run->event_count;

    for (guint i = 0; i < run->threads->len; i++) {
        const struct thread *thread = run->threads->pdata[i];

        most += thread->gap_count + thread->has_open_call;
    }
    if (most <= limit)
        return (struct thinning){.whole_left = G_MAXUINT64};

    guint64 counts[BUCKETS] = {0};
    guint bucket = bucket_of(4 * CLOCK_TIME_LIMIT);

    for (guint i = 0; i < run->threads->len; i++) {
        struct decoder decoder;

        decoder_init(&decoder, run, run->threads->pdata[i]);
        while (decoder_next(&decoder))
            counts[bucket_of((guint64)(decoder.call.end - decoder.call.start))]++;
        decoder_clear(&decoder);
    }

    guint64 long_calls = 0;

    while (bucket > 0 && long_calls + counts[bucket - 1] <= limit / 2)
        long_calls += counts[--bucket];
    return (struct thinning){.whole_left = limit - long_calls, .shortest = least_length(bucket)};
}

char *thinning_describe(const struct thinning *thinning)
{
    if (thinning->shown == thinning->seen)
        return NULL;
    return g_strdup_printf("thinned to %s of %s calls: all up to %s, then those of %s or more",
                           units_count(thinning->shown).text, units_count(thinning->seen).text,
                           units_time(thinning->whole_until).text,
                           units_time(thinning->shortest).text);
}
