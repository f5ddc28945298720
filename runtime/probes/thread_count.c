/*
 * After a fork, Python 3.12 and later counts the process's threads in /proc, and warns on stderr
 * if there are several. So Taut's step aside while that file is read.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "runtime/core/ticker.h"
#include "runtime/probes/symbols.h"

static __thread bool has_forked __attribute__((tls_model("initial-exec")));
static __typeof__(fopen64) *real;

static void note_fork(void)
{
    has_forked = true;
}

static void find_real(void)
{
    real = taut_dlsym(RTLD_NEXT, "fopen64");
}

__attribute__((constructor)) static void watch_forks(void)
{
    find_real();
    pthread_atfork(NULL, note_fork, NULL);
}

/* The kernel composes the text at the first read. */
__attribute__((noinline)) static FILE *open_and_fill(const char *path, const char *mode)
{
    TAUT_WITHOUT_TICKER;
    FILE *file = real(path, mode);

    has_forked = false;
    if (file)
        ungetc(getc(file), file);
    return file;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
TAUT_EXPORT FILE *fopen64(const char *path, const char *mode)
{
    if (!real)
        find_real();
    if (has_forked && path && strcmp(path, "/proc/self/stat") == 0)
        return open_and_fill(path, mode);
    return real(path, mode);
}
