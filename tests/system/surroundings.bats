#!/usr/bin/env bats
# In bad surroundings the job runs unharmed, what can be read is used, and one message says why.
# shellcheck disable=SC2016,SC2154 # scripts are expanded in the job; `run` sets stderr

load outcomes

SMALL=$CLUSTER/small

teardown() {
    end_jobs
    cluster_plugin_options
    on_node head find "$SMALL" -mindepth 1 -delete
}

# said_once CAUSE [TEXT]: by default on the stderr of the latest `run`.
said_once() {
    local text=${2-$stderr}

    [[ $(grep -c "$1" <<<"$text") == 1 ]] || { echo "$text" && return 1; }
}

# Only the cluster sees SMALL.
fetch_results() {
    as_user sh -c 'cp -r "$0"/tau-* results' "$SMALL"
}

@test "an output path that cannot be made, under srun, sbatch and salloc" {
    option=--tau=output=/proc/absent
    as_user srun "$option" echo ran &>srun.out
    as_user salloc "$option" srun echo ran &>salloc.out
    batch "$option" <<<'echo ran'
    for file in srun.out salloc.out job.out; do
        said_once 'runs unmeasured: cannot make /proc/absent' "$(<$file)"
        grep -qx ran $file
    done
    nodes_are_clean
}

@test "a results directory that is full from the start" {
    run ! as_user cp /dev/zero "$SMALL/ballast"
    run -0 --separate-stderr as_user srun --tau=output="$SMALL" -N2 -n4 "$DOOMED" finish
    [[ $stderr == *"runs unmeasured"*"No space left on device" && $stderr != *$'\n'* ]]
    [[ $(as_user ls "$SMALL") == ballast ]]
    nodes_are_clean
}

@test "one that fills during the run keeps the whole profile, and the trace so far" {
    run -0 --separate-stderr as_user srun --tau=output="$SMALL" -N2 -n4 "$DOOMED" finish 1000000
    said_once 'n[12] could not write to the results directory: No space left on device'
    fetch_results
    summary_is results partial 4
    calls_are results MPI_Send '1000000 1000000 1000000 1000000'
    as_user taut finish results
    (($(jq .trace.calls results/summary.json) > 100000))
    nodes_are_clean
}

@test "so does one that fills under taut run" {
    run -0 --separate-stderr as_user taut run -e output="$SMALL" -- mpirun -n 2 "$DOOMED" finish 1000000
    said_once 'head could not write to the results directory: No space left on device'
    fetch_results
    calls_are results MPI_Send '1000000 1000000'
    [[ -z $(on_node head find /dev/shm -name 'taut-*') ]]
}

@test "one that tells of its quota only at close, as NFS does, keeps the whole profile too" {
    epilog=$PREFIX/libexec/taut/epilog
    sed -i "1a [ \$1 != node ] || export LD_PRELOAD=$PROGRAMS/liblate_quota.so" "$epilog"
    run as_user srun --tau -N2 -K "$DOOMED" kill 100
    sed -i 2d "$epilog"
    said_once 'could not write to the results directory: Disk quota exceeded' "$output"
    calls_are tau-*.0 MPI_Send '100 100'
}

@test "one that turns read-only during the run is left to taut finish" {
    run -0 --separate-stderr as_user srun --tau -N2 -n4 sh -c \
        '"$0" finish && chmod a-w "$TAUT_DIR" "$TAUT_DIR/record"' "$DOOMED"
    said_once 'Permission denied'
    [[ $stderr == *"taut finish"* ]]
    nodes_are_clean
    chmod -R u+w tau-*.0
    as_user taut finish tau-*.0
    summary_is tau-*.0 complete 4
    has_every_send tau-*.0 4
}

@test "ulimit -f sends the program no signal, and is named" {
    for blocks in 0 16 128; do
        run -0 --separate-stderr as_user srun --tau=mpi_queries=true,output=$blocks -N2 \
            bash -c 'ulimit -f "$1"; exec "$0" descriptors' "$PROGRAMS/workers" $blocks
        said_once 'File too large (see ulimit -f)'
        summary_is $blocks/* partial 2
    done
    calls_are 128/* MPI_Initialized '100000 100000'
    run -0 as_user bash -c 'ulimit -f 0; taut run -- uname 2>&1'
    [[ $output == "taut: the command runs unmeasured: "*$'File too large\nLinux' ]]
    nodes_are_clean
}

@test "a node whose live storage is full is named, though rank 0 is elsewhere" {
    needs_root
    cluster_plugin_options live_mib=1
    batch -N2 -n4 --ntasks-per-node=2 <<END
srun --tau=output=first -N1 -n1 -w n2 env -u LD_PRELOAD \
    sh -c 'cp /dev/zero "\${TAUT_LIVE%/*}/ballast"' &>/dev/null
srun --tau $DOOMED finish && echo ran
END
    grep -qx ran job.out
    said_once 'No space left' "$(<job.out)"
    grep 'n2 could not write to node-local storage: No space left on device' job.out
    summary_is "tau-$JOB.1" partial 4
    has_every_send "tau-$JOB.1" 2
    nodes_are_clean
}

@test "so is one whose /dev/shm is full, without the plugin" {
    run -0 --separate-stderr as_user taut run -o results -- unshare --map-current-user --keep-caps \
        --mount sh -c 'mount -t tmpfs -o size=16k tmpfs /dev/shm && exec "$0" finish' "$DOOMED"
    said_once 'head could not write to node-local storage: No space left on device'
    summary_is results partial 1
}

@test "a missing, a truncated and a damaged node file cost only themselves" {
    as_user srun --tau -N2 -n4 "$DOOMED" finish
    for case in missing truncated damaged; do as_user sh -c 'cp -r tau-*.0 "$0"' $case; done
    rm missing/record/n1.taut
    file=$(echo tau-*.0/record/n2.taut)
    half=$(($(stat -c %s "$file") / 2))
    truncate -s "$half" truncated/record/n2.taut
    printf damage | dd of=damaged/record/n2.taut bs=1 seek="$half" conv=notrunc
    for case in missing truncated damaged; do
        as_user taut finish $case
        summary_is $case partial 4
        (($(jq .trace.calls $case/summary.json) >= 20000))
    done
    says missing 'ranks? 0.*: no record'
    for case in truncated damaged; do says $case '.*(is damaged|n2 did not save its end)'; done
}
