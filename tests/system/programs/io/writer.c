/* A child writes 100 bytes and leaks 64, and does nothing else. Then runs the arguments. */
#include <sys/wait.h>
#include <unistd.h>

#include "../../../../runtime/include/taut.h"
#include "check.h"

static void *volatile kept;

int main(int argc, char **argv)
{
    if (fork() == 0) {
        FILE *stream = fopen("checkpoint", "w");

        CHECK(stream && fprintf(stream, "%100d", 1) == 100 && fclose(stream) == 0);
        kept = malloc(64);
        return 0;
    }
    taut_begin("wait");
    CHECK(wait(NULL) > 0);
    for (int i = 1; i < argc; i++)
        CHECK(system(argv[i]) == 0);
    taut_end("wait");
    return 0;
}
