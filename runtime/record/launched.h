/* Where a launcher has put this process, by its variables and without MPI. */
#ifndef TAUT_RECORD_LAUNCHED_H
#define TAUT_RECORD_LAUNCHED_H

enum taut_launcher { TAUT_BY_NONE, TAUT_BY_OPEN_MPI, TAUT_BY_HYDRA, TAUT_BY_SLURM };

struct taut_launched {
    enum taut_launcher by; /* the innermost, as mpirun starts its daemons with srun */
    int rank, ranks;       /* -1 where it does not say */
};

struct taut_launched taut_launched_find(void);

#endif
