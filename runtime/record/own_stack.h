/*
 * A measured call may come on a coroutine's or a signal handler's stack, whose size cannot be
 * known. So a slow path that formats text, holds a path or enters the loader moves to one of
 * Taut's.
 */
#ifndef TAUT_RECORD_OWN_STACK_H
#define TAUT_RECORD_OWN_STACK_H

#include <stdbool.h>
#include <stdint.h>

#include "runtime/record/export.h"

/* Set for good in a thread that Taut has started. */
extern __thread bool taut_is_on_own_stack __attribute__((tls_model("initial-exec")));

/* The top of a stack that nobody else uses, or NULL. */
void *taut_stack_take(void);
void taut_stack_put_back(void *top);

/* For the macro. A `top` of NULL means the present stack. */
TAUT_EXPORT void *taut_stack_borrow(void);
TAUT_EXPORT void taut_stack_give_back(void *const *top);
extern TAUT_EXPORT void (*const taut_stack_switch)(void);

#define TAUT_SIX_WORDS(a, b, c, d, e, f, ...)                                                      \
    (uintptr_t)(a), (uintptr_t)(b), (uintptr_t)(c), (uintptr_t)(d), (uintptr_t)(e), (uintptr_t)(f)

/*
 * Calls a function that takes up to six integers or pointers, and returns one or nothing. Signals
 * wait meanwhile: a garbage collector's handler must not find the thread here, and the kernel would
 * put a second handler over one that has left its sigaltstack. It may be nested, and keeps errno
 * if the function does. It costs two system calls.
 */
#define TAUT_ON_OWN_STACK(function, ...)                                                           \
    TAUT_CALL_ON_OWN_STACK(function, function(__VA_ARGS__),                                        \
                           TAUT_SIX_WORDS(__VA_ARGS__, 0, 0, 0, 0, 0, 0))

/* The same for one that takes no arguments. */
#define TAUT_RUN_ON_OWN_STACK(function)                                                            \
    TAUT_CALL_ON_OWN_STACK(function, function(), TAUT_SIX_WORDS(0, 0, 0, 0, 0, 0, 0))

#define TAUT_CALL_ON_OWN_STACK(function, call, words)                                              \
    ({                                                                                             \
        __attribute__((cleanup(taut_stack_give_back))) void *const own_top = taut_stack_borrow();  \
        ((__typeof__(call)(*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,    \
                              __typeof__(&(function)), void *))taut_stack_switch)(words, function, \
                                                                                  own_top);        \
    })

#endif
