/* clang's exceptions pass by the exit hooks, so tau_cxx.sh has the linker send each catch here. */
#include <dlfcn.h>
#include <stdint.h>

void *__real___cxa_begin_catch(void *exception);

static void (*unwind)(uint64_t stack);

__attribute__((constructor(101))) static void find_unwind(void)
{
    unwind = (void (*)(uint64_t))dlsym(RTLD_DEFAULT, "taut_functions_unwind");
    if (!unwind)
        dlerror();
}

__attribute__((visibility("hidden"))) void *__wrap___cxa_begin_catch(void *exception)
{
    if (unwind)
        unwind((uintptr_t)__builtin_dwarf_cfa());
    return __real___cxa_begin_catch(exception);
}
