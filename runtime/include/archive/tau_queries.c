/* TAU's questions about the profile so far. Unmeasured, the lists are empty and the figures 0. */
#include <stdint.h>

#include "runtime/include/archive/tau_calls.h"
#include "runtime/include/taut/TAU.h"

/* TAU's interface has no way to report a failure. */
static void *allocate(int count, size_t size)
{
    void *memory = calloc(count > 0 ? (size_t)count : 1, size);

    if (!memory) {
        fputs("taut: no memory for the answer to a query of TAU's\n", stderr);
        abort();
    }
    return memory;
}

const char *taut_tau_name(taut_handle handle)
{
    return taut_tau_calls() ? taut_tau_calls()->name_of(handle) : "";
}

const char *taut_tau_type_of(taut_handle timer)
{
    return taut_tau_calls() ? taut_tau_calls()->type_of(timer) : "";
}

void taut_tau_names(int of_timers, const char ***names, int *count)
{
    const struct taut_tau_calls *calls = taut_tau_calls();
    taut_handle handle = 0;

    for (*count = 0; calls && (handle = calls->next_named(handle, of_timers));)
        ++*count;
    *names = allocate(*count, sizeof **names);
    for (int i = 0; i < *count; i++) {
        handle = calls->next_named(handle, of_timers);
        (*names)[i] = calls->name_of(handle);
    }
}

void taut_tau_counter_names(const char ***names, int *count)
{
    *count = 1;
    *names = allocate(*count, sizeof **names);
    **names = "TIME";
}

/* Timers may differ only in their types; a name from our own list stands for just its own. */
static taut_handle find(const char *name, int is_timer)
{
    const struct taut_tau_calls *calls = taut_tau_calls();
    taut_handle first = 0;

    for (taut_handle handle = 0; calls && name && (handle = calls->next_named(handle, is_timer));) {
        const char *known = calls->name_of(handle);

        if (known == name)
            return handle;
        if (!first && strcmp(known, name) == 0)
            first = handle;
    }
    return first;
}

static struct taut_timer_figures figures_of(taut_handle timer, int task)
{
    return timer && taut_tau_calls() ? taut_tau_calls()->timer_figures(timer, task)
                                     : (struct taut_timer_figures){0};
}

long taut_tau_calls_of(taut_handle timer, int task, int of_children)
{
    struct taut_timer_figures figures = figures_of(timer, task);

    return of_children ? figures.child_calls : figures.calls;
}

double taut_tau_time_of(taut_handle timer, int task, int is_inclusive)
{
    struct taut_timer_figures figures = figures_of(timer, task);

    return is_inclusive ? figures.inclusive_us : figures.exclusive_us;
}

static double *row_of(double time)
{
    double *row = allocate(1, sizeof *row);

    *row = time;
    return row;
}

void taut_tau_timer_values(const char **names, int count, double ***exclusive, double ***inclusive,
                           int **calls, int **child_calls)
{
    *exclusive = allocate(count, sizeof **exclusive);
    *inclusive = allocate(count, sizeof **inclusive);
    *calls = allocate(count, sizeof **calls);
    *child_calls = allocate(count, sizeof **child_calls);
    for (int i = 0; i < count; i++) {
        struct taut_timer_figures figures = figures_of(find(names[i], 1), 0);

        (*exclusive)[i] = row_of(figures.exclusive_us);
        (*inclusive)[i] = row_of(figures.inclusive_us);
        (*calls)[i] = (int)figures.calls;
        (*child_calls)[i] = (int)figures.child_calls;
    }
}

void taut_tau_event_values(const char **names, int count, int **samples, double **most,
                           double **least, double **mean, double **squares)
{
    *samples = allocate(count, sizeof **samples);
    *most = allocate(count, sizeof **most);
    *least = allocate(count, sizeof **least);
    *mean = allocate(count, sizeof **mean);
    *squares = allocate(count, sizeof **squares);
    for (int i = 0; i < count; i++) {
        taut_handle counter = find(names[i], 0);
        struct taut_event_figures figures = {0};

        if (counter)
            figures = taut_tau_calls()->event_figures(counter);
        if (!figures.count)
            continue;
        (*samples)[i] = (int)figures.count;
        (*most)[i] = figures.most;
        (*least)[i] = figures.least;
        (*mean)[i] = figures.sum / (double)figures.count;
        (*squares)[i] = figures.squares;
    }
}

/* An open timer is known by its depth. */
static void *innermost_within(size_t depth)
{
    return taut_tau_calls() && taut_tau_calls()->open_timer(&depth) ? (void *)depth : NULL;
}

void *taut_tau_current(void)
{
    return innermost_within(SIZE_MAX);
}

void *taut_tau_parent(const void *open)
{
    return open ? innermost_within((size_t)open - 1) : NULL;
}

const char *taut_tau_open_name(const void *open)
{
    size_t depth = (size_t)open;

    return open && taut_tau_calls() ? taut_tau_name(taut_tau_calls()->open_timer(&depth)) : NULL;
}
