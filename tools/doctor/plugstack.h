/* Slurm's plugstack.conf, read as Slurm reads it. */
#ifndef TAUT_DOCTOR_PLUGSTACK_H
#define TAUT_DOCTOR_PLUGSTACK_H

#include "tools/error.h"

/* A line that names Taut's plugin. */
struct plugstack_line {
    char *place;  /* FILE:LINE */
    char *plugin; /* found in PluginDir if need be */
    GStrv words;  /* the keyword, the plugin as it is written, then its options */
};

struct plugstack {
    GPtrArray *lines;
    GPtrArray *files; /* the paths that were read */
    GPtrArray *slips; /* "FILE:LINE: cause", for what Slurm passes over and might have been ours */
    GError *fault;    /* what stops Slurm from reading on, or NULL */
};

/* `plugin_dirs` is Slurm's PluginDir. A file that does not exist counts as empty. */
struct plugstack *plugstack_read(const char *path, const char *plugin_dirs);

void plugstack_free(struct plugstack *stack);

#endif
