#include "spank/config.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NUMBER = 1000000, MAX_PATH_LENGTH = 1024 };

/* The time-outs on the nodes stay below Slurm's default UnkillableStepTimeout of 60 s. */
struct config config = {
    .live_dir = "/run/taut",
    .live_mib = 1024,
    .memory_mib = 4096,
    .timeout = 40,
    .rescue_timeout = 40,
    .finish_timeout = 1800,
    .clock = true,
    .rescue = true,
    .login_finish = true,
};

/* Each parser returns NULL, or what it expected. */
static const char *parse_path(const char *text, void *field)
{
    if (text[0] != '/' || strlen(text) > MAX_PATH_LENGTH)
        return "an absolute path";
    *(const char **)field = text;
    return NULL;
}

static const char *parse_number(const char *text, void *field)
{
    char *end;
    unsigned long number = strtoul(text, &end, 10);

    if (*end || number < 1 || number > MAX_NUMBER)
        return "a number from 1 to 1000000";
    *(unsigned *)field = number;
    return NULL;
}

static const char *parse_switch(const char *text, void *field)
{
    if (strcmp(text, "on") != 0 && strcmp(text, "off") != 0)
        return "on or off";
    *(bool *)field = strcmp(text, "on") == 0;
    return NULL;
}

static const struct {
    const char *key;
    const char *(*parse)(const char *text, void *field);
    void *field;
} options[] = {
    {"prefix=", parse_path, &config.prefix},
    {"live_dir=", parse_path, &config.live_dir},
    {"live_mib=", parse_number, &config.live_mib},
    {"memory_mib=", parse_number, &config.memory_mib},
    {"timeout=", parse_number, &config.timeout},
    {"rescue_timeout=", parse_number, &config.rescue_timeout},
    {"finish_timeout=", parse_number, &config.finish_timeout},
    {"clock=", parse_switch, &config.clock},
    {"rescue=", parse_switch, &config.rescue},
    {"login_finish=", parse_switch, &config.login_finish},
};

static const char *parse_argument(const char *argument)
{
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        size_t length = strlen(options[i].key);

        if (strncmp(argument, options[i].key, length) == 0)
            return options[i].parse(argument + length, options[i].field);
    }
    return "one of the options in administration.md";
}

void config_read(int count, char **arguments)
{
    for (int i = 0; i < count; i++) {
        const char *expected = parse_argument(arguments[i]);

        if (expected)
            snprintf(config.fault, sizeof config.fault, "plugstack.conf: '%.100s': expected %s",
                     arguments[i], expected);
    }
    if (!config.prefix && !config.fault[0])
        snprintf(config.fault, sizeof config.fault, "plugstack.conf: prefix= is missing");
}
