/* Allocates and does I/O before any of Taut's constructors has run. */
#include "check.h"

__attribute__((constructor)) static void start_early(void)
{
    void *volatile block = calloc(1, 100);
    FILE *stream = fopen("/dev/null", "w");

    CHECK(block && stream && fprintf(stream, "%p", block) > 0 && fclose(stream) == 0);
    free(block);
}
