#include "runtime/record/own_stack.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/mman.h>

/* Room for the constructors of a library that Taut loads. Only what is touched takes memory. */
enum { STACK_BYTES = 1 << 20, GUARD_BYTES = 64 << 10, MAX_IDLE = 32 };

/* Above the top lie the signals that a borrower blocks, and those that were blocked before. */
enum { TOP = STACK_BYTES - 2 * sizeof(sigset_t) };

__thread bool taut_is_on_own_stack;

static void *_Atomic idle[MAX_IDLE];

/* Calls its seventh argument with the first six, on the stack that is its eighth unless NULL. */
__attribute__((visibility("hidden"))) void taut_stack_call(void);

#if defined(__x86_64__)
#define SWITCH_AND_CALL                                                                            \
    "endbr64\n"                                                                                    \
    "push %rbp\n .cfi_def_cfa_offset 16\n .cfi_offset %rbp, -16\n"                                 \
    "mov %rsp, %rbp\n .cfi_def_cfa_register %rbp\n"                                                \
    "cmpq $0, 24(%rbp)\n cmovne 24(%rbp), %rsp\n"                                                  \
    "call *16(%rbp)\n"                                                                             \
    "leave\n .cfi_def_cfa %rsp, 8\n ret\n"
#else
#define SWITCH_AND_CALL                                                                            \
    "hint 34\n"                                                                                    \
    "stp x29, x30, [sp, -16]!\n .cfi_def_cfa_offset 16\n .cfi_offset 29, -16\n"                    \
    ".cfi_offset 30, -8\n mov x29, sp\n .cfi_def_cfa_register 29\n"                                \
    "cbz x7, 1f\n mov sp, x7\n"                                                                    \
    "1: blr x6\n"                                                                                  \
    "mov sp, x29\n ldp x29, x30, [sp], 16\n .cfi_def_cfa 31, 0\n ret\n"
#endif

__asm__(".pushsection .text\n .p2align 4\n .globl taut_stack_call\n .hidden taut_stack_call\n"
        ".type taut_stack_call, %function\n taut_stack_call: .cfi_startproc\n" SWITCH_AND_CALL
        ".cfi_endproc\n .size taut_stack_call, . - taut_stack_call\n .popsection");

void (*const taut_stack_switch)(void) = taut_stack_call;

/*
 * Valgrind would take a move to a nearby stack for a large frame, and report errors all over it.
 * Its request to register a stack is a sequence that does nothing on a real processor.
 */
static void tell_valgrind(const char *bottom, const char *top)
{
    volatile uintptr_t request[6] = {0x1501, (uintptr_t)bottom, (uintptr_t)top};

#if defined(__x86_64__)
    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n"
                     "xchgq %%rbx, %%rbx"
                     :
                     : "a"(request)
                     : "rdx", "cc", "memory");
#else
    __asm__ volatile("mov x4, %0\n ror x12, x12, 3\n ror x12, x12, 13\n ror x12, x12, 51\n"
                     "ror x12, x12, 61\n orr x10, x10, x10"
                     :
                     : "r"(request)
                     : "x3", "x4", "cc", "memory");
#endif
}

void *taut_stack_take(void)
{
    for (int i = 0; i < MAX_IDLE; i++) {
        void *top = idle[i] ? atomic_exchange(&idle[i], NULL) : NULL;

        if (top)
            return top;
    }

    int saved_errno = errno;
    char *bottom = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);

    if (bottom != MAP_FAILED) {
        mprotect(bottom, GUARD_BYTES, PROT_NONE);
        tell_valgrind(bottom, bottom + STACK_BYTES);
    }
    errno = saved_errno;
    return bottom == MAP_FAILED ? NULL : bottom + TOP;
}

void taut_stack_put_back(void *top)
{
    for (int i = 0; i < MAX_IDLE; i++)
        if (!idle[i] && atomic_compare_exchange_strong(&idle[i], &(void *){NULL}, top))
            return;
    munmap((char *)top - TOP, STACK_BYTES);
}

void *taut_stack_borrow(void)
{
    sigset_t *top = taut_is_on_own_stack ? NULL : taut_stack_take();

    if (!top)
        return NULL;

    sigset_t *kept = top, *blocked = top + 1;

    /* To block one of these would be to die of it; a seccomp filter's handler needs SIGSYS. */
    sigfillset(blocked);
    sigdelset(blocked, SIGSEGV);
    sigdelset(blocked, SIGBUS);
    sigdelset(blocked, SIGSYS);
    pthread_sigmask(SIG_BLOCK, blocked, kept);
    taut_is_on_own_stack = true;
    return top;
}

void taut_stack_give_back(void *const *top)
{
    if (!*top)
        return;

    sigset_t kept = *(const sigset_t *)*top;

    /* First, since a handler that has waited may never return. */
    taut_stack_put_back(*top);
    taut_is_on_own_stack = false;
    pthread_sigmask(SIG_SETMASK, &kept, NULL);
}
