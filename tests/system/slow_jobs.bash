# The jobs of timeouts.bats, which mostly wait: a time limit and a periodic profile each take a
# minute. They pass on a cluster of their own while other tests run, and their results arrive in SLOW.

# lose_node NODE
lose_node() {
    cluster_stop_node "$1"
    on_node head scontrol update node="$1" state=down reason=lost
}

run_slow_jobs() {
    BATS_TEST_DIRNAME=$CHECKOUT/tests/system load outcomes

    local step="srun --tau $DOOMED tick" node

    echo "$BASHPID" >"$SLOW/pid"
    cluster_create
    trap cluster_remove EXIT
    cluster_install "$TAUT_PREFIX"
    cluster_start 5
    cluster_plugin_options finish_timeout=6 rescue_timeout=6
    enter_work
    as_user mkdir limit killed lost hostless
    cd "$WORK/limit" && submit -w n1 -n2 --time=1 <<<"$step"
    cd "$WORK/killed" && submit -w n1 -n2 --time=1 <<<"$(killing_srun "$DOOMED" tick)"
    cd "$WORK/lost" && submit -w n2,n3 --no-requeue <<<"$step"
    cd "$WORK/hostless" && submit -w n4,n5 --no-requeue <<<"$step"
    wait_until 60 test -e ready.0 -a -e ready.1
    lose_node n4
    wait_until 60 eval 'test -s tau-*.0/summary.json'
    cluster_start_node n4
    wait_until 30 on_node n4 pgrep -x slurmd
    on_node head scontrol update node=n4 state=resume || true # it may have come back by itself
    cd "$WORK/lost" || return
    # shellcheck disable=SC2317 # called through eval
    has_profile() { as_user taut report --csv tau-*.0 | grep '^1,0,0,MPI_Send,'; }
    wait_until 120 eval 'sleep 1; has_profile'
    lose_node n3
    wait_for_jobs
    on_node head sinfo -h -n n1,n2,n4,n5 -o %T >"$SLOW/states"
    for node in n1 n2 n5; do on_node $node ls -A /run/taut; done >"$SLOW/left"
    cp -r "$WORK"/* "$SLOW"
}

# Does nothing if they have begun.
begin_slow_jobs() {
    [[ -z ${SLOW-} ]] || return 0
    export SLOW=$CLUSTER/slow
    install -d -m 755 "$SLOW"
    { (run_slow_jobs) || true; touch "$SLOW/done"; } &>"$SLOW/log" 3>&- 4>&- &
}

await_slow_jobs() {
    wait_until 300 test -e "$SLOW/done"
}

# For a run of the tests that is interrupted.
end_slow_jobs() {
    [[ -z ${SLOW-} || -e $SLOW/done ]] || { kill "$(<"$SLOW/pid")" && await_slow_jobs; }
}
