/*
 * Preloaded, this makes clock_gettime wrong. The file that CLOCK_SKEW names, else /etc/clock-skew,
 * holds the seconds to add to the monotonic and the wall clock, and the rate of the monotonic one.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static long offset_s;
static long double rate = 1;

static void read_skew(void)
{
    const char *path = getenv("CLOCK_SKEW");
    FILE *file = fopen(path ? path : "/etc/clock-skew", "re");

    if (!file)
        return;
    if (fscanf(file, "%ld %Lf", &offset_s, &rate) != 2)
        abort();
    fclose(file);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, read_skew);
    if (syscall(SYS_clock_gettime, clock, now) != 0)
        return -1;
    if (clock == CLOCK_MONOTONIC) {
        long double seconds = rate * (now->tv_sec + now->tv_nsec / 1e9L);

        now->tv_sec = (time_t)seconds;
        now->tv_nsec = (long)((seconds - now->tv_sec) * 1e9L);
    }
    if (clock == CLOCK_MONOTONIC || clock == CLOCK_REALTIME)
        now->tv_sec += offset_s;
    return 0;
}
