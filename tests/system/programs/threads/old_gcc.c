/* A parallel region as gcc compiled it before 4.9, and a forked child that has its own. */
#include <sys/wait.h>
#include <unistd.h>

#include "planted.h"

void GOMP_parallel_start(void (*function)(void *), void *data, unsigned threads);
void GOMP_parallel_end(void);

static void visit(void *visits)
{
    ++*(_Atomic int *)visits;
}

static void run_region(int threads)
{
    _Atomic int visits = 0;

    GOMP_parallel_start(visit, (void *)&visits, (unsigned)threads);
    visit((void *)&visits);
    GOMP_parallel_end();
    CHECK(visits == threads);
}

int main(void)
{
    int status;

    run_region(3);
    run_region(3);
    if (fork() == 0) {
        run_region(1);
        return 0;
    }
    CHECK(wait(&status) > 0 && status == 0);
    puts("done");
    return 0;
}
