/* A child writes 100 bytes and leaks 64, and does nothing else. */
#include <sys/wait.h>
#include <unistd.h>

#include "../../../../runtime/include/taut.h"
#include "check.h"

static void *volatile kept;

int main(void)
{
    if (fork() == 0) {
        FILE *stream = fopen("checkpoint", "w");

        CHECK(stream && fprintf(stream, "%100d", 1) == 100 && fclose(stream) == 0);
        kept = malloc(64);
        return 0;
    }
    taut_begin("wait");
    CHECK(wait(NULL) > 0);
    taut_end("wait");
    return 0;
}
