/* many IN_TURN AT_ONCE: short threads one after another, then many that are all alive together. */
#include <pthread.h>
#include <string.h>

#include "planted.h"

enum { MAX_AT_ONCE = 1024, WARM_UP = 100, SLACK_KIB = 2048 };

static pthread_barrier_t barrier;

static void *in_turn(void *unused)
{
    return unused;
}

static void *at_once(void *unused)
{
    pthread_barrier_wait(&barrier);
    return unused;
}

static long mapped_kib(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256] = "";

    CHECK(status);
    while (strncmp(line, "VmSize:", strlen("VmSize:")) != 0)
        CHECK(fgets(line, sizeof line, status));
    fclose(status);
    return strtol(line + strlen("VmSize:"), NULL, 10);
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);

    long turns = strtol(argv[1], NULL, 10), crowd = strtol(argv[2], NULL, 10), warm_kib = 0;
    pthread_t threads[MAX_AT_ONCE];

    CHECK(crowd <= MAX_AT_ONCE);
    for (long i = 0; i < turns; i++) {
        CHECK(pthread_create(threads, NULL, in_turn, NULL) == 0);
        pthread_join(*threads, NULL);
        if (i == WARM_UP)
            warm_kib = mapped_kib();
    }
    CHECK(turns <= WARM_UP || mapped_kib() <= warm_kib + SLACK_KIB);
    pthread_barrier_init(&barrier, NULL, (unsigned)crowd);
    for (long i = 0; i < crowd; i++)
        CHECK(pthread_create(&threads[i], NULL, at_once, NULL) == 0);
    for (long i = 0; i < crowd; i++)
        pthread_join(threads[i], NULL);
    puts("done");
    return 0;
}
