/*
 * Which runtime a call of gcc's OpenMP interface was meant for. A process may hold several, as
 * Python's wheels bring their own, and each library must go on reaching the one that it is bound
 * to.
 */
#ifndef TAUT_PROBES_OPENMP_BINDINGS_H
#define TAUT_PROBES_OPENMP_BINDINGS_H

#include "runtime/core/thread.h"
#include "runtime/probes/threads/libraries.h"

/* clang-format off */
#define TAUT_GOMP_FUNCTIONS(X)                                                                     \
    X(GOMP_parallel) X(GOMP_parallel_reductions) X(GOMP_parallel_sections)                         \
    X(GOMP_parallel_loop_static) X(GOMP_parallel_loop_dynamic) X(GOMP_parallel_loop_guided)        \
    X(GOMP_parallel_loop_nonmonotonic_dynamic) X(GOMP_parallel_loop_nonmonotonic_guided)           \
    X(GOMP_parallel_loop_runtime) X(GOMP_parallel_loop_nonmonotonic_runtime)                       \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime)                                               \
    X(GOMP_parallel_start) X(GOMP_parallel_sections_start) X(GOMP_parallel_loop_static_start)      \
    X(GOMP_parallel_loop_dynamic_start) X(GOMP_parallel_loop_guided_start)                         \
    X(GOMP_parallel_loop_runtime_start) X(GOMP_parallel_end)                                       \
    X(GOMP_barrier) X(GOMP_barrier_cancel) X(GOMP_loop_end) X(GOMP_loop_end_cancel)                \
    X(GOMP_sections_end) X(GOMP_sections_end_cancel) X(GOMP_single_copy_start)                     \
    X(GOMP_single_copy_end) X(GOMP_workshare_task_reduction_unregister)                            \
    X(GOMP_critical_start) X(GOMP_critical_name_start) X(GOMP_ordered_start)                       \
    X(GOMP_task) X(GOMP_taskloop) X(GOMP_taskloop_ull)                                             \
    X(GOMP_taskwait) X(GOMP_taskwait_depend) X(GOMP_taskgroup_end)                                 \
    X(omp_set_lock) X(omp_set_lock_) X(omp_set_nest_lock) X(omp_set_nest_lock_)                    \
    X(omp_test_lock) X(omp_test_lock_) X(omp_test_nest_lock) X(omp_test_nest_lock_)                \
    X(omp_get_num_threads)
/* clang-format on */

enum taut_gomp_function {
#define CONSTANT(name) TAUT_##name,
    TAUT_GOMP_FUNCTIONS(CONSTANT) TAUT_GOMP_FUNCTION_COUNT
#undef CONSTANT
};

struct taut_gomp {
    bool has_ompt; /* and so is measured that way, or not at all */
    void *functions[TAUT_GOMP_FUNCTION_COUNT];
    struct taut_address_range range;
    struct taut_gomp *next;
};

struct taut_binding {
    struct taut_address_range caller;
    const struct taut_gomp *runtime;
};

/* If the program starts with a runtime, every library is bound to it. */
extern struct taut_binding taut_first_binding;

/* That of the code of the region which the thread is in. */
extern __thread struct taut_binding taut_team_binding __attribute__((tls_model("initial-exec")));

/* This library's own addresses, to which a region's or a task's tail call returns. */
extern struct taut_address_range taut_own_addresses;

const struct taut_binding *taut_binding_find(uint64_t caller);

/* It is valid until the thread's next call. */
TAUT_INLINE const struct taut_binding *taut_binding_of(uint64_t caller)
{
    return taut_likely(taut_first_binding.runtime) ? &taut_first_binding
                                                   : taut_binding_find(caller);
}

/* For one that the runtime lacks, and that the loader would have found in another. */
void *taut_gomp_function_elsewhere(enum taut_gomp_function function);

TAUT_INLINE void *taut_gomp_function(const struct taut_gomp *runtime,
                                     enum taut_gomp_function function)
{
    return taut_likely(runtime->functions[function]) ? runtime->functions[function]
                                                     : taut_gomp_function_elsewhere(function);
}

#endif
