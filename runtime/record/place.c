#include "runtime/record/place.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/record/environment.h"
#include "runtime/record/node_file.h"

static const char *look_up(char *const *environment, const char *name)
{
    size_t length = strlen(name);

    for (; environment && *environment; environment++)
        if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
            return *environment + length + 1;
    return NULL;
}

int taut_number_of(const char *text)
{
    char *end;
    long long value = text ? strtoll(text, &end, 10) : -1;

    return value >= 0 && value <= INT32_MAX && end != text && !*end ? (int)value : -1;
}

bool taut_place_step(char name[TAUT_STEP_NAME_SIZE], char *const *environment)
{
    /* Slurm's batch, extern and interactive steps have no number, or one beyond int32. */
    int step = taut_number_of(look_up(environment, "SLURM_STEP_ID"));
    const char *outer = look_up(environment, TAUT_ENV_OUTER_STEP);

    snprintf(name, TAUT_STEP_NAME_SIZE, "%d.%d",
             taut_number_of(look_up(environment, "SLURM_JOB_ID")), step);
    if (step < 0 || (outer && strcmp(outer, name) == 0))
        *name = '\0';
    return *name;
}

bool taut_place_find(struct taut_place *place, char *const *environment)
{
    const char *dir = look_up(environment, TAUT_ENV_DIR),
               *live = look_up(environment, TAUT_ENV_LIVE);
    const char *part = look_up(environment, TAUT_ENV_PART);
    const char *part_live = part ? look_up(environment, TAUT_ENV_PART_LIVE) : NULL;

    if (!dir || !live)
        return false;
    snprintf(place->dir, sizeof place->dir, "%s", dir);
    place->has_keeper =
        look_up(environment, TAUT_ENV_OUTER_STEP) && taut_place_step(place->part, environment);
    if (place->has_keeper) {
        snprintf(place->live, sizeof place->live, "%s%c%s", live, TAUT_PART_SEPARATOR, place->part);
    } else {
        snprintf(place->live, sizeof place->live, "%s", part_live ? part_live : live);
        snprintf(place->part, sizeof place->part, "%s", part ? part : "");
    }
    return true;
}
