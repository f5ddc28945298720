#include "runtime/probes/opencl/commands.h"

#include <stdlib.h>

#include "runtime/core/ticker.h"

enum {
    COLLECT_EVERY = 64, /* commands of a queue */
    BATCH = 64,

    /* The unfinished commands of an out-of-order queue that the program's thread looks past. */
    PATIENCE = 32,
};

#define SECOND_NS 1000000000L
#define TICK_NS (SECOND_NS / 20)

static struct {
    pthread_mutex_t lock;      /* for the queues' lists */
    pthread_mutex_t collector; /* only its holder takes from them */
    _Atomic bool has_begun, is_exiting;
} commands = {.lock = PTHREAD_MUTEX_INITIALIZER, .collector = PTHREAD_MUTEX_INITIALIZER};

static bool read_time(word event, uint32_t name, uint64_t *ns)
{
    return taut_opencl_driver.event_times(event, name, sizeof *ns, ns, NULL) == CL_SUCCESS;
}

/* A command is stamped as queued during the call that enqueues it, which ties the two clocks. */
static void read_times(const struct taut_opencl_queue *queue, struct taut_opencl_command *command)
{
    struct taut_work *work = &command->work;
    uint64_t queued = 0;

    if (!read_time(command->event, CL_PROFILING_COMMAND_START, &work->start_ns) ||
        !read_time(command->event, CL_PROFILING_COMMAND_END, &work->end_ns) || !work->start_ns) {
        taut_process_note("OpenCL gave no times for some commands; they are counted with none");
        work->start_ns = work->end_ns = 0;
    } else if (read_time(command->event, CL_PROFILING_COMMAND_QUEUED, &queued) && queued &&
               queued <= work->start_ns) {
        taut_device_clock_read(queue->clock, queued, command->call_start, command->call_end);
    } else {
        taut_device_clock_read(queue->clock, work->start_ns, command->call_start,
                               taut_clock_ticks());
    }
}

static int by_start(const void *a, const void *b)
{
    uint64_t one = ((const struct taut_work *)a)->start_ns;
    uint64_t other = ((const struct taut_work *)b)->start_ns;

    return (one > other) - (one < other);
}

static void put_batch(const struct taut_opencl_queue *queue, struct taut_work *batch, size_t count)
{
    if (queue->is_out_of_order)
        qsort(batch, count, sizeof *batch, by_start);
    for (size_t i = 0; i < count; i++)
        taut_device_put(queue->clock, &batch[i]);
}

/* Returns the command after `command`. `before` is NULL for the first. */
static struct taut_opencl_command *step(struct taut_opencl_queue *queue,
                                        struct taut_opencl_command *before,
                                        struct taut_opencl_command *command, bool removes)
{
    pthread_mutex_lock(&commands.lock);

    struct taut_opencl_command *next = command->next;

    if (removes && before)
        before->next = next;
    else if (removes)
        queue->first = next;
    if (removes && !next)
        queue->last = before;
    pthread_mutex_unlock(&commands.lock);
    return next;
}

static void collect_queue(struct taut_opencl_queue *queue, size_t patience)
{
    struct taut_work batch[BATCH];
    size_t count = 0;

    for (struct taut_opencl_command *command = queue->first, *before = NULL, *next; command;
         command = next) {
        int32_t status = CL_INVALID_OPERATION;

        taut_opencl_driver.event_info(command->event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                      sizeof status, &status, NULL);

        bool is_over = status <= CL_COMPLETE; /* a negative one failed, and did no work */

        if (!is_over && (!queue->is_out_of_order || patience-- == 0))
            break;
        next = step(queue, before, command, is_over);
        if (!is_over) {
            before = command;
            continue;
        }
        if (status == CL_COMPLETE) {
            read_times(queue, command);
            batch[count++] = command->work;
        }
        taut_opencl_driver.release_event(command->event);
        free(command);
        if (count == BATCH) {
            put_batch(queue, batch, count);
            count = 0;
        }
    }
    put_batch(queue, batch, count);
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

void taut_opencl_command_add(struct taut_opencl_queue *queue,
                             const struct taut_opencl_command *command)
{
    static struct taut_ticker ticker = {.tick = tick, .period_ns = TICK_NS, .needs_thread = true};
    TAUT_AS_GUEST;
    struct taut_opencl_command *kept = malloc(sizeof *kept);

    if (!kept) {
        taut_process_note("some OpenCL commands are left out, for want of memory");
        taut_opencl_driver.release_event(command->event);
        return;
    }
    *kept = *command;
    pthread_mutex_lock(&commands.lock);
    if (queue->last)
        queue->last->next = kept;
    else
        queue->first = kept;
    queue->last = kept;

    bool is_due = ++queue->added % COLLECT_EVERY == 0;

    pthread_mutex_unlock(&commands.lock);
    if (!commands.has_begun && !atomic_exchange(&commands.has_begun, true)) {
        atexit(collect_at_exit);
        taut_ticker_add(&ticker);
    }
    if (is_due && pthread_mutex_trylock(&commands.collector) == 0)
        collect_all(PATIENCE);
}

static bool is_held(word event)
{
    const struct taut_opencl_queue *queue = taut_opencl_queue_of_event(event);

    pthread_mutex_lock(&commands.lock);

    const struct taut_opencl_command *command = queue ? queue->first : NULL;

    while (command && command->event != event)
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
    for (struct taut_opencl_queue *queue = NULL; (queue = taut_opencl_queue_after(queue));)
        queue->first = queue->last = NULL;
}

static struct taut_listener listener = {.forked = forked};
TAUT_LISTEN(listener)
