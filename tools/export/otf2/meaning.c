#include "tools/export/otf2/meaning.h"

#include <string.h>

#define MEANING(paradigm, role, operation)                                                         \
    {                                                                                              \
        OTF2_PARADIGM_##paradigm, OTF2_REGION_ROLE_##role, operation                               \
    }
#define PLAIN(paradigm, role) MEANING(paradigm, role, MEANING_NO_OPERATION)
#define COLLECTIVE(operation, role)                                                                \
    {                                                                                              \
#operation, MEANING(MPI, role, OTF2_COLLECTIVE_OP_##operation)                             \
    }

struct named_meaning {
    const char *name;
    struct meaning meaning;
};

static const struct named_meaning collectives[] = {
    COLLECTIVE(BARRIER, BARRIER),
    COLLECTIVE(BCAST, COLL_ONE2ALL),
    COLLECTIVE(SCATTER, COLL_ONE2ALL),
    COLLECTIVE(SCATTERV, COLL_ONE2ALL),
    COLLECTIVE(GATHER, COLL_ALL2ONE),
    COLLECTIVE(GATHERV, COLL_ALL2ONE),
    COLLECTIVE(REDUCE, COLL_ALL2ONE),
    COLLECTIVE(ALLGATHER, COLL_ALL2ALL),
    COLLECTIVE(ALLGATHERV, COLL_ALL2ALL),
    COLLECTIVE(ALLTOALL, COLL_ALL2ALL),
    COLLECTIVE(ALLTOALLV, COLL_ALL2ALL),
    COLLECTIVE(ALLTOALLW, COLL_ALL2ALL),
    COLLECTIVE(ALLREDUCE, COLL_ALL2ALL),
    COLLECTIVE(REDUCE_SCATTER, COLL_ALL2ALL),
    COLLECTIVE(REDUCE_SCATTER_BLOCK, COLL_ALL2ALL),
    COLLECTIVE(SCAN, COLL_OTHER),
    COLLECTIVE(EXSCAN, COLL_OTHER),
};

/* By how the name of a region's group begins; the first that fits counts. */
static const struct named_meaning groups[] = {
    {"mpi-point-to-point", PLAIN(MPI, POINT2POINT)},
    {"mpi-completion", PLAIN(MPI, POINT2POINT)},
    {"mpi-collective", PLAIN(MPI, COLL_OTHER)},
    {"mpi-communicator", MEANING(MPI, FUNCTION, OTF2_COLLECTIVE_OP_CREATE_HANDLE)},
    {"mpi-one-sided", PLAIN(MPI, RMA)},
    {"mpi-io", PLAIN(MPI, FILE_IO)},
    {"mpi-", PLAIN(MPI, FUNCTION)},
    {"openmp-parallel", PLAIN(OPENMP, PARALLEL)},
    {"openmp", PLAIN(OPENMP, CODE)},
    {"openacc", PLAIN(OPENACC, FUNCTION)},
    {"opencl", PLAIN(OPENCL, FUNCTION)},
    {"cuda", PLAIN(CUDA, FUNCTION)},
    {"hip", PLAIN(HIP, FUNCTION)},
    {"kokkos", PLAIN(KOKKOS, FUNCTION)},
    {"pthread", PLAIN(PTHREAD, FUNCTION)},
    {"shmem", PLAIN(SHMEM, FUNCTION)},
    {"function", PLAIN(COMPILER, FUNCTION)},
};

/* "MPI_Ibcast_c" is "bcast". */
static const struct meaning *collective_named(const char *name)
{
    if (!g_str_has_prefix(name, "MPI_"))
        return NULL;
    name += strlen("MPI_");
    name += *name == 'I';

    gsize length = strlen(name) - (g_str_has_suffix(name, "_c") ? strlen("_c") : 0);

    for (gsize i = 0; i < G_N_ELEMENTS(collectives); i++)
        if (strlen(collectives[i].name) == length &&
            g_ascii_strncasecmp(name, collectives[i].name, length) == 0)
            return &collectives[i].meaning;
    return NULL;
}

static struct meaning meaning_of_group(const char *group)
{
    for (gsize i = 0; i < G_N_ELEMENTS(groups); i++)
        if (g_str_has_prefix(group, groups[i].name))
            return groups[i].meaning;
    return (struct meaning)PLAIN(USER, FUNCTION);
}

struct meaning meaning_of(const struct region *region)
{
    const struct meaning *collective = collective_named(region->name);

    switch (region->role) {
    case REGION_APPLICATION:
    case REGION_CATEGORY:
        return (struct meaning)PLAIN(USER, ARTIFICIAL);
    case REGION_NOT_TRACED:
    case REGION_OVERHEAD:
        return (struct meaning)PLAIN(MEASUREMENT_SYSTEM, ARTIFICIAL);
    case REGION_THREAD_WAIT:
        return g_str_has_prefix(region->name, "pthread_")
                   ? (struct meaning)PLAIN(PTHREAD, THREAD_WAIT)
                   : (struct meaning)PLAIN(OPENMP, THREAD_WAIT);
    case REGION_IO:
        return (struct meaning)PLAIN(NONE, FILE_IO);
    case REGION_PHASE:
        return (struct meaning)PLAIN(USER, CODE);
    case REGION_SAMPLE:
        return (struct meaning)PLAIN(SAMPLING, FUNCTION);
    case REGION_MPI:
        return collective ? *collective : meaning_of_group(region->group);
    default:
        return meaning_of_group(region->group);
    }
}
