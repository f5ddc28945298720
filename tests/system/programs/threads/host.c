/*
 * host [now|lazy|global|LIBRARY]...: opens each library in the latest manner, and then runs the
 * team of each. It has no OpenMP of its own, and must not seem to.
 */
#include <dlfcn.h>
#include <string.h>

#include "planted.h"

enum { MAX_LIBRARIES = 8 };

extern void GOMP_barrier(void) __attribute__((weak));

int main(int argc, char **argv)
{
    void (*teams[MAX_LIBRARIES])(void);
    int count = 0, flags = RTLD_NOW;

    CHECK(!GOMP_barrier && !dlsym(RTLD_DEFAULT, "GOMP_parallel"));
    for (int i = 1; i < argc && count < MAX_LIBRARIES; i++) {
        if (!strchr(argv[i], '/')) {
            flags = (*argv[i] == 'l' ? RTLD_LAZY : RTLD_NOW) | (*argv[i] == 'g' ? RTLD_GLOBAL : 0);
            continue;
        }

        void *library = dlopen(argv[i], flags);

        CHECK(library);
        teams[count++] = (void (*)(void))dlsym(library, "run_team");
    }
    for (int i = 0; i < 2 * count; i++)
        teams[i % count]();
    puts("done");
    return 0;
}
