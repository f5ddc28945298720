#include "tools/slurm.h"

#include "tools/texts.h"

void slurm_hide_variables(GSubprocessLauncher *launcher, const char *pattern)
{
    g_auto(GStrv) names = g_listenv();

    for (char **name = names; *name; name++)
        if (g_regex_match_simple(pattern, *name, G_REGEX_RAW, 0))
            g_subprocess_launcher_unsetenv(launcher, *name);
}

GSubprocessLauncher *slurm_launcher(void)
{
    GSubprocessLauncher *launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE);

    slurm_hide_variables(launcher, "^(_?SLURM_(?!CONF)|SRUN_|SQUEUE_|TAUT_|LD_PRELOAD$)");
    return launcher;
}

GStrv slurm_ask(const char *const *command, GError **error)
{
    g_autoptr(GSubprocessLauncher) launcher = slurm_launcher();
    g_autoptr(GBytes) output = NULL;
    g_autoptr(GSubprocess) child = g_subprocess_launcher_spawnv(launcher, command, error);

    if (!child || !g_subprocess_communicate(child, NULL, NULL, &output, NULL, error))
        return NULL;

    g_autofree char *text = texts_of_bytes(output);

    return g_strsplit(g_strchomp(text), "\n", -1);
}

char *slurm_all_nodes(const char *job)
{
    g_auto(GStrv) lines = slurm_ask(
        (const char *[]){"squeue", "--noheader", "--format=%D", "--jobs", job, NULL}, NULL);

    return g_strconcat("--nodes=", lines && *lines ? *lines : "1", NULL);
}
