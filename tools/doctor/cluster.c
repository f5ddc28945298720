#include "tools/doctor/cluster.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "spank/config.h"
#include "tools/doctor/attempt.h"

/* Where slurmd keeps its copies on a cluster that is "configless". */
#define CACHED_CONFIGURATION "/run/slurm/conf/slurm.conf"

static char *first_group(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : g_strdup("");
}

char *cluster_setting(const struct cluster *cluster, const char *name)
{
    g_autofree char *pattern = g_strconcat("^", name, " *= (?!\\(null\\))(.*)$", NULL);

    return first_group(pattern, cluster->settings);
}

static guint release_in(const char *version)
{
    g_autofree char *number = first_group(" (\\d+\\.\\d+)", version);

    return *number ? strtoul(number, NULL, 10) << 8 | strtoul(strchr(number, '.') + 1, NULL, 10)
                   : 0;
}

/* The path that was compiled into Slurm cannot be asked for, so the controller's stands for it. */
static char *find_stack(const struct cluster *cluster)
{
    g_autofree char *named = cluster_setting(cluster, "PlugStackConfig");
    g_autofree char *usual = cluster_setting(cluster, "SLURM_CONF");
    const char *places[] = {g_getenv("SLURM_CONF"), usual, CACHED_CONFIGURATION};

    if (*named)
        return g_steal_pointer(&named);
    for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
        if (!places[i] || access(places[i], F_OK) != 0)
            continue;

        g_autofree char *dir = g_path_get_dirname(places[i]);

        return g_build_filename(dir, "plugstack.conf", NULL);
    }
    return NULL;
}

static void read_stack(struct cluster *cluster)
{
    g_autofree char *plugin_dirs = cluster_setting(cluster, "PluginDir");

    cluster->stack_path = find_stack(cluster);
    if (!cluster->stack_path)
        return;
    cluster->stack = plugstack_read(cluster->stack_path, plugin_dirs);
    if (cluster->stack->lines->len == 0)
        return;
    cluster->line = cluster->stack->lines->pdata[0];
    config_read((int)g_strv_length(cluster->line->words) - 2, cluster->line->words + 2);
}

static void ask(struct cluster *cluster, guint seconds)
{
    g_auto(Attempt) shown =
        attempt_run(NULL, (const char *[]){"scontrol", "show", "config", NULL}, seconds);

    if (!shown.succeeded) {
        cluster->silence = g_steal_pointer(&shown.complaint);
        return;
    }
    cluster->settings = g_steal_pointer(&shown.output);

    /* srun would first load the plugins, and end if it could not. */
    g_auto(Attempt) version = attempt_run(NULL, (const char *[]){"scontrol", "-V", NULL}, seconds);
    g_autofree char *user = first_group("^SlurmdUser *= .*\\((\\d+)\\)", cluster->settings);

    cluster->release = release_in(version.output);
    cluster->slurmd_user = (uid_t)strtoul(user, NULL, 10);
    read_stack(cluster);
}

const struct cluster *cluster_of(struct examination *exam)
{
    if (exam->cluster)
        return exam->cluster;

    g_autofree char *srun = g_find_program_in_path("srun");

    exam->cluster = g_new0(struct cluster, 1);
    exam->cluster->is_present = srun != NULL;
    if (srun)
        ask(exam->cluster, exam->request->timeout_s);
    return exam->cluster;
}

bool cluster_answers(struct examination *exam)
{
    const struct cluster *cluster = cluster_of(exam);

    if (!cluster->is_present)
        say_ok(exam, "there is no srun on the path, and `taut run` needs no Slurm");
    else if (cluster->silence)
        say(exam, LEVEL_UNCHECKED,
            "Make `scontrol ping` work. If this machine is in no cluster, name the other checks.",
            "Slurm does not answer: %s", cluster->silence);
    return cluster->settings != NULL;
}

void cluster_free(struct cluster *cluster)
{
    if (!cluster)
        return;
    g_free(cluster->silence);
    g_free(cluster->settings);
    g_free(cluster->stack_path);
    plugstack_free(cluster->stack);
    g_free(cluster);
}
