#include "runtime/record/apart.h"

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/record/own_stack.h"

/* Linux 5.9's close_range, which older headers lack. It has one number on all processors. */
enum { CLOSE_RANGE_CALL = 436, CLOSE_IN_A_COPY = 2 };

_Atomic bool taut_has_threads;
_Atomic pid_t taut_apart_latest;
__thread bool taut_is_background;

static __thread bool has_own_table __attribute__((tls_model("initial-exec")));

/* Sanitizers take a call by its other name for a fork. */
int plain_clone(int (*run)(void *), void *stack, int flags, void *data, ...) __asm__("__clone");

bool taut_clone_thread(int (*run)(void *), void *data, void *stack_top, void *thread_pointer,
                       _Atomic pid_t *id)
{
    int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
                CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID | (thread_pointer ? CLONE_SETTLS : 0);

    return plain_clone(run, stack_top, flags, data, id, thread_pointer, id) > 0;
}

void taut_apart_stay(void)
{
    has_own_table = syscall(CLOSE_RANGE_CALL, 0, ~0u, CLOSE_IN_A_COPY) == 0;
}

struct errand {
    bool (*work)(void *);
    void *data;
    bool result;
    int error;
};

static int run_errand(void *data)
{
    struct errand *errand = data;

    taut_apart_latest = (pid_t)syscall(SYS_gettid);
    taut_apart_stay();
    /* An older kernel can only copy the table, which may be full. */
    if (!has_own_table && syscall(SYS_unshare, CLONE_FILES) == 0) {
        syscall(SYS_close, STDIN_FILENO);
        syscall(SYS_close, STDOUT_FILENO);
    }
    has_own_table = true;
    errand->result = errand->work(errand->data);
    errand->error = errno;
    has_own_table = false;
    return 0;
}

/* The new thread inherits this one's blocked signals. */
static bool send_on_errand(bool (*work)(void *), void *data)
{
    struct errand errand = {.work = work, .data = data};
    void *stack = taut_stack_take();
    _Atomic pid_t id = 0;
    bool is_sent = stack && taut_clone_thread(run_errand, &errand, stack, NULL, &id);

    for (pid_t running; is_sent && (running = id);)
        syscall(SYS_futex, &id, FUTEX_WAIT, running, NULL);
    if (stack)
        taut_stack_put_back(stack);
    errno = errand.error;
    return is_sent ? errand.result : work(data);
}

bool taut_apart(bool (*work)(void *), void *data)
{
    if (has_own_table || !(taut_has_threads || taut_is_background)) {
        bool result = work(data);

        if (result || errno != EMFILE || has_own_table)
            return result;
    }
    return TAUT_ON_OWN_STACK(send_on_errand, work, data);
}
