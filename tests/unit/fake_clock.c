#include "tests/unit/fake_clock.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/record/clock.h"

static struct {
    bool is_on;
    struct clock_fault fault;
    int64_t true_time;
} fake;

void fake_clock_start(struct clock_fault fault)
{
    fake.is_on = true;
    fake.fault = fault;
    fake.true_time = 0;
    taut_clock_is_counter = false;
}

void fake_clock_set(int64_t true_time)
{
    fake.true_time = true_time;
}

void fake_clock_stop(void)
{
    fake.is_on = false;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    if (!fake.is_on)
        return (int)syscall(SYS_clock_gettime, clock, now);

    int64_t ns = fake.true_time + (int64_t)((double)fake.true_time * fake.fault.drift);

    ns +=
        clock == CLOCK_REALTIME ? FAKE_EPOCH + fake.fault.wall_offset : SECOND + fake.fault.uptime;
    *now = (struct timespec){ns / SECOND, ns % SECOND};
    return 0;
}
