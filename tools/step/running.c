#include "tools/step/running.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/record/place.h"
#include "tools/installation.h"
#include "tools/pack/node.h"
#include "tools/slurm.h"

/* The variables that one of the user's processes started with; NULL for anyone else's. */
static GStrv environment_of(const char *pid)
{
    g_autofree char *path = g_build_filename("/proc", pid, "environ", NULL);
    g_autofree char *text = NULL;
    GStatBuf status;
    gsize length;

    if (!g_ascii_isdigit(*pid) || g_stat(path, &status) != 0 || status.st_uid != geteuid() ||
        !g_file_get_contents(path, &text, &length, NULL))
        return NULL;

    GPtrArray *variables = g_ptr_array_new();

    for (const char *at = text; at < text + length; at += strlen(at) + 1)
        g_ptr_array_add(variables, g_strdup(at));
    g_ptr_array_add(variables, NULL);
    return (GStrv)g_ptr_array_free(variables, FALSE);
}

bool running_peek_here(const char *variable, const char *const *values, GHashTable *dirs,
                       GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, error);
    const char *pid;

    while (processes && (pid = g_dir_read_name(processes))) {
        g_auto(GStrv) environment = environment_of(pid);
        const char *value = g_environ_getenv(environment, variable);
        struct taut_place place;

        if (!value || !g_strv_contains(values, value) || !taut_place_find(&place, environment) ||
            !g_hash_table_add(seen, g_strdup(place.live)))
            continue;
        if (!node_peek(&(struct node_place){place.dir, place.live, place.part}, error))
            return false;
        g_hash_table_add(dirs, g_strdup(place.dir));
    }
    return processes;
}

/* `line` is "JOB NODES", from squeue; `all` lists the jobs of a heterogeneous one or an array. */
static bool peek_allocation(const char *line, const char *all, GHashTable *dirs, GError **error)
{
    g_autofree char *job = g_strdup_printf("--jobid=%.*s", (int)strcspn(line, " "), line);
    g_autofree char *nodes =
        g_strconcat("--nodes=", line + strcspn(line, " ") + !!strchr(line, ' '), NULL);
    g_autofree char *taut = installation_path("bin/taut");
    g_auto(GStrv) found =
        slurm_ask((const char *[]){"srun", job, nodes, SLURM_SIDE_STEP, "--job-name=taut-status",
                                   taut, "status", "--here", all, NULL},
                  error);

    for (char **dir = found; dir && *dir; dir++)
        if (**dir == '/')
            g_hash_table_add(dirs, g_strcompress(*dir));
    return found;
}

bool running_peek_job(const char *job, GHashTable *dirs, GError **error)
{
    g_auto(GStrv) lines = slurm_ask((const char *[]){"squeue", "--noheader", "--states=RUNNING",
                                                     "--format=%A %D", "--jobs", job, NULL},
                                    error);
    g_autoptr(GString) all = g_string_new(NULL);

    if (!lines)
        return false;
    if (!*lines)
        return fail(error, "job %s is not running; for one that has ended, use `taut report`", job);
    for (char **line = lines; *line; line++)
        g_string_append_printf(all, "%.*s,", (int)strcspn(*line, " "), *line);
    for (char **line = lines; *line; line++)
        if (!peek_allocation(*line, all->str, dirs, error))
            return false;
    return true;
}
