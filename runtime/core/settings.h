/* The few template keys that the runtime acts on, read from the flat settings. */
#ifndef TAUT_CORE_SETTINGS_H
#define TAUT_CORE_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

struct taut_settings {
    bool trace, fold_polls, mpi_queries;
    uint64_t rank_budget, step_budget;
    uint64_t start_ns, duration_ns;
    const char *ranks; /* points into the flat text */
};

/* A key that is absent is off, or zero. */
struct taut_settings taut_settings_parse(const char *flat);

bool taut_settings_trace_rank(const struct taut_settings *settings, int32_t rank);

#endif
