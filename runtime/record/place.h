/* Where a process's share of the record goes, by the variables of environment.h. */
#ifndef TAUT_RECORD_PLACE_H
#define TAUT_RECORD_PLACE_H

#include <limits.h>
#include <stdbool.h>

enum { TAUT_STEP_NAME_SIZE = 64 };

/* Copies, since a program that sets its title overwrites its environment. */
struct taut_place {
    char dir[PATH_MAX], live[PATH_MAX];
    char part[TAUT_STEP_NAME_SIZE]; /* may be "" */
    bool has_keeper;                /* a Slurm step under `taut run` */
};

/* False if a process with that environment is not to be measured. */
bool taut_place_find(struct taut_place *place, char *const *environment);

/*
 * Names the Slurm step that such a process is in, as "4711.0". False, and "", in no step, in one
 * that has no tasks to measure, and in the one in which `taut run` itself was started.
 */
bool taut_place_step(char name[TAUT_STEP_NAME_SIZE], char *const *environment);

/* A variable's value, which may be NULL, as a number from 0 to INT32_MAX; or else -1. */
int taut_number_of(const char *text);

#endif
