/* Attributes of the process: what it was allowed, what it used, and what the user says of it. */
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "runtime/core/listeners.h"
#include "runtime/record/clock.h"
#include "runtime/record/small_file.h"

#define CGROUPS "/sys/fs/cgroup"
#define NO_LIMIT ((uint64_t)1 << 62) /* or more, which is how version 1 of cgroups says it */

enum { MAX_CPUS = 8192, MAX_CPU_CHANGES = 32 };

struct cpus {
    cpu_set_t sets[MAX_CPUS / CPU_SETSIZE];
};

static struct {
    pthread_mutex_t lock;
    struct cpus of_others, stored; /* a program may bind each thread to a processor of its own */
    unsigned changes;
} allowed = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void put_number(const char *key, uint64_t number)
{
    char text[24];

    snprintf(text, sizeof text, "%" PRIu64, number);
    taut_process_attribute(key, text);
}

static bool has_cpu(const struct cpus *cpus, int cpu)
{
    return CPU_ISSET_S(cpu, sizeof *cpus, cpus->sets);
}

/* As in "0-3,8". */
static void put_cpus(const struct cpus *cpus)
{
    static char text[4096];
    size_t length = 0;

    for (int cpu = 0, left = CPU_COUNT_S(sizeof *cpus, cpus->sets);
         left > 0 && length + 16 < sizeof text; cpu++) {
        int first = cpu;

        if (!has_cpu(cpus, cpu))
            continue;
        while (has_cpu(cpus, cpu + 1))
            cpu++;
        left -= cpu + 1 - first;
        length += (size_t)sprintf(text + length, length ? ",%d" : "%d", first);
        if (cpu > first)
            length += (size_t)sprintf(text + length, "-%d", cpu);
    }
    taut_process_attribute("cpus_allowed", text);
}

static void follow_cpus(struct taut_thread *thread)
{
    struct cpus cpus;

    if (pthread_mutex_trylock(&allowed.lock) != 0)
        return;
    if (thread && thread->live->thread != 0 && sched_getaffinity(0, sizeof cpus, cpus.sets) == 0)
        CPU_OR_S(sizeof cpus, allowed.of_others.sets, allowed.of_others.sets, cpus.sets);
    if (sched_getaffinity(taut_process.block.pid, sizeof cpus, cpus.sets) == 0) {
        CPU_OR_S(sizeof cpus, cpus.sets, cpus.sets, allowed.of_others.sets);
        if (memcmp(&cpus, &allowed.stored, sizeof cpus) != 0 && allowed.changes++ < MAX_CPU_CHANGES)
            put_cpus(&cpus);
        allowed.stored = cpus;
    }
    pthread_mutex_unlock(&allowed.lock);
}

static uint64_t tighter(uint64_t limit, uint64_t other)
{
    return other && other < limit ? other : limit;
}

/* The tightest of a group and those above it. */
static uint64_t group_limit(const char *root, const char *group, const char *file)
{
    uint64_t limit = NO_LIMIT;

    for (int length = (int)strcspn(group, "\n"); length >= 0; length--) {
        char path[1024], text[32];

        if (group[length] != '/' && group[length] != '\n')
            continue;
        snprintf(path, sizeof path, "%s%.*s/%s", root, length, group, file);
        if (taut_small_file_read(path, text, sizeof text))
            limit = tighter(limit, strtoull(text, NULL, 10));
    }
    return limit;
}

static uint64_t cgroup_limit(void)
{
    static char groups[4096] = "\n";

    taut_small_file_read("/proc/self/cgroup", groups + 1, sizeof groups - 1);

    const char *old = strstr(groups, ":memory:"), *unified = strstr(groups, "\n0::");

    if (old)
        return group_limit(CGROUPS "/memory", old + strlen(":memory:"), "memory.limit_in_bytes");
    return unified ? group_limit(CGROUPS, unified + strlen("\n0::"), "memory.max") : NO_LIMIT;
}

static uint64_t number_in(const char *variable)
{
    const char *text = getenv(variable);

    return text ? strtoull(text, NULL, 10) : 0;
}

static void put_limits(void)
{
    uint64_t per_task = number_in("SLURM_CPUS_PER_TASK"), on_node = number_in("SLURM_CPUS_ON_NODE");
    uint64_t mebibytes =
        number_in("SLURM_MEM_PER_NODE") ?: number_in("SLURM_MEM_PER_CPU") * on_node;
    uint64_t memory = tighter(cgroup_limit(), mebibytes << 20);

    if (per_task)
        put_number("slurm_cpus_per_task", per_task);
    if (on_node)
        put_number("slurm_cpus_on_node", on_node);
    if (memory < NO_LIMIT)
        put_number("memory_limit_bytes", memory);
}

/* For the estimate of the overhead: the least of a few tries, since one may be interrupted. */
static void put_clock_cost(void)
{
    enum { TRIES = 3, READINGS = 200 };
    uint64_t least = UINT64_MAX;

    for (int attempt = 0; attempt < TRIES; attempt++) {
        uint64_t start = taut_clock_ns(CLOCK_MONOTONIC);

        for (int i = 0; i < READINGS; i++)
            __asm__ volatile("" : : "r"(taut_clock_ticks()));
        least = tighter(least, taut_clock_ns(CLOCK_MONOTONIC) - start);
    }
    put_number("clock_read_ps", least * 1000 / READINGS);
}

/* TAU_METADATA is "<key=value:key=value>". */
static void put_user_pairs(void)
{
    char *pairs = strdup(getenv("TAU_METADATA") ?: ""), *rest = pairs;

    for (char *pair; (pair = strsep(&rest, "<:>"));) {
        const char *key = strsep(&pair, "=");

        if (pair && *key)
            taut_process_attribute(key, pair);
        else if (*key)
            taut_process_note("TAU_METADATA: \"%.80s\" is left out: expected <key=value:key=value>",
                              key);
    }
    free(pairs);
}

static void process_begins(void)
{
    follow_cpus(NULL);
    put_limits();
    put_clock_cost();
    put_user_pairs();
}

static uint64_t ns_of(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

static void process_ends(void)
{
    struct rusage usage;
    char times[96];

    /* The main thread's time on a processor, then its time in the queue for one. */
    if (taut_small_file_read("/proc/self/schedstat", times, sizeof times))
        put_number("run_delay_ns", strtoull(strchrnul(times, ' '), NULL, 10));
    if (getrusage(RUSAGE_SELF, &usage) != 0)
        return;
    put_number("cpu_time_ns", ns_of(usage.ru_utime) + ns_of(usage.ru_stime));
    put_number("involuntary_switches", (uint64_t)usage.ru_nivcsw);
}

static void forked(void)
{
    allowed = (__typeof__(allowed)){.lock = PTHREAD_MUTEX_INITIALIZER};
}

static struct taut_listener listener = {
    .process_begins = process_begins,
    .process_ends = process_ends,
    .forked = forked,
    .thread_begins = follow_cpus,
    .thread_ends = follow_cpus,
    .service = follow_cpus,
};
TAUT_LISTEN(listener)
