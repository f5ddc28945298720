#include "runtime/probes/counters/vigil.h"

#include <unistd.h>

/* Under a debugger or a sandbox some system calls are slow, and others may not be. */
enum { LONGEST_BRIEF_NS = 150, TRIES = 64 };

uint64_t vigil_brief_ticks, vigil_brief_ns;

void vigil_calibrate(void)
{
    uint64_t first_ns = taut_clock_ns(CLOCK_MONOTONIC), first = taut_clock_ticks();
    uint64_t now = first, quickest = UINT64_MAX;

    for (int i = 0; i < TRIES; i++) {
        uint64_t before = now;

        getppid();
        now = taut_clock_ticks();
        quickest = now - before < quickest ? now - before : quickest;
    }

    uint64_t ns = taut_clock_ns(CLOCK_MONOTONIC) - first_ns;

    if (now <= first || ns == 0)
        return;

    uint64_t most = LONGEST_BRIEF_NS * (now - first) / ns;

    /* Either length may be off by a tick. */
    quickest = quickest < most ? quickest : most;
    vigil_brief_ticks = quickest > 1 ? quickest - 1 : 0;
    vigil_brief_ns = (vigil_brief_ticks * ns / (now - first) / 10 + 1) * 10;
}
