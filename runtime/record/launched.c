#include "runtime/record/launched.h"

#include <stdlib.h>
#include <unistd.h>

#include "runtime/record/place.h"

static struct taut_launched numbered(enum taut_launcher by, const char *rank, const char *ranks)
{
    return (struct taut_launched){by, taut_number_of(getenv(rank)), taut_number_of(getenv(ranks))};
}

struct taut_launched taut_launched_find(void)
{
    char step[TAUT_STEP_NAME_SIZE];

    if (getenv("OMPI_COMM_WORLD_RANK"))
        return numbered(TAUT_BY_OPEN_MPI, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE");
    if (getenv("MPI_LOCALRANKID"))
        return numbered(TAUT_BY_HYDRA, "PMI_RANK", "PMI_SIZE");
    if (taut_place_step(step, environ))
        return numbered(TAUT_BY_SLURM, "SLURM_PROCID", "SLURM_NTASKS");
    return (struct taut_launched){TAUT_BY_NONE, -1, -1};
}
