/* For programs whose arguments name the functions to run. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct habit {
    const char *name;
    void (*run)(void);
};

/* clang-format off */
#define HABIT(name) {#name, name}
/* clang-format on */

/* `habits` ends with one that has no name. */
static inline const struct habit *habit_named(const struct habit *habits, const char *name)
{
    for (; habits->name; habits++)
        if (strcmp(habits->name, name) == 0)
            return habits;
    fprintf(stderr, "there is no habit %s\n", name);
    exit(2);
}
