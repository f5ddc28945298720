/* Editing LD_PRELOAD, for the plugin and for `taut run`. */
#ifndef TAUT_SPANK_PRELOAD_H
#define TAUT_SPANK_PRELOAD_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define PRELOAD_NAME "libtaut.so"
#define PRELOAD_FOLDER "lib/taut/" /* under the prefix */
#define PRELOAD_PATH PRELOAD_FOLDER PRELOAD_NAME

/* These wrap libc's busiest functions, so only a step that has their setting gets them. */
static const struct preload_probe {
    const char *setting, *name;
} preload_probes[] = {{"io=1", "io.so"}, {"heap=1", "heap.so"}};

#define PRELOAD_PROBES (sizeof preload_probes / sizeof *preload_probes)

static inline bool preload_is_wanted(const struct preload_probe *probe, const char *settings)
{
    size_t length = strlen(probe->setting);

    for (const char *item = settings; item; item = strchr(item, ';')) {
        item += *item == ';';
        if (strcspn(item, ";") == length && strncmp(item, probe->setting, length) == 0)
            return true;
    }
    return false;
}

/* A probe's name is too plain to be known without its folder. */
static inline bool preload_is_ours(const char *entry)
{
    const char *name = basename(entry);
    size_t folder = strlen(PRELOAD_FOLDER);
    bool is_in_folder =
        (size_t)(name - entry) >= folder && strncmp(name - folder, PRELOAD_FOLDER, folder) == 0;

    for (size_t i = 0; is_in_folder && i < PRELOAD_PROBES; i++)
        if (strcmp(name, preload_probes[i].name) == 0)
            return true;
    return strcmp(name, PRELOAD_NAME) == 0;
}

/*
 * Returns `library`, the probes beside it that the flat `settings` ask for, then every entry of
 * `list` that is no copy of these; any may be NULL. Taut goes first because it passes calls on,
 * which other tools may not. Free the result, which is NULL when out of memory.
 */
static inline char *preload_list(const char *library, const char *settings, const char *list)
{
    const char *first = library ? library : "", *rest = list ? list : "";
    char *result = malloc((1 + PRELOAD_PROBES) * (strlen(first) + 1) + strlen(rest) + 1);

    if (!result)
        return NULL;
    char *end = stpcpy(result, first);

    for (size_t i = 0; library && i < PRELOAD_PROBES; i++)
        if (preload_is_wanted(&preload_probes[i], settings)) {
            end = mempcpy(stpcpy(end, ":"), library, strlen(library) - strlen(PRELOAD_NAME));
            end = stpcpy(end, preload_probes[i].name);
        }
    while (*(rest += strspn(rest, ": "))) {
        size_t length = strcspn(rest, ": ");
        char *entry = end == result ? end : stpcpy(end, ":");

        *(char *)mempcpy(entry, rest, length) = '\0';
        if (!preload_is_ours(entry))
            end = entry + length;
        *end = '\0';
        rest += length;
    }
    return result;
}

#endif
