/* Calls that follow each other at once, with a fault or a replaced descriptor among them. */
#include <dirent.h>
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <taut.h>

#include "faults.h"

enum { ROUNDS = 1000, REPLACEMENTS = 12, CLOSE_CALLS = 5 };

static volatile char *pages;
static void (*next_deed)(void);
static MPI_Op operation;
static int own_file, counter;

static void touch(void)
{
    *pages = 1;
    pages += getpagesize();
}

static void replace(void)
{
    dup2(own_file, counter);
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the type
static void combine(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    if (next_deed)
        next_deed();
}

static void call(void (*deed)(void))
{
    int in = 0, out = 0;

    next_deed = deed;
    MPI_Reduce_local(&in, &out, 1, MPI_INT, operation);
}

/* Does the deed once between two calls and once inside a call, as far as each is given. */
static void hurry(const char *region, void (*between)(void), void (*inside)(void))
{
    taut_begin(region);
    for (int i = 0; i < CLOSE_CALLS; i++)
        call(NULL);
    if (between)
        between();
    call(NULL);
    call(inside);
    call(NULL);
    taut_end(region);
}

static int find_counter(void)
{
    DIR *all = opendir("/proc/self/fd");
    int found = -1;

    for (const struct dirent *each; all && (each = readdir(all));) {
        char target[64] = "";

        if (readlinkat(dirfd(all), each->d_name, target, sizeof target - 1) > 0 &&
            strstr(target, "perf_event"))
            found = (int)strtol(each->d_name, NULL, 10);
    }
    if (all)
        closedir(all);
    return found;
}

int main(int argc, char **argv)
{
    int replaced = 0;

    MPI_Init(&argc, &argv);
    MPI_Op_create(combine, 1, &operation);
    pages = fresh_pages(2 * ROUNDS + 2);
    hurry("warming", touch, touch);
    for (int i = 0; i < ROUNDS; i++)
        hurry("hurried", touch, touch);
    own_file = open("/proc/self/exe", O_RDONLY);
    for (; replaced < REPLACEMENTS && (counter = find_counter()) >= 0; replaced++)
        hurry("replacing", replaced % 2 ? replace : NULL, replaced % 2 ? NULL : replace);
    printf("replaced %d, lost %ld bytes\n", replaced, (long)lseek(own_file, 0, SEEK_CUR));
    return MPI_Finalize();
}
