#!/usr/bin/env bats
# scripts/sandbox and scripts/demo, each with a cluster of its own.
# shellcheck disable=SC2016 # scripts are expanded in the sandbox

load helpers

# An ordinary user may not be able to read the checkout, so the scripts are copied.
setup() {
    enter_work
    env -C "$CHECKOUT" cp -r --parents scripts site tests/system/programs "$WORK"
    chmod -R a+rwX "$WORK"
    ORDINARY=()
    # Not "nobody", whom Slurm 26.05 refuses as its SlurmUser.
    ((EUID != 0)) || ORDINARY=(setpriv --reuid daemon --regid daemon --clear-groups)
}

needs_user_namespaces() {
    unset TAUT_PROCTRACK TAUT_NAMESPACE # they need root
    "${ORDINARY[@]}" unshare --user true || skip "this system forbids user namespaces"
}

# is_gone SLURM_CONF: neither the cluster's files nor any of its processes are left.
is_gone() {
    [[ $1 == /*/taut-sandbox.*/etc/slurm.conf && ! -e ${1%/etc/*} ]] &&
        ! grep -qsaF "SLURM_CONF=$1" /proc/[0-9]*/environ
}

@test "the command runs unprivileged on the nodes asked for, and its status is returned" {
    run -3 scripts/sandbox --nodes 3 --prefix "$PREFIX" -- \
        sh -c 'echo "$SLURM_CONF"; id -u; srun -N3 hostname | sort | xargs; touch here; exit 3'
    [[ ${lines[1]} != 0 && ${lines[2]} == "n1 n2 n3" && -e here ]]
    is_gone "${lines[0]}"
}

@test "an ordinary user's sandbox measures a job and sweeps its nodes" {
    needs_user_namespaces
    run -0 "${ORDINARY[@]}" scripts/sandbox --prefix "$PREFIX" -- bash -c '
        source scripts/lib/wait.sh
        echo "$SLURM_CONF"
        srun --tau -N2 "$0" || exit
        is_swept() { [[ $(srun -N2 ls /run/taut; echo "$?") == 0 ]]; }
        wait_until 10 is_swept' "$PROGRAMS/imbalanced"
    summary_is tau-1.0 complete 2
    is_gone "${lines[0]}"
}

@test "without a command there is a shell" {
    run -4 scripts/sandbox --prefix "$PREFIX" <<<'hostname; exit 4'
    [[ ${lines[-1]} == head ]]
}

@test "nothing is left after Ctrl-C or SIGTERM" {
    for signal in INT TERM; do
        rm -f conf
        env --default-signal setsid scripts/sandbox --prefix "$PREFIX" -- \
            srun sh -c 'echo "$SLURM_CONF" >conf; exec tail -f conf' >/dev/null 2>&1 3>&- &
        wait_until 30 test -s conf
        # A terminal signals the whole group, and a supervisor the one process.
        if [[ $signal == INT ]]; then kill -INT -- -$!; else kill -TERM $!; fi
        wait $! || true
        is_gone "$(<conf)"
    done
}

@test "bad arguments are refused with their cause" {
    run -2 scripts/sandbox --nodes none
    [[ $output == *"--nodes takes a number"* ]]
    run -2 scripts/sandbox --proctrack pgid
    [[ $output == *"--proctrack takes linuxproc or cgroup"* ]]
    run -1 scripts/sandbox --prefix "$PREFIX" --slurm "$WORK"
    [[ $output == *"holds no installation of Slurm"* ]]
    run -1 scripts/sandbox --prefix "$WORK"
    [[ $output == *"holds no installation of Taut"* ]]
}

@test "the demo keeps its results and prints their summary" {
    run -0 scripts/demo --prefix "$PREFIX" kept
    [[ $output == *"module load taut"*MPI_Allreduce*"$WORK/kept/tau-1.0/trace.pftrace"* ]]
    summary_is kept/tau-1.0 complete 4
}

@test "the demo works for an ordinary user" {
    needs_user_namespaces
    run -0 "${ORDINARY[@]}" scripts/demo --prefix "$PREFIX" kept
    summary_is kept/tau-1.0 complete 4
}
