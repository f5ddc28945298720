#include "runtime/core/settings.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/record/rank_ranges.h"

static const char *value_of(const char *flat, const char *key)
{
    size_t length = strlen(key);

    for (const char *item = flat; *item; item += *item == ';') {
        if (strncmp(item, key, length) == 0 && item[length] == '=')
            return item + length + 1;
        item = strchrnul(item, ';');
    }
    return "";
}

static uint64_t number_of(const char *flat, const char *key)
{
    return strtoull(value_of(flat, key), NULL, 10);
}

struct taut_settings taut_settings_parse(const char *flat)
{
    return (struct taut_settings){
        .trace = number_of(flat, "trace"),
        .fold_polls = number_of(flat, "fold_polls"),
        .mpi_queries = number_of(flat, "mpi_queries"),
        .rank_budget = number_of(flat, "rank_budget"),
        .step_budget = number_of(flat, "step_budget"),
        .start_ns = number_of(flat, "start"),
        .duration_ns = number_of(flat, "duration"),
        .ranks = value_of(flat, "ranks"),
    };
}

bool taut_settings_trace_rank(const struct taut_settings *settings, int32_t rank)
{
    return settings->trace && (rank < 0 || taut_ranks_include(settings->ranks, rank));
}
