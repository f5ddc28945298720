/* Editing LD_PRELOAD, for the plugin and for `taut run`. */
#ifndef TAUT_SPANK_PRELOAD_H
#define TAUT_SPANK_PRELOAD_H

#include <stdlib.h>
#include <string.h>

#define PRELOAD_NAME "libtaut.so"
#define PRELOAD_PATH "lib/taut/" PRELOAD_NAME /* under the prefix */

/*
 * Returns `library`, then every entry of `list` that is no copy of Taut's runtime; either may be
 * NULL. Taut goes first because it passes calls on, which other tools may not. Free the result,
 * which is NULL when out of memory.
 */
static inline char *preload_list(const char *library, const char *list)
{
    const char *first = library ? library : "", *rest = list ? list : "";
    char *result = malloc(strlen(first) + strlen(rest) + 2);

    if (!result)
        return NULL;
    char *end = stpcpy(result, first);

    while (*(rest += strspn(rest, ": "))) {
        size_t length = strcspn(rest, ": ");
        char *entry = end == result ? end : stpcpy(end, ":");

        *(char *)mempcpy(entry, rest, length) = '\0';
        if (strcmp(basename(entry), PRELOAD_NAME) != 0)
            end = entry + length;
        *end = '\0';
        rest += length;
    }
    return result;
}

#endif
