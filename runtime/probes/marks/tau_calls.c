/* TAU's tasks, mappings and queries, for the library behind TAU.h. */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/probes/marks/figures.h"
#include "runtime/probes/marks/mark_names.h"

/* A mapping's timer, or a task's line. */
struct keyed {
    unsigned long key;
    taut_handle timer;
    struct taut_thread *line; /* NULL until the task's first use */
};

/* The lock is taken by a thread that is held, so a signal handler never waits for its own. */
static struct {
    pthread_mutex_t lock;
    void *mappings, *tasks; /* trees of struct keyed */
} known = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct taut_thread *lock(void)
{
    struct taut_thread *thread = taut_thread_hold();

    if (thread) {
        TAUT_AS_GUEST;

        pthread_mutex_lock(&known.lock);
    }
    return thread;
}

static void unlock(struct taut_thread *const *thread)
{
    TAUT_AS_GUEST;

    if (!*thread)
        return;
    pthread_mutex_unlock(&known.lock);
    taut_thread_release(*thread);
}

/* Declares the calling thread, or NULL if it is not measured; `known` is its until the block ends.
 */
#define LOCKED(thread) __attribute__((cleanup(unlock))) struct taut_thread *const thread = lock()

static int by_key(const void *a, const void *b)
{
    const struct keyed *one = a, *other = b;

    return (one->key > other->key) - (one->key < other->key);
}

static struct keyed *find(void *const *tree, unsigned long key)
{
    struct keyed *const *found = tfind(&(struct keyed){.key = key}, tree, by_key);

    return found ? *found : NULL;
}

static struct keyed *add(void **tree, unsigned long key)
{
    TAUT_AS_GUEST;
    struct keyed *added = malloc(sizeof *added);

    if (added)
        *added = (struct keyed){.key = key};
    if (added && tsearch(added, tree, by_key))
        return added;
    free(added);
    taut_process_note("some of TAU's mappings or tasks are left out: Taut ran out of memory");
    return NULL;
}

static void map(unsigned long key, taut_handle timer)
{
    LOCKED(thread);
    struct keyed *mapping = thread ? find(&known.mappings, key) ?: add(&known.mappings, key) : NULL;

    if (mapping)
        mapping->timer = timer;
}

static taut_handle mapped(unsigned long key)
{
    LOCKED(thread);
    const struct keyed *mapping = thread ? find(&known.mappings, key) : NULL;

    return mapping ? mapping->timer : 0;
}

static void create_task(int task)
{
    LOCKED(thread);

    if (thread && !find(&known.tasks, (unsigned long)task))
        add(&known.tasks, (unsigned long)task);
}

/* A task is a thread to the record, and a lane to the core, since no thread's listeners serve it.
 */
static struct taut_thread *line_of(struct taut_thread *thread, int number)
{
    struct keyed *task = thread ? find(&known.tasks, (unsigned long)number) : NULL;

    if (task && !task->line) {
        TAUT_AS_GUEST;
        char name[32];

        snprintf(name, sizeof name, "task %d", number);
        task->line = taut_lane_open(TAUT_LANE_NONE, thread, name);
        if (task->line) {
            task->line->lane = TAUT_LANE_DEVICE;
            task->line->live->first_ticks = taut_clock_ticks();
        }
    }
    if (task && task->line && task->line->known_era != taut_process.era)
        taut_service_follow_era(task->line);
    return task ? task->line : thread;
}

static void enter(taut_handle timer, int task)
{
    LOCKED(thread);
    struct taut_thread *line = line_of(thread, task);

    if (line)
        taut_mark_enter_on(line, timer);
}

static void leave(taut_handle timer, int task)
{
    LOCKED(thread);
    struct taut_thread *line = line_of(thread, task);

    if (line)
        taut_mark_leave_on(line, timer);
}

static void record(taut_handle counter, double value, int task)
{
    LOCKED(thread);
    struct taut_thread *line = line_of(thread, task);

    if (line)
        taut_mark_record_on(line, counter, value);
}

static struct taut_timer_figures timer_figures(taut_handle timer, int task)
{
    LOCKED(thread);
    const struct taut_thread *line = line_of(thread, task);

    return line ? taut_figures_of_timer(line, timer) : (struct taut_timer_figures){0};
}

static struct taut_event_figures event_figures(taut_handle counter)
{
    LOCKED(thread);

    return thread ? taut_figures_of_counter(thread, counter) : (struct taut_event_figures){0};
}

static bool is_timer(taut_handle handle)
{
    return taut_mark_kind(handle) == TAUT_MARK_REGION || taut_mark_kind(handle) == TAUT_MARK_PHASE;
}

static taut_handle next_named(taut_handle after, int wants_timer)
{
    while (++after <= UINT16_MAX)
        if (wants_timer ? is_timer(after) : taut_mark_kind(after) == TAUT_MARK_COUNTER)
            return after;
    return 0;
}

/* A copy of the text without the place in the source, in which a 0 parts the name from the type. */
static const char *copy_of(taut_handle handle)
{
    static char **copies;
    const struct taut_mark *mark = &taut_mark_table[handle];
    LOCKED(thread);
    TAUT_AS_GUEST;

    if (!thread || !(copies = copies ?: calloc(UINT16_MAX + 1, sizeof *copies)))
        return NULL;
    if (!copies[handle])
        copies[handle] = strndup(mark->text, mark->length);
    if (copies[handle] && mark->type_at)
        copies[handle][mark->type_at - 1] = '\0';
    return copies[handle];
}

static const char *name_of(taut_handle handle)
{
    return taut_mark_kind(handle) ? copy_of(handle) ?: "" : "";
}

static const char *type_of(taut_handle handle)
{
    const char *copy = is_timer(handle) && taut_mark_table[handle].type_at ? copy_of(handle) : NULL;

    return copy ? copy + taut_mark_table[handle].type_at : "";
}

static taut_handle open_timer(size_t *depth)
{
    size_t open = (size_t)(taut_thread.frames_top - taut_thread.frames);

    for (*depth = *depth < open ? *depth : open; *depth > 0; --*depth)
        if (is_timer(taut_thread.frames[*depth - 1].region))
            return taut_thread.frames[*depth - 1].region;
    return 0;
}

static taut_handle rename_timer(taut_handle timer, const char *name, const char *type)
{
    if (!is_timer(timer))
        return timer;
    for (const struct taut_frame *frame = taut_thread.frames; frame < taut_thread.frames_top;
         frame++)
        if (frame->region == timer) {
            taut_process_note("the timer \"%.*s\" was not renamed, since it was running",
                              TAUT_MARK_TEXT(timer));
            return timer;
        }
    return taut_mark_typed(taut_mark_kind(timer), name ?: name_of(timer), type ?: type_of(timer));
}

static int rank(void)
{
    return taut_process_start() && taut_process.block.rank > 0 ? taut_process.block.rank : 0;
}

static void refuse(const char *macro)
{
    if (taut_process_start())
        taut_process_note("%s has no effect: the profile holds what was measured", macro);
}

static void forget_line(const void *node, VISIT visit, int depth)
{
    (void)visit, (void)depth;
    (*(struct keyed *const *)node)->line = NULL;
}

/* If another thread held the lock, the trees may be half changed. */
static void forked(void)
{
    if (pthread_mutex_trylock(&known.lock) != 0)
        known.mappings = known.tasks = NULL;
    known.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    twalk(known.tasks, forget_line);
}

static struct taut_listener listener = {.forked = forked};
TAUT_LISTEN(listener)

TAUT_EXPORT const struct taut_tau_calls taut_tau_table = {
    .next_named = next_named,
    .name_of = name_of,
    .type_of = type_of,
    .open_timer = open_timer,
    .timer_figures = timer_figures,
    .event_figures = event_figures,
    .rename = rename_timer,
    .map = map,
    .mapped = mapped,
    .create_task = create_task,
    .enter = enter,
    .leave = leave,
    .record = record,
    .rank = rank,
    .refuse = refuse,
};
