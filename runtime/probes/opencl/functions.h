/*
 * The functions of OpenCL that are wrapped: F(name, version, count of arguments, traits...). The
 * traits are members of struct function in calls.c, and the numbers in them count arguments from 0.
 */
#ifndef TAUT_PROBES_OPENCL_FUNCTIONS_H
#define TAUT_PROBES_OPENCL_FUNCTIONS_H

#define KERNEL .kind = TAUT_KIND_KERNEL
#define WRITE .kind = TAUT_KIND_TO_DEVICE
#define READ .kind = TAUT_KIND_TO_HOST
#define COPY .kind = TAUT_KIND_ON_DEVICE
#define FILL COPY, .work = TAUT_NAME_FILL
#define MAP READ, .work = "map to host"
#define UNMAP WRITE, .work = "unmap"
#define IMAGE(image_at, region_at) .image = (image_at), .box = (region_at)

/* clang-format off */
#define OPENCL_FUNCTIONS(F) \
    F(clEnqueueNDRangeKernel, "1.0", 9, KERNEL) \
    F(clEnqueueTask, "1.0", 5, KERNEL) \
    F(clEnqueueNativeKernel, "1.0", 10, KERNEL, .work = "(native kernel)") \
    F(clEnqueueWriteBuffer, "1.0", 9, WRITE, .blocking = 2, .size = 4) \
    F(clEnqueueReadBuffer, "1.0", 9, READ, .blocking = 2, .size = 4) \
    F(clEnqueueCopyBuffer, "1.0", 9, COPY, .size = 5) \
    F(clEnqueueFillBuffer, "1.2", 9, FILL, .size = 5) \
    F(clEnqueueWriteBufferRect, "1.1", 14, WRITE, .blocking = 2, .box = 5) \
    F(clEnqueueReadBufferRect, "1.1", 14, READ, .blocking = 2, .box = 5) \
    F(clEnqueueCopyBufferRect, "1.1", 13, COPY, .box = 5) \
    F(clEnqueueWriteImage, "1.0", 11, WRITE, .blocking = 2, IMAGE(1, 4)) \
    F(clEnqueueReadImage, "1.0", 11, READ, .blocking = 2, IMAGE(1, 4)) \
    F(clEnqueueCopyImage, "1.0", 9, COPY, IMAGE(1, 5)) \
    F(clEnqueueCopyImageToBuffer, "1.0", 9, COPY, IMAGE(1, 4)) \
    F(clEnqueueCopyBufferToImage, "1.0", 9, COPY, IMAGE(2, 5)) \
    F(clEnqueueFillImage, "1.2", 8, FILL, IMAGE(1, 4)) \
    F(clEnqueueMapBuffer, "1.0", 10, MAP, .blocking = 2, .gives_pointer = true) \
    F(clEnqueueMapImage, "1.0", 12, MAP, .blocking = 2, .gives_pointer = true) \
    F(clEnqueueUnmapMemObject, "1.0", 6, UNMAP) \
    F(clEnqueueMigrateMemObjects, "1.2", 7, COPY, .work = "migration") \
    F(clEnqueueSVMMemcpy, "2.0", 8, COPY, .work = "copy in shared memory", .blocking = 1, .size = 4) \
    F(clEnqueueSVMMemFill, "2.0", 8, FILL, .size = 4) \
    F(clEnqueueSVMMap, "2.0", 8, MAP, .blocking = 1) \
    F(clEnqueueSVMUnmap, "2.0", 5, UNMAP) \
    F(clEnqueueSVMMigrateMem, "2.1", 8, COPY, .work = "migration") \
    F(clEnqueueMarkerWithWaitList, "1.2", 4, ) \
    F(clEnqueueBarrierWithWaitList, "1.2", 4, ) \
    F(clFlush, "1.0", 1, ) \
    F(clFinish, "1.0", 1, .collects = true) \
    F(clWaitForEvents, "1.0", 2, .collects = true) \
    F(clCreateContext, "1.0", 6, ) \
    F(clCreateContextFromType, "1.0", 5, ) \
    F(clReleaseContext, "1.0", 1, .collects = true) \
    F(clCreateBuffer, "1.0", 5, ) \
    F(clCreateBufferWithProperties, "3.0", 6, ) \
    F(clCreateImage, "1.2", 6, ) \
    F(clReleaseMemObject, "1.0", 1, ) \
    F(clSVMAlloc, "2.0", 4, ) \
    F(clSVMFree, "2.0", 2, ) \
    F(clCreateProgramWithSource, "1.0", 5, ) \
    F(clCreateProgramWithBinary, "1.0", 7, ) \
    F(clCreateProgramWithIL, "2.1", 4, ) \
    F(clBuildProgram, "1.0", 6, ) \
    F(clCompileProgram, "1.2", 9, ) \
    F(clLinkProgram, "1.2", 9, ) \
    F(clCreateKernel, "1.0", 3, ) \
    F(clCreateCommandQueue, "1.0", 4, .stand_in = taut_opencl_create_queue) \
    F(clCreateCommandQueueWithProperties, "2.0", 4, .stand_in = taut_opencl_create_queue_from_list) \
    F(clReleaseCommandQueue, "1.0", 1, .stand_in = taut_opencl_release_queue, .collects = true) \
    F(clRetainCommandQueue, "1.0", 1, .stand_in = taut_opencl_retain_queue, .is_query = true) \
    F(clGetCommandQueueInfo, "1.0", 5, .stand_in = taut_opencl_queue_info, .is_query = true) \
    F(clGetEventInfo, "1.0", 5, .stand_in = taut_opencl_event_info, .is_query = true) \
    F(clGetEventProfilingInfo, "1.0", 5, .stand_in = taut_opencl_event_times, .is_query = true)
/* clang-format on */

#endif
