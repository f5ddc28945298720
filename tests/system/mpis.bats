#!/usr/bin/env bats
# One installation measures every MPI, from every language. TAUT_OPENMPI5 names the prefix of an
# Open MPI 5; without it, those tests are skipped.

load measuring

SOURCES=$CHECKOUT/tests/system/programs

# use_mpi NAME: sets MPICC, MPICXX, MPIFORT, LIBMPI, NODES, and SRUN, which measures.
use_mpi() {
    local prefix=${TAUT_OPENMPI5-}

    NODES=2
    MPICC=mpicc.$1 MPICXX=mpicxx.$1 MPIFORT=mpif90.$1 LIBMPI=libmpi.so.40 SRUN=(srun --tau=trace)
    if [[ $1 == mpich ]]; then
        # Over TCP, Debian's MPICH often hangs in MPI_Finalize, with or without Taut.
        NODES=1 LIBMPI=libmpich.so.12 SRUN=("UCX_TLS=self,posix,sysv" "${SRUN[@]}" --mpi=pmi2)
    elif [[ $1 == openmpi5 ]]; then
        [[ -n $prefix ]] || skip "TAUT_OPENMPI5 names no Open MPI 5"
        export OMPI_CC=gcc OMPI_CXX=g++ OMPI_FC=gfortran
        MPICC=$prefix/bin/mpicc MPICXX=$prefix/bin/mpicxx MPIFORT=$prefix/bin/mpifort
        LIBMPI=$prefix/lib/libmpi.so.40
    fi
}

# launch [SRUN OPTION]... COMMAND...: the results become ./results, and the output ./out.
launch() {
    rm -rf results
    as_user "${SRUN[@]}" --nodes="$NODES" "$@" >out 2>err || { cat out err && return 1; }
    mv tau-*.0 results
}

# counts_are FILTER: of an object from each region to [calls, bytes sent, bytes received].
counts_are() {
    holds ".regions | map({(.region): [.calls, .sent_bytes, .received_bytes]}) | add | $1" \
        results/summary.json
}

# ring_is_exact [SOURCE]: and, given its source, each call has its place there.
ring_is_exact() {
    grep -x 'sum 10 token 99' out
    summary_is results complete 4
    counts_are 'del(.["(application)", "MPI_Init", "MPI_Init_thread", "MPI_Comm_set_errhandler"]) ==
        {MPI_Irecv: [400, 0, 0], MPI_Send: [400, 1600, 0], MPI_Wait: [400, 0, 1600],
         MPI_Allreduce: [4, 16, 16], MPI_Barrier: [4, 0, 0], MPI_Finalize: [4, 0, 0]}'
    holds '.trace.paired == 400' results/summary.json
    [[ -z ${1-} ]] || holds "(.sites | all(.file | endswith(\"$1\"))) and (.sites[] |
        select(.region == \"MPI_Send\").line == $(grep -n 'MPI_Send(' "$SOURCES/$1" | cut -d: -f1))" \
        results/summary.json
}

c_rings_are_exact() {
    "$MPICC" -g -O2 -o ring "$SOURCES/ring.c"
    launch -n4 ./ring
    ring_is_exact ring.c
    "$MPICXX" -g -O2 -o ring -x c++ "$SOURCES/ring.c"
    launch -n4 ./ring
    ring_is_exact ring.c
}

fortran_rings_are_exact() {
    local binding

    for binding; do
        "$MPIFORT" -g -O2 -w -ffree-line-length-none "-D$binding" -o ring "$SOURCES/ring.F90"
        launch -n4 ./ring
        ring_is_exact ring.F90
    done
}

private_handles_are_seen() {
    cc -o private_handle "$SOURCES/private_handle.c" -ldl
    launch -n2 ./private_handle "$LIBMPI"
    counts_are '.MPI_Barrier[0] == 20 and .MPI_Init[0] == 2'
    "$MPICC" -g -shared -fPIC -o libring.so "$SOURCES/ring.c"
    launch -n4 /usr/bin/python3 -c 'import ctypes; ctypes.CDLL("./libring.so").main()'
    ring_is_exact ring.c
}

# random_traffic_is_exact ROUNDS THREADS
random_traffic_is_exact() {
    "$MPICC" -g -O1 -w -pthread -o random_traffic "$SOURCES/random_traffic.c"
    launch -n2 ./random_traffic "${TAUT_SEED:-1}" "$@"
    profile_is_exact
    timeline_is_whole paje '.messages > 100'
}

huge_message_is_exact() {
    "$MPICC" -o huge_message "$SOURCES/huge_message.c"
    NODES=1 launch -n2 ./huge_message
    counts_are '.MPI_Send == [1, 2202009600, 0] and .MPI_Recv == [1, 0, 2202009600]'
    pj_dump -u results/trace.paje | grep -E '^Link.*rank-0, rank-1.*2202009600'
}

# debian_programs_pass SCALAPACK_FOLDER NETPIPE
debian_programs_pass() {
    local tests

    tests=$(dirname "$(dpkg -L scalapack-mpi-test | grep "/$1/xdlu$")")
    # The first two problem sizes, on the grids of one and of two ranks.
    sed -E '/number of problems/s/^[0-9]+/2/; /number of process grids/s/^[0-9]+/2/
        /values of P/s/.*/1 1/; /values of Q/s/.*/1 2/' "$tests/LU.dat" >LU.dat
    launch -n2 "$tests/xdlu"
    grep -E '^ +[1-9][0-9]+ tests completed and passed' out
    grep -E '^ +0 tests completed and failed' out
    holds '.status == "complete" and .trace.paired > 100 and .trace.paired == .trace.messages' \
        results/summary.json
    launch -n2 "$2" -i -u 4096 -n 20 -p 0
    grep -q 'Integrity check passed' out err
    run ! grep 'Integrity check failed' out err
    holds '.status == "complete" and .trace.paired > 100 and .trace.paired == .trace.messages' \
        results/summary.json
}

@test "Open MPI 4: C and C++" {
    use_mpi openmpi
    c_rings_are_exact
}

@test "Open MPI 4: mpif.h, use mpi and use mpi_f08" {
    use_mpi openmpi
    fortran_rings_are_exact MPIF_H USE_MPI USE_MPI_F08
}

@test "Open MPI 4: mpi4py" {
    use_mpi openmpi
    cp "$SOURCES/ring.py" .
    launch -n4 /usr/bin/python3 ring.py
    ring_is_exact
}

@test "Open MPI 4: a private dlopen handle, and a plug-in opened with RTLD_LOCAL" {
    use_mpi openmpi
    private_handles_are_seen
}

@test "Open MPI 4: a message over 2 GiB" {
    use_mpi openmpi
    huge_message_is_exact
}

@test "Open MPI 4: ScaLAPACK's LU tests and NetPIPE pass" {
    use_mpi openmpi
    debian_programs_pass openmpi-tests NPopenmpi
}

@test "MPICH: C and C++" {
    use_mpi mpich
    c_rings_are_exact
}

@test "MPICH: mpif.h, use mpi and use mpi_f08" {
    use_mpi mpich
    fortran_rings_are_exact MPIF_H USE_MPI USE_MPI_F08
}

@test "MPICH: a private dlopen handle, and a plug-in opened with RTLD_LOCAL" {
    use_mpi mpich
    private_handles_are_seen
}

@test "MPICH: random traffic, from one thread and from two" {
    use_mpi mpich
    random_traffic_is_exact 30 1
    random_traffic_is_exact 6 2
}

@test "MPICH: a message over 2 GiB" {
    use_mpi mpich
    huge_message_is_exact
}

@test "MPICH: ScaLAPACK's LU tests and NetPIPE pass" {
    use_mpi mpich
    debian_programs_pass mpich-tests NPmpich2
}

@test "MPICH: large counts, MPI_Isendrecv, persistent collectives and sessions" {
    use_mpi mpich
    "$MPICC" -o mpi4 "$SOURCES/mpi4.c"
    launch -n2 ./mpi4
    counts_are '.MPI_Send_c == [2, 80, 0] and .MPI_Wait == [8, 0, 80] and
        .MPI_Isendrecv == [2, 32, 0] and .MPI_Waitall == [2, 0, 32] and
        .MPI_Alltoallv_c == [2, 96, 96] and .MPI_Start == [6, 192, 192]'
    holds '.trace.paired == 4' results/summary.json
    launch -n2 ./mpi4 session
    counts_are '.MPI_Sendrecv[0] == 2'
    grep -F 'MPI session' results/summary.txt
}

@test "Open MPI 5: C, C++ and mpif.h" {
    use_mpi openmpi5
    c_rings_are_exact
    fortran_rings_are_exact MPIF_H
}

@test "Open MPI 5: random traffic, and private handles" {
    use_mpi openmpi5
    random_traffic_is_exact 30 1
    private_handles_are_seen
}

@test "a program built with AddressSanitizer runs, and is measured" {
    use_mpi openmpi
    "$MPICC" -g -fsanitize=address -o ring "$SOURCES/ring.c"
    launch -n4 env ASAN_OPTIONS=detect_leaks=0 ./ring
    ring_is_exact ring.c
}

@test "another PMPI tool sees its calls, whether it is preloaded before or after" {
    local tool=$PROGRAMS/libother_tool.so preload

    use_mpi openmpi
    for preload in "$tool:\$LD_PRELOAD" "\$LD_PRELOAD:$tool"; do
        launch -n4 sh -c "LD_PRELOAD=$preload exec $PROGRAMS/ring"
        [[ $(grep -c 'the other tool saw 100 sends' out) == 4 ]]
        ring_is_exact ring.c
    done
}

@test "a program finds the same optional functions and extensions as without Taut" {
    use_mpi openmpi
    NODES=1 launch -n1 "$PROGRAMS/optional_calls"
    [[ $(<out) == "weak 0, dlsym 0 1,"* && $(<out) == "$(as_user srun -n1 "$PROGRAMS/optional_calls")" ]]
}

@test "an MPI of unknown ABI runs unmeasured, and the user is told" {
    use_mpi openmpi
    launch -n2 "$PROGRAMS/private_handle" "$PROGRAMS/libforeign_mpi.so"
    [[ $(<out) == $'10 barriers\n10 barriers' ]]
    [[ $(grep -c "no support for this program's MPI" err) == 1 ]]
    holds '.efficiency == null and (.remarks | any(contains("no support")))' results/summary.json
}
