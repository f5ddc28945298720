/* A thread's private state, and its life from the first event to its end. */
#ifndef TAUT_CORE_THREAD_H
#define TAUT_CORE_THREAD_H

#include "runtime/core/guest.h"
#include "runtime/core/process.h"
#include "runtime/record/live.h"

#define taut_likely(condition) __builtin_expect(!!(condition), 1)
#define taut_unlikely(condition) __builtin_expect(!!(condition), 0)
#define TAUT_INLINE static inline __attribute__((always_inline))

/* The running total of one (communicator, peer, direction); see taut_tag_weight. */
struct taut_sum {
    uint64_t value;
    const uint32_t *doubts; /* operations whose share is not known yet; none may be, to store it */
    uint32_t chunk;         /* in which it was last stored */
    uint8_t direction;
};

/* What a probe knows of a call when it is made. */
struct taut_key {
    uint64_t site, communicator, shape;
};

/* All that the event path needs for one key, in one cache line. */
struct taut_point {
    struct taut_key key;
    uint64_t bytes; /* of its latest event in this chunk, like `detail` */
    int64_t detail;
    struct taut_sum *sum;
    uint32_t entry;
    uint32_t chunk; /* in which it is defined, and has `token` */
    uint16_t token;
    uint16_t polls_at; /* the offset of its struct taut_polls, if that is in the current run */
    int32_t peer;
};

enum taut_thread_mode {
    TAUT_THREAD_NEW,
    TAUT_THREAD_READY,
    TAUT_THREAD_BUSY, /* in a call of the program's, which `return_slot` marks */
    TAUT_THREAD_HELD, /* for a moment, by a probe that calls none of the program's code */
    TAUT_THREAD_OFF,
};

/* A scope that was entered and not yet left. */
struct taut_frame {
    uint64_t site;
    uint32_t region;
    uint32_t entry; /* one more than its index; 0 if the call is only counted */
    uint64_t stack; /* of an instrumented function, its stack pointer; else 0 */
};

struct taut_thread {
    enum taut_thread_mode mode;
    uint32_t era; /* the process's, as last seen */
    bool tracing;
    bool flushed; /* inside the current call; the time is charged when it ends */
    struct taut_live *live;
    struct taut_point *points;
    uint64_t context; /* stands for the scope and the category in the points' keys */
    uint32_t point_mask, point_count;
    uint32_t chunk;          /* a stamp, never 0 */
    uint32_t tokens;         /* the next symbol's token */
    uint64_t last_ticks;     /* the end of the latest traced call */
    uint64_t service_ticks;  /* when taut_service is next due */
    uint64_t request_number; /* the latest, as this chunk has it */

    struct {
        uint32_t cursors; /* the state's, after the latest poll; any other event changes them */
        uint32_t first_at;
        uint64_t base_ticks;
    } polls;

    /* When `*word` is not `seen`, the listeners attend at the next event. */
    struct {
        const volatile uint64_t *word;
        uint64_t seen;
    } watch;

    struct taut_frame *frames, *frames_top, *frames_end;

    /* Where the open call will return to, and where on the stack that is kept. */
    const uint64_t *return_slot;
    uint64_t return_address;

    void *scratch;
    size_t scratch_size;

    /* The rest is for the slow paths. */
    enum taut_lane lane;
    bool is_metered;    /* see taut_thread_meter */
    bool is_unwatched;  /* it is MPI's own, or Taut's, or has ended */
    uint32_t known_era; /* `era` differs from it in a metered thread, to take the slow path */
    uint32_t category;
    struct taut_thread *category_lane;
    double ticks_per_ns;
    struct taut_point flush_point;
    size_t live_size;
    uint32_t live_number; /* in its file's name: that of the first thread to use the file */
    uint32_t *entry_index;
    uint32_t entry_capacity;
    bool profile_is_full;
    struct {
        struct taut_slot *slots;
        uint32_t count, next;
        bool reached; /* the beginning's share of the budget is spent */
    } tail;
    struct taut_slot profile_slots[2];
    uint32_t profile_saves;
    uint64_t profile_due_ns;
    struct taut_thread *next, **link;
};

extern TAUT_EXPORT __thread struct taut_thread taut_thread
    __attribute__((tls_model("initial-exec")));

/* The slow half of taut_thread_claim. */
TAUT_EXPORT bool taut_thread_prepare(void);

TAUT_INLINE struct taut_thread *taut_thread_take(enum taut_thread_mode mode)
{
    struct taut_thread *thread = &taut_thread;

    uint32_t era = atomic_load_explicit(&taut_process.era, memory_order_relaxed);

    if (taut_unlikely(thread->mode != TAUT_THREAD_READY || thread->era != era) &&
        !taut_thread_prepare())
        return NULL;
    thread->mode = mode;
    atomic_signal_fence(memory_order_seq_cst);
    return thread;
}

/*
 * Claims the calling thread for one call, until taut_thread_release. Returns NULL when the call is
 * not to be measured: it is made from inside another, or there is nowhere to record it.
 */
TAUT_INLINE struct taut_thread *taut_thread_claim(void)
{
    return taut_thread_take(TAUT_THREAD_BUSY);
}

/* The same for a moment's work: a scope's beginning or end, a value, a tally. */
TAUT_INLINE struct taut_thread *taut_thread_hold(void)
{
    return taut_thread_take(TAUT_THREAD_HELD);
}

/*
 * Either of those begins the record of whatever process calls it. A probe of something that shells,
 * launchers, MPI's own threads and Taut itself also do, such as I/O, asks this first.
 */
TAUT_INLINE bool taut_thread_is_watched(void)
{
    return !taut_visits && !taut_thread.is_unwatched && taut_process.is_program;
}

TAUT_INLINE void taut_thread_release(struct taut_thread *thread)
{
    atomic_signal_fence(memory_order_seq_cst);
    thread->mode = TAUT_THREAD_READY;
}

TAUT_EXPORT void *taut_thread_grow_scratch(struct taut_thread *thread, size_t size);

/* Memory for the current call only; NULL if there is none to be had. */
TAUT_INLINE void *taut_thread_scratch(struct taut_thread *thread, size_t size)
{
    return taut_likely(size < thread->scratch_size) ? thread->scratch
                                                    : taut_thread_grow_scratch(thread, size);
}

/* A label for the thread's line, such as a worker's name. */
TAUT_EXPORT void taut_thread_name(const struct taut_thread *thread, const char *name);

/*
 * A lane has a profile, a trace and a live file as a thread has, but is given its events and their
 * times, in order, by one writer at a time. NULL if there is no room. `name` may be NULL. Lanes
 * that are open at the process's end are saved; a forked child must not touch its parent's.
 */
TAUT_EXPORT struct taut_thread *taut_lane_open(enum taut_lane kind, const struct taut_thread *owner,
                                               const char *name);
TAUT_EXPORT void taut_lane_close(struct taut_thread *lane);

/* Maps the live file with room for `capacity` entries. On failure the old mapping stays. */
int taut_thread_map_live(struct taut_thread *thread, uint32_t capacity);

/* At the end of the process, and in a forked child. */
void taut_thread_conclude(void); /* the calling one */
void taut_threads_rescue_all(void);
void taut_threads_forget(void);

#endif
