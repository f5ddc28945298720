#include "runtime/probes/opencl/commands.h"

#include <stdlib.h>

#include "runtime/core/ticker.h"
#include "runtime/record/mapping.h"

enum {
    COLLECT_EVERY = 1024, /* commands of a queue; to collect sooner starves a fast device */
    BATCH = 256,

    /* The unfinished commands of an out-of-order queue that the program's thread looks past. */
    PATIENCE = 32,
};

#define SECOND_NS 1000000000L
#define TICK_NS (SECOND_NS / 20)

static struct {
    pthread_mutex_t lock;      /* for the queues' lists */
    pthread_mutex_t collector; /* only its holder takes from them */
    struct taut_opencl_command *spares;
    _Atomic bool has_begun, is_exiting;
} commands = {.lock = PTHREAD_MUTEX_INITIALIZER, .collector = PTHREAD_MUTEX_INITIALIZER};

/* Links change under the lock, and the collector follows them without it. */
static void set_link(struct taut_opencl_command *_Atomic *link, struct taut_opencl_command *command)
{
    atomic_store_explicit(link, command, memory_order_release);
}

static bool read_time(word event, uint32_t name, uint64_t *ns)
{
    return taut_opencl_driver.event_times(event, name, sizeof *ns, ns, NULL) == CL_SUCCESS;
}

/* Only a command that is complete has an end, which saves asking. A negative status is a failure.
 */
static int32_t read_status(struct taut_opencl_command *command)
{
    int32_t status = CL_INVALID_OPERATION;

    if (read_time(command->event, CL_PROFILING_COMMAND_END, &command->work.end_ns) &&
        command->work.end_ns)
        return CL_COMPLETE;
    taut_opencl_driver.event_info(command->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                                  &status, NULL);
    if (status == CL_COMPLETE)
        read_time(command->event, CL_PROFILING_COMMAND_END, &command->work.end_ns);
    return status;
}

struct batch {
    struct taut_work work[BATCH];
    struct taut_device_reading readings[BATCH];
    size_t work_count, reading_count;
};

/* A command is stamped as queued during the call that enqueues it, which ties the two clocks. */
static void add_to_batch(struct batch *batch, const struct taut_opencl_command *command)
{
    struct taut_work *work = &batch->work[batch->work_count++];
    struct taut_device_reading reading = command->reading;

    *work = command->work;
    if (!work->end_ns || !read_time(command->event, CL_PROFILING_COMMAND_START, &work->start_ns) ||
        !work->start_ns) {
        taut_process_note("OpenCL gave no times for some commands; they are counted with none");
        work->start_ns = work->end_ns = 0;
        return;
    }
    if (!read_time(command->event, CL_PROFILING_COMMAND_QUEUED, &reading.ns) || !reading.ns ||
        reading.ns > work->start_ns) {
        reading.ns = work->start_ns;
        reading.after = taut_clock_ticks();
    }
    batch->readings[batch->reading_count++] = reading;
}

static int by_start(const void *a, const void *b)
{
    uint64_t one = ((const struct taut_work *)a)->start_ns;
    uint64_t other = ((const struct taut_work *)b)->start_ns;

    return (one > other) - (one < other);
}

static void put_batch(const struct taut_opencl_queue *queue, struct batch *batch)
{
    if (queue->is_out_of_order)
        qsort(batch->work, batch->work_count, sizeof *batch->work, by_start);
    taut_device_clock_read_all(queue->clock, batch->readings, batch->reading_count);
    taut_device_put_all(queue->clock, batch->work, batch->work_count);
    batch->work_count = batch->reading_count = 0;
}

/* Takes the `count` commands that are over off the queue's list. */
static void sweep(struct taut_opencl_queue *queue, size_t count)
{
    struct taut_opencl_command *_Atomic *link = &queue->first, *kept = NULL;

    pthread_mutex_lock(&commands.lock);
    while (count > 0) {
        struct taut_opencl_command *command = *link;

        if (!command->is_over) {
            kept = command;
            link = &command->next;
            continue;
        }
        set_link(link, command->next);
        set_link(&command->next, commands.spares);
        commands.spares = command;
        count--;
    }
    if (!*link)
        queue->last = kept;
    pthread_mutex_unlock(&commands.lock);
}

static void collect_queue(struct taut_opencl_queue *queue, size_t patience)
{
    static struct batch batch; /* the collector's */
    size_t over = 0;

    batch.work_count = batch.reading_count = 0;
    for (struct taut_opencl_command *command = queue->first; command; command = command->next) {
        int32_t status = read_status(command);

        if (status > CL_COMPLETE && (!queue->is_out_of_order || patience-- == 0))
            break;
        if (status > CL_COMPLETE)
            continue;
        if (status == CL_COMPLETE)
            add_to_batch(&batch, command);
        command->is_over = true;
        taut_opencl_driver.release_event(command->event);
        over++;
        if (batch.work_count == BATCH)
            put_batch(queue, &batch);
    }
    if (over > 0) {
        put_batch(queue, &batch);
        sweep(queue, over);
    }
}

/* As a guest, with the collector's lock, which it releases. */
static void collect_all(size_t patience)
{
    for (struct taut_opencl_queue *queue = NULL; (queue = taut_opencl_queue_after(queue));)
        if (queue->first)
            collect_queue(queue, patience);
    pthread_mutex_unlock(&commands.collector);
}

/* The wait is short, since the holder may need a lock of the driver's that this thread has. */
static bool become_collector(long wait_ns)
{
    struct timespec limit;

    if (pthread_mutex_trylock(&commands.collector) == 0)
        return true;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += (limit.tv_nsec + wait_ns) / SECOND_NS;
    limit.tv_nsec = (limit.tv_nsec + wait_ns) % SECOND_NS;
    return pthread_mutex_timedlock(&commands.collector, &limit) == 0;
}

void taut_opencl_collect(void)
{
    /* In a callback that our own call set off, this thread is the collector. */
    if (taut_visits)
        return;

    TAUT_AS_GUEST;

    if (become_collector(TICK_NS))
        collect_all(PATIENCE);
}

static void note_unfinished(void)
{
    for (struct taut_opencl_queue *queue = NULL; (queue = taut_opencl_queue_after(queue));)
        if (queue->first)
            taut_process_note("some OpenCL commands were not seen to finish before their process "
                              "ended, and are left out");
}

/*
 * Only on Taut's own thread: one of the program's may be inside the driver. At the last tick the
 * driver may be gone.
 */
static void tick(struct taut_thread *readings, bool is_last)
{
    (void)readings;
    if (is_last) {
        note_unfinished();
    } else if (taut_thread.mode == TAUT_THREAD_OFF &&
               pthread_mutex_trylock(&commands.collector) == 0) {
        if (commands.is_exiting)
            pthread_mutex_unlock(&commands.collector);
        else
            collect_all(SIZE_MAX);
    }
}

/* Registered after the driver has started, so it runs before the driver's own handlers. */
static void collect_at_exit(void)
{
    TAUT_AS_GUEST;

    commands.is_exiting = true;
    if (become_collector(2 * SECOND_NS))
        collect_all(SIZE_MAX);
}

static void add_spares(void)
{
    TAUT_AS_GUEST;
    struct taut_opencl_command *spares = taut_map_memory(BATCH * sizeof *spares);

    for (size_t i = 0; spares && i < BATCH; i++) {
        set_link(&spares[i].next, commands.spares);
        commands.spares = &spares[i];
    }
}

/* Returns how many the queue has had, or 0 if there is no memory. */
static uint64_t append(struct taut_opencl_queue *queue, const struct taut_opencl_command *command)
{
    uint64_t added = 0;

    taut_visits++; /* a wait for the lock is not the program's */
    pthread_mutex_lock(&commands.lock);
    if (!commands.spares)
        add_spares();

    struct taut_opencl_command *kept = commands.spares;

    if (kept) {
        commands.spares = kept->next;
        *kept = *command;
        set_link(queue->last ? &queue->last->next : &queue->first, kept);
        queue->last = kept;
        added = ++queue->added;
    }
    pthread_mutex_unlock(&commands.lock);
    taut_visits--;
    return added;
}

void taut_opencl_command_add(struct taut_opencl_queue *queue,
                             const struct taut_opencl_command *command)
{
    static struct taut_ticker ticker = {.tick = tick, .period_ns = TICK_NS, .needs_thread = true};
    uint64_t added = append(queue, command);

    if (taut_likely(commands.has_begun && added % COLLECT_EVERY != 0))
        return;

    TAUT_AS_GUEST;

    if (!added) {
        taut_process_note("some OpenCL commands are left out, for want of memory");
        taut_opencl_driver.release_event(command->event);
    }
    if (!atomic_exchange(&commands.has_begun, true)) {
        atexit(collect_at_exit);
        taut_ticker_add(&ticker);
    } else if (pthread_mutex_trylock(&commands.collector) == 0) {
        collect_all(PATIENCE);
    }
}

static bool is_held(word event)
{
    const struct taut_opencl_queue *queue = taut_opencl_queue_of_event(event);

    pthread_mutex_lock(&commands.lock);

    const struct taut_opencl_command *command = queue ? queue->first : NULL;

    while (command && (command->event != event || command->is_over))
        command = command->next;
    pthread_mutex_unlock(&commands.lock);
    return command;
}

word taut_opencl_event_info(void *real, word *arguments)
{
    word status = taut_opencl_call(real, arguments);
    uint32_t *count = (uint32_t *)arguments[3];

    if ((uint32_t)arguments[1] == CL_EVENT_REFERENCE_COUNT && (int32_t)status == CL_SUCCESS &&
        count && *count > 1 && is_held(arguments[0]))
        --*count;
    return status;
}

/* The parent's events mean nothing here. */
static void forked(void)
{
    commands.lock = commands.collector = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    commands.spares = NULL;
    for (struct taut_opencl_queue *queue = NULL; (queue = taut_opencl_queue_after(queue));) {
        queue->first = NULL;
        queue->last = NULL;
    }
}

static struct taut_listener listener = {.forked = forked};
TAUT_LISTEN(listener)
