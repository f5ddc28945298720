#include "runtime/probes/threads/real.h"

#include <dlfcn.h>

#include "runtime/probes/symbols.h"

struct taut_thread_functions taut_thread_functions;

/* Before glibc 2.36, dlsym may give the version for condition variables of an older layout. */
static void *current_condition_function(void *found, const char *name)
{
    void *current = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");

    return current && found == dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5") ? current : found;
}

/* All at once, since dlsym would wait for a dlopen whose constructor waits for this thread. */
__attribute__((constructor(101))) void taut_thread_functions_find(void)
{
    TAUT_AS_GUEST;
    struct taut_thread_functions real;

#define FIND(name) real.name = taut_dlsym(RTLD_NEXT, #name);
    TAUT_THREAD_FUNCTIONS(FIND)
    real.pthread_cond_wait =
        current_condition_function(real.pthread_cond_wait, "pthread_cond_wait");
    real.pthread_cond_timedwait =
        current_condition_function(real.pthread_cond_timedwait, "pthread_cond_timedwait");
    dlerror();
    taut_thread_functions = real;
}
