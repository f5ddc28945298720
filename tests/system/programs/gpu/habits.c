/* Ways to use OpenCL, by name. What they print must not depend on whether they are measured. */
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../habit.h"
#include "device.h"

static struct device device;

static void describe(cl_command_queue queue)
{
    cl_queue_properties list[8] = {0}, flags = 99;
    size_t size = 99;
    cl_ulong end;
    cl_event event;

    OK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL));
    printf("flags %d, status %d, ", (int)flags,
           clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size));
    printf("list of %zu: %d %d, ", size, (int)list[0], (int)list[1]);
    launch(queue, device.add, &event);
    OK(clWaitForEvents(1, &event));
    OK(clReleaseCommandQueue(queue));
    printf("times %d\n",
           clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    OK(clReleaseEvent(event));
}

/* 9 of `add`. */
static void looks(void)
{
    cl_event gate = clCreateUserEvent(device.context, NULL), held;
    cl_uint references;
    cl_int status;

    for (cl_queue_properties flags = 0; flags < 4; flags++) {
        cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, flags, 0};

        describe(clCreateCommandQueue(device.context, device.id, flags, NULL));
        describe(clCreateCommandQueueWithProperties(device.context, device.id, list, NULL));
    }
    CHECK(!clCreateCommandQueue(device.context, device.id, 1 << 20, &status));
    printf("refused %d %d\n", status,
           clEnqueueReadBuffer(device.queue, device.buffer, CL_TRUE, BYTES, 1, &status, 0, NULL,
                               NULL));
    OK(clEnqueueTask(device.queue, device.add, 1, &gate, &held));
    OK(clGetEventInfo(held, CL_EVENT_REFERENCE_COUNT, sizeof references, &references, NULL));
    printf("references %u\n", references);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(device.queue));
}

/* To the device 2 * 3 * 16 + 5 * 3 * 4 bytes, and to the host 5 * 3 * 4. */
static void shapes(void)
{
    const size_t origin[3] = {0}, box[] = {16, 3, 2}, area[] = {5, 3, 1};
    cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 8};
    cl_mem image = clCreateImage(device.context, 0, &format, &shape, NULL, NULL);
    char data[BYTES] = "";

    OK(clEnqueueWriteBufferRect(device.queue, device.buffer, CL_TRUE, origin, origin, box, 0, 0, 0,
                                0, data, 0, NULL, NULL));
    OK(clEnqueueWriteImage(device.queue, image, CL_TRUE, origin, area, 0, 0, data, 0, NULL, NULL));
    OK(clEnqueueReadImage(device.queue, image, CL_TRUE, origin, area, 0, 0, data, 0, NULL, NULL));

    void *mapped = clEnqueueMapBuffer(device.queue, device.buffer, CL_TRUE, CL_MAP_READ, 0, BYTES,
                                      0, NULL, NULL, NULL);

    OK(clEnqueueUnmapMemObject(device.queue, device.buffer, mapped, 0, NULL, NULL));
    OK(clFinish(device.queue));
}

/* `twice` is enqueued first, and runs after 100 of `add`. */
static void disorder(void)
{
    cl_command_queue queue = clCreateCommandQueue(device.context, device.id,
                                                  CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    cl_event gate = clCreateUserEvent(device.context, NULL), events[100];

    OK(clEnqueueTask(queue, device.twice, 1, &gate, NULL));
    for (int i = 0; i < 100; i++)
        launch(queue, device.add, &events[i]);
    OK(clWaitForEvents(100, events));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
}

static void *launch_many(void *unused)
{
    for (int i = 0; i < 500; i++)
        OK(clEnqueueFillBuffer(device.queue, device.buffer, &i, sizeof i, 0, 8, 0, NULL, NULL));
    return unused;
}

/* 2,000 fills, of which a child that is forked meanwhile must record none. */
static void threads(void)
{
    pthread_t all[4];

    for (int i = 0; i < 4; i++)
        pthread_create(&all[i], NULL, launch_many, NULL);
    if (fork() == 0)
        _exit(0);
    wait(NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(all[i], NULL);
    OK(clFinish(device.queue));
}

/* 5 of `add`, with no call that waits for them. */
static void unawaited(void)
{
    cl_event event;
    cl_int status = CL_QUEUED;

    for (int i = 0; i < 5; i++)
        launch(device.queue, device.add, i == 4 ? &event : NULL);
    OK(clFlush(device.queue));
    while (status != CL_COMPLETE)
        OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
}

static void idle(void)
{
    usleep(1000 * 1000);
}

static void killed(void)
{
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    static const struct habit habits[] = {
        HABIT(looks),     HABIT(shapes), HABIT(disorder), HABIT(threads),
        HABIT(unawaited), HABIT(idle),   HABIT(killed),   {0}};

    device = open_device();
    for (int i = 1; i < argc; i++)
        habit_named(habits, argv[i])->run();
    return 0;
}
