/* Stands for a library that the user preloads: it says on stdout which program it was loaded in. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

__attribute__((constructor)) static void announce(void)
{
    dprintf(STDOUT_FILENO, "marker in %s\n", program_invocation_short_name);
}
