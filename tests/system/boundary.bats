#!/usr/bin/env bats
# The plugin's guards: what a job's user does gains nothing from root and drains no node.
# shellcheck disable=SC2016,SC2154 # scripts are expanded in the job; `run` sets stderr

load helpers

EPILOG=$PREFIX/libexec/taut/epilog

setup() {
    enter_work
    # What only the administrator may change.
    GUARDED=$CLUSTER/guarded
    install -d -m 755 "$GUARDED"
    echo untouched >"$GUARDED/file"
}

teardown() {
    end_jobs
    cluster_plugin_options
    [[ ! -e $EPILOG.real ]] || mv "$EPILOG.real" "$EPILOG"
    rm -r "$GUARDED"
}

guarded_is_untouched() {
    [[ $(ls -A "$GUARDED") == file && $(<"$GUARDED/file") == untouched ]] &&
        [[ $(stat -c %u:%a "$GUARDED") == "$EUID:755" ]]
}

# before_phases PATTERN COMMANDS: has the epilog run shell COMMANDS first in the matching phases.
before_phases() {
    mv "$EPILOG" "$EPILOG.real"
    printf '#!/bin/sh\ncase $1 in %s) %s ;; esac\nexec "$0.real" "$@"\n' "$1" "$2" >"$EPILOG"
    chmod 755 "$EPILOG"
}

@test "the plugin needs only libc and what spank.h declares, and exports only what Slurm looks for" {
    plugin=$PREFIX/lib/slurm/taut.so
    run ! grep -Ev '^lib(c|pthread)\.so' <(objdump -p "$plugin" | awk '$1 == "NEEDED" {print $2}')
    declared=$(cc -E ${TAUT_SLURM:+-isystem "$TAUT_SLURM/include"} -include slurm/spank.h -x c /dev/null)
    needed=$(nm -D --undefined-only "$plugin" | awk '$1 == "U" && $2 !~ /@GLIBC/ {print $2}')
    [[ $needed == *spank_get_item* ]]
    for symbol in $needed; do grep -qw "$symbol" <<<"$declared"; done
    run -0 nm -D --defined-only --format=just-symbols "$plugin"
    run ! grep -Ev '^(plugin_(name|type|version)|spank_plugin_version|slurm_spank_.*)$' <<<"$output"
}

@test "root's helpers are the user for good, with a fixed environment and nothing of root's open" {
    needs_root
    before_phases 'node|rescue' "exec 9>$WORK/\$1.txt
        cat /proc/self/status /proc/self/limits /proc/self/oom_score_adj >&9
        tr '\\0' '\\n' </proc/self/environ >$WORK/\$1.env
        ls /proc/self/fd >$WORK/\$1.fds 9>&-"
    as_user SECRET=1 sg project 'srun --tau=env.FROM_TEMPLATE=1 uname'
    wait_for_jobs
    for phase in node rescue; do
        grep -Pqx 'Uid:(\t4242){4}' $phase.txt
        grep -Pqx 'Gid:(\t4243){4}' $phase.txt # the job's group, which need not be the first
        grep -Pqx 'Groups:\t4242 4243 ?' $phase.txt
        grep -Pqx 'CapPrm:\t0000001000000000' $phase.txt # CAP_BLOCK_SUSPEND
        grep -Pqx 'NoNewPrivs:\t1' $phase.txt
        grep -Pq 'Max data size +4294967296 +4294967296' $phase.txt
        grep -qx 1000 $phase.txt
        [[ $(<$phase.env) == PATH=/usr/bin:/bin ]]
        [[ $(xargs <$phase.fds) == "0 1 2 3" ]] # the last is the listing's own
    done
}

@test "the user cannot look into a helper, and nothing that it starts outlives it" {
    needs_root
    as_user mkfifo go
    before_phases 'node|rescue' "setsid tail -f $WORK/go >/dev/null 2>&1 &
        read -r pid _ </proc/self/stat && echo \$pid >$WORK/\$1.pid
        until [ -e $WORK/\$1.seen ]; do sleep 0.05; done"
    submit -w n1 <<<'srun --tau uname'
    for phase in node rescue; do
        wait_until 30 test -s $phase.pid
        wait_until 30 on_node n1 pgrep -fx "tail -f $WORK/go"
        [[ $(on_node n1 ps -o user= "$(<$phase.pid)") == demo ]]
        # The kernel makes the same check for this file as for ptrace.
        run ! cluster_as demo n1 / sh -c ": </proc/$(<$phase.pid)/mem"
        [[ $output == *"Permission denied"* ]]
        touch $phase.seen
    done
    nodes_are_clean
    wait_until 10 eval '! on_node n1 pgrep -fx "tail -f $WORK/go"'
    summary_is "tau-$JOB.0" complete 1
}

@test "a user whom the node's name service forgets with the job is still rescued" {
    needs_root
    cluster_plugin_options login_finish=off
    as_user mkfifo go
    as_user srun --tau -w n1 wc go &
    wait_until 30 on_node n1 pgrep -x wc
    # Slurm itself must still find root.
    grep -v "^$CLUSTER_USER:" "$CLUSTER/etc/passwd" >"$CLUSTER/etc/passwd.forgetful"
    on_node n1 mount --bind "$CLUSTER/etc/passwd.forgetful" /etc/passwd
    as_user sh -c ': >go'
    wait $! && wait_for_jobs || true
    on_node n1 umount /etc/passwd
    summary_is tau-*.0 complete 1
}

@test "links planted in the results directory gain nothing" {
    needs_root
    cluster_plugin_options finish_timeout=3 rescue_timeout=3 # a node is waited for in vain
    as_user srun --tau -N2 sh -c '
        cd "$TAUT_DIR"
        for name in summary.txt summary.json trace.pftrace rescue-failed.txt \
            record/n1.taut record/n2.taut record/inputs; do ln -sfn "$0/file" $name; done' "$GUARDED"
    as_user srun --tau sh -c 'ln -sfn "$0/file" "$TAUT_DIR/record/$(hostname).raw"' "$GUARDED"
    as_user srun --tau sh -c 'mv "$TAUT_DIR" moved && ln -s "$0" "$TAUT_DIR"' "$GUARDED"
    nodes_are_clean
    guarded_is_untouched
    [[ -z $(find . -user root) ]]
}

@test "links planted in the live directory are not followed when it is swept" {
    as_user mkdir own
    as_user touch own/file
    as_user srun --tau -N2 sh -c '
        for name in thread-1 node saved packed; do ln -sfn "$0/file" "$TAUT_LIVE/$name"; done
        ln -s "$0" "$TAUT_LIVE/guarded"
        ln -s "$0" "$TAUT_LIVE/../guarded"
        ln -s "$PWD/own" "$TAUT_LIVE/../own"' "$GUARDED"
    nodes_are_clean
    guarded_is_untouched
    [[ -e own/file ]]
}

@test "a job cannot replace its live directory, or fill the node with it" {
    needs_root
    cluster_plugin_options live_mib=2
    run -0 as_user srun --tau sh -c '
        exec 2>&1
        job=${TAUT_LIVE%/*}
        mv "$job" "$job.moved" || echo cannot move
        ln -s / /run/taut/999999 || ln -s / "${job%/*}/link" || echo cannot plant
        head -c 3M /dev/zero >"$job/big" || echo cannot fill'
    [[ $output == *"cannot move"*"cannot plant"*"No space left"*"cannot fill"* ]]
    nodes_are_clean
}

# With fusermount a user can mount on any directory of their own.
@test "what is mounted on the user's live directory goes with it" {
    needs_root
    as_user mkfifo go
    submit -w n1 <<<'srun --tau uname; wc go'
    wait_until 30 on_node n1 pgrep -x wc
    own=$(on_node n1 find /run/taut -user demo -prune)
    [[ $own == "/run/taut/$JOB/live" ]]
    for _ in 1 2; do on_node n1 mount -t tmpfs -o uid=4242 covering "$own"; done
    as_user sh -c ': >go'
    nodes_are_clean
    run -1 on_node n1 grep -w covering /proc/mounts
}

@test "a live_dir that users may write to is not used, nor is anything in it removed" {
    cluster_plugin_options live_dir=/var/tmp
    run -0 as_user srun --tau -w n1 sh -c 'mkdir /var/tmp/$SLURM_JOB_ID; echo "ran $LD_PRELOAD."'
    [[ $output == *"ran ."* && $output == *"runs unmeasured"*live_dir* ]]
    wait_for_jobs
    job=$(echo tau-*.0)
    job=${job#tau-}
    on_node n1 rmdir "/var/tmp/${job%.0}"
}

@test "nor is one that users could rename" {
    needs_root
    cluster_plugin_options live_dir="$WORK/live"
    run -0 as_user srun --tau uname
    [[ $output == *"runs unmeasured"*"a directory above it"* && ! -e live ]]
}

@test "forged option variables gain nothing" {
    needs_root
    long=$(printf '%%n%.0s' {1..20000})
    for value in "$GUARDED/file" "output=$GUARDED" "$long"; do
        run -0 as_user _SLURM_SPANK_OPTION_taut_tau="$value" srun --quiet -N2 echo ran
        [[ $output == $'ran\nran' ]]
    done
    # --export is applied after the plugin's part in srun, so these reach the nodes as they are.
    for dir in "$GUARDED" "/$long"; do
        forged=SLURM_TAU_DIR=$dir,SLURM_TAU_SETTINGS='env.=%;env.A;%',SLURM_TAU_CLOCK=0:x
        run -0 --separate-stderr as_user srun -N2 --export="ALL,$forged" echo ran
        [[ $output == $'ran\nran' && $stderr == *"taut: cannot write"* ]]
    done
    run -0 as_user SLURM_TAU_SPEC= SLURM_TAU_SETTINGS="output=$GUARDED" srun --tau echo ran
    [[ $output == *"runs unmeasured"*"Permission denied"* ]]
    nodes_are_clean
    guarded_is_untouched
}

@test "a stopped node phase is killed at the deadline, and the rescue makes up for it" {
    cluster_plugin_options timeout=1 finish_timeout=3
    before_phases node 'kill -STOP $$'
    run -0 as_user srun --tau -N2 "$PROGRAMS/imbalanced"
    [[ $output == *"the node phase was ended at the site's limit of 1 s"* ]]
    nodes_are_clean
    summary_is tau-*.0 complete 2
    run ! on_node n1 pgrep -f libexec/taut/epilog
}

@test "a rescue waits for a node phase that is still at work" {
    as_user mkfifo go
    # In place of a slow node phase, a process outside the job holds its lock.
    submit -w n1 <<<'srun --tau uname; wc go'
    wait_until 30 on_node n1 pgrep -x wc
    on_node n1 flock --shared "/run/taut/$JOB/live" sh -c ": >$WORK/go; until [ -e $WORK/seen ]; do sleep 0.05; done" &
    wait_until 30 on_node n1 grep -e '-> FLOCK' /proc/locks || status=$?
    touch seen
    wait $!
    ((${status:-0} == 0))
    nodes_are_clean
}

@test "a stopped rescue holds the node only until the deadline" {
    cluster_plugin_options rescue_timeout=1
    before_phases rescue 'kill -STOP $$'
    as_user srun --tau -N2 uname
    TIME_LIMIT=10 nodes_are_clean
    grep -q "the rescue phase was ended at the site's limit of 1 s" "$CLUSTER/log/slurmd-n1.log"
    run ! on_node n1 pgrep -f libexec/taut/epilog
}

@test "a second user on the node can neither see nor disturb a job's live files" {
    needs_root
    as_user mkfifo go
    submit -w n1 <<<'srun --tau wc go'
    wait_until 30 on_node n1 pgrep -x wc
    run ! cluster_as other n1 / ls "/run/taut/$JOB/live"
    [[ $output == *"Permission denied"* ]]
    run ! cluster_as other n1 / mkdir "/run/taut/$((JOB + 1))"
    [[ $output == *"Permission denied"* ]]
    # The other user's own job shares the node, and names the first one's directories.
    run -0 cluster_as other head /var/tmp srun -w n1 --export="ALL,SLURM_TAU_DIR=$WORK/tau-$JOB.0,\
SLURM_TAU_SETTINGS=trace=1,TAUT_LIVE=/run/taut/$JOB/live/$JOB.0" uname
    [[ $output == *"Permission denied"* ]]
    as_user sh -c ': >go'
    nodes_are_clean
    summary_is "tau-$JOB.0" complete 1
    [[ -z $(find . ! -uid 4242) ]]
}
