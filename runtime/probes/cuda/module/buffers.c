#include "runtime/probes/cuda/module/buffers.h"

#include <inttypes.h>
#include <stdlib.h>

#include "runtime/probes/cuda/module/records.h"

enum {
    FEWEST_RECORDS = 8,
    MOST_RECORDS = 4096,
    RECORD_BYTES = 256, /* a kernel's, with room to grow */
    LEAST_BUFFER_BYTES = 32 << 10,
    MAX_WAITING = 1 << 17,
    PATIENCE_NS = 3 * COLLECTION_PERIOD_NS, /* with earlier work that may still come */
};

static struct {
    _Atomic unsigned records; /* of the next buffer */
    _Atomic uint64_t latest_ns;
    _Atomic unsigned count; /* that CUPTI has */
} lent = {.records = FEWEST_RECORDS};

/* Never held in a call that may wait for CUPTI, which holds its own locks as it calls us. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct taut_device_clock device_clock;
static struct taut_work waiting[MAX_WAITING];
static size_t waiting_count;
static uint64_t dropped, untimed;

/*
 * CUPTI keeps a buffer until all its work is done, which on a busy GPU is only after it is full. A
 * kill costs that buffer, so it is made to fill in about the time between collections.
 */
static unsigned next_capacity(void)
{
    uint64_t now = taut_clock_ns(CLOCK_MONOTONIC);
    uint64_t lasted = now - atomic_exchange(&lent.latest_ns, now);
    unsigned records = lent.records;

    if (lasted < COLLECTION_PERIOD_NS / 4 && records < MOST_RECORDS)
        records *= 2;
    for (; lasted > 2 * COLLECTION_PERIOD_NS && records > FEWEST_RECORDS; lasted /= 2)
        records /= 2;
    lent.records = records;
    return records;
}

/* With no memory, CUPTI drops records, and counts them. */
static void lend_buffer(uint8_t **buffer, size_t *size, size_t *max_records)
{
    TAUT_AS_GUEST;

    *max_records = next_capacity();

    size_t bytes = *max_records * RECORD_BYTES + LEAST_BUFFER_BYTES;

    *buffer = malloc(bytes);
    *size = *buffer ? bytes : 0;
    lent.count += *buffer != NULL;
}

static int compare_starts(const void *one, const void *other)
{
    const struct taut_work *a = one, *b = other;

    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

/* Records the work that began before `until_ns`, and in any case the earliest `least`. */
static void release(uint64_t until_ns, size_t least)
{
    size_t count = 0;

    qsort(waiting, waiting_count, sizeof *waiting, compare_starts);
    while (count < waiting_count && (count < least || waiting[count].start_ns < until_ns))
        taut_device_put(&device_clock, &waiting[count++]);
    waiting_count -= count;
    memmove(waiting, waiting + count, waiting_count * sizeof *waiting);
}

static void count_missing(uint64_t *total, uint64_t more)
{
    *total += more;
    if (more)
        taut_process_note("CUPTI left out some of the GPU's work: the counts of kernels and copies "
                          "are short");
}

static void take_record(const CUpti_Activity *record)
{
    struct taut_work work;

    if (!record_read(record, &work))
        return;
    if (!work.start_ns || work.end_ns < work.start_ns) {
        count_missing(&untimed, 1);
        return;
    }
    if (waiting_count == MAX_WAITING)
        release(0, MAX_WAITING / 2);
    waiting[waiting_count++] = work;
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                        size_t used)
{
    TAUT_AS_GUEST;
    CUpti_Activity *record = NULL;
    CUptiResult result = CUPTI_ERROR_MAX_LIMIT_REACHED;

    (void)context, (void)stream, (void)size;
    pthread_mutex_lock(&lock);
    while (used && (result = cuptiActivityGetNextRecord(buffer, used, &record)) == CUPTI_SUCCESS)
        take_record(record);
    /* An incomplete record ends the reading. */
    count_missing(&untimed, result != CUPTI_ERROR_MAX_LIMIT_REACHED);
    lent.count -= buffer != NULL;
    pthread_mutex_unlock(&lock);
    free(buffer);
}

/* Returns CUPTI's time, which it has already brought the GPUs' own clocks to; or 0. */
static uint64_t read_clock(void)
{
    uint64_t ns = 0, before = taut_clock_ticks();

    if (cuptiGetTimestamp(&ns) != CUPTI_SUCCESS)
        return 0;
    taut_device_clock_read(&device_clock, ns, before, taut_clock_ticks());
    return ns;
}

CUptiResult buffers_register(void)
{
    /* The first reading is slow, and so a poor one. */
    read_clock();
    if (!read_clock())
        return CUPTI_ERROR_NOT_INITIALIZED;
    return cuptiActivityRegisterCallbacks(lend_buffer, take_buffer);
}

static void say_what_is_missing(void)
{
    if (dropped)
        taut_process_note("CUPTI dropped %" PRIu64 " records of kernels and copies", dropped);
    if (untimed)
        taut_process_note("at least %" PRIu64 " kernels and copies are left out: they had not "
                          "finished when recording ended, or the GPU had no memory to time them",
                          untimed);
}

void buffers_collect(bool is_last)
{
    size_t newly_dropped = 0;

    cuptiActivityFlushAll(is_last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
    cuptiActivityGetNumDroppedRecords(NULL, 0, &newly_dropped);

    uint64_t now = read_clock();

    pthread_mutex_lock(&lock);
    count_missing(&dropped, newly_dropped);
    release(is_last || !lent.count ? UINT64_MAX : now - PATIENCE_NS, 0);
    if (is_last)
        say_what_is_missing();
    pthread_mutex_unlock(&lock);
}
