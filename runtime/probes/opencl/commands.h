/* Commands that were enqueued, each kept with its event until it has finished and is recorded. */
#ifndef TAUT_PROBES_OPENCL_COMMANDS_H
#define TAUT_PROBES_OPENCL_COMMANDS_H

#include "runtime/probes/opencl/queues.h"

struct taut_opencl_command {
    struct taut_work work; /* but for its times */
    word event;
    struct taut_device_reading reading; /* its ticks are those around the call */
    struct taut_opencl_command *_Atomic next;
    bool is_over;
};

/* Takes over one reference to the event. */
void taut_opencl_command_add(struct taut_opencl_queue *queue,
                             const struct taut_opencl_command *command);

/* Records what has finished. It never waits for the device. */
void taut_opencl_collect(void);

/* clGetEventInfo, without our own reference. */
taut_opencl_stand_in taut_opencl_event_info;

#endif
