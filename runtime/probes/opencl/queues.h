/*
 * The program's command queues. Each is made with profiling on, and the queries that would show
 * this answer as if it were not.
 */
#ifndef TAUT_PROBES_OPENCL_QUEUES_H
#define TAUT_PROBES_OPENCL_QUEUES_H

#include "runtime/probes/device/device.h"
#include "runtime/probes/opencl/driver.h"

enum { MAX_PROPERTY_WORDS = 32 };

/* It is never freed. Once released and idle, it serves the next queue of the same device. */
struct taut_opencl_queue {
    _Atomic word handle;
    _Atomic int references; /* the program's */
    word device;
    struct taut_device_clock *clock;
    uint32_t number; /* for struct taut_work */
    bool is_out_of_order, hides_profiling;
    uint64_t properties[MAX_PROPERTY_WORDS]; /* the list that the program gave, if any */
    size_t property_bytes;

    /* For commands.c. */
    struct taut_opencl_command *_Atomic first, *last;
    uint64_t added;
};

/* NULL if it is not measured. */
struct taut_opencl_queue *taut_opencl_queue_find(word handle);
struct taut_opencl_queue *taut_opencl_queue_of_event(word event);

/* The first is after NULL, and NULL after the last. */
struct taut_opencl_queue *taut_opencl_queue_after(struct taut_opencl_queue *queue);

/* Each of these calls `real` in place of the function that its comment names. */
typedef word taut_opencl_stand_in(void *real, word arguments[MAX_WORDS]);

taut_opencl_stand_in taut_opencl_create_queue;           /* clCreateCommandQueue */
taut_opencl_stand_in taut_opencl_create_queue_from_list; /* ...WithProperties */
taut_opencl_stand_in taut_opencl_retain_queue;           /* clRetainCommandQueue */
taut_opencl_stand_in taut_opencl_release_queue;          /* clReleaseCommandQueue */
taut_opencl_stand_in taut_opencl_queue_info;             /* clGetCommandQueueInfo */
taut_opencl_stand_in taut_opencl_event_times;            /* clGetEventProfilingInfo */

#endif
