#!/usr/bin/env bats
# Awkward but valid uses of MPI neither harm the program nor end its measurement.

load measuring

# survives MODE [ARGUMENT]...
survives() {
    PER_NODE=1 measure default mishaps "$@"
    summary_is results complete 2
    holds '.regions[] | select(.region == "MPI_Barrier").calls >= 20' results/summary.json
}

@test "a longjmp out of an error handler" {
    survives jump
    holds '.regions[] | select(.region == "MPI_Send").calls == 2' results/summary.json
    grep -F 'left by an exception or a jump' results/summary.txt
}

@test "a thread whose first call finds a cancellation pending" {
    survives cancel
    holds '.regions[] | select(.region == "MPI_Dims_create").calls == 4' results/summary.json
}

@test "a thread that is blocked in MPI_Recv hides none of another's calls" {
    survives blocked
    holds '.trace.paired == 2 and (.regions | map({(.region): .calls}) | add |
        .MPI_Barrier == 2020 and .MPI_Recv == 2)' results/summary.json
}

@test "a spawned rank 0 stays apart from its parent, as a second process" {
    as_user srun -n1 -c2 --mpi=none env -i PATH="$PREFIX/bin:/usr/bin" HOME="$PWD" \
        taut run -o results -- mpirun --oversubscribe --mca btl self,tcp -n 1 "$PROGRAMS/mishaps" spawn
    [[ $(as_user taut report --csv results | grep MPI_Barrier | cut -d, -f1,2,5) == $'0,0,10\n0,1,10' ]]
    grep -F 'spawned or joined another MPI_COMM_WORLD' results/summary.txt
}

@test "a failed receive, and a wildcard that is finished by MPI_Request_get_status" {
    survives fail
    holds '.trace.paired == 2 and ([.regions[].received_bytes] | add) == 8' results/summary.json
}

@test "thousands of communicators, freed while requests refer to them" {
    survives communicators
    as_user taut report --communicators results >rows.csv
    [[ $(grep -c 'MPI_Barrier,1,.*by MPI_Comm_dup' rows.csv) == 6000 ]]
}

@test "of two plug-ins loaded in turn, neither's calls are put down to the other" {
    cp "$CHECKOUT/tests/system/programs/libplug_in.c" second.c
    mpicc -g -O1 -shared -fPIC -o second.so second.c
    survives plug-ins "$PROGRAMS/libplug_in.so" ./second.so
    holds '[.sites[] | select(.region == "MPI_Bcast").calls] | all(. == 2)' results/summary.json
}

@test "a plug-in that brought MPI with it is still unloaded by dlclose" {
    run -0 --separate-stderr as_user srun --tau -n1 /usr/bin/python3 -u -c "
import ctypes, _ctypes
plug_in = ctypes.CDLL('$PROGRAMS/libplug_in.so')
plug_in.synchronise()
_ctypes.dlclose(plug_in._handle)
print('closed')"
    [[ $output == $'synchronised\nunloaded\nclosed' ]]
}

@test "another tool gets MPI_Pcontrol's further arguments" {
    run -0 as_user LD_PRELOAD="$PROGRAMS/libother_tool.so" srun --tau -n1 "$PROGRAMS/mishaps" name
    [[ $output == *"the other tool begins solve"* ]]
}

@test "calls from a callback are said to be left out, and MPI's own inner calls are not" {
    measure default hidden_send
    grep -F 'MPI calls made by callbacks are not counted' results/summary.txt
    rm -r results ledger.*
    as_user OMPI_MCA_osc=^ucx OMPI_MCA_io=romio321 srun --tau -N2 -n4 "$PROGRAMS/volumes"
    holds '.remarks | any(contains("callback")) | not' tau-*.0/summary.json
}
