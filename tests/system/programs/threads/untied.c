/*
 * Plays an OpenMP runtime, to give the tool the events of a race that is rare in LLVM's: a thread
 * runs the last part of an untied task while the thread of the part before still holds the task.
 * The first thread is then told of no end, and the other of an end that is not its own.
 */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>

enum { PARALLEL_BEGIN = 3, TASK_CREATE = 5, TASK_SCHEDULE = 6, IMPLICIT_TASK = 7, WAIT = 16 };
enum { BEGIN = 1, END = 2, SET_ALWAYS = 5, CALLBACKS = 64 };
enum { IMPLICIT = 2, EXPLICIT = 4, TASKWAIT = 5, TASKGROUP = 6, END_OF_PARALLEL = 9 };
enum { COMPLETE = 1, YIELD = 2, SWITCH = 7 };

static void (*callbacks[CALLBACKS])();
static uint64_t region, share, parent, untied, sibling, foreign;

static int set_callback(int event, void (*callback)())
{
    callbacks[event] = callback;
    return SET_ALWAYS;
}

static void *look_up(const char *name)
{
    (void)name;
    return (void *)set_callback;
}

static void wait_in(uint64_t *task, int kind, int endpoint)
{
    uint64_t copy = *task; /* which is all that LLVM gives for a taskgroup */

    callbacks[WAIT](kind, endpoint, &region, kind == TASKGROUP ? &copy : task, (void *)wait_in);
}

static void start(uint64_t *task, uint64_t *prior, int status)
{
    callbacks[TASK_CREATE](prior, NULL, task, EXPLICIT, 0, (void *)start);
    callbacks[TASK_SCHEDULE](prior, status, task);
}

static void complete(uint64_t *task, uint64_t *next)
{
    callbacks[TASK_SCHEDULE](task, COMPLETE, next);
}

/* Eight tasks, five of which end unannounced, each before another kind of event. */
static void run_tasks(void)
{
    start(&parent, &share, SWITCH);
    wait_in(&parent, TASKWAIT, BEGIN);
    start(&untied, &parent, SWITCH);
    wait_in(&parent, TASKWAIT, END);

    start(&untied, &parent, YIELD);
    wait_in(&parent, TASKWAIT, BEGIN);
    start(&sibling, &parent, SWITCH);
    complete(&foreign, &sibling);
    complete(&sibling, &parent);
    wait_in(&parent, TASKWAIT, END);

    wait_in(&parent, TASKGROUP, BEGIN);
    start(&untied, &parent, SWITCH);
    start(&sibling, &parent, SWITCH);
    complete(&sibling, &parent);
    wait_in(&parent, TASKGROUP, END);

    start(&untied, &parent, YIELD);
    complete(&parent, &share);
    start(&untied, &share, SWITCH);
}

int main(void)
{
    struct tool {
        int (*initialize)(void *(*look_up)(const char *), int device, void *data);
    } * (*start_tool)(unsigned, const char *) = dlsym(RTLD_DEFAULT, "ompt_start_tool");

    if (!start_tool(201811, "scripted")->initialize(look_up, 0, NULL))
        return 1;
    for (int i = 0; i < 10; i++) {
        callbacks[PARALLEL_BEGIN](NULL, NULL, &region, 1, 0, (void *)main);
        callbacks[IMPLICIT_TASK](BEGIN, &region, &share, 1, 0, IMPLICIT);
        wait_in(&share, END_OF_PARALLEL, BEGIN);
        run_tasks();
        wait_in(&share, END_OF_PARALLEL, END);
        callbacks[IMPLICIT_TASK](END, NULL, &share, 1, 0, IMPLICIT);
    }
    puts("done");
}
