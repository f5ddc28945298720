/* longjmp passes by the exit hooks, so the functions that it leaves are ended here. */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <setjmp.h>

#include "runtime/probes/functions/functions.h"
#include "runtime/probes/symbols.h"

#if defined(__x86_64__) || defined(__aarch64__)

typedef void jump_function(struct __jmp_buf_tag *target, int value);

/* glibc stores the stack pointer under a secret key. */
#if defined(__x86_64__)
static uint64_t stack_of(const struct __jmp_buf_tag *target)
{
    uint64_t stored = (uint64_t)target->__jmpbuf[6], key;

    __asm__("mov %%fs:0x30, %0" : "=r"(key));
    return (stored >> 17 | stored << 47) ^ key;
}
#else
static uint64_t stack_of(const struct __jmp_buf_tag *target)
{
    jmp_buf here;
    uint64_t stack;

    _setjmp(here);
    __asm__ volatile("mov %0, sp" : "=r"(stack));
    return target->__jmpbuf[13] ^ here->__jmpbuf[13] ^ stack;
}
#endif

/* The real one is found early, since a signal handler must not look for it. */
#define JUMP(name)                                                                                 \
    static jump_function *_Atomic real_##name;                                                     \
                                                                                                   \
    __attribute__((constructor)) static void find_##name(void)                                     \
    {                                                                                              \
        real_##name = (jump_function *)taut_dlsym(RTLD_NEXT, #name);                               \
    }                                                                                              \
                                                                                                   \
    TAUT_EXPORT void name(struct __jmp_buf_tag env[1], int val)                                    \
    {                                                                                              \
        if (!real_##name)                                                                          \
            find_##name();                                                                         \
        taut_functions_unwind(stack_of(env));                                                      \
        real_##name(env, val);                                                                     \
        __builtin_unreachable();                                                                   \
    }

JUMP(longjmp)
JUMP(_longjmp)
JUMP(siglongjmp)
JUMP(__longjmp_chk)

#endif
