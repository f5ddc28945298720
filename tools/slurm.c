#include "tools/slurm.h"

GSubprocessLauncher *slurm_launcher(void)
{
    GSubprocessLauncher *launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE);
    g_auto(GStrv) names = g_listenv();

    for (char **name = names; *name; name++)
        if (g_regex_match_simple("^(_?SLURM_(?!CONF)|SRUN_|SQUEUE_|TAUT_|LD_PRELOAD$)", *name, 0,
                                 0))
            g_subprocess_launcher_unsetenv(launcher, *name);
    return launcher;
}

GStrv slurm_ask(const char *const *command, GError **error)
{
    g_autoptr(GSubprocessLauncher) launcher = slurm_launcher();
    g_autoptr(GBytes) output = NULL;
    g_autoptr(GSubprocess) child = g_subprocess_launcher_spawnv(launcher, command, error);

    if (!child || !g_subprocess_communicate(child, NULL, NULL, &output, NULL, error))
        return NULL;

    g_autofree char *text = g_strndup(
        g_bytes_get_size(output) ? g_bytes_get_data(output, NULL) : "", g_bytes_get_size(output));

    return g_strsplit(g_strchomp(text), "\n", -1);
}

char *slurm_all_nodes(const char *job)
{
    g_auto(GStrv) lines = slurm_ask(
        (const char *[]){"squeue", "--noheader", "--format=%D", "--jobs", job, NULL}, NULL);

    return g_strconcat("--nodes=", lines && *lines ? *lines : "1", NULL);
}
