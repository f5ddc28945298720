/* C++'s new and delete, which some allocators serve without a call to malloc or free. */
#include <dlfcn.h>
#include <stdlib.h>

#include "runtime/core/thread.h"
#include "runtime/probes/heap/module/allocator.h"
#include "runtime/probes/symbols.h"

struct next_operator {
    const char *symbol;
    void *_Atomic function;
    _Atomic bool is_sought;
};

/* NULL where C++ came only with a plug-in, whose libraries are private. */
static void *next_of(struct next_operator *next)
{
    if (taut_unlikely(!next->is_sought)) {
        TAUT_AS_GUEST;

        next->function = taut_dlsym(RTLD_NEXT, next->symbol);
        next->is_sought = true;
        dlerror();
    }
    return next->function;
}

/* What the standard operator tries first. */
static void *allocate(size_t size, size_t alignment)
{
    void *address = NULL;

    if (alignment <= sizeof address)
        return malloc(size ?: 1);
    return posix_memalign(&address, alignment, size ?: 1) == 0 ? address : NULL;
}

static void *operator_in(void *library, const struct next_operator *next)
{
    void *function = library ? taut_dlsym(library, next->symbol) : NULL;

    return function && !taut_same_object(function, next) ? function : NULL;
}

/*
 * Only a real operator can call the program's handler, or throw. The return address is no guide
 * when one operator has jumped to another.
 */
static void *callers_own(const struct next_operator *next, uint64_t return_address)
{
    static void *_Atomic latest;
    TAUT_AS_GUEST;
    void *libraries[] = {taut_library_of((const void *)return_address), latest,
                         dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD)};

    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
        void *function = operator_in(libraries[i], next);

        if (function) {
            latest = libraries[i];
            return function;
        }
    }
    abort();
}

/* Early, since dlsym waits for any dlopen; but another constructor may need it sooner. */
#define DECLARE_NEXT(symbol)                                                                       \
    static struct next_operator next_##symbol = {#symbol, NULL, false};                            \
    __attribute__((constructor)) static void find_##symbol(void)                                   \
    {                                                                                              \
        next_of(&next_##symbol);                                                                   \
    }

#define NEW(symbol, aligned_to, arguments, ...)                                                    \
    DECLARE_NEXT(symbol)                                                                           \
    HEAP_WRAPPER(void *, symbol, __VA_ARGS__)                                                      \
    {                                                                                              \
        __typeof__(&wrap_##symbol) next = next_of(&next_##symbol);                                 \
        bool is_outermost = !allocator_nesting.is_in_new;                                          \
                                                                                                   \
        allocator_nesting.is_in_new = true;                                                        \
                                                                                                   \
        void *address = next ? next arguments : allocate(size, aligned_to);                        \
                                                                                                   \
        if (!address && !next) {                                                                   \
            next = callers_own(&next_##symbol, TAUT_ORIGIN.return_address);                        \
            address = next arguments;                                                              \
        }                                                                                          \
        allocator_nesting.is_in_new = false;                                                       \
        if (is_outermost)                                                                          \
            ledger_allocated(address, size, TAUT_ORIGIN);                                          \
        return address;                                                                            \
    }

#define DELETE(symbol, arguments, ...)                                                             \
    DECLARE_NEXT(symbol)                                                                           \
    HEAP_WRAPPER(void, symbol, __VA_ARGS__)                                                        \
    {                                                                                              \
        __typeof__(&wrap_##symbol) next = next_of(&next_##symbol);                                 \
                                                                                                   \
        if (address != allocator_nesting.deleted)                                                  \
            ledger_freed(ledger_take(address));                                                    \
        allocator_nesting.deleted = address;                                                       \
        if (next)                                                                                  \
            next arguments;                                                                        \
        else                                                                                       \
            free(address);                                                                         \
        allocator_nesting.deleted = NULL;                                                          \
    }

/* `stem` begins the symbols of the operator for one object, or for an array. */
#define NEWS(stem)                                                                                 \
    NEW(stem, 0, (size), size_t size)                                                              \
    NEW(stem##RKSt9nothrow_t, 0, (size, tag), size_t size, const void *tag)                        \
    NEW(stem##St11align_val_t, alignment, (size, alignment), size_t size, size_t alignment)        \
    NEW(stem##St11align_val_tRKSt9nothrow_t, alignment, (size, alignment, tag), size_t size,       \
        size_t alignment, const void *tag)

#define DELETES(stem)                                                                              \
    DELETE(stem, (address), void *address)                                                         \
    DELETE(stem##m, (address, size), void *address, size_t size)                                   \
    DELETE(stem##RKSt9nothrow_t, (address, tag), void *address, const void *tag)                   \
    DELETE(stem##St11align_val_t, (address, alignment), void *address, size_t alignment)           \
    DELETE(stem##mSt11align_val_t, (address, size, alignment), void *address, size_t size,         \
           size_t alignment)                                                                       \
    DELETE(stem##St11align_val_tRKSt9nothrow_t, (address, alignment, tag), void *address,          \
           size_t alignment, const void *tag)

NEWS(_Znwm)
NEWS(_Znam)
DELETES(_ZdlPv)
DELETES(_ZdaPv)
