/* Loads each library that is named, calls its `go`, and unloads it before the next. */
#include <assert.h>
#include <dlfcn.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);

        assert(library);
        ((void (*)(void))dlsym(library, "go"))();
        dlclose(library);
    }
    return 0;
}
