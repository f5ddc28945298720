# `load outcomes` is `load helpers`, with checks of what results say about launches and endings.
# shellcheck disable=SC2034 # the variables are for the tests

load helpers

DOOMED=$PROGRAMS/doomed

teardown() {
    end_jobs
    cluster_plugin_options
}

# says DIRECTORY PATTERN: one of the summary's remarks matches, from its start.
says() {
    jq -r '.remarks[]' "$1/summary.json" | grep -Eq "^$2" || { cat "$1/summary.txt" && return 1; }
}

# calls_are DIRECTORY REGION COUNTS: of each process that made the call, by rank and then start.
calls_are() {
    local found

    found=$(as_user taut report --csv "$1" | awk -F, -v region="$2" '$4 == region {print $5}' | xargs)
    [[ $found == "$3" ]] || { echo "$2 in $1: '$found', not '$3'" && return 1; }
}

# has_every_send DIRECTORY RANKS: of `doomed`, in the profile and in the trace.
has_every_send() {
    calls_are "$1" MPI_Send "$(yes 20000 | head -n "$2" | xargs)" &&
        (($(jq .trace.calls "$1/summary.json") >= 20000 * $2))
}

# script NAME <TEXT: makes a bash script.
script() {
    { echo '#!/bin/bash' && cat; } >"$1" && chmod 755 "$1"
}

# with_mpi NAME: builds ./doomed for openmpi5 or mpich. Sets MPIRUN, and MPI_VARIABLES for as_user.
with_mpi() {
    local compiler=mpicc.mpich

    MPIRUN=mpirun.mpich MPI_VARIABLES=("UCX_TLS=self,posix,sysv,tcp")
    if [[ $1 == openmpi5 ]]; then
        [[ -n ${TAUT_OPENMPI5-} ]] || skip "TAUT_OPENMPI5 names no Open MPI 5"
        compiler=$TAUT_OPENMPI5/bin/mpicc MPIRUN=$TAUT_OPENMPI5/bin/mpirun
        MPI_VARIABLES=(PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
            PRTE_MCA_hwloc_default_binding_policy=none)
    fi
    OMPI_CC=gcc "$compiler" -g -o doomed "$CHECKOUT/tests/system/programs/doomed.c"
}

# A batch script that does what proctrack/cgroup would: when the job is ended, srun gets SIGKILL.
# The tasks ignore SIGTERM, so that srun cannot be done first.
killing_srun() {
    echo "trap 'kill -KILL \$!' TERM"
    echo "srun --tau env --ignore-signal=TERM $* &"
    echo wait
}
