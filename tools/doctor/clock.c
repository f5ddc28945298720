/* The check `clock`. That the nodes' clocks can be compared is a part of `job`. */
#include "runtime/record/clock.h"

#include <sched.h>

#include "tools/doctor/examination.h"

#define SOURCE_FILE "/sys/devices/system/clocksource/clocksource0/current_clocksource"

enum { ROUNDS = 2 };

/* Moves from processor to processor, as a thread may. Returns how many it was on, or -1. */
static int count_agreeing_processors(void)
{
    guint64 latest = taut_clock_ticks();
    bool goes_back = false;
    cpu_set_t allowed, one;

    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    for (int i = 0; i < ROUNDS * CPU_SETSIZE; i++) {
        CPU_ZERO(&one);
        CPU_SET(i % CPU_SETSIZE, &one);
        if (!CPU_ISSET(i % CPU_SETSIZE, &allowed) || sched_setaffinity(0, sizeof one, &one) != 0)
            continue;

        guint64 now = taut_clock_ticks();

        goes_back |= now < latest;
        latest = now;
    }
    sched_setaffinity(0, sizeof allowed, &allowed);
    return goes_back ? -1 : CPU_COUNT(&allowed);
}

void check_clock(struct examination *exam)
{
    g_autofree char *source = NULL;

    taut_clock_init();
    g_file_get_contents(SOURCE_FILE, &source, NULL, NULL);

    const char *name = source ? g_strchomp(source) : "unknown";
    int processors = count_agreeing_processors();

    if (processors < 0)
        say(exam, LEVEL_FAILURE,
            "Write another of the kernel's clock sources to " SOURCE_FILE
            ", and do not boot with tsc=reliable.",
            "the clock (%s) runs backwards from one processor to another", name);
    else if (!taut_clock_is_counter)
        say(exam, LEVEL_WARNING,
            "Times stay right. `dmesg | grep clocksource` says why the kernel does not use the "
            "processor's counter.",
            "the clock source is %s, so each event costs a call of clock_gettime", name);
    else
        say_ok(exam, "the processor's counter (%s) is the clock; processors tried: %d", name,
               processors);
}
