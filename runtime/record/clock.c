#include "runtime/record/clock.h"

#include <string.h>

#include "runtime/record/small_file.h"

#if defined(__x86_64__)
#define COUNTER_SOURCE "tsc\n"
#elif defined(__aarch64__)
#define COUNTER_SOURCE "arch_sys_counter\n"
#else
#define COUNTER_SOURCE "none\n"
#endif

bool taut_clock_is_counter;

void taut_clock_init(void)
{
    char source[32];

    if (taut_small_file_read("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                             source, sizeof source))
        taut_clock_is_counter = strcmp(source, COUNTER_SOURCE) == 0;
}

uint64_t taut_clock_ns(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t taut_clock_kernel_ticks(void)
{
    return taut_clock_ns(CLOCK_MONOTONIC) >> 2;
}

struct taut_clock_sample taut_clock_sample(void)
{
    struct taut_clock_sample best = {0};
    uint64_t shortest = UINT64_MAX;

    /* The process may be interrupted between two reads, so keep the tightest of a few. */
    for (int attempt = 0; attempt < 4; attempt++) {
        uint64_t before = taut_clock_ticks();
        uint64_t monotonic = taut_clock_ns(CLOCK_MONOTONIC);
        uint64_t realtime = taut_clock_ns(CLOCK_REALTIME);
        uint64_t width = taut_clock_ticks() - before;

        if (width < shortest) {
            shortest = width;
            best.ticks = before + width / 2;
            best.monotonic_ns = monotonic;
            best.realtime_ns = realtime;
        }
    }
    best.is_counter = taut_clock_is_counter;
    return best;
}
