/* The few template keys that the runtime acts on, read from the flat settings. */
#ifndef TAUT_CORE_SETTINGS_H
#define TAUT_CORE_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/record/export.h"

struct taut_settings {
    const char *flat;
    bool trace, fold_polls, mpi_queries;
    uint64_t throttle_calls, throttle_ns;
    uint64_t rank_budget, step_budget;
    uint64_t start_ns, duration_ns;
    const char *ranks; /* points into the flat text */
};

/* A key that is absent is off, or zero. */
struct taut_settings taut_settings_parse(const char *flat);

/* For a probe's own keys. `flat` is `taut_process.settings.flat`, or NULL before that is known. */
TAUT_EXPORT uint64_t taut_setting_number(const char *flat, const char *key);

/* Unescaped, and cut to `size`. */
TAUT_EXPORT void taut_setting_text(const char *flat, const char *key, char *text, size_t size);

bool taut_settings_trace_rank(const struct taut_settings *settings, int32_t rank);

#endif
