#!/usr/bin/env bats
# Endings that take a minute to come: the time limit, and the loss of a node.

load outcomes
load slow_jobs

setup_file() {
    begin_slow_jobs
    await_slow_jobs
}

setup() {
    enter_work
    cat "$SLOW/log"
}

@test "the time limit, with srun left alone and with srun killed" {
    for job in limit killed; do
        grep -q 'DUE TO TIME LIMIT' "$SLOW/$job/job.out"
        summary_is "$SLOW/$job"/tau-*.0 partial 2
        has_every_send "$SLOW/$job"/tau-*.0 2
        says "$SLOW/$job"/tau-*.0 'ranks? 0.*: killed by signal'
    done
    [[ $(<"$SLOW/states") == idle && ! -s $SLOW/left ]]
}

@test "a lost node keeps its once-a-minute profile, and its ranks are named as short" {
    summary_is "$SLOW"/lost/tau-*.0 partial 2
    calls_are "$SLOW"/lost/tau-*.0 MPI_Send '20000 20000'
    says "$SLOW"/lost/tau-*.0 'rank 0: killed by signal'
    says "$SLOW"/lost/tau-*.0 'rank 1: the record stops short, since n3 did not save its end'
}

@test "when the batch host is lost, the other node rescues the results" {
    cd "$SLOW"/hostless/tau-*.0
    summary_is . partial 2
    [[ -e record/n5.taut && ! -e record/n4.taut ]]
}
