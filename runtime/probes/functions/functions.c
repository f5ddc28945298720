/* The hooks of -finstrument-functions. */
#include "runtime/probes/functions/functions.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/core/names.h"
#include "runtime/probes/functions/selection.h"
#include "runtime/probes/marks/mark_names.h"
#include "runtime/probes/symbols.h"

typedef void hook(void *function, void *call_site);

TAUT_EXPORT hook __cyg_profile_func_enter, __cyg_profile_func_exit;

/* The functions' one region; 0 until it is known that they are to be recorded. */
static _Atomic uint32_t region;
static _Atomic bool is_decided;

/* Those of another tool, which the program was linked with; they get the calls instead. */
static hook *_Atomic other_enter, *_Atomic other_exit;

static hook *other_hook(const char *name)
{
    void *next = taut_dlsym(RTLD_NEXT, name);

    return taut_same_object(next, gnu_get_libc_version()) ? NULL : (hook *)next;
}

/* An ifunc resolver runs before there is an environment; the look-ups may call the program. */
static void decide(void)
{
    if (!environ || taut_visits)
        return;

    TAUT_AS_GUEST;

    other_exit = other_hook("__cyg_profile_func_exit");
    other_enter = other_hook("__cyg_profile_func_enter");
    if (taut_process_setting("functions") && taut_process_start()) {
        if (other_enter)
            taut_process_note("functions are not recorded: the program has another tool for them");
        else
            region = taut_functions_region = taut_name("function", TAUT_NAME_FUNCTION);
    }
    is_decided = true;
}

/* A function that is left out never gets a point, so the others pay nothing for the selection. */
TAUT_INLINE void enter(uint32_t ours, void *function, uint64_t stack)
{
    struct taut_thread *thread = taut_thread_hold();
    uint64_t site = (uintptr_t)function + 1;

    if (!thread)
        return;

    struct taut_point *point = taut_scope_point(thread, ours, site);

    if (taut_likely(point->key.shape) || taut_function_is_selected(site - 1))
        taut_scope_enter_at(thread, point, (struct taut_frame){site, ours, 0, stack}, TAUT_NOW);
    taut_thread_release(thread);
}

__attribute__((noinline)) static void enter_undecided(void *function, void *call_site,
                                                      uint64_t stack)
{
    if (!is_decided)
        decide();
    if (other_enter)
        other_enter(function, call_site);
    else if (region)
        enter(region, function, stack);
}

/* Taut's own slow paths may call an instrumented malloc, while the thread is not held. */
void __cyg_profile_func_enter(void *function, void *call_site)
{
    uint32_t ours = atomic_load_explicit(&region, memory_order_relaxed);
    uint64_t stack = (uintptr_t)__builtin_dwarf_cfa();

    if (taut_unlikely(!ours))
        enter_undecided(function, call_site, stack);
    else if (taut_likely(!taut_visits))
        enter(ours, function, stack);
}

/* Such as a region that a function has begun for its caller. */
static bool outlives_function(const struct taut_frame *frame)
{
    return !frame->stack && taut_mark_kind(frame->region) != TAUT_MARK_PARAMETER;
}

__attribute__((noinline)) static void leave_slowly(struct taut_thread *thread, uint64_t site)
{
    if (!taut_function_is_selected(site - 1))
        return;
    for (struct taut_frame *frame = thread->frames_top; frame > thread->frames;) {
        if ((--frame)->site == site && frame->stack) {
            taut_scope_cut(thread, frame, outlives_function);
            return;
        }
    }
}

void __cyg_profile_func_exit(void *function, void *call_site)
{
    if (taut_unlikely(!atomic_load_explicit(&region, memory_order_relaxed))) {
        if (other_exit)
            other_exit(function, call_site);
        return;
    }

    struct taut_thread *thread = taut_likely(!taut_visits) ? taut_thread_hold() : NULL;
    uint64_t site = (uintptr_t)function + 1;

    if (!thread)
        return;

    const struct taut_frame *top = taut_scope_top(thread);

    if (taut_likely(top && top->site == site && top->stack))
        taut_scope_pop(thread, TAUT_NOW, true);
    else
        leave_slowly(thread, site);
    taut_thread_release(thread);
}

/*
 * Functions that share the target's stack pointer are inlined in the outermost of them, which is
 * the target: a function that calls setjmp is never inlined itself.
 */
static struct taut_frame *outermost_left(struct taut_thread *thread, uint64_t stack)
{
    struct taut_frame *left = NULL, *level = NULL;

    for (struct taut_frame *frame = thread->frames_top; frame > thread->frames;) {
        if ((--frame)->stack > stack)
            break;
        if (frame->stack == stack) {
            left = level ? level : left;
            level = frame;
        } else if (frame->stack) {
            left = frame;
        }
    }
    return left;
}

void taut_functions_unwind(uint64_t stack)
{
    if (!region || !taut_scope_top(&taut_thread))
        return;
    if (taut_thread.mode == TAUT_THREAD_HELD && !taut_visits)
        taut_process_note("a signal handler jumped out of Taut's own code: that thread's later "
                          "calls may be missing");

    struct taut_thread *thread = taut_thread_hold();

    if (!thread)
        return;

    struct taut_frame *frame = outermost_left(thread, stack);

    if (frame)
        taut_scope_cut(thread, frame, outlives_function);
    taut_thread_release(thread);
}
