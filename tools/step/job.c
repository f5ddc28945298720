#include "tools/step/job.h"

#include <string.h>

#define PATIENCE_SECONDS "5"

/* The id of an array's last job shows the whole array. */
static const char *find_record(const char *text, const char *id)
{
    g_autofree char *heading = g_strdup_printf("\nJobId=%s ", id);

    return g_str_has_prefix(text, heading + 1) ? text : strstr(text, heading);
}

static char *find_field(const char *record, const char *key)
{
    const char *value = record ? strstr(record, key) : NULL;

    if (!value)
        return g_strdup("");
    value += strlen(key);
    return g_strndup(value, strcspn(value, "\n"));
}

struct job job_ask(const char *id)
{
    const char *argv[] = {"timeout", PATIENCE_SECONDS, "scontrol", "show", "job", id, NULL};
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "SLURM_TIME_FORMAT", "%s", TRUE);
    g_autofree char *text = NULL;

    g_spawn_sync(NULL, (char **)argv, environment,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                 NULL, NULL, &text, NULL, NULL, NULL);

    const char *record = text ? find_record(text, id) : NULL;
    g_autofree char *end = find_field(record, " EndTime=");

    return (struct job){find_field(record, "\n   StdOut="), g_ascii_strtoll(end, NULL, 10)};
}
