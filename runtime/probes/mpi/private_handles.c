/*
 * dlsym, for programs that take MPI's or OpenCL's functions from their own dlopen handle and so
 * pass by a preload. The real dlsym looks at its caller, so it is jumped to, which C cannot promise
 * to do.
 */
#include <dlfcn.h>
#include <stddef.h>

#include "runtime/probes/mpi/front.h"
#include "runtime/probes/opencl/calls.h"
#include "runtime/probes/symbols.h"

static void *find_function(void *handle, const char *name)
{
    void *found = taut_dlsym(handle, name);

    if (!found)
        return NULL;

    void *ours = taut_symbol_of_ours(name), *theirs = taut_symbol_elsewhere(name);

    /* Without us the program would have found nothing; this look-up fails, and sets dlerror. */
    if (found == ours && !theirs) {
        taut_dlsym(RTLD_NEXT, name);
        return NULL;
    }
    dlerror();
    /* Whoever asks for PMPI_X means to pass by the tools. */
    return ours && found == theirs && *name == 'M' ? ours : found;
}

/* A sanitizer calls dlsym before any library is ready, so the common path calls nothing else. */
__attribute__((used)) static taut_dlsym_function choose_dlsym(void *handle, const char *name)
{
    if (taut_opencl_takes(handle, name))
        return taut_opencl_dlsym;
    if (handle == RTLD_NEXT || !taut_mpi_is_function_name(name))
        return taut_real_dlsym();
    /* The default scope depends on the caller, and matters only where ours would be found in vain.
     */
    if (handle == RTLD_DEFAULT && (taut_symbol_elsewhere(name) || !taut_symbol_of_ours(name)))
        return taut_real_dlsym();
    return find_function;
}

#if defined(__x86_64__)
__asm__(".pushsection .text\n"
        ".globl dlsym\n"
        ".type dlsym, @function\n"
        "dlsym:\n"
        "    .cfi_startproc\n"
        "    endbr64\n"
        "    sub $24, %rsp\n"
        "    .cfi_adjust_cfa_offset 24\n"
        "    mov %rdi, (%rsp)\n"
        "    mov %rsi, 8(%rsp)\n"
        "    call choose_dlsym\n"
        "    mov (%rsp), %rdi\n"
        "    mov 8(%rsp), %rsi\n"
        "    add $24, %rsp\n"
        "    .cfi_adjust_cfa_offset -24\n"
        "    jmp *%rax\n"
        "    .cfi_endproc\n"
        ".size dlsym, . - dlsym\n"
        ".popsection");
#elif defined(__aarch64__)
__asm__(".pushsection .text\n"
        ".globl dlsym\n"
        ".type dlsym, %function\n"
        "dlsym:\n"
        "    hint 34\n"
        "    stp x29, x30, [sp, -32]!\n"
        "    stp x0, x1, [sp, 16]\n"
        "    bl choose_dlsym\n"
        "    mov x16, x0\n"
        "    ldp x0, x1, [sp, 16]\n"
        "    ldp x29, x30, [sp], 32\n"
        "    br x16\n"
        ".size dlsym, . - dlsym\n"
        ".popsection");
#endif
