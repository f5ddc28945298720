/* TAU's queries, mappings, tasks and structured metadata, in C and as C++. */
#include <TAU.h>
#include <pthread.h>
#include <sys/wait.h>

static int task;

static void pause_in(void *timer, int depth) /* NOLINT(misc-no-recursion) */
{
    TAU_PROFILER_START(timer);
    if (depth > 0)
        pause_in(timer, depth - 1);
    else
        usleep(10000);
    TAU_PROFILER_STOP(timer);
}

static void print_stack(void)
{
    const char *name;

    TAU_QUERY_DECLARE_EVENT(open);
    TAU_QUERY_GET_CURRENT_EVENT(open);
    while (open) {
        TAU_QUERY_GET_EVENT_NAME(open, name);
        printf("in %s\n", name);
        TAU_QUERY_GET_PARENT_EVENT(open);
    }
}

static void query_timers(void)
{
    void *inner;
    const char **names, **counters;
    double **own, **whole, time[TAU_MAX_COUNTERS];
    int count, counter_count, *calls, *children;
    long inner_calls;

    TAU_PROFILE("outer [{grid.c} {7}]", "", TAU_USER);
    TAU_PROFILE_PARAM1L(3, "level");
    TAU_PROFILER_CREATE(inner, "inner", "void ()", TAU_FIELD);
    for (int i = 0; i < 3; i++)
        pause_in(inner, 1);
    TAU_PROFILER_GET_CALLS(inner, &inner_calls);
    TAU_PROFILER_GET_INCLUSIVE_VALUES(inner, &time);
    TAU_GET_FUNC_NAMES(names, count);
    TAU_GET_FUNC_VALS(names, count, own, whole, calls, children, counters, counter_count);
    printf("%d %s, %d timers, %ld inner\n", counter_count, counters[0], count, inner_calls);
    for (int i = 0; i < count; i++)
        printf("%s: %d calls, %d children\n", names[i], calls[i], children[i]);
    if (count == 2)
        fprintf(stderr, "[%f, %f, %f, %f]\n", time[0], own[0][0], whole[0][0], own[1][0]);
    TAU_START("innermost");
    print_stack();
    TAU_STOP("innermost");
}

static void query_events(void)
{
    const char **names;
    double *most, *least, *mean, *squares;
    int count, *samples;

    TAU_TRIGGER_EVENT("size", 1);
    TAU_TRIGGER_EVENT("size", 5);
    TAU_GET_EVENT_NAMES(names, count);
    TAU_GET_EVENT_VALS(names, count, samples, most, least, mean, squares);
    for (int i = 0; i < count; i++)
        printf("%s: %d from %g to %g, %g %g\n", names[i], samples[i], least[i], most[i], mean[i],
               squares[i]);
}

static void run(const int *object)
{
    TAU_MAPPING_OBJECT(timer)
    TAU_MAPPING_LINK(timer, (TauGroup_t)object);
    TAU_MAPPING_PROFILE(timer);
}

static void map(void)
{
    int objects[3] = {0};

    TAU_MAPPING_CREATE("first object", " ", (TauGroup_t)&objects[0], "TAU_USER", 0);
    TAU_MAPPING_CREATE("second object", " ", (TauGroup_t)&objects[1], "TAU_USER", 0);
    for (int i = 0; i < 7; i++)
        run(&objects[i % 3]);
    TAU_MAPPING(objects[2]++, TAU_USER);
    printf("ran %d\n", objects[2]);

    TAU_PROFILE_TIMER(timer, "unnamed", "", TAU_USER);
    TAU_PROFILE_TIMER_SET_TYPE(timer, "int");
    TAU_PROFILE_TIMER_SET_NAME(timer, "renamed");
    TAU_PROFILE_START(timer);
    TAU_PROFILE_TIMER_SET_NAME(timer, "too late");
    TAU_PROFILE_STOP(timer);
}

static void *finish_transfer(void *unused)
{
    TAU_STOP_TASK("transfer", task);
    TAU_START_TASK("own", TAU_PROFILE_GET_THREAD());
    TAU_STOP("own");
    return unused;
}

/* A task's timer is started by one thread and stopped by another. */
static void use_task(void)
{
    pthread_t thread;
    void *transfer;
    long calls;

    TAU_CREATE_TASK(task);
    TAU_PROFILER_CREATE(transfer, "transfer", "", TAU_USER);
    for (int i = 0; i < 4; i++) {
        TAU_PROFILER_START_TASK(transfer, task);
        pthread_create(&thread, NULL, finish_transfer, NULL);
        pthread_join(thread, NULL);
    }
    fflush(stdout);
    if (fork() == 0) {
        TAU_START_TASK("in child", task);
        TAU_STOP_TASK("in child", task);
        exit(0);
    }
    wait(NULL);
    TAU_PROFILER_SET_CALLS_TASK(transfer, 1000, task);
    TAU_PROFILER_GET_CALLS_TASK(transfer, &calls, task);
    printf("task %d: %ld transfers\n", task, calls);
}

static void describe(void)
{
    TAU_METADATA_INTEGER(cells, 128);
    TAU_METADATA_STRING(shape, "100%s");
    TAU_METADATA_ARRAY(sizes, 2);
    TAU_METADATA_ARRAY_PUT(sizes, 1, cells);
    TAU_METADATA_OBJECT(mesh, "shape", shape);
    TAU_METADATA_OBJECT_PUT(mesh, "sizes", sizes);
    TAU_STRUCTURED_METADATA("mesh", mesh);
}

int main(void)
{
    query_timers();
    query_events();
    map();
    use_task();
    describe();
    return 0;
}
