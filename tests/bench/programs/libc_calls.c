/* libc_calls write|malloc COUNT: the time of all but the first of COUNT writes, or pairs. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "now.h"

static void repeat(int file, long count)
{
    for (long i = 0; i < count && file >= 0; i++)
        if (write(file, "12345678", 8) != 8)
            abort();
    for (long i = 0; i < count && file < 0; i++) {
        void *volatile block = malloc(64);

        free(block);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;

    int file = strcmp(argv[1], "write") == 0 ? open("/dev/null", O_WRONLY) : -1;

    repeat(file, 1);

    long long start = now_ns();

    repeat(file, strtol(argv[2], NULL, 10) - 1);
    printf("took %lld ns\n", now_ns() - start);
    return 0;
}
