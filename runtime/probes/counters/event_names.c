#include "runtime/probes/counters/event_names.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PRESET "PAPI_"
#define NATIVE "PAPI_NATIVE_"

#define HARDWARE(event)                                                                            \
    .source = FROM_GROUP, .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##event
#define SOFTWARE(from, event)                                                                      \
    .source = (from), .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_##event

static const struct {
    struct counter_event event;
    const char *alias;
} known[] = {
    {{"cycles", HARDWARE(CPU_CYCLES)}, "cpu-cycles"},
    {{"instructions", HARDWARE(INSTRUCTIONS)}, NULL},
    {{"cache-references", HARDWARE(CACHE_REFERENCES)}, NULL},
    {{"cache-misses", HARDWARE(CACHE_MISSES)}, NULL},
    {{"branches", HARDWARE(BRANCH_INSTRUCTIONS)}, "branch-instructions"},
    {{"branch-misses", HARDWARE(BRANCH_MISSES)}, NULL},
    {{"bus-cycles", HARDWARE(BUS_CYCLES)}, NULL},
    {{"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND)}, "idle-cycles-frontend"},
    {{"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND)}, "idle-cycles-backend"},
    {{"ref-cycles", HARDWARE(REF_CPU_CYCLES)}, NULL},
    {{"page-faults", SOFTWARE(FROM_RING, PAGE_FAULTS)}, "faults"},
    {{"minor-faults", SOFTWARE(FROM_RING, PAGE_FAULTS_MIN)}, NULL},
    {{"major-faults", SOFTWARE(FROM_RING, PAGE_FAULTS_MAJ)}, NULL},
    {{"alignment-faults", SOFTWARE(FROM_RING, ALIGNMENT_FAULTS)}, NULL},
    {{"emulation-faults", SOFTWARE(FROM_RING, EMULATION_FAULTS)}, NULL},
    {{"context-switches", SOFTWARE(FROM_RING, CONTEXT_SWITCHES), .needs_kernel = true}, "cs"},
    {{"cpu-migrations", SOFTWARE(FROM_RING, CPU_MIGRATIONS), .needs_kernel = true}, "migrations"},
    {{"cpu-clock", "ns", SOFTWARE(FROM_GROUP, CPU_CLOCK)}, NULL},
    {{"task-clock", "ns", .source = FROM_CLOCK}, NULL},
    {{"CPU_TIME", "ns", .source = FROM_CLOCK}, NULL},
    {{"USER_TIME", "ns", .source = FROM_CLOCK}, NULL},
    {{"P_VIRTUAL_TIME", "ns", .source = FROM_CLOCK}, NULL},
    {{"ENERGY", .source = FROM_ENERGY}, NULL},
};

/* In the order of perf's numbers for them. */
static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                     "iTLB",      "branch",    "node"};
static const char *const accesses[][2] = {
    {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}};

/* The program's locale may have other ideas of case. */
static char upper(char letter)
{
    return (char)(letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
}

static bool begins_with(const char *name, const char *start)
{
    while (*start && upper(*name) == upper(*start))
        name++, start++;
    return !*start;
}

static bool is_named(const char *name, const char *wanted)
{
    return wanted && begins_with(name, wanted) && !name[strlen(wanted)];
}

static bool find_cache_event(const char *name, struct counter_event *found)
{
    struct counter_event event = {.source = FROM_GROUP, .type = PERF_TYPE_HW_CACHE};

    for (uint64_t cache = 0; cache < COUNT(caches); cache++)
        for (uint64_t i = 0; i < 2 * COUNT(accesses); i++) {
            snprintf(event.name, sizeof event.name, "%s-%s", caches[cache], accesses[i / 2][i % 2]);
            event.config = cache | i / 2 << 8 | i % 2 << 16;
            if (is_named(name, event.name)) {
                *found = event;
                return true;
            }
        }
    return false;
}

static bool is_raw(const char *name)
{
    size_t digits = upper(*name) == 'R' ? strspn(name + 1, "0123456789abcdefABCDEF") : 0;

    return digits > 0 && digits <= 16 && !name[1 + digits];
}

struct counter_event counter_event_named(const char *name)
{
    struct counter_event event = {.source = FROM_NOWHERE};

    for (size_t i = 0; i < COUNT(known); i++)
        if (is_named(name, known[i].event.name) || is_named(name, known[i].alias))
            return known[i].event;
    if (find_cache_event(name, &event) ||
        snprintf(event.name, sizeof event.name, "%s", name) >= (int)sizeof event.name)
        return event;
    if (is_raw(name)) {
        event.source = FROM_GROUP;
        event.type = PERF_TYPE_RAW;
        event.config = strtoull(name + 1, NULL, 16);
        snprintf(event.name, sizeof event.name, "r%llx", (unsigned long long)event.config);
    } else if (begins_with(name, PRESET)) {
        event.source = FROM_PAPI;
        for (size_t i = begins_with(name, NATIVE) ? strlen(NATIVE) : strlen(name); i-- > 0;)
            event.name[i] = upper(name[i]);
    }
    return event;
}

const char *counter_event_for_papi(const struct counter_event *event)
{
    return event->name + (begins_with(event->name, NATIVE) ? strlen(NATIVE) : 0);
}
