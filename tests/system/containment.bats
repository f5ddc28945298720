#!/usr/bin/env bats
# A cluster set up as sites do: each job has a /tmp of its own, and is tracked by a cgroup where the
# machine allows.
# shellcheck disable=SC2016 # scripts are expanded in the job

load outcomes

setup_file() {
    local prefix=$PREFIX

    needs_root
    export TAUT_NAMESPACE=${TAUT_NAMESPACE:-tmpfs}
    # The harder case, where Slurm has it: no plugin's job epilog is run.
    (($(cluster_slurm_release) < 2405)) || export TAUT_PROLOG_FLAGS=${TAUT_PROLOG_FLAGS:-RunInJob}
    ! cluster_own_cgroup || export TAUT_PROCTRACK=cgroup
    cluster_create
    cluster_install "$prefix"
    install -m 755 "$PROGRAMS/doomed" "$CLUSTER"
    export PREFIX=$CLUSTER/prefix PROGRAMS=$CLUSTER
    cluster_start 2
}

teardown_file() {
    ((EUID != 0)) || cluster_remove
}

@test "the steps of a job with a private /tmp are measured" {
    batch -N2 -n4 <<END
ls -A /tmp >tmp.txt
srun --tau $DOOMED finish && srun --tau $DOOMED finish
END
    [[ ! -s tmp.txt ]]
    for step in 0 1; do
        summary_is "tau-$JOB.$step" complete 4
        has_every_send "tau-$JOB.$step" 4
    done
    nodes_are_clean
}

@test "its live files are rescued when srun and the node phases are gone" {
    epilog=$PREFIX/libexec/taut/epilog
    sed -i '1a [ "$1" != node ] || exit' "$epilog"
    submit -N2 -n4 --no-requeue <<<"srun --tau $DOOMED hang & wait"
    wait_until 30 test -e ready
    on_node n1 kill -KILL "$(on_node n1 pgrep -ox srun)"
    nodes_are_clean
    sed -i 2d "$epilog"
    summary_is "tau-$JOB.0" partial 4
    has_every_send "tau-$JOB.0" 4
}

@test "a step that begins after the extern step has done the epilog leaves no mount" {
    [[ ${TAUT_PROLOG_FLAGS-} == *RunInJob* && $TAUT_NAMESPACE == tmpfs ]] ||
        skip "needs PrologFlags=RunInJob, of Slurm 24.05"
    cc -shared -fPIC -I"${TAUT_SLURM:-/usr}/include" -o "$CLUSTER/late.so" \
        "$CHECKOUT/tests/system/programs/plugin/late.c"
    chmod 755 "$CLUSTER/late.so"
    echo "required $CLUSTER/late.so $WORK/waiting $WORK/over" >>"$CLUSTER/etc/plugstack.conf"
    submit -N1 <<<"srun --tau sleep 100"
    wait_until 30 test -e waiting
    # Slurm itself would end the extern step after waiting four minutes for ours.
    on_node head scancel "$JOB.$((0xfffffffc))"
    wait_until 30 test -e over
    as_user scancel "$JOB"
    nodes_are_clean
    cluster_plugin_options
}
