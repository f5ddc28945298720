/* Counts a team by its members' numbers, which all are 0 if another runtime has made it. */
#include <omp.h>

#include "planted.h"

enum { THREADS = 3 };

static _Atomic int members;

static void join_team(void)
{
    members |= 1 << omp_get_thread_num();
#pragma omp barrier
    CHECK(members == (1 << THREADS) - 1);
}

void run_team(void)
{
    members = 0;
#pragma omp parallel num_threads(THREADS)
    join_team();
}

#ifdef EARLY
__attribute__((constructor)) static void run_early(void)
{
    run_team();
}
#endif
