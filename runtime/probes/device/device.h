/*
 * Work on an accelerator, in no vendor's terms. A probe times the host's calls as leaves, gives
 * those that start work a number, and puts the work here, with that number, once it has finished.
 * Everything may be called from any thread, measured or not, but not from a signal handler.
 */
#ifndef TAUT_PROBES_DEVICE_H
#define TAUT_PROBES_DEVICE_H

#include "runtime/core/leaf.h"

/*
 * Whether the experiment asks for device work; if so, the record has begun. Only a probe that
 * `is_proven` harmless is wanted merely because the step has GPUs.
 */
TAUT_EXPORT bool taut_device_is_wanted(bool is_proven);

/* A launch's number is unique in its process; 0 is none. Take a new one, or derive one. */
TAUT_EXPORT uint64_t taut_launch_new(void);

static inline uint64_t taut_launch_from(uint64_t drivers_number)
{
    return 2 * drivers_number + 1;
}

TAUT_INLINE struct taut_point *taut_launch_point(struct taut_thread *thread, uint32_t region,
                                                 uint64_t site)
{
    return taut_point_get(thread, site, 0, taut_shape(region, TAUT_KIND_LAUNCH, TAUT_NO_PEER, 0));
}

/* taut_leaf_enter, for a call that may start work. */
TAUT_INLINE bool taut_launch_enter(struct taut_call *call, const uint64_t *return_slot,
                                   uint32_t region, uint64_t site)
{
    struct taut_thread *thread = taut_thread_claim();

    if (taut_unlikely(!thread) && !(thread = taut_thread_reclaim(return_slot)))
        return false;
    taut_thread_mark(thread, return_slot);
    *call = (struct taut_call){thread, taut_launch_point(thread, region, site), 0, 0, 0, 0};
    taut_call_enter(call);
    return true;
}

/* `launch` is 0 if the call started nothing. Afterwards `call` has its `start` and `end`. */
TAUT_INLINE void taut_launch_leave(struct taut_call *call, const uint64_t *return_slot,
                                   uint64_t launch)
{
    taut_call_stop(call);
    if (taut_unlikely(call->thread->return_slot != return_slot))
        return;
    call->detail = (int64_t)launch;
    taut_call_close(call, 0, 0);
    taut_thread_release(call->thread);
}

/* Ties a device's nanoseconds to the host's ticks. It starts as zeros; the members are private. */
struct taut_device_clock {
    uint64_t first_ns, first_ticks, first_width; /* the reading that the drift is measured from */
    uint64_t ns, ticks;                          /* a moment on both clocks */
    double ticks_per_ns;                         /* 0 until the drift is known */
};

/*
 * The device's clock read `ns` at some time between the ticks `before` and `after`. Tell it once
 * before any work is put, and then often: it moves only as far as each reading demands.
 */
TAUT_EXPORT void taut_device_clock_read(struct taut_device_clock *clock, uint64_t ns,
                                        uint64_t before, uint64_t after);

/* The same for many, more cheaply. */
struct taut_device_reading {
    uint64_t ns, before, after;
};
void taut_device_clock_read_all(struct taut_device_clock *clock,
                                const struct taut_device_reading *readings, size_t count);

/*
 * The number of the stream or queue with this label, such as "GPU 0, stream 7". Keep it: the search
 * is slow. It holds in a forked child too. Past TAUT_MAX_QUEUES, all further ones share a line.
 */
enum { TAUT_MAX_QUEUES = 64 };
TAUT_EXPORT uint32_t taut_device_queue(const char *label);

/* For a kernel's `region`: taut_name(TAUT_GROUP_KERNEL, its readable name). */
#define TAUT_GROUP_KERNEL "gpu-kernel"
#define TAUT_GROUP_COPY "gpu-copy"
#define TAUT_NAME_FILL "fill on device"

struct taut_work {
    enum taut_kind kind; /* TAUT_KIND_KERNEL, _TO_DEVICE, _TO_HOST or _ON_DEVICE */
    uint32_t region;     /* 0 names it after its kind: "copy to device" and so on */
    uint32_t queue;
    uint64_t launch;           /* several may share one, as a graph's nodes do */
    uint64_t start_ns, end_ns; /* on the device's clock; both 0 if it gave none */
    uint64_t bytes;
    uint64_t site; /* for a name that stands for a place in the code; else 0 */
};

/* The region of a fill, whose kind is TAUT_KIND_ON_DEVICE. */
TAUT_EXPORT uint32_t taut_device_fill_region(void);

/*
 * Records finished work; with no `clock`, its times are the host's ticks. Work that overlaps
 * earlier work of its queue, or comes after later work, goes on a further line, so put a batch in
 * the order of its starts. When lines run out, only the timeline suffers, and a note says so.
 */
TAUT_EXPORT void taut_device_put(const struct taut_device_clock *clock,
                                 const struct taut_work *work);
TAUT_EXPORT void taut_device_put_all(const struct taut_device_clock *clock,
                                     const struct taut_work *work, size_t count);

#endif
