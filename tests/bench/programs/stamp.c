/* stamp COMMAND...: becomes COMMAND, telling it when, so that it can time its own loading. */
#include "now.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: stamp COMMAND...\n", stderr);
        return 2;
    }
    char now[32];
    snprintf(now, sizeof now, "%lld", now_ns());
    if (setenv("BENCH_LAUNCHED_NS", now, 1) == 0)
        execvp(argv[1], argv + 1);
    perror(argv[1]);
    return 127;
}
