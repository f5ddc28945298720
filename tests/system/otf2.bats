#!/usr/bin/env bats
# OTF2 archives, read by otf2-print and ViTE, and compared with the programs' own ledgers.

load measuring

setup_file() {
    share_work
    measure trace,formats=otf2 random_traffic "${TAUT_SEED:-1}" 25 1
    ! grep 'built without libotf2' srun.out || skip "this Taut was built without libotf2"
}

# archive_holds FILTER: the archive is consistent, and FILTER holds of its facts.
archive_holds() {
    python3 -B "$CHECKOUT/tests/system/readers/otf2.py" results >archive.json &&
        holds "$1" archive.json
}

@test "OTF2: viewers' matching by order finds every message, and every request ends" {
    timeline_is_whole otf2 '.messages > 1000 and .open_requests == 0 and
        .events.MPI_REQUEST_CANCELLED > 0 and .calls.MPI_Intercomm_create > 0'
    grep -x 'taut: timeline in .*/otf2/traces.otf2, for Vampir or ViTE' srun.out
}

@test "OTF2: ViTE draws the archive" {
    run -0 as_user QT_QPA_PLATFORM=offscreen vite results/otf2/traces.otf2 -e picture.svg
    [[ $output == *"0 errors and 0 warnings"* ]]
    (($(grep -c '<rect' picture.svg) > 100))
}

@test "OTF2: threads, folded polls and gaps leave no wrong match" {
    enter_work
    measure default,formats=otf2 random_traffic 3 6 2
    timeline_is_whole otf2 '.threads == 8 and .folded_calls > 0 and .open_requests == 0'

    enter_work
    measure trace,formats=otf2,rank_budget=128KiB random_traffic 4 150 1
    timeline_is_true otf2 "(.gap_starts_s | length > 0) and .arrows_after_gaps > 0 and
        .arrows == $(jq .trace.paired results/summary.json)"
    grep 'left out for want of their other end.*since earlier ones are missing' srun.out
}

@test "OTF2: collectives have their operation, root and bytes" {
    enter_work
    as_user OMPI_MCA_osc=^ucx srun --tau=trace,formats=otf2 -N2 -n4 "$PROGRAMS/volumes" 2>srun.out
    mv tau-*.0 results
    timeline_is_whole otf2 '.collective_rounds == 28 and
        .events.NON_BLOCKING_COLLECTIVE_COMPLETE == 16 and .roots == ["BCAST 0", "BCAST 1",
        "GATHER 0", "GATHER 1", "GATHERV 1", "REDUCE 1", "SCATTER 1", "SCATTERV 1"]'
    grep 'one-sided calls are shown without.*OTF2 lacks their operation: 12$' srun.out
    run -0 otf2-print -G results/otf2/traces.otf2
    [[ $output == *'"MPI Rank 3"'*'Parent: "node::n2"'*'Role: COLL_ONE2ALL, Paradigm: MPI'* ]]
}

@test "OTF2: a killed run's archive has its calls, and marks those that never returned" {
    enter_work
    run ! as_user srun --tau=trace,formats=otf2 -K -N2 -n4 "$PROGRAMS/doomed" kill 500
    mv tau-*.0 results
    archive_holds '.calls.MPI_Send == 2000 and .calls["MPI_Sendrecv (unfinished)"] == 3'
}

@test "OTF2: each of two MPI worlds in the same ranks has its own locations" {
    enter_work
    as_user taut run -e trace,formats=otf2,sampling=false -o results -- \
        sh -c "for i in 1 2; do mpirun -np 2 --oversubscribe $PROGRAMS/ring; done"
    archive_holds '.locations == [[0, 0], [0, 1], [1, 0], [1, 1]] and .matched == 400 and
        .collective_rounds == 4'
}

@test "OTF2: a failed write gives one line, and leaves nothing" {
    enter_work
    NODES=1 PER_NODE=1 measure trace,formats=none ticking 200000 0
    # In KiB: too little for the temporary file, for the archive's first write, and for its last.
    for limit in 512 3900 4200; do
        run -1 as_user bash -c "trap '' XFSZ; ulimit -f $limit; taut convert -f otf2 -o out results"
        [[ ${#lines[@]} == 1 && $output == "taut: cannot "*": File "*"too large" ]]
        [[ -z $(ls -A out) ]]
    done
}
