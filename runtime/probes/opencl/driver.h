/* The little of OpenCL's interface that the probe needs. Every argument fits a word. */
#ifndef TAUT_PROBES_OPENCL_DRIVER_H
#define TAUT_PROBES_OPENCL_DRIVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The numbers that Khronos's headers give. */
enum {
    CL_SUCCESS = 0,
    CL_COMPLETE = 0,
    CL_PROFILING_INFO_NOT_AVAILABLE = -7,
    CL_INVALID_VALUE = -30,
    CL_INVALID_OPERATION = -59,

    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE = 1,
    CL_QUEUE_PROFILING_ENABLE = 2,
    CL_QUEUE_ON_DEVICE = 4,

    CL_DEVICE_NAME = 0x102b,
    CL_QUEUE_PROPERTIES = 0x1093,
    CL_QUEUE_PROPERTIES_ARRAY = 0x1098,
    CL_IMAGE_ELEMENT_SIZE = 0x1111,
    CL_KERNEL_FUNCTION_NAME = 0x1190,
    CL_EVENT_COMMAND_QUEUE = 0x11d0,
    CL_EVENT_REFERENCE_COUNT = 0x11d2,
    CL_EVENT_COMMAND_EXECUTION_STATUS = 0x11d3,
    CL_PROFILING_COMMAND_QUEUED = 0x1280,
    CL_PROFILING_COMMAND_START = 0x1282,
    CL_PROFILING_COMMAND_END = 0x1283,
};

typedef uintptr_t word;
enum { MAX_WORDS = 14 };

typedef int32_t (*taut_opencl_query)(word object, uint32_t name, size_t size, void *value,
                                     size_t *size_needed);

/*
 * What the probe calls on its own account. The driver runs the program's callbacks, which may call
 * us, so none of these may be called under a lock that a wrapper waits for.
 */
extern struct taut_opencl_driver {
    taut_opencl_query device_info, event_info, event_times, image_info, kernel_info;
    int32_t (*retain_event)(word event), (*release_event)(word event);
} taut_opencl_driver;

/* Fills that in, from the library of one of its functions. False if any is missing. */
bool taut_opencl_driver_find(const void *function);

/* Calls one of OpenCL's functions, which ignores the words that it has no parameter for. */
word taut_opencl_call(void *function, const word arguments[MAX_WORDS]);

#endif
