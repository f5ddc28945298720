#include "tools/commands/tau/rank.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "runtime/record/launched.h"
#include "runtime/record/place.h"

static char *open_mpi_job(void)
{
    return g_strdup_printf("%s %s", g_getenv("PMIX_NAMESPACE") ?: "",
                           g_getenv("OMPI_MCA_orte_precondition_transports") ?: "");
}

/* Hydra names its job in no variable, but gives every node's proxy the address of mpiexec. */
static char *hydra_job(void)
{
    struct ucred proxy = {.pid = getppid()};
    g_autofree char *words = NULL;
    gsize length = 0;

    getsockopt(taut_number_of(g_getenv("PMI_FD")), SOL_SOCKET, SO_PEERCRED, &proxy,
               &(socklen_t){sizeof proxy});

    g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", proxy.pid);

    g_file_get_contents(path, &words, &length, NULL);
    for (gsize at = 0; at + 1 < length; at += strlen(words + at) + 1)
        if (g_str_equal(words + at, "--control-port") && at + sizeof "--control-port" < length)
            return g_strdup(words + at + sizeof "--control-port");
    return g_strdup(g_getenv("PMI_SIZE") ?: "");
}

static char *slurm_step(void)
{
    char step[TAUT_STEP_NAME_SIZE];

    taut_place_step(step, environ);
    return g_strdup(step);
}

static char *(*const name_job[])(void) = {
    [TAUT_BY_OPEN_MPI] = open_mpi_job,
    [TAUT_BY_HYDRA] = hydra_job,
    [TAUT_BY_SLURM] = slurm_step,
};

struct launched_rank launched_rank_find(void)
{
    struct taut_launched launched = taut_launched_find();
    struct launched_rank found = {launched.rank >= 0, (guint)MAX(launched.rank, 0), 1, ""};

    if (found.has_launcher)
        found.size = MAX((guint)MAX(launched.ranks, 0), found.rank + 1);

    g_autofree char *identity = found.size > 1 ? name_job[launched.by]() : g_uuid_string_random();
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);

    g_snprintf(found.launch, sizeof found.launch, "%.10s", digest);
    return found;
}
