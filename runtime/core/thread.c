#include "runtime/core/thread.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/core/budget.h"
#include "runtime/core/guest.h"
#include "runtime/core/listeners.h"
#include "runtime/core/points.h"
#include "runtime/core/process.h"
#include "runtime/core/profile.h"
#include "runtime/core/scope.h"
#include "runtime/core/service.h"
#include "runtime/record/clock.h"
#include "runtime/record/mapping.h"

__thread struct taut_thread taut_thread;
__thread unsigned taut_visits;

enum { MAX_SPARES = 16 };

/* Guarded by the process's lock. */
static struct {
    struct taut_thread *first;
    uint32_t count;
    bool ended; /* the process is exiting, and has saved them all */

    /* The tables and empty live files of ended threads, which take far longer to make than to keep.
     */
    struct taut_thread spares[MAX_SPARES];
    uint32_t spare_count;
} threads;

static pthread_key_t exit_key;

static void live_path(char path[PATH_MAX], uint32_t number)
{
    snprintf(path, PATH_MAX, "%s/" TAUT_LIVE_PREFIX "%016" PRIx64 "-%" PRIu32, taut_process.live,
             taut_process.id, number);
}

static int map_live(struct taut_thread *thread, uint32_t number, uint32_t capacity)
{
    size_t size = sizeof *thread->live + capacity * sizeof(struct taut_entry);
    struct taut_live *live;
    char path[PATH_MAX];

    live_path(path, number);
    live = threads.ended ? NULL : taut_map_file(path, size);
    if (!live)
        return -1;
    /* A file that was swept from under us comes back empty. */
    if (thread->live && live->magic != TAUT_LIVE_MAGIC) {
        munmap(live, size);
        return -1;
    }
    if (thread->live)
        munmap(thread->live, thread->live_size);
    thread->live = live;
    thread->live_size = size;
    thread->live_number = number;
    return 0;
}

int taut_thread_map_live(struct taut_thread *thread, uint32_t capacity)
{
    pthread_mutex_lock(&taut_process.lock);
    int result = TAUT_ON_OWN_STACK(map_live, thread, thread->live_number, capacity);

    pthread_mutex_unlock(&taut_process.lock);
    return result;
}

static void remove_live(const struct taut_thread *thread)
{
    char path[PATH_MAX];

    live_path(path, thread->live_number);
    unlink(path);
}

/* A live file that could not be saved stays, for the epilog to try again. */
static void rescue(struct taut_thread *thread)
{
    int result = taut_live_rescue(thread->live, thread->live_size, &taut_process.file,
                                  taut_clock_ticks(), taut_budget_keeps_last_chunk(thread));

    taut_process_check_write(result);
    if (result == 0)
        remove_live(thread);
}

static void keep_as_spare(struct taut_thread *thread)
{
    taut_points_clear(thread);
    threads.spares[threads.spare_count++] = (struct taut_thread){
        .live = thread->live,
        .live_size = thread->live_size,
        .live_number = thread->live_number,
        .points = thread->points,
        .point_mask = thread->point_mask,
        .entry_index = thread->entry_index,
        .entry_capacity = thread->entry_capacity,
        .frames = thread->frames,
        .frames_top = thread->frames,
        .frames_end = thread->frames_end,
    };
    thread->live = NULL;
    thread->points = NULL;
    thread->entry_index = NULL;
    thread->frames = NULL;
}

static void finish(struct taut_thread *thread)
{
    int result = taut_live_finish(thread->live, &taut_process.file, taut_clock_ticks(),
                                  taut_budget_keeps_last_chunk(thread));

    taut_process_check_write(result);
    if (result == 0 && threads.spare_count < MAX_SPARES && taut_profile_reset(thread))
        keep_as_spare(thread);
    else if (result == 0)
        remove_live(thread);
}

static void release_memory(struct taut_thread *thread)
{
    taut_points_release(thread);
    taut_profile_release(thread);
    taut_budget_release(thread);
    taut_scopes_release(thread);
    if (thread->scratch)
        munmap(thread->scratch, thread->scratch_size);
    if (thread->live)
        munmap(thread->live, thread->live_size);
    *thread = (struct taut_thread){0};
}

void taut_thread_conclude(void)
{
    struct taut_thread *thread = &taut_thread;

    if (!thread->link)
        return;
    /* One that ends inside a call, as MPI_Abort does, is shown there. */
    if (thread->mode == TAUT_THREAD_READY && taut_thread_hold()) {
        taut_scopes_leave_all(thread);
        taut_category_end(thread);
    }
    thread->mode = TAUT_THREAD_OFF;
    TAUT_TELL(thread_ends, thread);
}

static void retire(struct taut_thread *thread)
{
    pthread_mutex_lock(&taut_process.lock);
    if (!threads.ended)
        finish(thread);
    *thread->link = thread->next;
    if (thread->next)
        thread->next->link = thread->link;
    pthread_mutex_unlock(&taut_process.lock);
    release_memory(thread);
}

static void detach(struct taut_thread *thread)
{
    taut_thread_conclude();
    if (thread->category_lane)
        taut_lane_close(thread->category_lane);
    retire(thread);
}

/*
 * Other keys' destructors may attach the thread again. That is allowed for one round only: after
 * libc's last, nothing would take the thread off the list before its memory goes.
 */
static void end_thread(void *data)
{
    static __thread bool is_second_round __attribute__((tls_model("initial-exec")));
    TAUT_AS_GUEST;
    struct taut_thread *thread = data;

    if (thread->link && !taut_process_is_copy())
        TAUT_ON_OWN_STACK(detach, thread);
    thread->is_unwatched = true;
    if (is_second_round)
        thread->mode = TAUT_THREAD_OFF;
    else
        pthread_setspecific(exit_key, thread);
    is_second_round = true;
}

static void create_exit_key(void)
{
    pthread_key_create(&exit_key, end_thread);
}

static bool equip(struct taut_thread *thread)
{
    enum taut_thread_mode mode = thread->mode;
    enum taut_lane lane = thread->lane;
    bool is_unwatched = thread->is_unwatched;

    if (threads.spare_count == 0)
        return taut_points_create(thread) == 0 && taut_profile_create(thread) == 0 &&
               map_live(thread, threads.count, thread->entry_capacity) == 0;
    *thread = threads.spares[--threads.spare_count];
    thread->mode = mode;
    thread->lane = lane;
    thread->is_unwatched = is_unwatched;
    return true;
}

static bool begin_thread(struct taut_thread *thread, uint64_t first_ticks)
{
    static const char own_region[] = "taut\0taut_flush\0mpi-paused\0(paused)";

    if (!equip(thread))
        return false;
    if (threads.count == 0)
        taut_process_name_regions(TAUT_REGION_FLUSH, own_region, sizeof own_region);
    thread->live->process = taut_process.id;
    thread->live->thread = threads.count++;
    thread->live->first_ticks = first_ticks;
    thread->watch.word = &thread->watch.seen;
    taut_service_begin(thread);
    atomic_signal_fence(memory_order_seq_cst);
    thread->live->magic = TAUT_LIVE_MAGIC;

    thread->next = threads.first;
    thread->link = &threads.first;
    if (thread->next)
        thread->next->link = &thread->next;
    threads.first = thread;
    return true;
}

static bool attach(struct taut_thread *thread)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    thread->mode = TAUT_THREAD_OFF;
    if (!taut_process_start())
        return false;

    TAUT_AS_GUEST;

    pthread_once(&once, create_exit_key);
    pthread_mutex_lock(&taut_process.lock);
    bool begun = begin_thread(thread, taut_clock_ticks());

    if (!begun && !threads.ended)
        taut_process_note_trouble(TAUT_TROUBLE_LIVE);
    pthread_mutex_unlock(&taut_process.lock);
    if (begun) {
        pthread_setspecific(exit_key, thread);
        TAUT_TELL(thread_begins, thread);
    } else {
        release_memory(thread);
        thread->mode = TAUT_THREAD_OFF;
    }
    return begun;
}

bool taut_thread_prepare(void)
{
    struct taut_thread *thread = &taut_thread;

    if (taut_process_is_copy())
        return false;
    if (thread->mode != TAUT_THREAD_READY)
        return thread->mode == TAUT_THREAD_NEW && TAUT_ON_OWN_STACK(attach, thread);
    thread->mode = TAUT_THREAD_HELD;
    if (thread->known_era != taut_process.era)
        taut_service_follow_era(thread);
    if (thread->is_metered) {
        TAUT_AS_GUEST;

        TAUT_TELL(before_event, thread);
    }
    return true;
}

static void describe(const struct taut_thread *thread, uint32_t owner, const char *name)
{
    struct taut_thread_block block = {thread->lane, owner};
    struct iovec payload[] = {{&block, sizeof block}, {(void *)name, name ? strlen(name) : 0}};

    taut_process_write(
        (struct taut_block){.type = TAUT_BLOCK_THREAD, .thread = thread->live->thread}, payload, 2);
}

void taut_thread_name(const struct taut_thread *thread, const char *name)
{
    describe(thread, 0, name);
}

static struct taut_thread *open_lane(enum taut_lane kind, const struct taut_thread *owner,
                                     const char *name)
{
    TAUT_AS_GUEST;
    struct taut_thread *lane = taut_map_memory(sizeof *lane);

    if (!lane)
        return NULL;
    lane->lane = kind;
    pthread_mutex_lock(&taut_process.lock);
    /* Under the lock, since the owner may move its live file. */
    uint32_t number = owner->live->thread;
    bool begun = begin_thread(lane, owner->live->first_ticks);

    if (begun)
        describe(lane, number, name);
    else if (!threads.ended)
        taut_process_note_trouble(TAUT_TROUBLE_LIVE);
    pthread_mutex_unlock(&taut_process.lock);
    if (begun)
        return lane;
    release_memory(lane);
    munmap(lane, sizeof *lane);
    return NULL;
}

struct taut_thread *taut_lane_open(enum taut_lane kind, const struct taut_thread *owner,
                                   const char *name)
{
    return TAUT_ON_OWN_STACK(open_lane, kind, owner, name);
}

void taut_lane_close(struct taut_thread *lane)
{
    TAUT_AS_GUEST;

    TAUT_ON_OWN_STACK(retire, lane);
    munmap(lane, sizeof *lane);
}

void *taut_thread_grow_scratch(struct taut_thread *thread, size_t size)
{
    size_t roomy = 2 * size + 4096;
    void *scratch = taut_map_memory(roomy);

    if (!scratch)
        return NULL;
    if (thread->scratch)
        munmap(thread->scratch, thread->scratch_size);
    thread->scratch_size = roomy;
    return thread->scratch = scratch;
}

void taut_threads_rescue_all(void)
{
    /* Otherwise the epilog saves the live files. */
    if (!taut_lock_if_able(&taut_process.lock))
        return;
    threads.ended = true;
    for (struct taut_thread *thread = threads.first; thread; thread = thread->next)
        rescue(thread);
    while (threads.spare_count > 0)
        remove_live(&threads.spares[--threads.spare_count]);
    pthread_mutex_unlock(&taut_process.lock);
}

void taut_threads_forget(void)
{
    struct taut_thread *thread = &taut_thread;

    threads.first = NULL;
    threads.count = threads.spare_count = 0;
    if (thread->mode != TAUT_THREAD_BUSY && thread->mode != TAUT_THREAD_HELD) {
        release_memory(thread);
        return;
    }
    /* Forked from inside a call, which may yet return: let it finish on memory of its own. */
    void *own = mmap(thread->live, thread->live_size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);

    if (own != MAP_FAILED)
        thread->live->state = TAUT_STATE_EMPTY;
    thread->link = NULL;
    thread->tracing = false;
    thread->service_ticks = UINT64_MAX;
    thread->watch.word = &thread->watch.seen;
    thread->is_metered = false;
    thread->category_lane = NULL;
    thread->frames_top = thread->frames;
}
