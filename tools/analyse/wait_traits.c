#include "tools/analyse/wait_traits.h"

#include <string.h>

#include "tools/analyse/splits.h"

static enum wait_state state_of_collective(const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    const char *verb = lower + (g_str_has_prefix(lower, "mpi_i") ? 5 : 4);

    if (g_regex_match_simple("^shmem_(barrier|sync|[a-z]*alloc|align|free)", name, 0, 0))
        return WAIT_BARRIER;
    if (g_str_has_prefix(name, "shmem_broadcast"))
        return WAIT_LATE_BROADCAST;
    if (!g_str_has_prefix(lower, "mpi_"))
        return WAIT_ALL_TO_ALL;
    if (g_str_has_prefix(verb, "barrier"))
        return WAIT_BARRIER;
    if (g_str_has_prefix(verb, "bcast") || g_str_has_prefix(verb, "scatter"))
        return WAIT_LATE_BROADCAST;
    if (g_str_has_prefix(verb, "gather") ||
        (g_str_has_prefix(verb, "reduce") && !strstr(verb, "scatter")))
        return WAIT_EARLY_REDUCE;
    return WAIT_ALL_TO_ALL;
}

struct traits traits_of(const struct region *region)
{
    bool is_mpi = region->role == REGION_MPI;

    return (struct traits){
        .role = region->role,
        .state = is_mpi ? state_of_collective(region->name) : WAIT_ALL_TO_ALL,
        .is_test = is_mpi && region_is_poll(region),
        .is_probe =
            is_mpi && (!strcmp(region->name, "MPI_Probe") || !strcmp(region->name, "MPI_Mprobe")),
        .is_team_barrier =
            region->role == REGION_THREAD_WAIT &&
            (!strcmp(region->name, "omp barrier") || !strcmp(region->name, "omp end of parallel")),
    };
}
