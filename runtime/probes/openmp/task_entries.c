#include "runtime/probes/openmp/task_entries.h"

#include "runtime/core/process.h"
#include "runtime/probes/openmp/activity.h"

enum { ENTRY_BITS = 10, ENTRY_COUNT = 1 << ENTRY_BITS };

static _Atomic taut_outlined functions[ENTRY_COUNT];

__attribute__((noinline)) static void run(void *data, unsigned index)
{
    taut_outlined function = functions[index];
    bool is_begun = taut_openmp_task_begin(function, (uintptr_t)function + 1);

    function(data);
    if (is_begun)
        taut_openmp_task_end(true);
}

/* X of every octal number below ENTRY_COUNT. */
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
/* clang-format off */
#define SIXTY_FOUR(X, n)                                                                           \
    EIGHT(X, n##0) EIGHT(X, n##1) EIGHT(X, n##2) EIGHT(X, n##3)                                    \
    EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define HALF(X, n)                                                                                 \
    SIXTY_FOUR(X, n##0) SIXTY_FOUR(X, n##1) SIXTY_FOUR(X, n##2) SIXTY_FOUR(X, n##3)                \
    SIXTY_FOUR(X, n##4) SIXTY_FOUR(X, n##5) SIXTY_FOUR(X, n##6) SIXTY_FOUR(X, n##7)
/* clang-format on */
#define EACH_ENTRY(X) HALF(X, 00) HALF(X, 01)

#define DEFINE_ENTRY(index)                                                                        \
    static void entry_##index(void *data)                                                          \
    {                                                                                              \
        run(data, index);                                                                          \
    }
EACH_ENTRY(DEFINE_ENTRY)

#define ENTRY(index) entry_##index,
static const taut_outlined entries[] = {EACH_ENTRY(ENTRY)};

_Static_assert(sizeof entries / sizeof *entries == ENTRY_COUNT, "each function has an entry");

taut_outlined taut_task_entry(taut_outlined function)
{
    uint64_t first = (uintptr_t)function * 0x9e3779b97f4a7c15u >> (64 - ENTRY_BITS);

    for (uint64_t at = first; at < first + ENTRY_COUNT; at++) {
        taut_outlined known = functions[at % ENTRY_COUNT];

        if ((!known &&
             atomic_compare_exchange_strong(&functions[at % ENTRY_COUNT], &known, function)) ||
            known == function)
            return entries[at % ENTRY_COUNT];
    }
    taut_openmp_give_up_waits();
    taut_process_note("the program has more than %d task constructs: the others are not shown, "
                      "and from then on OpenMP's waits count as work",
                      ENTRY_COUNT);
    return function;
}
