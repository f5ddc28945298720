/* openmp MODE: OpenMP with planted times or known counts, which checks its own results. */
#include <omp.h>
#include <signal.h>
#include <string.h>

#include "../habit.h"
#include "planted.h"

enum { THREADS = 3, UNIT_MS = 40, IDLE_MS = 200, ROUNDS = 5000, ITEMS = 1000 };

/* Thread n works for n + 1 units. Afterwards the workers are idle, and not waiting. */
static void uneven(void)
{
    for (int i = 0; i < 2; i++) {
#pragma omp parallel num_threads(THREADS)
        take_ms((omp_get_thread_num() + 1) * UNIT_MS);
        take_ms(IDLE_MS);
    }
}

/* Every task runs in the barrier at the region's end, or in a taskwait. */
static void tasks_in_barrier(void)
{
#pragma omp parallel num_threads(THREADS)
#pragma omp master
    for (int i = 0; i < 2 * THREADS; i++) {
#pragma omp task
        take_ms(UNIT_MS);
    }
}

static void locks(void)
{
    omp_lock_t lock;

    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 0)
            omp_set_lock(&lock);
#pragma omp barrier
        if (omp_get_thread_num() == 0) {
            take_ms(2L * UNIT_MS);
        } else {
            CHECK(!omp_test_lock(&lock));
            omp_set_lock(&lock);
        }
        omp_unset_lock(&lock);
    }
}

static void rounds(void)
{
    int entered = 0;

    for (int i = 0; i < ROUNDS; i++) {
#pragma omp parallel num_threads(2)
        {
#pragma omp critical
            entered++;
#pragma omp barrier
        }
    }
    CHECK(entered == 2 * ROUNDS);
}

static long fibonacci(int n)
{
    long first, second;

    if (n < 2)
        return n;
#pragma omp task shared(first)
    first = fibonacci(n - 1);
#pragma omp task shared(second)
    second = fibonacci(n - 2);
#pragma omp taskwait
    return first + second;
}

static void recursion(void)
{
#pragma omp parallel num_threads(THREADS)
#pragma omp single nowait
    CHECK(fibonacci(20) == 6765);
}

/* Alone, a thread has to run each task itself, before its wait or in it. */
static void dependences(void)
{
    for (int threads = 1; threads <= 2; threads++) {
        int value = 0;

#pragma omp parallel num_threads(threads)
#pragma omp master
        for (int i = 1; i <= 20; i++) {
#pragma omp task depend(out : value) shared(value)
            value++;
#pragma omp taskwait depend(in : value)
            CHECK(value == i);
        }
    }
}

/* Not a recursion: there LLVM 14's runtime often hangs, with no tool at all. */
static void untied(void)
{
    _Atomic int halves = 0;

#pragma omp parallel num_threads(THREADS)
#pragma omp single
    for (int i = 0; i < 200; i++) {
#pragma omp task untied shared(halves)
        {
            halves++;
#pragma omp taskyield
            halves++;
        }
    }
    CHECK(halves == 400);
}

static void nesting(void)
{
    _Atomic int visits = 0;

    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    for (int i = 0; i < 5; i++) {
#pragma omp parallel num_threads(THREADS)
        visits++;
    }
    CHECK(visits == 2 * 5 * THREADS);
}

#define SUM_WITH(directive)                                                                        \
    do {                                                                                           \
        _Atomic long sum = 0;                                                                      \
                                                                                                   \
        _Pragma(directive) for (int i = 0; i < ITEMS; i++) sum += i;                               \
        CHECK(sum == ITEMS * (ITEMS - 1) / 2);                                                     \
    } while (0)

static void combined(void)
{
    _Atomic int sections = 0;

    SUM_WITH("omp parallel for schedule(static, 7)");
    SUM_WITH("omp parallel for schedule(dynamic, 7)");
    SUM_WITH("omp parallel for schedule(monotonic: dynamic, 7)");
    SUM_WITH("omp parallel for schedule(guided, 7)");
    SUM_WITH("omp parallel for schedule(monotonic: guided, 7)");
    SUM_WITH("omp parallel for schedule(runtime)");
    SUM_WITH("omp parallel for schedule(monotonic: runtime)");
    SUM_WITH("omp parallel for schedule(nonmonotonic: runtime)");
#pragma omp parallel sections
    {
#pragma omp section
        sections += 1;
#pragma omp section
        sections += 2;
    }
    CHECK(sections == 3);
}

static void sharing(void)
{
    int next = 0;

#pragma omp parallel
    {
        int copied = 0;

#pragma omp single copyprivate(copied)
        copied = 42;
        CHECK(copied == 42);
#pragma omp for ordered schedule(dynamic)
        for (int i = 0; i < 20; i++) {
#pragma omp ordered
            CHECK(next++ == i);
        }
    }
}

static void reductions(void)
{
    long by_tasks = 0, by_loop = 0;

#pragma omp parallel reduction(task, + : by_tasks)
    {
#pragma omp task in_reduction(+ : by_tasks)
        by_tasks++;
#pragma omp single
#pragma omp taskloop reduction(+ : by_loop) num_tasks(10)
        for (int i = 0; i < ITEMS; i++)
            by_loop += i;
    }
    CHECK(by_tasks == THREADS && by_loop == ITEMS * (ITEMS - 1) / 2);
}

static void detachment(void)
{
    int value = 0;

#pragma omp parallel
#pragma omp single
    {
        omp_event_handle_t event = 0;

#pragma omp task detach(event) depend(out : value) shared(value)
        value = 1;
#pragma omp task
        omp_fulfill_event(event);
#pragma omp task depend(inout : value) shared(value)
        value *= 2;
#pragma omp taskwait
    }
    CHECK(value == 2);
}

static void cancellation(void)
{
    _Atomic int survivors = 0;

    CHECK(omp_get_cancellation());
#pragma omp parallel
    {
#pragma omp cancel parallel if (omp_get_thread_num() == 1)
#pragma omp barrier
        survivors++;
    }
    CHECK(survivors == 0);
}

static void league(void)
{
    _Atomic int visits = 0;

#pragma omp teams num_teams(2)
#pragma omp distribute parallel for
    for (int i = 0; i < ITEMS; i++)
        visits++;
    CHECK(visits == ITEMS);
}

static void constructs(void)
{
    omp_set_num_threads(THREADS);
    combined();
    sharing();
    reductions();
    detachment();
    cancellation();
    league();
    nesting();
}

static void killed(void)
{
#pragma omp parallel num_threads(2)
    {
        for (int i = 0; i < 10; i++) {
#pragma omp barrier
        }
        if (omp_get_thread_num() == 1) {
            take_ms(5L * UNIT_MS);
            raise(SIGKILL);
        }
    }
}

int main(int argc, char **argv)
{
    static const struct habit habits[] = {HABIT(uneven),      {"tasks", tasks_in_barrier},
                                          HABIT(locks),       HABIT(rounds),
                                          HABIT(recursion),   HABIT(killed),
                                          HABIT(dependences), HABIT(untied),
                                          HABIT(constructs),  {0}};

    for (int i = 1; i < argc; i++)
        habit_named(habits, argv[i])->run();
    puts("done");
    return 0;
}
