/*
 * marks handle|name|function COUNT: prints the nanoseconds that COUNT empty regions took. The marks
 * are Taut's unless WITH_TAU or WITH_SCOREP is defined; `function` needs instrumentation.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "now.h"

#if defined(WITH_TAU)
#include <TAU.h>
#define DEFINE(handle, name) TAU_PROFILE_TIMER(handle, name, "", TAU_USER)
#define ENTER(handle, name) TAU_PROFILE_START(handle)
#define LEAVE TAU_PROFILE_STOP
#define BEGIN TAU_START
#define END TAU_STOP
#elif defined(WITH_SCOREP)
#include <scorep/SCOREP_User.h>
#define DEFINE(handle, name) SCOREP_USER_REGION_DEFINE(handle)
#define ENTER(handle, name) SCOREP_USER_REGION_BEGIN(handle, name, SCOREP_USER_REGION_TYPE_COMMON)
#define LEAVE SCOREP_USER_REGION_END
#define BEGIN(name) SCOREP_USER_REGION_BY_NAME_BEGIN(name, SCOREP_USER_REGION_TYPE_COMMON)
#define END SCOREP_USER_REGION_BY_NAME_END
#else
#include "../../../runtime/include/taut.h"
#define DEFINE(handle, name) taut_handle handle = taut_region(name)
#define ENTER(handle, name) taut_enter(handle)
#define LEAVE taut_leave
#define BEGIN taut_begin
#define END taut_end
#endif

#define KEEP() __asm__ volatile("" ::: "memory")

__attribute__((noinline)) void by_function(void)
{
    KEEP();
}

static void loop_by_handle(long count)
{
    DEFINE(handle, "by_handle");
    for (long i = 0; i < count; i++) {
        ENTER(handle, "by_handle");
        KEEP();
        LEAVE(handle);
    }
}

static void loop_by_name(long count)
{
    for (long i = 0; i < count; i++) {
        BEGIN("by_name");
        KEEP();
        END("by_name");
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (argc != 3)
        return 2;

    long count = strtol(argv[2], NULL, 10);
    long long start = now_ns();

    if (strcmp(argv[1], "handle") == 0)
        loop_by_handle(count);
    else if (strcmp(argv[1], "name") == 0)
        loop_by_name(count);
    else
        for (long i = 0; i < count; i++)
            by_function();
    printf("loop_ns %lld\n", now_ns() - start);
    return MPI_Finalize();
}
