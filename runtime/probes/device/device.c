#include "runtime/probes/device/device.h"

#include <stdio.h>
#include <stdlib.h>

#include "runtime/core/names.h"
#include "runtime/record/environment.h"

enum {
    LINES_OF_A_QUEUE = 8,
    MAX_FURTHER_LINES = 64, /* of all queues together, besides the first of each */
    LABEL_BYTES = 96,
};

/* The drift is measured over at least so many times the uncertainty of its two readings. */
#define DRIFT_SPAN 100000

struct line {
    struct taut_thread *lane;
    uint64_t end_ns, end_ticks; /* of its latest work */
};

struct queue {
    char label[LABEL_BYTES];
    struct line lines[LINES_OF_A_QUEUE];
};

static struct {
    pthread_mutex_t lock; /* for these, and for the probes' clocks */
    struct queue queues[TAUT_MAX_QUEUES + 1];
    uint32_t queue_count, further_lines;
    double ticks_per_ns;
    uint64_t rate_due; /* ticks */
} devices = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool has_gpus_allocated(void)
{
    const char *ids = getenv("SLURM_STEP_GPUS"), *count = getenv("SLURM_GPUS_ON_NODE");

    return (ids && *ids) || (count && strtol(count, NULL, 10) > 0);
}

bool taut_device_is_wanted(bool is_proven)
{
    uint64_t setting = taut_process_setting("gpu");

    return (setting == TAUT_SETTING_AUTO ? is_proven && has_gpus_allocated() : setting != 0) &&
           taut_process_start();
}

uint64_t taut_launch_new(void)
{
    static _Atomic uint64_t launches;

    return 2 * (atomic_fetch_add_explicit(&launches, 1, memory_order_relaxed) + 1);
}

/* Measured over the process's life, and again whenever that has doubled. */
static double host_rate(uint64_t ticks)
{
    const struct taut_clock_sample *started = &taut_process.block.started;

    if (ticks >= devices.rate_due) {
        struct taut_clock_sample now = taut_clock_sample();

        devices.ticks_per_ns = (double)(now.ticks - started->ticks) /
                               (double)(now.monotonic_ns - started->monotonic_ns);
        devices.rate_due = 2 * now.ticks - started->ticks;
    }
    return devices.ticks_per_ns;
}

static uint64_t ticks_at(const struct taut_device_clock *clock, uint64_t ns)
{
    double rate = clock->ticks_per_ns > 0 ? clock->ticks_per_ns : host_rate(clock->ticks);

    return clock->ticks + (uint64_t)(int64_t)((double)(int64_t)(ns - clock->ns) * rate);
}

static void measure_drift(struct taut_device_clock *clock, uint64_t ns, uint64_t ticks,
                          uint64_t width)
{
    if (!clock->first_ticks || width < clock->first_width / 2) {
        clock->first_ns = ns;
        clock->first_ticks = ticks;
        clock->first_width = width;
    } else if (ns > clock->first_ns && ticks > clock->first_ticks &&
               (ticks - clock->first_ticks) / DRIFT_SPAN > width + clock->first_width) {
        clock->ticks_per_ns = (double)(ticks - clock->first_ticks) / (double)(ns - clock->first_ns);
    }
}

void taut_device_clock_read_all(struct taut_device_clock *clock,
                                const struct taut_device_reading *readings, size_t count)
{
    pthread_mutex_lock(&devices.lock);
    for (size_t i = 0; i < count; i++) {
        uint64_t ns = readings[i].ns, before = readings[i].before, after = readings[i].after;
        uint64_t expected = clock->ticks ? ticks_at(clock, ns) : before;

        clock->ticks = expected < before ? before : expected > after ? after : expected;
        clock->ns = ns;
        measure_drift(clock, ns, clock->ticks, after - before);
    }
    pthread_mutex_unlock(&devices.lock);
}

void taut_device_clock_read(struct taut_device_clock *clock, uint64_t ns, uint64_t before,
                            uint64_t after)
{
    taut_device_clock_read_all(clock, &(struct taut_device_reading){ns, before, after}, 1);
}

uint32_t taut_device_queue(const char *label)
{
    uint32_t number = 0;

    pthread_mutex_lock(&devices.lock);
    while (number < devices.queue_count &&
           strncmp(devices.queues[number].label, label, LABEL_BYTES - 1) != 0)
        number++;
    if (number == devices.queue_count) {
        snprintf(devices.queues[number].label, LABEL_BYTES, "%s",
                 number < TAUT_MAX_QUEUES ? label : "further queues");
        devices.queue_count += number < TAUT_MAX_QUEUES;
    }
    pthread_mutex_unlock(&devices.lock);
    return number;
}

uint32_t taut_device_fill_region(void)
{
    return taut_name(TAUT_GROUP_COPY, TAUT_NAME_FILL);
}

static uint32_t region_of(const struct taut_work *work)
{
    if (work->region)
        return work->region;
    if (work->kind == TAUT_KIND_KERNEL)
        return taut_name(TAUT_GROUP_KERNEL, "(unnamed kernel)");
    return taut_name(TAUT_GROUP_COPY, work->kind == TAUT_KIND_TO_DEVICE ? "copy to device"
                                      : work->kind == TAUT_KIND_TO_HOST ? "copy to host"
                                                                        : "copy on device");
}

static bool open_line(struct queue *queue, unsigned index)
{
    /* The first thread owns them, though it may have ended. */
    static struct taut_live first;
    struct line *line = &queue->lines[index];
    char label[LABEL_BYTES + 32];

    if (index > 0 && devices.further_lines == MAX_FURTHER_LINES)
        return false;
    snprintf(label, sizeof label, index ? "%s, line %u" : "%s", queue->label, index + 1);
    line->end_ticks = first.first_ticks = taut_process.block.started.ticks;
    line->lane = taut_lane_open(TAUT_LANE_DEVICE, &(struct taut_thread){.live = &first}, label);
    devices.further_lines += index > 0 && line->lane;
    return line->lane;
}

/* The first that is free by then, or else the one that is free soonest. NULL if it has none. */
static struct line *line_for(struct queue *queue, uint64_t start_ns)
{
    struct line *soonest = NULL;

    for (unsigned i = 0; i < LINES_OF_A_QUEUE && (queue->lines[i].lane || open_line(queue, i));
         i++) {
        struct line *line = &queue->lines[i];

        if (line->end_ns <= start_ns)
            return line;
        if (!soonest || line->end_ns < soonest->end_ns)
            soonest = line;
    }
    if (soonest)
        taut_process_note("more work overlaps on a device's queue than it has lines: some is drawn "
                          "late or short, though the profile has its whole time");
    return soonest;
}

/* Neither a correction of the clock nor a wild reading may move it out of its line's order or life.
 */
static uint64_t start_of(const struct line *line, const struct taut_device_clock *clock,
                         const struct taut_work *work, uint64_t now)
{
    uint64_t earliest = line->end_ns <= work->start_ns || !work->end_ns
                            ? line->end_ticks
                            : taut_process.block.started.ticks;
    uint64_t start = clock ? ticks_at(clock, work->start_ns) : work->start_ns;

    if ((int64_t)(start - now) > 0)
        start = now;
    return work->end_ns && (int64_t)(start - earliest) > 0 ? start : earliest;
}

static void put_on(struct line *line, const struct taut_device_clock *clock,
                   const struct taut_work *work, uint64_t now)
{
    uint64_t start = start_of(line, clock, work, now);
    uint64_t length = work->end_ns > work->start_ns ? work->end_ns - work->start_ns : 0;
    bool is_received = work->kind == TAUT_KIND_TO_HOST;

    if (clock)
        length = (uint64_t)((double)length * host_rate(now) + 0.5);
    if (line->lane->known_era != taut_process.era)
        taut_service_follow_era(line->lane);
    if (work->end_ns >= line->end_ns) {
        line->end_ns = work->end_ns;
        line->end_ticks = start + length;
    }

    struct taut_call call = {
        .thread = line->lane,
        .point = taut_point_get(line->lane, work->site, 0,
                                taut_shape(region_of(work), work->kind, TAUT_NO_PEER, 0)),
        .start = start,
        .end = start + length,
        .bytes = work->bytes,
    };

    taut_call_open(&call);
    call.detail = (int64_t)work->launch;
    taut_call_close(&call, is_received ? 0 : work->bytes, is_received ? work->bytes : 0);
}

void taut_device_put_all(const struct taut_device_clock *clock, const struct taut_work *work,
                         size_t count)
{
    /* A thread that is cancelled must not keep the lock. */
    TAUT_AS_GUEST;
    uint64_t now = taut_clock_ticks();

    if (!taut_process_has_begun())
        return;
    pthread_mutex_lock(&devices.lock);
    for (; count > 0; count--, work++) {
        struct line *line =
            line_for(&devices.queues[work->queue], work->end_ns ? work->start_ns : UINT64_MAX);

        if (line)
            put_on(line, clock, work, now);
    }
    pthread_mutex_unlock(&devices.lock);
}

void taut_device_put(const struct taut_device_clock *clock, const struct taut_work *work)
{
    taut_device_put_all(clock, work, 1);
}

static void forked(void)
{
    devices.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    devices.further_lines = 0;
    for (uint32_t i = 0; devices.queue_count && i <= devices.queue_count; i++)
        memset(devices.queues[i].lines, 0, sizeof devices.queues[i].lines);
}

static struct taut_listener listener = {.forked = forked};
TAUT_LISTEN(listener)
