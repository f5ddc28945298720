#!/usr/bin/env bats
# However a step ends, its results appear with every completed call, and say how it ended.
# shellcheck disable=SC2016,SC2154 # scripts are expanded in the job; `run` sets stderr

load outcomes

# was_cut_short DIRECTORY LAST: four ranks of `doomed`, the last of which ended as LAST says.
was_cut_short() {
    summary_is "$1" partial 4
    has_every_send "$1" 4
    says "$1" "rank 3: $2"
    for rank in 0 1 2; do says "$1" "ranks? [0-2,-]*($rank|0-2)[0-2,-]*: .* in MPI_Sendrecv at main"; done
    nodes_are_clean
}

# dies HOW LAST
dies() {
    run ! as_user srun --tau -N2 -n4 --kill-on-bad-exit "$DOOMED" "$1"
    was_cut_short tau-*.0 "$2"
}

@test "a segmentation fault" {
    dies segv 'killed by signal 11 .* outside MPI, before MPI_Finalize'
}

@test "MPI_Abort" {
    dies abort '.* in MPI_Abort at die'
}

@test "_exit" {
    dies _exit 'exited with status 3 outside MPI'
}

@test "SIGKILL" {
    dies kill 'killed by signal 9'
}

@test "a wrapper that hides a crash from Slurm does not hide it from the summary" {
    run as_user srun --tau=output=mpi sh -c '"$0" segv; exit 0' "$DOOMED"
    summary_is mpi/* partial 1
    says mpi/* 'rank 0: killed by signal 11'
    as_user srun --tau=output=serial bash -c 'python3 -c "import os; os.abort()"; exit 0'
    summary_is serial/* partial 1
    says serial/* 'rank 0: killed by signal 6'
}

@test "a wrapper's program that cannot start is not said to be killed" {
    cc -shared -o libgone.so -x c /dev/null
    cc -o broken -x c - -Wl,--no-as-needed -L. -lgone <<<'int main(void) { return 0; }'
    chmod 755 broken && rm libgone.so
    run -127 as_user srun --tau -n1 sh -c 'exec ./broken'
    says tau-*.0 'rank 0: exited with status 127: sh ran a program that could not start'
    run -127 as_user taut run -o results -- mpirun -n 1 sh -c 'exec ./broken'
    summary_is results partial 1
    says results 'rank 0: not seen to end: sh was killed, or ran a program that could not start'
}

@test "a failure inside MPI_Init" {
    run as_user srun --tau sh -c 'OMPI_MCA_pml=absent "$0" finish; exit 0' "$DOOMED"
    summary_is tau-*.0 partial 1
    says tau-*.0 'rank 0: .* in MPI_Init at main'
}

@test "a crash under taut run, alone and under mpirun" {
    run -139 as_user taut run -o alone -- "$DOOMED" segv
    has_every_send alone 1
    says alone 'rank 0: killed by signal 11'
    run -139 as_user taut run -o launched -- mpirun -n 4 "$DOOMED" segv
    was_cut_short launched 'killed by signal 11'
    [[ -z $(on_node head find /dev/shm -name 'taut-*') ]]
}

@test "a crash under mpirun in a measured batch script" {
    batch --tau -N2 -n4 --ntasks-per-node=2 <<<"mpirun $DOOMED segv"
    was_cut_short "tau-$JOB.batch" 'killed by signal 11'
}

# hang <SCRIPT: returns once the script's `doomed hang` does.
hang() {
    submit -N2 -n4 --no-requeue
    wait_until 30 test -e ready
}

@test "scancel of the step" {
    hang <<<"srun --tau $DOOMED hang; cp -r tau-*.0 seen"
    as_user scancel "$JOB.0"
    wait_for_jobs
    was_cut_short seen 'killed by signal'
}

@test "scancel of the job" {
    hang <<<"srun --tau $DOOMED hang"
    as_user scancel "$JOB"
    wait_for_jobs
    was_cut_short "tau-$JOB.0" 'killed by signal'
}

@test "scancel of the job, which kills srun" {
    hang <<<"$(killing_srun "$DOOMED" hang)"
    as_user scancel "$JOB"
    wait_for_jobs
    run -1 grep 'summary in' job.out
    was_cut_short "tau-$JOB.0" 'killed by signal 9'
}

@test "without the plugin: a crash on another node, after which the allocation is gone" {
    cluster_plugin_remove
    run ! as_user taut run -o results -- srun -N2 -n4 --kill-on-bad-exit "$DOOMED" segv
    was_cut_short results killed
}

@test "without the plugin: where srun has a prolog of its own, a step sweeps the nodes" {
    cluster_plugin_remove
    batch -N2 -n4 <<<"taut run -o results -- srun -K --prolog=/bin/true $DOOMED kill"
    was_cut_short results killed
}

@test "without the plugin or a keeper, short ranks are named, and taut finish on their nodes saves them" {
    [[ -z ${TAUT_NAMESPACE-} ]] || skip "a job's private /dev/shm goes with the job"
    cluster_plugin_remove
    run ! as_user taut run -o results -- srun -N2 -n4 -K --prolog=/bin/true "$DOOMED" kill
    says results 'rank.*3: the record stops short, since n2 did not save its end'
    wait_for_jobs
    for node in n1 n2; do as_user srun -w $node taut finish results; done
    was_cut_short results killed
}

@test "without the plugin: what a step starts after a SIGTERM that it survives is measured" {
    cluster_plugin_remove
    as_user mkfifo go
    script wrapper <<END
trap '' TERM
: >waiting
read -r <go
$PROGRAMS/imbalanced
END
    submit -N1 -wn1 <<<"taut run -o results -- srun -n1 ./wrapper"
    wait_until 30 test -e waiting
    as_user scancel --signal=TERM "$JOB"
    wait_until 30 test -e "results/record/n1+$JOB.0.taut" -a ! -e "results/record/n1+$JOB.0.raw"
    as_user sh -c 'echo >go'
    wait_for_jobs
    report_rows --csv | jq -e 'any(.region == "MPI_Finalize")'
}

@test "without the plugin: scancel of the job" {
    cluster_plugin_remove
    as_user taut run -o results -- srun -N2 -n4 "$DOOMED" hang &
    wait_until 30 test -e ready
    as_user scancel --partition=sandbox
    wait $! || true
    was_cut_short results killed
}

@test "without the plugin: scancel of a batch job" {
    cluster_plugin_remove
    hang <<<"taut run -o results -- srun $DOOMED hang"
    as_user scancel "$JOB"
    wait_for_jobs
    as_user taut finish results # Slurm may have killed taut run
    was_cut_short results killed
}

@test "taut finish recovers a taut run that was killed, with srun or mpirun" {
    cluster_plugin_remove
    for launcher in "srun -N2" mpirun; do
        rm -rf ready results
        as_user sh -c 'echo $$ >pid; exec "$@"' - taut run -o results -- sh -c \
            "exec $launcher -n 4 $DOOMED hang" &
        wait_until 30 test -e ready
        on_node head kill -KILL "$(<pid)"
        wait $! || true
        wait_until 30 eval '! on_node head pgrep -x doomed -r R,S,D'
        as_user taut finish results
        was_cut_short results '(killed|exited)'
        [[ -z $(on_node head find /dev/shm -name 'taut-*') && ! -e results/record/owner ]]
    done
}

@test "a node phase that is killed at random points loses no call" {
    epilog=$PREFIX/libexec/taut/epilog
    mv "$epilog" "$epilog.real"
    # Each node's first three attempts; the plugin makes up to five.
    script "$epilog" <<'END'
[[ $1 == node ]] && echo >>"$3.attempts" && (($(wc -l <"$3.attempts") <= 3)) &&
    exec timeout -s KILL "0.00$((RANDOM % 9 + 1))" "$0.real" "$@"
exec "$0.real" "$@"
END
    run as_user srun --tau -N2 -n4 -K "$DOOMED" segv
    wait_for_jobs
    mv "$epilog.real" "$epilog"
    was_cut_short tau-*.0 'killed by signal 11'
}

@test "after finishes that were killed at any point, taut finish gives the same bytes" {
    run ! as_user taut run --no-finish -e formats=perfetto+paje -o raw -- mpirun -n 4 "$DOOMED" segv
    as_user cp -r raw results
    began=${EPOCHREALTIME/./}
    as_user taut finish results
    took=$((${EPOCHREALTIME/./} - began))
    mv results undisturbed
    killed=0
    for ((twentieths = 1; twentieths < 20; twentieths++)); do
        as_user cp -r raw results
        as_user timeout -s KILL "$((took * twentieths * twentieths / 400))e-6" taut finish results ||
            killed=$((killed + 1))
        as_user taut finish results
        # A block may be packed twice, so the record's size can differ.
        diff -r -x '*.taut' -x inputs undisturbed results
        rm -r results
    done
    ((killed > 0))
}
