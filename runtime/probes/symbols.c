#include "runtime/probes/symbols.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "runtime/core/modules.h"
#include "runtime/record/own_stack.h"

static const char here;

#if defined(__x86_64__)
#define OLDEST_GLIBC "GLIBC_2.2.5"
#else
#define OLDEST_GLIBC "GLIBC_2.17"
#endif

taut_dlsym_function taut_real_dlsym(void)
{
    static _Atomic taut_dlsym_function real;

    if (!real)
        real = (taut_dlsym_function)dlvsym(RTLD_NEXT, "dlsym", OLDEST_GLIBC);
    return real;
}

struct nth_object {
    int skip;
    char path[PATH_MAX];
};

static int take_nth(struct dl_phdr_info *object, size_t size, void *data)
{
    struct nth_object *nth = data;

    (void)size;
    if (nth->skip-- > 0)
        return 0;
    snprintf(nth->path, sizeof nth->path, "%s", object->dlpi_name);
    return 1;
}

bool taut_same_object(const void *address, const void *other)
{
    return taut_range_holds(taut_modules_range_of(address), (uintptr_t)other);
}

bool taut_is_ours(const void *address)
{
    return taut_same_object(address, &here);
}

void *taut_symbol_of_ours(const char *name)
{
    static void *_Atomic own;

    if (!own)
        own = taut_library_of(&here);
    return taut_dlsym(own, name);
}

/* One in the global scope that RTLD_NEXT did not find comes before us, and has had its turn. */
static bool is_private(const void *symbol, const char *name)
{
    return symbol && !taut_is_ours(symbol) && symbol != taut_dlsym(RTLD_DEFAULT, name);
}

static void *search_objects(const char *name)
{
    void *symbol = taut_dlsym(RTLD_NEXT, name);

    /* dlopen must not be called from inside the walk, so each object has a walk of its own. */
    for (int i = 1; !symbol; i++) {
        struct nth_object nth = {.skip = i};

        if (!dl_iterate_phdr(take_nth, &nth))
            break;
        void *library = dlopen(nth.path, RTLD_LAZY | RTLD_NOLOAD);

        if (!library)
            continue;
        symbol = taut_dlsym(library, name);
        /* What must stay loaded is the library that has it, not the one that led there. */
        if (is_private(symbol, name))
            taut_library_of(symbol);
        else
            symbol = NULL;
        dlclose(library);
    }
    return symbol;
}

void *taut_symbol_elsewhere(const char *name)
{
    return TAUT_ON_OWN_STACK(search_objects, name);
}

static void *open_holder(const void *address)
{
    Dl_info info;

    return address && dladdr(address, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                                             : NULL;
}

void *taut_library_of(const void *address)
{
    return TAUT_ON_OWN_STACK(open_holder, address);
}

void *taut_symbol_for(const void *caller, const char *name)
{
    void *library = taut_library_of(caller);
    void *symbol = library ? taut_dlsym(library, name) : NULL;

    return symbol && !taut_is_ours(symbol) ? symbol : NULL;
}

void *taut_symbol_meant_by(const void *caller, const char *name)
{
    void *symbol = taut_dlsym(RTLD_NEXT, name) ?: taut_symbol_for(caller, name) ?: taut_symbol_elsewhere(name);

    taut_library_of(symbol);
    dlerror();
    return symbol;
}

void taut_path_beside(const char *name, char path[PATH_MAX])
{
    Dl_info info;

    dladdr(&here, &info);
    const char *slash = strrchr(info.dli_fname, '/');

    snprintf(path, PATH_MAX, "%.*s%s", slash ? (int)(slash + 1 - info.dli_fname) : 0,
             info.dli_fname, name);
}

static void *open_module(const char *name, bool is_apart)
{
    char path[PATH_MAX];

    taut_path_beside(name, path);
    return is_apart ? dlmopen(LM_ID_NEWLM, path, RTLD_NOW | RTLD_LOCAL)
                    : dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

void *taut_module_open(const char *name)
{
    return TAUT_ON_OWN_STACK(open_module, name, false);
}

void *taut_module_open_apart(const char *name)
{
    return TAUT_ON_OWN_STACK(open_module, name, true);
}
