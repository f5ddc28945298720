#include "runtime/probes/openmp/activity.h"

#include <sched.h>
#include <sys/mman.h>

#include "runtime/core/names.h"
#include "runtime/probes/openmp/step.h"
#include "runtime/probes/threads/starts.h"
#include "runtime/record/mapping.h"

enum {
    FIRST_LEVELS = 64,
    LOCK_WAIT_NS = 1000,
    UNKNOWN_SIZE = 1 << 30, /* a team's users, until its master says how many there were */
};

enum region { PARALLEL = TAUT_OPENMP_WAIT_KINDS, NESTED_PARALLEL, TASK, REGION_COUNT };

static const struct {
    const char *group, *text;
} names[REGION_COUNT] = {
    [TAUT_OPENMP_JOIN] = {"thread-wait", "omp end of parallel"},
    [TAUT_OPENMP_BARRIER] = {"thread-wait", "omp barrier"},
    [TAUT_OPENMP_TASKWAIT] = {"thread-wait", "omp taskwait"},
    [TAUT_OPENMP_TASKGROUP] = {"thread-wait", "omp taskgroup"},
    [TAUT_OPENMP_CRITICAL] = {"thread-wait", "omp critical"},
    [TAUT_OPENMP_ORDERED] = {"thread-wait", "omp ordered"},
    [TAUT_OPENMP_LOCK] = {"thread-wait", "omp lock"},
    [PARALLEL] = {"openmp-parallel", "parallel " TAUT_NAME_PLACE},
    /* Of another group, so that the scopes of a thread's parallel time never hold each other. */
    [NESTED_PARALLEL] = {"openmp", "nested parallel " TAUT_NAME_PLACE},
    [TASK] = {"openmp", "task " TAUT_NAME_PLACE},
};

/* A share or a task that the thread has begun. */
struct level {
    struct taut_team *team; /* of a share */
    const void *task;
    uint64_t site, wait_site;
    uint32_t size;  /* of the team, for its master */
    uint32_t depth; /* of the scopes around its own */
    uint16_t waits; /* begun and not ended; the outermost is recorded */
    uint8_t wait_kind;
    bool is_measured, has_scope;
    bool has_replaced; /* the scope of the task before it */
};

/* While a worker is parked in the barrier at a region's end, an exiting thread may end it. */
enum parking { ACTIVE, PARKED, BEING_ENDED };

struct activity {
    struct level *levels;
    uint32_t count, room;
    uint32_t unrecorded;   /* further levels, which found no memory */
    struct taut_call wait; /* is open, and holds the thread, if it has one */
    _Atomic enum parking parking;
    struct taut_team *recent[2];
    struct activity *next, **link;
};

static __thread struct activity own __attribute__((tls_model("initial-exec")));

struct taut_openmp_settings taut_openmp_settings;

static struct {
    pthread_mutex_t lock;
    struct activity *first;
    pthread_key_t exit_key;
    bool has_exit_key;
} everyone = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct taut_pool teams;
static _Atomic bool waits_are_given_up;

TAUT_INLINE uint32_t region_of(unsigned region)
{
    static _Atomic uint32_t numbers[REGION_COUNT];

    if (taut_unlikely(!numbers[region]))
        numbers[region] = taut_name(names[region].group, names[region].text);
    return numbers[region];
}

TAUT_INLINE struct level *top_of(const struct activity *self)
{
    return self->count && !self->unrecorded ? &self->levels[self->count - 1] : NULL;
}

static void enrol(struct activity *self)
{
    pthread_mutex_lock(&everyone.lock);
    self->next = everyone.first;
    self->link = &everyone.first;
    if (self->next)
        self->next->link = &self->next;
    everyone.first = self;
    pthread_mutex_unlock(&everyone.lock);
    pthread_setspecific(everyone.exit_key, self);
}

static bool grow(struct activity *self)
{
    TAUT_AS_GUEST;
    uint32_t room = self->room ? 2 * self->room : FIRST_LEVELS;
    struct level *levels = taut_map_memory(room * sizeof *levels);

    if (!levels)
        return false;
    if (self->levels) {
        memcpy(levels, self->levels, self->count * sizeof *levels);
        munmap(self->levels, self->room * sizeof *levels);
    } else {
        enrol(self);
    }
    self->levels = levels;
    self->room = room;
    return true;
}

/* NULL if there is no memory, which the matching end must ask of `is_unrecorded`. */
TAUT_INLINE struct level *push(struct activity *self)
{
    if (taut_unlikely(self->unrecorded || (self->count == self->room && !grow(self)))) {
        self->unrecorded++;
        return NULL;
    }
    return &self->levels[self->count++];
}

TAUT_INLINE bool is_unrecorded(struct activity *self)
{
    return taut_unlikely(self->unrecorded) && self->unrecorded--;
}

TAUT_INLINE void unpark(struct activity *self)
{
    for (enum parking seen; (seen = atomic_load(&self->parking)) != ACTIVE; sched_yield())
        if (seen == PARKED && atomic_compare_exchange_strong(&self->parking, &seen, ACTIVE))
            break;
}

/* The step has no thread if nothing can be recorded now. */
TAUT_INLINE struct taut_step begin_step(struct activity *self)
{
    struct taut_thread *thread = self->wait.thread ? self->wait.thread : taut_thread_hold();

    return thread ? taut_step_begin(thread) : (struct taut_step){0};
}

TAUT_INLINE void open_wait(struct activity *self, struct taut_thread *thread,
                           const struct level *level, uint64_t start)
{
    struct taut_leaf leaf = {.region = region_of(level->wait_kind), .site = level->wait_site};

    self->wait = (struct taut_call){thread, taut_leaf_point(thread, leaf), .start = start};
    taut_call_open(&self->wait);
    if (level->wait_kind == TAUT_OPENMP_JOIN && level->team && !level->size)
        atomic_store_explicit(&self->parking, PARKED, memory_order_release);
}

TAUT_INLINE void close_wait(struct activity *self, uint64_t when, bool is_counted)
{
    if (self->wait.thread)
        taut_step_close(&self->wait, when, is_counted);
    self->wait.thread = NULL;
}

/* Goes back to the wait, if any, that the thread was in at this level. */
TAUT_INLINE void end_step(struct activity *self, const struct taut_step *step)
{
    if (!step->thread)
        return;

    const struct level *level = top_of(self);
    uint64_t now = taut_step_end(step);

    if (level && level->waits && level->is_measured && !waits_are_given_up)
        open_wait(self, step->thread, level, now);
    else
        taut_thread_release(step->thread);
}

TAUT_INLINE void enter(const struct taut_step *step, struct level *level, enum region region)
{
    level->depth = taut_scope_depth(step->thread);
    level->has_scope = true;
    taut_scope_enter(step->thread, region_of(region), level->site, step->now);
}

struct taut_team *taut_team_open(uint64_t site)
{
    struct taut_team **recent = own.recent;

    if (!taut_openmp_settings.regions || !taut_thread_is_watched() ||
        (taut_thread.mode != TAUT_THREAD_READY && taut_thread.mode != TAUT_THREAD_NEW))
        return NULL;

    /* The workers of the latest team still use it, and those of the one before mostly do not. */
    struct taut_team *team = recent[0] && taut_pooled_take(&recent[0]->pooled, UNKNOWN_SIZE)
                                 ? recent[0]
                                 : taut_pool_take(&teams, UNKNOWN_SIZE);

    recent[0] = recent[1];
    recent[1] = team;
    if (team) {
        team->site = site;
        atomic_store_explicit(&team->end, 0, memory_order_relaxed);
    }
    return team;
}

static void let_go(struct taut_team *team, unsigned size, uint64_t end)
{
    if (size)
        atomic_store_explicit(&team->end, end, memory_order_relaxed);
    team->pooled.users -= size ? UNKNOWN_SIZE - (int)size + 1 : 1;
}

/* Ends the innermost share, and whatever is still open in it. */
static void end_share(struct activity *self, const struct taut_step *step)
{
    while (self->count > 1 && self->levels[self->count - 1].task)
        self->count--;

    const struct level *level = &self->levels[--self->count];
    uint64_t end = level->team && self->wait.thread ? level->team->end : 0;

    if (!end)
        end = step->now;
    else if (end < self->wait.start)
        end = self->wait.start;
    if (level->team)
        let_go(level->team, level->size, end);
    close_wait(self, end, true);
    if (level->has_scope && step->thread)
        taut_step_leave(step->thread, level->depth, end, true);
}

void taut_openmp_share_begin(struct taut_team *team, unsigned size)
{
    struct activity *self = &own;

    unpark(self);

    struct taut_step step = team || self->wait.thread ? begin_step(self) : (struct taut_step){0};
    const struct level *outer = top_of(self);

    if (outer && !size && outer->team && !outer->size)
        end_share(self, &step);
    close_wait(self, step.now, false);
    outer = top_of(self);

    bool is_nested = outer && outer->is_measured;
    struct level *level = push(self);

    if (level)
        *level = (struct level){.team = team,
                                .site = team    ? team->site
                                        : outer ? level[-1].site
                                                : 0,
                                .size = size,
                                .is_measured = team || is_nested};
    else if (team)
        let_go(team, size, 0);
    if (level && team && step.thread)
        enter(&step, level, is_nested ? NESTED_PARALLEL : PARALLEL);
    end_step(self, &step);
}

void taut_openmp_share_end(void)
{
    struct activity *self = &own;

    unpark(self);
    if (is_unrecorded(self) || !self->count)
        return;

    struct taut_step step = top_of(self)->is_measured ? begin_step(self) : (struct taut_step){0};

    end_share(self, &step);
    end_step(self, &step);
}

uint64_t taut_openmp_site(void)
{
    const struct level *level = top_of(&own);

    return level && level->is_measured ? level->site : 0;
}

void taut_openmp_wait_begin(enum taut_openmp_wait kind, uint64_t site)
{
    struct level *level = top_of(&own);

    if (!level || level->waits++ || !level->is_measured)
        return;
    level->wait_kind = kind;
    level->wait_site = site ? site : level->site;

    struct taut_thread *thread = waits_are_given_up ? NULL : taut_thread_hold();

    if (thread)
        open_wait(&own, thread, level, taut_clock_ticks());
}

void taut_openmp_wait_end(void)
{
    struct activity *self = &own;

    unpark(self);
    taut_openmp_task_vanished();

    struct level *level = top_of(self);

    /* The wait for a team that has ended is closed with the share, at the time of that end. */
    if (!level || !level->waits || --level->waits || !self->wait.thread ||
        (level->wait_kind == TAUT_OPENMP_JOIN && level->team && level->team->end))
        return;

    struct taut_thread *thread = self->wait.thread;

    close_wait(self, taut_clock_ticks(), true);
    taut_thread_release(thread);
}

void taut_openmp_lock_taken(uint64_t site, uint64_t start)
{
    uint64_t end = taut_clock_ticks(), own_site = taut_openmp_site();

    if (!own_site || (double)(end - start) < LOCK_WAIT_NS * taut_thread.ticks_per_ns)
        return;

    struct taut_thread *thread = taut_thread_hold();
    struct taut_leaf leaf = {.region = region_of(TAUT_OPENMP_LOCK), .site = site ? site : own_site};

    if (!thread)
        return;
    taut_leaf_put(thread, taut_leaf_point(thread, leaf), start, end, 0, 0);
    taut_thread_release(thread);
}

bool taut_openmp_task_begin(const void *task, uint64_t site)
{
    struct activity *self = &own;

    unpark(self);
    if (!taut_openmp_site())
        return false;

    bool has_scope = taut_openmp_settings.tasks;
    struct taut_step step =
        has_scope || self->wait.thread ? begin_step(self) : (struct taut_step){0};
    struct level *level = push(self);

    close_wait(self, step.now, false);
    if (level)
        *level = (struct level){.task = task, .site = site, .is_measured = true};
    if (level && has_scope && step.thread) {
        const struct level *outer = level - 1;

        level->has_replaced =
            outer->task && outer->has_scope && taut_scope_depth(step.thread) == outer->depth + 1;
        if (level->has_replaced)
            taut_step_leave(step.thread, outer->depth, step.now, false);
        enter(&step, level, TASK);
    }
    end_step(self, &step);
    return true;
}

void taut_openmp_task_end(bool is_finished)
{
    struct activity *self = &own;

    if (is_unrecorded(self) || !taut_openmp_task(0))
        return;

    struct level *level = &self->levels[--self->count], *outer = level - 1;

    if (!level->has_scope && !outer->waits && !self->wait.thread)
        return;

    struct taut_step step = begin_step(self);

    close_wait(self, step.now, true);
    if (step.thread && level->has_scope)
        taut_step_leave(step.thread, level->depth, step.now, is_finished);
    if (step.thread && level->has_replaced)
        enter(&step, outer, TASK);
    end_step(self, &step);
}

void taut_openmp_task_vanished(void)
{
    const struct level *level = top_of(&own);

    if (level && level->task && !level->waits)
        taut_openmp_task_end(true);
}

const void *taut_openmp_task(unsigned steps)
{
    return own.count > steps ? own.levels[own.count - 1 - steps].task : NULL;
}

void taut_openmp_give_up_waits(void)
{
    waits_are_given_up = true;
}

/* Its key is older than the core's, so the thread is still attached. */
static void end_thread(void *data)
{
    TAUT_AS_GUEST;
    struct activity *self = data;

    self->unrecorded = 0;
    while (self->count)
        taut_openmp_share_end();
    pthread_mutex_lock(&everyone.lock);
    *self->link = self->next;
    if (self->next)
        self->next->link = self->link;
    pthread_mutex_unlock(&everyone.lock);
    munmap(self->levels, self->room * sizeof *self->levels);
    *self = (struct activity){0};
}

/* No listener may be called for another thread, so this one is no longer watched or served. */
static void end_parked(struct activity *worker)
{
    struct taut_thread *thread = worker->wait.thread;

    thread->watch.word = &thread->watch.seen;

    struct taut_step step = taut_step_begin(thread);

    end_share(worker, &step);
    taut_thread_release(thread);
}

static void end_process(void)
{
    if (!taut_lock_if_able(&everyone.lock))
        return;
    for (struct activity *worker = everyone.first; worker; worker = worker->next) {
        if (atomic_compare_exchange_strong(&worker->parking, &(enum parking){PARKED},
                                           BEING_ENDED)) {
            end_parked(worker);
            worker->parking = ACTIVE;
        }
    }
    pthread_mutex_unlock(&everyone.lock);
}

static void forget_parent(void)
{
    everyone.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    everyone.first = NULL;
    if (own.levels)
        pthread_setspecific(everyone.exit_key, NULL);
    own = (struct activity){0};
}

static void begin_process(void)
{
    const char *flat = taut_process.settings.flat;

    if (!everyone.has_exit_key)
        everyone.has_exit_key = pthread_key_create(&everyone.exit_key, end_thread) == 0;
    taut_openmp_settings = (struct taut_openmp_settings){
        .regions = taut_setting_number(flat, "openmp") && everyone.has_exit_key &&
                   !taut_threads_are_sanitized,
        .tasks = taut_setting_number(flat, "openmp_tasks"),
    };
}

static struct taut_listener listener = {
    .process_begins = begin_process, .process_ends = end_process, .forked = forget_parent};
TAUT_LISTEN(listener)
