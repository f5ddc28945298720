/* C's allocation functions, in front of whichever allocator the program has. */
#include "runtime/probes/heap/module/allocator.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/core/listeners.h"
#include "runtime/probes/symbols.h"
#include "runtime/record/environment.h"

int __vasprintf_chk(char **text, int level, const char *format, va_list rest);

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(free) X(calloc) X(realloc) X(posix_memalign) X(aligned_alloc) X(memalign) X(valloc)          \
    X(pvalloc) X(strdup) X(strndup) X(vasprintf) X(__vasprintf_chk) X(malloc)
/* clang-format on */

static struct {
#define MEMBER(name) __typeof__(name) *(name);
    FUNCTIONS(MEMBER)
} real;

__thread struct allocator_nesting allocator_nesting;

/* dlsym may allocate, and copes with being refused. */
static bool find_real(void)
{
    static __thread volatile bool is_finding __attribute__((tls_model("initial-exec")));

    if (is_finding)
        return false;
    is_finding = true;
#define FIND(name) real.name = taut_dlsym(RTLD_NEXT, #name);
    FUNCTIONS(FIND)
    is_finding = false;
    return true;
}

TAUT_INLINE bool is_ready(void)
{
    return taut_likely(real.malloc) || find_real();
}

TAUT_INLINE void *counted(void *address, size_t size, struct taut_origin origin)
{
    if (!allocator_nesting.is_in_new)
        ledger_allocated(address, size, origin);
    else if (address)
        allocator_nesting.is_in_new = false;
    return address;
}

#define ALLOCATES(symbol, bytes, arguments, ...)                                                   \
    HEAP_WRAPPER(void *, symbol, __VA_ARGS__)                                                      \
    {                                                                                              \
        void *address = is_ready() ? real.symbol arguments : NULL;                                 \
                                                                                                   \
        return counted(address, address ? (bytes) : 0, TAUT_ORIGIN);                               \
    }

ALLOCATES(malloc, size, (size), size_t size)
ALLOCATES(calloc, (count * size), (count, size), size_t count, size_t size)
ALLOCATES(aligned_alloc, size, (alignment, size), size_t alignment, size_t size)
ALLOCATES(memalign, size, (alignment, size), size_t alignment, size_t size)
ALLOCATES(valloc, size, (size), size_t size)
ALLOCATES(pvalloc, size, (size), size_t size)

/* What libc allocates is not counted, except where the program is given the block. */
ALLOCATES(strdup, strlen(address) + 1, (text), const char *text)
ALLOCATES(strndup, strlen(address) + 1, (text, most), const char *text, size_t most)

static int counted_text(char *const *text, int length, struct taut_origin origin)
{
    if (length >= 0)
        counted(*text, (size_t)length + 1, origin);
    return length;
}

#define PRINTS(symbol, twin, arguments, ...)                                                       \
    HEAP_WRAPPER(int, twin, __VA_ARGS__, va_list rest)                                             \
    {                                                                                              \
        return counted_text(text, is_ready() ? real.twin arguments : -1, TAUT_ORIGIN);             \
    }                                                                                              \
    HEAP_WRAPPER(int, symbol, __VA_ARGS__, ...)                                                    \
    {                                                                                              \
        va_list rest;                                                                              \
                                                                                                   \
        va_start(rest, format);                                                                    \
                                                                                                   \
        int length = counted_text(text, is_ready() ? real.twin arguments : -1, TAUT_ORIGIN);       \
                                                                                                   \
        va_end(rest);                                                                              \
        return length;                                                                             \
    }

PRINTS(asprintf, vasprintf, (text, format, rest), char **text, const char *format)
PRINTS(__asprintf_chk, __vasprintf_chk, (text, level, format, rest), char **text, int level,
       const char *format)

HEAP_WRAPPER(int, posix_memalign, void **address, size_t alignment, size_t size)
{
    int error = is_ready() ? real.posix_memalign(address, alignment, size) : ENOMEM;

    if (!error)
        counted(*address, size, TAUT_ORIGIN);
    return error;
}

TAUT_INLINE void *resize(void *old, size_t size, struct taut_origin origin)
{
    struct block block = ledger_take(old);
    void *address = is_ready() ? real.realloc(old, size) : NULL;

    if (address || size == 0)
        ledger_moved(block, address, size, origin);
    else
        ledger_restore(block);
    return address;
}

HEAP_WRAPPER(void *, realloc, void *old, size_t size)
{
    return resize(old, size, TAUT_ORIGIN);
}

HEAP_WRAPPER(void *, reallocarray, void *old, size_t count, size_t size)
{
    if (!__builtin_mul_overflow(count, size, &size))
        return resize(old, size, TAUT_ORIGIN);
    errno = ENOMEM;
    return NULL;
}

HEAP_WRAPPER(void, free, void *address)
{
    if (address != allocator_nesting.deleted)
        ledger_freed(ledger_take(address));
    if (address && is_ready())
        real.free(address);
}

/* Whether the program's malloc leads here. Its address alone may be that of a stub. */
static bool is_in_front(void)
{
    __typeof__(malloc) *allocate = taut_dlsym(RTLD_DEFAULT, "malloc");
    __typeof__(free) *release = taut_dlsym(RTLD_DEFAULT, "free");

    allocator_nesting.is_in_new = true;
    release(allocate(1));

    bool has_passed = !allocator_nesting.is_in_new;

    allocator_nesting.is_in_new = false;
    return has_passed;
}

static void note_bypass(void)
{
    taut_process_note("the heap is not measured: the program has a malloc of its own, or one that "
                      "is preloaded before Taut's");
}

__attribute__((constructor)) static void start(void)
{
    static struct taut_listener bypassed = {.process_begins = note_bypass};
    TAUT_AS_GUEST;

    if (!taut_setting_number(getenv(TAUT_ENV_SETTINGS), "heap"))
        return;
    if (is_in_front())
        ledger_start();
    else
        taut_listen(&bypassed);
}
