#include "tools/finish/crew.h"

#include <gio/gio.h>
#include <stdio.h>
#include <time.h>

#include "tools/export/export.h"
#include "tools/installation.h"

static guint number_in(const char *variable)
{
    return (guint)g_ascii_strtoull(g_getenv(variable) ?: "", NULL, 10);
}

static bool run_step(const struct export_part *parts, GError **error)
{
    g_autofree char *taut = installation_path("bin/taut");
    g_autofree char *count = g_strdup_printf("%u", parts->count);
    g_autofree char *round = g_strdup_printf("%u", parts->round);
    g_autofree char *nodes =
        g_strdup_printf("%u", CLAMP(number_in("SLURM_JOB_NUM_NODES"), 1, parts->count));
    g_autoptr(GSubprocess) srun = g_subprocess_new(
        G_SUBPROCESS_FLAGS_NONE, error, "srun", "--ntasks", count, "--nodes", nodes, "--mpi=none",
        "--kill-on-bad-exit", "--propagate=NONE", taut, "hook", "part", "0", parts->format,
        parts->results, parts->folder, count, round, NULL);

    if (!srun || !g_subprocess_wait(srun, NULL, error))
        return false;
    return g_subprocess_get_successful(srun) ||
           fail(error, "the step that wrote %s in parts failed", parts->format);
}

struct crew crew_of_job(void)
{
    return (struct crew){number_in("SLURM_NTASKS") ?: number_in("SLURM_JOB_NUM_NODES"), run_step};
}

bool crew_work(char **arguments, GError **error)
{
    const struct export_part part = {arguments[0],
                                     arguments[1],
                                     arguments[2],
                                     number_in("SLURM_PROCID"),
                                     (guint)g_ascii_strtoull(arguments[3], NULL, 10),
                                     (guint)g_ascii_strtoull(arguments[4], NULL, 10)};

    if (!export_write_part(&part, error))
        return false;
    fprintf(stderr, "taut: %s, part %u of %u, round %u: written on %s in %.2f s of CPU time\n",
            part.format, part.number + 1, part.count, part.round + 1, g_get_host_name(),
            (double)clock() / CLOCKS_PER_SEC);
    return true;
}
