#include "runtime/probes/python/calls.h"

#include <stdlib.h>

#include "runtime/core/scope.h"
#include "runtime/probes/python/callees.h"
#include "runtime/probes/python/hooks.h"

enum { FIRST_CALLS = 128, BUILTIN_BIT = 1 };

/* An import makes a great many calls that are not the user's. It is shown in outline. */
enum view { WHOLE, IN_IMPORT, IN_INSTALLED_MODULE, VIEWS };

/* Whether a call is recorded, and the view inside it. */
static const struct rule {
    bool is_shown;
    uint8_t view;
} rules[VIEWS][TAUT_CALLEE_KINDS] = {
    [WHOLE] = {[TAUT_CALLEE_FUNCTION] = {true, WHOLE},
               [TAUT_CALLEE_BUILTIN] = {true, WHOLE},
               [TAUT_CALLEE_IMPORTER] = {true, IN_IMPORT},
               [TAUT_CALLEE_MODULE] = {true, WHOLE},
               [TAUT_CALLEE_INSTALLED_MODULE] = {true, WHOLE}},
    [IN_IMPORT] = {[TAUT_CALLEE_MODULE] = {true, WHOLE},
                   [TAUT_CALLEE_INSTALLED_MODULE] = {true, IN_INSTALLED_MODULE}},
    [IN_INSTALLED_MODULE] = {[TAUT_CALLEE_MODULE] = {true, WHOLE}},
};

struct open_call {
    uintptr_t key;   /* its frame; for a built-in, its caller's with BUILTIN_BIT */
    uint32_t region; /* 0 if it is not recorded */
    uint8_t view;
    bool is_ours;
};

/* The first item stands for all that is outside, and has no key. */
static __thread struct {
    struct open_call *first, *top, *last;
} stack __attribute__((tls_model("initial-exec")));

static bool grow(void)
{
    TAUT_AS_GUEST;
    size_t depth = (size_t)(stack.top - stack.first), room = depth ? 2 * depth : FIRST_CALLS;
    struct open_call *calls = realloc(stack.first, room * sizeof *calls);

    if (!calls) {
        taut_process_note("some Python calls are not recorded: Taut ran out of memory");
        return false;
    }
    calls[0] = (struct open_call){.view = WHOLE};
    stack.first = calls;
    stack.top = calls + depth;
    stack.last = calls + room - 1;
    return true;
}

TAUT_INLINE void enter(uintptr_t key, struct taut_callee *callee, struct py_object *object)
{
    if (taut_unlikely(stack.top == stack.last) && !grow())
        return;

    struct rule rule = rules[stack.top->view][callee->kind];
    struct open_call call = {key, 0, stack.top->view, callee->kind == TAUT_CALLEE_OURS};

    if (taut_likely(rule.is_shown && !(stack.top->is_ours && key & BUILTIN_BIT))) {
        uint32_t region = callee->region ?: taut_callee_name(callee, object);
        struct taut_thread *thread = taut_thread_hold();

        call.view = rule.view;
        if (thread) {
            call.region = region;
            taut_scope_enter(thread, region, 0, TAUT_NOW);
            taut_thread_release(thread);
        }
    }
    *++stack.top = call;
}

static bool goes_on(const struct taut_frame *frame)
{
    (void)frame;
    return true;
}

/* A timer that the function started outlasts it. In a forked child, the scope may not be open. */
static void leave_from_within(struct taut_thread *thread, uint32_t region)
{
    for (struct taut_frame *frame = thread->frames_top; frame > thread->frames; frame--)
        if (frame[-1].region == region && !frame[-1].site) {
            taut_scope_cut(thread, frame - 1, goes_on);
            return;
        }
}

TAUT_INLINE void pop(void)
{
    uint32_t region = stack.top--->region;
    struct taut_thread *thread = region ? taut_thread_hold() : NULL;

    if (!thread)
        return;

    const struct taut_frame *top = taut_scope_top(thread);

    if (taut_likely(top && top->region == region && !top->site))
        taut_scope_pop(thread, TAUT_NOW, true);
    else
        leave_from_within(thread, region);
    taut_thread_release(thread);
}

static void pop_down_to(const struct open_call *kept)
{
    while (stack.top > kept)
        pop();
}

/* As after a greenlet's switch, the calls inside this one did not return. */
static void unwind(uintptr_t key)
{
    for (const struct open_call *call = stack.top; call > stack.first; call--)
        if (call->key == key) {
            pop_down_to(call - 1);
            return;
        }
}

int taut_python_event(struct py_object *own, struct py_object *frame, int event,
                      struct py_object *argument)
{
    uintptr_t key = (uintptr_t)frame | (event >= PY_C_CALL ? BUILTIN_BIT : 0);

    (void)own;
    if (event == PY_CALL) {
        struct py_object *code = taut_python_code_of(frame);
        struct taut_callee *callee = taut_callee_slot(code);

        enter(key, taut_likely(callee->key) ? callee : taut_callee_add_code(code), code);
    } else if (event == PY_C_CALL) {
        const struct py_builtin *builtin = (const struct py_builtin *)argument;
        struct taut_callee *callee = taut_callee_slot(builtin->method);

        if (taut_unlikely(!callee->key))
            callee = taut_callee_add_builtin(builtin);

        bool starts_thread = callee->starts_thread;

        enter(key, callee, argument);
        if (taut_unlikely(starts_thread))
            taut_python_before_thread();
    } else if (taut_likely(stack.top && stack.top->key == key)) {
        pop();
    } else {
        unwind(key);
    }
    return 0;
}

void taut_python_leave_builtin(void)
{
    if (stack.top && stack.top->key & BUILTIN_BIT)
        pop();
}

void taut_python_leave_all(void)
{
    pop_down_to(stack.first);
}

static void release_stack(struct taut_thread *thread)
{
    (void)thread;
    free(stack.first);
    stack.first = stack.top = stack.last = NULL;
}

static struct taut_listener listener = {.thread_ends = release_stack};
TAUT_LISTEN(listener)
