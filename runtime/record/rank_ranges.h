/* A set of ranks as the flat settings give it: "all", or ranges such as "0-3+8". */
#ifndef TAUT_RECORD_RANK_RANGES_H
#define TAUT_RECORD_RANK_RANGES_H

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

static inline bool taut_ranks_include(const char *ranges, int32_t rank)
{
    char *at = (char *)ranges;

    if (!isdigit((unsigned char)*at))
        return true;
    do {
        long first = strtol(at, &at, 10);
        long last = *at == '-' ? strtol(at + 1, &at, 10) : first;

        if (first <= rank && rank <= last)
            return true;
    } while (*at++ == '+');
    return false;
}

#endif
