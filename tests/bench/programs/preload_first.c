/*
 * preload_first LIBRARY COMMAND...: becomes COMMAND, with LIBRARY ahead of what is preloaded.
 *
 * Link it statically. A tool that loads into this process may take itself out of the environment.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: preload_first LIBRARY COMMAND...\n", stderr);
        return 2;
    }
    const char *others = getenv("LD_PRELOAD");
    char *all;
    if (asprintf(&all, "%s:%s", argv[1], others ? others : "") >= 0 &&
        setenv("LD_PRELOAD", all, 1) == 0)
        execvp(argv[2], argv + 2);
    perror(argv[2]);
    return 127;
}
