/* Allocates and does I/O before any of Taut's constructors has run. */
#include <pthread.h>

#include "check.h"

/* In a child this runs before Taut has let go of the parent's record. */
static void allocate_at_fork(void)
{
    void *volatile block = malloc(1);

    free(block);
}

__attribute__((constructor)) static void start_early(void)
{
    void *volatile block = calloc(1, 100);
    FILE *stream = fopen("/dev/null", "w");

    CHECK(block && stream && fprintf(stream, "%p", block) > 0 && fclose(stream) == 0);
    pthread_atfork(allocate_at_fork, allocate_at_fork, allocate_at_fork);
    free(block);
}
