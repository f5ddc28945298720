/* The plugin's arguments in plugstack.conf: all that it trusts. */
#ifndef TAUT_SPANK_CONFIG_H
#define TAUT_SPANK_CONFIG_H

#include <stdbool.h>

/* Each field is the option of the same name; docs/administration.md explains them. */
struct config {
    const char *prefix;
    const char *live_dir;
    unsigned live_mib, memory_mib;
    unsigned timeout, rescue_timeout, finish_timeout; /* seconds */
    bool clock, rescue, login_finish;

    char fault[256]; /* what is wrong with the line, or "" */
};

extern struct config config;

/* Keeps pointers into `arguments`, which Slurm holds for as long as the plugin is loaded. */
void config_read(int count, char **arguments);

#endif
