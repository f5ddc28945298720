#!/usr/bin/env bats
# Every way of starting a program gives its ranks, or says why it cannot.
# shellcheck disable=SC2016,SC2154 # scripts are expanded in the job; `run` sets stderr

load outcomes

@test "an array of concurrent steps, one element requeued, gives ten results" {
    submit --tau --array=1-4 --requeue --output='%a.out' -n2 <<'END'
srun --exact -n1 uname &
srun --exact -n1 uname &
wait
[[ $SLURM_ARRAY_TASK_ID != 2 || -e again ]] && exit
echo "$SLURM_JOB_ID" >again && scontrol requeuehold "$SLURM_JOB_ID" && exec tail -f /dev/null
END
    is_held() { [[ $(on_node head squeue -h -o %T) == PENDING && -s again ]]; }
    wait_until 30 is_held
    # slurmd refuses a job that is started again within the second in which it was ended.
    wait_until 5 eval "((EPOCHSECONDS > $EPOCHSECONDS))"
    on_node head scontrol update job="$(<again)" starttime=now
    on_node head scontrol release "$(<again)"
    nodes_are_clean
    [[ $(jq -r .status tau-*/summary.json | uniq -c | xargs) == "10 complete" && -d tau-$(<again).0-2 ]]
}

@test "--export=NONE and --chdir" {
    as_user mkdir elsewhere
    as_user srun --tau --export=NONE --chdir=elsewhere -N2 "$DOOMED" finish
    summary_is tau-*.0 complete 2
    has_every_send tau-*.0 2
}

@test "--multi-prog: a rank without LD_PRELOAD holds up no other, and is named" {
    printf '%s\n' "0,2 $DOOMED finish" "1 env -u LD_PRELOAD $DOOMED finish" >programs
    as_user srun --tau -N2 -n3 --multi-prog programs
    summary_is tau-*.0 partial 3
    has_every_send tau-*.0 2
    says tau-*.0 'rank 1: not measured: env ran a program that did not load Taut'
}

@test "eight ranks on two nodes, whose pids may clash, are one timeline" {
    as_user srun --tau=formats=paje -N2 -n8 "$DOOMED" finish 10
    summary_is tau-*.0 complete 8
    [[ $(grep -o 'rank-[0-9]*' tau-*.0/trace.paje | sort -u | wc -l) == 8 ]]
}

@test "a program without MPI has a rank for each task" {
    as_user srun --tau -N2 python3 -c pass
    summary_is tau-*.0 complete 2
    calls_are tau-*.0 '(application)' '1 1'
    says tau-*.0 'no call of MPI_Init was seen'
}

@test "a step that is only a shell or a utility is complete, and says so" {
    as_user srun --tau=output=cat -N2 cat /dev/null
    summary_is cat/* complete 2
    says cat/* 'ranks 0-1: only cat was seen'
    run -3 as_user taut run -o shell -- sh -c 'exit 3'
    summary_is shell complete 1
    says shell 'rank 0: exited with status 3'
}

@test "a wrapper's helpers, killed or left behind, are no ranks and spoil no result" {
    script wrapper <<'END'
tail -f /dev/null &
killed=$!
tail -f /dev/null >/dev/null 2>&1 &
until (($(pgrep -cx -P $$ tail) == 2)); do :; done
"$@" | tee /dev/null
kill "$killed"
wait "$killed"
exit 0
END
    as_user srun --tau=output=mpi -N2 ./wrapper "$DOOMED" finish
    summary_is mpi/* complete 2
    calls_are mpi/* '(application)' '1 1'
    [[ $(jq -c .remarks mpi/*/summary.json) == '[]' ]]
    as_user srun --tau=output=serial -N2 ./wrapper uname
    summary_is serial/* complete 2
    nodes_are_clean
}

# leaves_behind COMMAND...: runs a script whose children outlive it. Once COMMAND has ended, they
# start a thread and a program, and end, one of them with its descriptors closed.
leaves_behind() {
    local files go

    rm -rf results ended
    as_user mkfifo ready go
    script wrapper <<'END'
linger() {
    python3 -S -c "import os, threading
os.closerange(3, 1024)
open('ready', 'wb', 0).write(b'.')
open('go', 'rb', 0).read(1)
$1"
}
exec 4>alive
flock 4
(
    linger 'threading.Thread().start()' &
    linger ''
    wait
    uname
    touch ended
) </dev/null >/dev/null 2>lingering.err &
exec 3<>ready
read -r -N2 <&3
END
    as_user "$@" ./wrapper
    files=$(find results | sort)
    exec {go}<>go
    printf .. >&"$go"
    flock -w 30 alive test -e ended
    exec {go}>&-
    rm ready go
    [[ ! -s lingering.err ]] || { cat lingering.err && return 1; }
    diff <(echo "$files") <(find results | sort)
}

@test "what a step leaves running changes no result and leaves no file, whatever it does later" {
    leaves_behind taut run -o results --
    summary_is results complete 1
    leaves_behind taut run --no-finish -o results --
    as_user taut finish results
    summary_is results complete 1
    [[ -z $(on_node head find /dev/shm -name 'taut-*') ]]
    # With cgroups, Slurm lets no process outlive a step for long.
    [[ ${TAUT_PROCTRACK-} != cgroup ]] || return 0
    leaves_behind srun --tau=output=results
    summary_is results/* complete 1
    nodes_are_clean
}

@test "system, popen and pipelines work, and their shells are not counted" {
    run -0 --separate-stderr as_user srun --tau=mpi_queries=true "$PROGRAMS/workers" shells
    [[ $output == $'system\npopen' ]]
    summary_is tau-*.0 complete 1
    calls_are tau-*.0 '(application)' 1
}

@test "workers that are forked, spawned or replaced are processes of their task's rank" {
    as_user srun --tau=mpi_queries=true,output=calls -N2 "$PROGRAMS/workers" pool
    summary_is calls/* complete 2
    calls_are calls/* MPI_Initialized '5 5 6 4 4 4 5 5 6 4 4 4'
    for method in fork spawn; do
        as_user srun --tau=output=$method python3 -c "import multiprocessing as m
pool = m.get_context('$method').Pool(4)
pool.map(abs, range(16)); pool.close(); pool.join()"
        summary_is $method/* complete 1
        (($(as_user taut report --csv $method/* | grep -c '^0,.*(application)') >= 5))
    done
}

@test "thousands of threads and children are all counted, with 64 descriptors and in one file" {
    as_user srun --tau=profile,mpi_queries=true sh -c 'ulimit -n 64; exec "$0" crowd' "$PROGRAMS/workers"
    summary_is tau-*.0 complete 1
    [[ $(jq '.regions[] | select(.region == "MPI_Initialized").calls' tau-*.0/summary.json) == 11512 ]]
    [[ $(find tau-*.0/record -name 'n[12]*' | wc -l) == 1 ]]
}

@test "a program that takes over every descriptor gets none of the trace, which goes on" {
    as_user srun --tau=mpi_queries=true "$PROGRAMS/workers" descriptors
    [[ -e own && ! -s own ]]
    summary_is tau-*.0 complete 1
    (($(jq .trace.calls tau-*.0/summary.json) >= 100000))
}

@test "a static program runs, and is named as static" {
    cc -static -o static -x c - <<<'int puts(const char *); int main(void) { return !puts("ran"); }'
    script wrapper <<<'./static; true'
    run -0 --separate-stderr as_user srun --tau=output=direct -N2 ./static
    [[ $output == $'ran\nran' && $stderr == *"ranks 0-1: not measured: "*"static is linked statically"* ]]
    as_user srun --tau=output=wrapped ./wrapper
    as_user taut run -o run -- ./static
    batch --tau=output=batch <<<'mpirun -n 1 ./static'
    for results in wrapped/* run batch/*; do
        summary_is "$results" partial 1
        says "$results" 'rank 0: not measured: .*static is linked statically'
    done
}

@test "a program with only its MPI static runs, and is told so" {
    read -ra libraries < <(pkg-config --libs mpich | sed 's/-lmpich /-l:libmpich.a /')
    # shellcheck disable=SC2046
    cc -o doomed $(pkg-config --cflags mpich) "$CHECKOUT/tests/system/programs/doomed.c" \
        "${libraries[@]}" -lm
    as_user UCX_TLS=self,posix,sysv srun --tau --mpi=pmi2 -N1 -n2 ./doomed finish
    summary_is tau-*.0 partial 2
    says tau-*.0 'ranks 0-1: MPI calls not measured: .*doomed has its MPI library linked statically'
}

# in_container [DIRECTORY]...: runs `doomed` in a root that has the system and the DIRECTORYs.
in_container() {
    as_user unshare --map-current-user true || skip "needs unprivileged user namespaces"
    script enter <<'END'
set -e
mount -t tmpfs tmpfs root
for path in /usr /etc /dev /proc /sys /var/tmp "${@:2}"; do
    mkdir -p "root$path" && mount --rbind "$path" "root$path"
done
for path in /bin /lib /lib64; do ln -s "usr$path" "root$path"; done
exec chroot root "$1" finish
END
    as_user mkdir root
    run -0 as_user srun --tau -N2 unshare --map-current-user --keep-caps --mount ./enter "$DOOMED" \
        "$PROGRAMS" "$CLUSTER/spool" "$@"
}

@test "in a container without the installation the program runs, and the report says why it is empty" {
    in_container
    summary_is tau-*.0 partial 2
    says tau-*.0 "ranks 0-1: not measured: the root that chroot entered lacks Taut's installation"
}

@test "in a container with the installation, the results and the live directory, it is measured" {
    in_container "$PREFIX" "$WORK" /run/taut
    summary_is tau-*.0 complete 2
    has_every_send tau-*.0 2
    nodes_are_clean
}

@test "so it is under bubblewrap, with process ids of its own and the installation read-only" {
    as_user bwrap --ro-bind / / true || skip "needs bubblewrap and unprivileged user namespaces"
    script enter <<END
exec bwrap --unshare-pid --ro-bind /usr /usr --ro-bind /etc /etc --proc /proc --dev /dev \\
    --symlink usr/lib /lib --symlink usr/lib64 /lib64 --ro-bind "$PROGRAMS" "$PROGRAMS" \\
    --ro-bind "$PREFIX/lib/taut" "$PREFIX/lib/taut" --bind "\$TAUT_DIR" "\$TAUT_DIR" \\
    --bind /run/taut /run/taut --ro-bind /sys /sys --bind /var/tmp /var/tmp \\
    --bind "$CLUSTER/spool" "$CLUSTER/spool" "\$@"
END
    as_user OMPI_MCA_btl=self,tcp srun --tau -N2 -n4 ./enter "$DOOMED" finish
    summary_is tau-*.0 complete 4
    has_every_send tau-*.0 4
    nodes_are_clean
}

# launcher_is_measured MPI NODES: with the plugin and without it, to a good end on NODES nodes, and
# with a crash on a second node.
launcher_is_measured() {
    with_mpi "$1"
    batch --tau -N"$2" -n4 <<<"env ${MPI_VARIABLES[*]} $MPIRUN -n 4 ./doomed finish"
    [[ $(echo tau-*) == "tau-$JOB.batch" ]]
    summary_is "tau-$JOB.batch" complete 4
    has_every_send "tau-$JOB.batch" 4
    batch --tau -N2 <<<"env ${MPI_VARIABLES[*]} $MPIRUN -n 2 ./doomed segv"
    has_every_send "tau-$JOB.batch" 2
    says "tau-$JOB.batch" 'rank 1: killed by signal 11'
    run -1 grep damaged "tau-$JOB.batch/summary.txt"
    cluster_plugin_remove
    as_user "${MPI_VARIABLES[@]}" taut run -o local -- "$MPIRUN" -n 2 ./doomed finish
    summary_is local complete 2
    batch -N2 -n2 <<<"env ${MPI_VARIABLES[*]} taut run -o crash -- $MPIRUN -n 2 ./doomed segv"
    summary_is crash partial 2
    has_every_send crash 2
    says crash 'rank 1: killed by signal 11'
    nodes_are_clean
}

@test "Open MPI 5's mpirun" {
    launcher_is_measured openmpi5 2
}

@test "MPICH's mpirun" {
    launcher_is_measured mpich 1 # between nodes its MPI_Finalize may hang, with or without Taut
}

@test "without the plugin: several steps, --export=NONE and the user's prolog, with clocks probed" {
    cluster_plugin_remove
    script prolog <<<'echo "$*" >>prolog.log'
    batch -N2 <<END
export SLURM_PROLOG=$WORK/prolog
taut run -o one -- srun --export=NONE $DOOMED finish
SLURM_EXPORT_ENV=NONE taut run -o two -- bash -c 'srun $DOOMED finish <&-; srun $DOOMED finish 7'
END
    summary_is one complete 2
    has_every_send one 2
    [[ $(jq -c '.nodes | map(.clock_probed)' one/summary.json) == '[true,true]' ]]
    summary_is two complete 2
    calls_are two MPI_Send '20000 7 20000 7'
    [[ $(grep -c "doomed finish" prolog.log) == 3 ]]
    nodes_are_clean
}

@test "without the plugin: a heterogeneous step" {
    cluster_plugin_remove
    heterogeneous taut run -o results -- \
        srun -n1 -w n1 "$DOOMED" finish : -n2 -w n2 "$DOOMED" finish
    summary_is results complete 3
    has_every_send results 3
    nodes_are_clean
}

@test "a plugin built for another Slurm release costs --tau and nothing else" {
    printf '%s\n' 'const char plugin_name[] = "taut", plugin_type[] = "spank";' \
        'const unsigned plugin_version = 0x110200;' | cc -shared -fPIC -o stale.so -x c -
    sed -i "s|$PREFIX/lib/slurm/taut.so|$WORK/stale.so|" "$CLUSTER/etc/plugstack.conf"
    run ! as_user srun --tau true
    [[ $output == *[Ii]ncompatible* ]]
    as_user taut run -o results -- srun -N2 "$DOOMED" finish
    summary_is results complete 2
    nodes_are_clean
}

@test "a batch script that runs nothing measurable says so" {
    run -0 batch --tau <<<"/bin/true"
    [[ $output == "taut: this job has no results in "*"start it with srun" ]]
}

@test "a task's time covers all the programs of its script" {
    as_user srun --tau bash -c 'for i in {1..200}; do /usr/bin/basename x; done >/dev/null'
    jq -e '.regions[0].mean_s > .elapsed_s / 2' tau-*.0/summary.json
}

@test "taut run inside the tasks of one srun advises the other order" {
    run -0 as_user srun -n2 taut run -- true
    [[ $output == *'taut run -- srun ...'* ]]
}
