#include "runtime/core/settings.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/record/rank_ranges.h"

static const char *value_of(const char *flat, const char *key)
{
    size_t length = strlen(key);

    for (const char *item = flat; item && *item; item += *item == ';') {
        if (strncmp(item, key, length) == 0 && item[length] == '=')
            return item + length + 1;
        item = strchrnul(item, ';');
    }
    return "";
}

uint64_t taut_setting_number(const char *flat, const char *key)
{
    return strtoull(value_of(flat, key), NULL, 10);
}

void taut_setting_text(const char *flat, const char *key, char *text, size_t size)
{
    size_t length = 0;

    for (const char *at = value_of(flat, key); *at && *at != ';' && length + 1 < size; at++) {
        bool is_escape = at[0] == '%' && at[1] && at[2];

        text[length++] = (char)(is_escape ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at);
        at += is_escape ? 2 : 0;
    }
    text[length] = '\0';
}

struct taut_settings taut_settings_parse(const char *flat)
{
    return (struct taut_settings){
        .flat = flat,
        .throttle_calls = taut_setting_number(flat, "throttle_calls"),
        .throttle_ns = taut_setting_number(flat, "throttle_time"),
        .trace = taut_setting_number(flat, "trace"),
        .fold_polls = taut_setting_number(flat, "fold_polls"),
        .mpi_queries = taut_setting_number(flat, "mpi_queries"),
        .rank_budget = taut_setting_number(flat, "rank_budget"),
        .step_budget = taut_setting_number(flat, "step_budget"),
        .start_ns = taut_setting_number(flat, "start"),
        .duration_ns = taut_setting_number(flat, "duration"),
        .ranks = value_of(flat, "ranks"),
    };
}

bool taut_settings_trace_rank(const struct taut_settings *settings, int32_t rank)
{
    return settings->trace && (rank < 0 || taut_ranks_include(settings->ranks, rank));
}
