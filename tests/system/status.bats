#!/usr/bin/env bats
# `taut status` on hung jobs, and what the summary says of them once they are cancelled.

load measuring

# status_says TARGET TEXT: leaves the whole in ./status.out.
status_says() {
    as_user taut status "$1" &>status.out && grep -qF -- "$2" status.out
}

# has_hung TEXT...: ranks wait for each other in the opening barriers too, so those must be over.
has_hung() {
    local text

    status_says "$JOB" "$1" && grep -qE '^  MPI_Barrier +40 ' status.out || return
    for text; do grep -qF -- "$text" status.out || return; done
}

# hangs MODE TEXT...: a verdict may be true before every rank has reached its last call.
hangs() {
    submit -N2 -n4 <<<"srun --tau $PROGRAMS/hang $1"
    # `taut status` starts a step of its own, which must not be the first.
    wait_until 30 test -d "tau-$JOB.0"
    wait_until 40 has_hung "${@:2}" || { cat status.out job.out && return 1; }
    cat status.out
}

cancel_and_finish() {
    on_node head scancel --signal=KILL "$JOB.0"
    wait_for_jobs
    summary_is "tau-$JOB.0" partial 4
}

@test "a deadlock shows each rank's call, peer and tag, with alike ranks together" {
    hangs deadlock "ranks 0-3: waiting for each other"
    grep -E 'ranks 0,2: in MPI_Recv from own rank \+1 \(tag 7\) on MPI_COMM_WORLD at main \(hang.c:[0-9]+\), for [0-9.]+ s' status.out
    status_says "$JOB.0" "ranks 1,3: in MPI_Recv from own rank -1 (tag 7)"
    status_says "tau-$JOB.0" "4 ranks on 2 nodes"
    cancel_and_finish
    grep -F "=> ranks 0-3: waiting for each other" "tau-$JOB.0/summary.txt"
    holds '.regions[] | select(.region == "MPI_Barrier") | .calls == 40' "tau-$JOB.0/summary.json"
    nodes_are_clean
}

@test "a chain of waits leads to the rank at its end, past a message that has arrived" {
    hangs chain "ranks 0-2: waiting, directly or through others, for rank 3" \
        "rank 0: in MPI_Waitall from rank 1 (tag 5), from rank 3 (tag 6)" \
        "ranks 1-2: in MPI_Recv from rank 0 (tag 9)"
    grep -Fx "  rank 3: outside MPI" status.out
    cancel_and_finish
    holds '.waited_for == [3]' "tau-$JOB.0/summary.json"
    grep -F "for rank 3" job.out
}

@test "a collective waits for the rank that has not entered it" {
    hangs collective "ranks 0-1,3: waiting, directly or through others, for rank 2"
}

@test "so does the making of a communicator" {
    hangs split "ranks 0-1,3: waiting, directly or through others, for rank 2"
}

@test "the missing message is found among many, in MPI_Sendrecv, and behind a polling loop" {
    for mode in many exchange poll; do
        hangs "$mode" "rank 0: waiting, directly or through others, for rank 2"
        cancel_and_finish
        holds '.waited_for == [2]' "tau-$JOB.0/summary.json"
    done
    grep -E "rank 0: (polling with|in) MPI_Test" status.out
}

@test "MPI_Finalize waits for the rank that has not called it" {
    # Open MPI gives up on its fence after a while, so some ranks may be past it.
    hangs finalize "waiting, directly or through others, for rank 1"
    grep -F ": in MPI_Finalize at main (hang.c:" status.out
}

@test "a run of taut run is found by its directory" {
    submit -N1 -n4 <<<"taut run -o results -- mpirun -n 4 $PROGRAMS/hang collective"
    wait_until 40 has_hung "for rank 2"
    as_user srun --jobid="$JOB" --overlap -n1 taut status results >by-directory.out
    grep -F "for rank 2" by-directory.out
}

@test "a job that is not running, not measured or no job at all is refused with the cause" {
    run -1 as_user taut status 999999
    [[ $output == *"job 999999 is not running"* ]]
    run -1 as_user taut status 'no such'
    [[ $output == *"neither a job's number nor a results directory"* ]]
    submit <<<"touch started; exec tail -f /dev/null"
    wait_until 30 test -e started
    run -1 as_user taut status "$JOB"
    [[ $output == *"nothing of yours is being measured"* ]]
}
