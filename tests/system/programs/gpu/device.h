/* One OpenCL device, with the kernels that the tests share, so that PoCL's cache serves them all.
 */
#ifndef TESTS_GPU_DEVICE_H
#define TESTS_GPU_DEVICE_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))
#define OK(call) CHECK((call) == CL_SUCCESS)

enum { BYTES = 4096 };

struct device {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    cl_mem buffer;
    cl_kernel add, twice; /* of the buffer's first number */
};

static inline void launch(cl_command_queue queue, cl_kernel kernel, cl_event *event)
{
    const size_t one = 1;

    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, event));
}

static inline cl_kernel make_kernel(const struct device *device, cl_program program,
                                    const char *name)
{
    cl_kernel kernel = clCreateKernel(program, name, NULL);

    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &device->buffer));
    return kernel;
}

static inline struct device open_device(void)
{
    const char *source = "kernel void add(global int *a) { a[0] += 1; }\n"
                         "kernel void twice(global int *a) { a[0] *= 2; }\n";
    static int zeros[BYTES / sizeof(int)];
    struct device device;
    cl_platform_id platform;

    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device.id, NULL));
    device.context = clCreateContext(NULL, 1, &device.id, NULL, NULL, NULL);
    device.queue = clCreateCommandQueueWithProperties(device.context, device.id, NULL, NULL);
    device.buffer = clCreateBuffer(device.context, CL_MEM_COPY_HOST_PTR, BYTES, zeros, NULL);

    cl_program program = clCreateProgramWithSource(device.context, 1, &source, NULL, NULL);

    OK(clBuildProgram(program, 1, &device.id, NULL, NULL, NULL));
    device.add = make_kernel(&device, program, "add");
    device.twice = make_kernel(&device, program, "twice");
    return device;
}

#endif
