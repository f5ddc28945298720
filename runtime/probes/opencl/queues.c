#include "runtime/probes/opencl/queues.h"

#include <stdio.h>

#include "runtime/record/mapping.h"

enum { MAX_QUEUES = 1024, MAX_DEVICES = 64 };

/* The arguments of both functions that make a queue, and of all queries. */
enum { DEVICE = 1, PROPERTIES };
enum { OBJECT, NAME, SIZE, VALUE, SIZE_NEEDED };

struct device {
    word handle;
    unsigned queue_count;
    struct taut_device_clock clock;
};

static struct {
    pthread_mutex_t lock; /* for adding */
    struct taut_opencl_queue *queues;
    _Atomic unsigned count;
    struct device devices[MAX_DEVICES];
} all = {.lock = PTHREAD_MUTEX_INITIALIZER};

struct taut_opencl_queue *taut_opencl_queue_after(struct taut_opencl_queue *queue)
{
    size_t next = queue ? (size_t)(queue - all.queues) + 1 : 0;

    return next < all.count ? &all.queues[next] : NULL;
}

struct taut_opencl_queue *taut_opencl_queue_find(word handle)
{
    for (unsigned i = 0, count = handle ? all.count : 0; i < count; i++)
        if (all.queues[i].handle == handle)
            return &all.queues[i];
    return NULL;
}

struct taut_opencl_queue *taut_opencl_queue_of_event(word event)
{
    word handle = 0;

    if (all.count)
        taut_opencl_driver.event_info(event, CL_EVENT_COMMAND_QUEUE, sizeof handle, &handle, NULL);
    return taut_opencl_queue_find(handle);
}

/* Past the limit, devices share the last one's label and clock. */
static unsigned number_of_device(word handle, const char *name)
{
    unsigned number = 0;
    char key[32];

    while (number + 1 < MAX_DEVICES && all.devices[number].handle &&
           all.devices[number].handle != handle)
        number++;
    if (!all.devices[number].handle) {
        all.devices[number].handle = handle;
        snprintf(key, sizeof key, "OpenCL device %u", number);
        taut_process_attribute(key, name);
    }
    return number;
}

static struct taut_opencl_queue *vacant_queue(word device, const char *device_name)
{
    char label[64];

    for (struct taut_opencl_queue *queue = NULL; (queue = taut_opencl_queue_after(queue));)
        if (queue->device == device && queue->references <= 0 && !queue->first)
            return queue;
    if (!all.queues)
        all.queues = taut_map_memory(MAX_QUEUES * sizeof *all.queues);
    if (!all.queues || all.count == MAX_QUEUES)
        return NULL;

    unsigned number = number_of_device(device, device_name);
    struct taut_opencl_queue *queue = &all.queues[all.count];

    snprintf(label, sizeof label, "OpenCL device %u, queue %u", number,
             all.devices[number].queue_count++);
    queue->device = device;
    queue->clock = &all.devices[number].clock;
    queue->number = taut_device_queue(label);
    all.count++;
    return queue;
}

/* Before the queue is made, so that one with no place here is left as the program asked for it. */
static struct taut_opencl_queue *reserve(void *real, word device, uint64_t flags)
{
    TAUT_AS_GUEST;
    char name[256] = "";

    if (flags & CL_QUEUE_ON_DEVICE || !taut_opencl_driver_find(real) ||
        taut_opencl_driver.device_info(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL) !=
            CL_SUCCESS)
        return NULL;
    pthread_mutex_lock(&all.lock);

    struct taut_opencl_queue *queue = vacant_queue(device, name);

    if (queue) {
        queue->handle = 0;
        queue->references = 1;
        queue->is_out_of_order = flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        queue->hides_profiling = !(flags & CL_QUEUE_PROFILING_ENABLE);
        queue->property_bytes = 0;
    }
    pthread_mutex_unlock(&all.lock);
    return queue;
}

/* `queue` may be NULL. Should the driver refuse `profiled`, it gets what the program asked for. */
static word create(void *real, word *arguments, struct taut_opencl_queue *queue, word profiled)
{
    word asked = arguments[PROPERTIES], handle = 0;

    if (queue) {
        arguments[PROPERTIES] = profiled;
        handle = taut_opencl_call(real, arguments);
        arguments[PROPERTIES] = asked;
        queue->references = handle != 0;
    }
    if (!handle) {
        queue = NULL;
        handle = taut_opencl_call(real, arguments);
    }

    struct taut_opencl_queue *former = taut_opencl_queue_find(handle);

    if (former) {
        former->handle = 0;
        former->references = 0;
    }
    if (queue)
        queue->handle = handle;
    else if (handle)
        taut_process_note("the work of an OpenCL queue is not recorded: it cannot be profiled, or "
                          "there are more than %d",
                          MAX_QUEUES);
    return handle;
}

word taut_opencl_create_queue(void *real, word *arguments)
{
    word flags = arguments[PROPERTIES];

    return create(real, arguments, reserve(real, arguments[DEVICE], flags),
                  flags | CL_QUEUE_PROFILING_ENABLE);
}

word taut_opencl_create_queue_from_list(void *real, word *arguments)
{
    const uint64_t *asked = (const uint64_t *)arguments[PROPERTIES];
    uint64_t list[MAX_PROPERTY_WORDS + 2] = {0}, *flags = NULL;
    size_t count = 0;

    for (; asked && asked[count]; count += 2) {
        if (count + 2 >= MAX_PROPERTY_WORDS)
            return create(real, arguments, NULL, 0);
        list[count] = asked[count];
        list[count + 1] = asked[count + 1];
        if (asked[count] == CL_QUEUE_PROPERTIES)
            flags = &list[count + 1];
    }
    if (!flags) {
        list[count] = CL_QUEUE_PROPERTIES;
        flags = &list[count + 1];
    }

    struct taut_opencl_queue *queue = reserve(real, arguments[DEVICE], *flags);

    if (queue && asked) {
        queue->property_bytes = (count + 1) * sizeof *asked;
        memcpy(queue->properties, asked, queue->property_bytes);
    }
    *flags |= CL_QUEUE_PROFILING_ENABLE;
    return create(real, arguments, queue, (word)list);
}

static word count_reference(void *real, word *arguments, int change)
{
    struct taut_opencl_queue *queue = taut_opencl_queue_find(arguments[OBJECT]);

    /* First, since another thread may be given the same handle as soon as this one is freed. */
    if (queue)
        queue->references += change;
    return taut_opencl_call(real, arguments);
}

word taut_opencl_retain_queue(void *real, word *arguments)
{
    return count_reference(real, arguments, 1);
}

word taut_opencl_release_queue(void *real, word *arguments)
{
    return count_reference(real, arguments, -1);
}

static int32_t give_properties(const struct taut_opencl_queue *queue, taut_opencl_query real,
                               const word *arguments)
{
    int32_t status = real(arguments[OBJECT], CL_QUEUE_PROPERTIES_ARRAY, 0, NULL, &(size_t){0});

    if (status != CL_SUCCESS)
        return status;
    if (arguments[VALUE] && arguments[SIZE] < queue->property_bytes)
        return CL_INVALID_VALUE;
    if (arguments[VALUE])
        memcpy((void *)arguments[VALUE], queue->properties, queue->property_bytes);
    if (arguments[SIZE_NEEDED])
        *(size_t *)arguments[SIZE_NEEDED] = queue->property_bytes;
    return CL_SUCCESS;
}

word taut_opencl_queue_info(void *real, word *arguments)
{
    const struct taut_opencl_queue *queue = taut_opencl_queue_find(arguments[OBJECT]);
    uint32_t name = queue && queue->hides_profiling ? (uint32_t)arguments[NAME] : 0;

    if (name == CL_QUEUE_PROPERTIES_ARRAY)
        return (word)give_properties(queue, real, arguments);

    word status = taut_opencl_call(real, arguments);

    if (name == CL_QUEUE_PROPERTIES && (int32_t)status == CL_SUCCESS && arguments[VALUE])
        *(uint8_t *)arguments[VALUE] &= (uint8_t)~CL_QUEUE_PROFILING_ENABLE;
    return status;
}

word taut_opencl_event_times(void *real, word *arguments)
{
    const struct taut_opencl_queue *queue = taut_opencl_queue_of_event(arguments[OBJECT]);

    return queue && queue->hides_profiling ? (word)CL_PROFILING_INFO_NOT_AVAILABLE
                                           : taut_opencl_call(real, arguments);
}

static void forked(void)
{
    all.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

static struct taut_listener listener = {.forked = forked};
TAUT_LISTEN(listener)
