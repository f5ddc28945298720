#!/usr/bin/env bats
# The profile by communicator, size and peer, and MPI_Pcontrol.

load measuring

setup_file() {
    share_work
    measure trace splits
}

# sends OPTION: the calls, bytes and last column of rank 1's MPI_Send rows.
sends() {
    as_user taut report "$1" results | awk -F, '$1 == 1 && $4 == "MPI_Send" { print $5, $8, $NF }' | sort
}

@test "time is split by communicator, under the program's names for them" {
    [[ $(sends --communicators) == $'30 240 MPI_COMM_WORLD\n7 14336 \'=odd' ]]
    holds '.communicators | map({(.communicator): [.ranks, .calls, .received_bytes]}) | add ==
        {"MPI_COMM_WORLD": [4, 364, 960], "(none)": [0, 612, 20000], "even": [2, 42, 28672], "=odd": [2, 42, 28672]}' \
        results/summary.json
}

@test "and by message size" {
    [[ $(sends --sizes) == $'30 240 8\n7 14336 2048' ]]
    holds '.sizes | map([.min_bytes, .calls]) | sort == [[0, 4], [8, 360], [2048, 84]]' results/summary.json
    grep -E '^  from 2.00 KiB +84 ' results/summary.txt
}

@test "the matrix has the pairs that exchanged messages, in the world's ranks" {
    diff <(as_user taut report --matrix results) <(printf '%s\n' sender,receiver,messages,bytes \
        0,1,30,240 0,2,7,14336 1,2,30,240 1,3,7,14336 2,0,7,14336 2,3,30,240 3,0,30,240 3,1,7,14336)
}

@test "paused calls are counted apart and not traced, and arrows resume with the measurement" {
    holds '.regions | map({(.region): .calls}) | add |
        .["(paused)"] == 600 and .MPI_Send == 148 and .MPI_Pcontrol == 8' results/summary.json
    holds '.trace | .messages == 148 and .paired == 148' results/summary.json
    [[ $(pj_dump results/trace.paje | grep -v samples-of- | grep -c '^State.*(not traced)') == 4 ]]
}
