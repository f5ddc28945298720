#include "runtime/record/apart.h"

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/record/filter.h"
#include "runtime/record/own_stack.h"
#include "runtime/record/small_file.h"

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

    return !taut_filter_kills_for(TAUT_RISK_THREAD) &&
           plain_clone(run, stack_top, flags, data, id, thread_pointer, id) > 0;
}

enum table { SHARED, COPIED, EMPTY };

/* An older kernel can only copy the table. */
static enum table leave_table(void)
{
    if (taut_filter_kills_for(TAUT_RISK_TABLE))
        return SHARED;
    if (syscall(CLOSE_RANGE_CALL, 0, ~0u, CLOSE_IN_A_COPY) == 0)
        return EMPTY;
    return syscall(SYS_unshare, CLONE_FILES) == 0 ? COPIED : SHARED;
}

/* A copy would keep the program's pipes open, its locks held and its new executables busy. */
static void close_copies(void)
{
    char status[TAUT_STATUS_BYTES];

    /* The table may be full. */
    close(STDIN_FILENO);
    taut_small_file_read("/proc/thread-self/status", status, sizeof status);

    const char *line = strstr(status, "\nFDSize:");
    long size = line ? strtol(line + strlen("\nFDSize:"), NULL, 10) : sysconf(_SC_OPEN_MAX);

    for (int fd = 0; fd < size; fd++)
        close(fd);
}

void taut_apart_stay(void)
{
    enum table table = leave_table();

    has_own_table = table != SHARED;
    if (table == COPIED)
        close_copies();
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
    /* This thread is too brief for copies to be worth closing, but for room in a full table. */
    if (leave_table() == COPIED) {
        close(STDIN_FILENO);
        close(STDOUT_FILENO);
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
