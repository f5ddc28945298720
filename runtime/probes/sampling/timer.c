#include "runtime/probes/sampling/timer.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "runtime/record/clock.h"

/* The part of a struct ring_sample before the stack: a handler must need little of its own. */
struct sample_head {
    struct perf_event_header header;
    uint64_t pc, monotonic_ns;
    uint64_t abi, registers[STACK_REGISTERS];
};

static __thread const struct sample_timer *own __attribute__((tls_model("initial-exec")));

#if defined(__x86_64__)
static void copy_registers(uint64_t *registers, const mcontext_t *context)
{
    static const uint8_t order[STACK_REGISTERS] = {
        REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_RIP,
        REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};

    for (int i = 0; i < STACK_REGISTERS; i++)
        registers[i] = (uint64_t)context->gregs[order[i]];
}
#else
static void copy_registers(uint64_t *registers, const mcontext_t *context)
{
    memcpy(registers, context->regs, sizeof context->regs);
    registers[STACK_SP] = context->sp;
    registers[STACK_PC] = context->pc;
}
#endif

/* The extent of any other stack, such as a coroutine's, is not known. */
static void copy_stack(const struct sample_timer *timer, const struct ring *ring, uint64_t at,
                       uint64_t top)
{
    uint64_t size =
        top >= timer->stack_start && top < timer->stack_end ? timer->stack_end - top : 0;

    size = size < STACK_COPY_BYTES ? size : STACK_COPY_BYTES;
    ring_write(ring, at + offsetof(struct ring_sample, stack), (const void *)top, size);
    ring_write(ring, at + offsetof(struct ring_sample, stack_size), &size, sizeof size);
}

static void take_sample(int signal, siginfo_t *info, void *context)
{
    const struct sample_timer *timer = own;
    struct ring *ring = timer ? timer->ring : NULL;

    (void)signal;
    if (!ring || info->si_code != SI_TIMER)
        return;
    if (ring_is_full(ring, ring_head(ring))) {
        ring->has_lost = true;
        return;
    }

    uint64_t at = ring_head(ring);
    uint16_t periods =
        info->si_overrun < UINT16_MAX ? (uint16_t)(info->si_overrun + 1) : UINT16_MAX;
    struct sample_head sample = {{PERF_RECORD_SAMPLE, periods, (uint16_t)ring->sample_size},
                                 .monotonic_ns = taut_clock_ns(CLOCK_MONOTONIC)};
    bool has_stack = ring->sample_size > sizeof sample;

    copy_registers(sample.registers, &((const ucontext_t *)context)->uc_mcontext);
    sample.pc = sample.registers[STACK_PC];
    ring_write(ring, at, &sample, has_stack ? sizeof sample : ring->sample_size);
    if (has_stack)
        copy_stack(timer, ring, at, sample.registers[STACK_SP]);
    __atomic_store_n(&ring->page->data_head, at + ring->sample_size, __ATOMIC_RELEASE);
}

bool sample_timer_is_installed(void)
{
    struct sigaction found;

    return sigaction(SIGURG, NULL, &found) == 0 && found.sa_sigaction == take_sample;
}

bool sample_timer_install(void)
{
    struct sigaction found,
        action = {.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART};

    /* No handler of the program's may jump out of ours. */
    sigfillset(&action.sa_mask);
    if (sigaction(SIGURG, NULL, &found) == 0 && found.sa_handler == SIG_DFL)
        sigaction(SIGURG, &action, NULL);
    return sample_timer_is_installed();
}

static void find_stack(struct sample_timer *timer)
{
    pthread_attr_t attributes;
    void *start;
    size_t size;

    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    if (pthread_attr_getstack(&attributes, &start, &size) == 0) {
        timer->stack_start = (uintptr_t)start;
        timer->stack_end = timer->stack_start + size;
    }
    pthread_attr_destroy(&attributes);
}

bool sample_timer_start(struct sample_timer *timer, struct ring *ring)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGURG};
    struct timespec period = {(time_t)(ring->period_ns / 1000000000),
                              (long)(ring->period_ns % 1000000000)};
    int id;

    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    /* Before glibc 2.34, the functions are in a library that the program may not have. */
    if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &id) != 0)
        return false;
    find_stack(timer);
    timer->id = id;
    timer->ring = ring;
    own = timer;
    syscall(SYS_timer_settime, id, 0, &(struct itimerspec){period, period}, NULL);
    return true;
}

void sample_timer_stop(struct sample_timer *timer)
{
    if (timer->ring)
        syscall(SYS_timer_delete, timer->id);
    timer->ring = NULL;
}

void sample_timer_forget(void)
{
    own = NULL;
    atomic_signal_fence(memory_order_seq_cst);
}
