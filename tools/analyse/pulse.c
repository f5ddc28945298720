#include "tools/analyse/pulse.h"

#include <math.h>

#include "tools/pair_keys.h"

/* One thread's readings of one counter. */
struct reader {
    struct curve *curve;
    gint64 time, end; /* of the latest reading; of the thread */
    double value;
    double area, covered; /* in the bin that `time` is in */
};

/* A library's helper threads, which only sleep, would pass for work. */
static inline bool counts(const struct thread *thread)
{
    return thread->lane == TAUT_LANE_NONE &&
           (thread->uses_mpi || thread->has_scopes || thread == thread->process->main_thread);
}

static inline guint bin_at(const struct pulse *pulse, gint64 time)
{
    double bin = (double)time * pulse->bins_per_ns;

    return bin <= 0 ? 0 : bin >= PULSE_BINS ? PULSE_BINS - 1 : (guint)bin;
}

static inline void spread_over(const struct pulse *pulse, double *bins, gint64 start, gint64 end,
                               double amount)
{
    guint first = bin_at(pulse, start), last = bin_at(pulse, end);

    if (G_LIKELY(first >= last)) {
        bins[first] += amount;
        return;
    }

    double width = (double)pulse->width, from = (double)start, until = (double)end;

    for (guint bin = first; bin <= last; bin++)
        bins[bin] += amount * MAX(MIN(until, (bin + 1) * width) - MAX(from, bin * width), 0) /
                     (until - from);
}

static guint8 choose_activity(struct pulse *pulse, guint32 index)
{
    const struct region *region = run_region(pulse->run, index);

    if (!region_holds_up(region))
        return 0;
    for (guint i = 0; i < pulse->activity_count; i++) {
        const struct region *known = run_region(pulse->run, pulse->activities[i].region);

        if (known->role == region->role && g_str_equal(known->group, region->group))
            return (guint8)(i + 1);
    }
    if (pulse->activity_count < MAX_ACTIVITIES) {
        pulse->activities[pulse->activity_count].region = index;
        pulse->activities[pulse->activity_count++].is_io = region_is_io(region);
    }
    return (guint8)pulse->activity_count;
}

struct pulse *pulse_new(const struct run *run)
{
    struct pulse *pulse = g_new0(struct pulse, 1);

    pulse->run = run;
    pulse->width = MAX(run->elapsed, 0) / PULSE_BINS + 1;
    pulse->bins_per_ns = 1 / (double)pulse->width;
    pulse->activity_of = g_new(guint8, run->regions->len);
    pulse->outermost = g_new0(guint8, run->lines->len);
    pulse->curves = g_ptr_array_new_with_free_func(g_free);
    pulse->curve_of = g_new0(struct curve *, run->counters->len);
    pulse->readers = g_hash_table_new_full(pair_hash, NULL, NULL, g_free);
    for (guint32 region = 0; region < run->regions->len; region++)
        pulse->activity_of[region] = choose_activity(pulse, region);
    for (guint i = 0; i < run->threads->len; i++) {
        const struct thread *thread = run->threads->pdata[i];

        if (thread->event_count && counts(thread))
            spread_over(pulse, pulse->alive, thread->start, thread->end,
                        (double)thread->end - (double)thread->start);
    }
    return pulse;
}

void pulse_open_scope(struct pulse *pulse, const struct thread *thread, const struct call *call)
{
    if (call->depth == 0)
        pulse->outermost[thread->index] = counts(thread) ? pulse->activity_of[call->region] : 0;
}

void pulse_add_call(struct pulse *pulse, const struct thread *thread, const struct call *call)
{
    guint number = pulse->activity_of[call->region];

    if (G_UNLIKELY(call->depth == 1 && pulse->outermost[thread->index]))
        spread_over(pulse, pulse->activities[pulse->outermost[thread->index] - 1].time, call->start,
                    call->end, (double)call->start - (double)call->end);
    if (!number || (call->type != CALL_LEAF && call->depth > 0))
        return;

    struct activity *activity = &pulse->activities[number - 1];

    if (G_LIKELY(counts(thread)))
        spread_over(pulse, activity->time, call->start, call->end,
                    (double)call->end - (double)call->start);
    if (G_UNLIKELY(activity->is_io)) {
        spread_over(pulse, pulse->bytes[FLOW_WRITTEN], call->start, call->end, (double)call->bytes);
        spread_over(pulse, pulse->bytes[FLOW_READ], call->start, call->end,
                    (double)MAX(call->detail, 0));
    }
}

void pulse_add_sent(struct pulse *pulse, gint64 time, guint64 bytes)
{
    pulse->bytes[FLOW_SENT][bin_at(pulse, time)] += (double)bytes;
}

static void widen(struct curve_bin *bin, double value)
{
    bin->least = MIN(bin->least, value);
    bin->most = MAX(bin->most, value);
}

static void end_bin(struct reader *reader, struct curve_bin *bin)
{
    if (reader->covered > 0) {
        widen(bin, reader->area / reader->covered);
        bin->sum += reader->area / reader->covered;
        bin->threads++;
    }
    reader->area = reader->covered = 0;
}

static void hold(const struct pulse *pulse, struct reader *reader, double level, gint64 until)
{
    guint last = bin_at(pulse, until);

    for (guint bin = bin_at(pulse, reader->time); until > reader->time && bin <= last; bin++) {
        gint64 end = bin < last ? (bin + 1) * pulse->width : until;
        double length = (double)end - (double)reader->time;

        reader->area += level * length;
        reader->covered += length;
        reader->time = end;
        if (bin < last)
            end_bin(reader, &reader->curve->bins[bin]);
    }
}

static struct curve *curve_of(struct pulse *pulse, guint32 counter)
{
    struct curve **curve = &pulse->curve_of[counter];

    if (!*curve && pulse->curves->len < MAX_CURVES) {
        *curve = g_new(struct curve, 1);
        (*curve)->counter = counter;
        for (guint i = 0; i < PULSE_BINS; i++)
            (*curve)->bins[i] = (struct curve_bin){INFINITY, -INFINITY, 0, 0};
        g_ptr_array_add(pulse->curves, *curve);
    }
    pulse->has_more_curves |= !*curve;
    return *curve;
}

void pulse_add_value(struct pulse *pulse, const struct thread *thread, const struct call *call)
{
    struct curve *curve = isfinite(call->value) ? curve_of(pulse, call->counter) : NULL;

    if (!curve)
        return;

    gpointer key = pair_key(thread->index, call->counter);
    struct reader *reader = g_hash_table_lookup(pulse->readers, key);
    bool is_total = run_counter(pulse->run, call->counter)->is_total;

    if (!reader) {
        reader = g_new(struct reader, 1);
        *reader = (struct reader){curve, call->start, thread->end, call->value, 0, 0};
        g_hash_table_insert(pulse->readers, key, reader);
    }
    if (!is_total) {
        hold(pulse, reader, reader->value, call->start);
        widen(&curve->bins[bin_at(pulse, call->start)], call->value);
    } else if (call->start > reader->time) {
        double seconds = ((double)call->start - (double)reader->time) / 1e9;

        hold(pulse, reader, (call->value - reader->value) / seconds, call->start);
    } else {
        return;
    }
    reader->value = call->value;
}

void pulse_finish(struct pulse *pulse)
{
    GHashTableIter readers;
    struct reader *reader;

    g_hash_table_iter_init(&readers, pulse->readers);
    while (g_hash_table_iter_next(&readers, NULL, (gpointer *)&reader)) {
        if (!run_counter(pulse->run, reader->curve->counter)->is_total)
            hold(pulse, reader, reader->value, reader->end);
        end_bin(reader, &reader->curve->bins[bin_at(pulse, reader->time)]);
    }
    g_hash_table_remove_all(pulse->readers);
}

void pulse_free(struct pulse *pulse)
{
    g_hash_table_unref(pulse->readers);
    g_ptr_array_unref(pulse->curves);
    g_free(pulse->curve_of);
    g_free(pulse->activity_of);
    g_free(pulse->outermost);
    g_free(pulse);
}
