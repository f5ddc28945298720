#!/usr/bin/env bats
# TAU's workflow under TAU's command names, and TAU's variables under --tau.
# shellcheck disable=SC2016 # scripts are expanded by the user's shell

load measuring

# with_module SCRIPT: in a shell that has loaded taut-tau.
with_module() {
    as_user PATH="$CLUSTER_PATH" PROGRAMS="$PROGRAMS" bash -ec \
        "source /usr/share/lmod/lmod/init/bash; module load taut-tau; $1"
}

# in_tau [NAME=VALUE]... COMMAND...: with TAU's commands on the path, and no Lmod to wait for.
in_tau() {
    as_user PATH="$PREFIX/libexec/taut/tau:$PREFIX/bin:$CLUSTER_PATH" "$@"
}

# calls_of REGION PATH: in the profile that Taut reads there, rank by rank.
calls_of() {
    as_user taut report --csv "$2" | awk -F, -v name="$1" '$4 == name { printf "%s ", $5 }'
}

files_are() {
    [[ $(find . -mindepth 1 -maxdepth 1 -printf '%f\n' | sort | xargs) == "$*" ]] ||
        { ls -AR && return 1; }
}

# setting KEY COMMAND...: its value in the dry run of one of the front ends.
setting() {
    in_tau "${@:2}" -s true | sed -n "s/^  $1: //p"
}

@test "TAU's way to Jumpshot works as typed, and its other converters follow" {
    as_user cp "$PROGRAMS/ring" app
    run -0 --separate-stderr with_module '
        TAU_TRACE=1 mpirun -np 4 tau_exec ./app
        tau_treemerge.pl
        tau2slog2 tau.trc tau.edf -o app.slog2'
    [[ $output == "sum 10 token 99" && $(head -c 12 app.slog2 | tr -d "\0") == *"SLOG 2"* ]]
    files_are app app.slog2 events.{0..3}.edf tau.edf tau.trc tautrace.{0..3}.0.0.trc

    in_tau tau2otf2 tau.trc tau.edf ring
    [[ $(otf2-print -Werror ring.otf2 | grep -cE '^MPI_I?RECV ') == 400 ]]
    in_tau tau_trace2json tau.trc tau.edf -chrome -ignoreatomic -o app.json
    holds '[.traceEvents[] | select(.ph == "f" or .name == "MPI_Send")] | length == 800' app.json
    in_tau tau_trace2json tau.trc tau.edf -chrome -nomessage
    holds '[.traceEvents[] | select(.ph == "s" or .ph == "f")] == []' events.json

    before=$(cksum tau.trc)
    run -1 in_tau tau_trace2json tau.trc tau.edf -chrome -o tau.trc
    run -1 as_user taut convert -f tau .
    [[ $output == *"tau.trc would be replaced"* && $(cksum tau.trc) == "$before" ]]
    run -2 in_tau tau2slog2 tau.trc
    [[ $output == *usage*EVENTS.edf* ]]
}

@test "under srun each rank leaves a flat profile, and what is unsupported is said once" {
    run -0 --separate-stderr in_tau PROFILEDIR=out/p TAU_COMPENSATE=1 TAU_MAKEFILE=/none \
        srun -N2 -n4 tau_exec -T MPI,scorep -cupti -rocm "$PROGRAMS/ring"
    [[ $output == "sum 10 token 99" ]]
    for word in TAU_COMPENSATE=1 'tag scorep' -rocm; do
        [[ $(grep -c -- "$word" <<<"${stderr?}") == 1 ]]
    done
    [[ $stderr != *TAU_MAKEFILE* && $(calls_of MPI_Send out/p) == "100 100 100 100 " ]]
    cd out/p
    files_are profile.{0..3}.0.0
    run -1 grep -e '=>' -e SAMPLE profile.*

    run -0 in_tau tau_exec true
    [[ $output == *"files of an earlier run, such as "*/profile.[123].0.0* ]]
    nodes_are_clean
}

@test "after further runs in the same folder, no figures of two runs are mixed in silence" {
    as_user cp "$PROGRAMS/doomed" app
    in_tau TAU_METRICS=TIME,CPU_TIME tau_exec ./app finish 3
    as_user cp MULTI__TIME/profile.{0,1}.0.0
    as_user mv MULTI__CPU_TIME MULTI__OLD
    run -0 in_tau TAU_METRICS=TIME,CPU_TIME tau_exec true
    [[ $output == *"files of an earlier run, such as "*/MULTI__TIME/profile.1.0.0* ]]
    run -0 in_tau pprof -s
    [[ $output == *"the latest is read"*"of 2 metrics"* ]]

    run -0 in_tau TAU_PROFILE_FORMAT=merged tau_exec true
    run -0 in_tau pprof
    [[ $output == *"the latest is read, from tauprofile.xml"* && $output != *MPI_Send* ]]

    in_tau TAU_TRACE=1 tau_exec ./app finish 5
    [[ $(calls_of MPI_Send . 2>notes) == "5 " && $(<notes) == *"profiles there are of another run"* ]]
}

@test "the ranks and threads that an earlier, larger run left are not read, and stay" {
    in_tau TAU_TRACE=1 TAU_PROFILE=1 mpirun -np 4 tau_exec "$PROGRAMS/ring"
    as_user cp profile.3.0.0 profile.0.0.9
    as_user cp tautrace.3.0.0.trc tautrace.0.0.9.trc
    in_tau TAU_TRACE=1 TAU_PROFILE=1 mpirun -np 1 tau_exec "$PROGRAMS/ring" : \
        -np 1 tau_exec "$PROGRAMS/ring"
    run -0 as_user taut report .
    [[ $output == *"2 ranks"*complete* && $output == *"left out: profile.0.0.9 and more"* ]]
    run -0 in_tau pprof
    [[ $output == *"NODE 1;"* && $output != *"NODE 2;"* && $output != *"THREAD 9"* ]]
    run -0 in_tau tau_treemerge.pl
    [[ $output == *"left out: tautrace.0.0.9.trc and more"*"of 2 threads"* ]]
    [[ $(calls_of MPI_Send tau.trc) == "100 100 " && -s profile.3.0.0 && -s tautrace.3.0.0.trc ]]
}

@test "with a profile and a trace of one run, the bytes come from the trace" {
    in_tau TAU_TRACE=1 TAU_PROFILE=1 TAU_TRACK_MEMORY_FOOTPRINT=1 srun -n2 tau_exec "$PROGRAMS/ring"
    in_tau tau_treemerge.pl
    bytes() {
        as_user taut report --csv "$1" | cut -d, -f1-5,8,9 | grep MPI_ | sort
        as_user taut report --matrix "$1"
    }
    diff <(bytes .) <(bytes tau.trc)
    bytes . | grep '^0,0,0,MPI_Send,100,[1-9]'
    awk -F'" ' '/^"Memory Footprint \(VmRSS\) \(KB\)/ { split($2, n, " "); kib = n[2] }
        END { exit !(kib > 1000 && kib < 1000000) }' profile.0.0.0
}

@test "the last rank to end writes the formats of the whole job" {
    in_tau TAU_TRACE=1 TAU_TRACE_FORMAT=otf2 TAU_PROFILE=1 TAU_PROFILE_FORMAT=merged TRACEDIR=t \
        srun -N2 -n4 tau_exec "$PROGRAMS/ring"
    files_are t tauprofile.xml
    [[ $(calls_of MPI_Send tauprofile.xml) == "100 100 100 100 " ]]
    [[ $(otf2-print -Werror t/traces.otf2 | grep -cE '^MPI_I?RECV ') == 400 ]]
    cd t
    files_are traces traces.def traces.otf2
}

@test "writing the file of the whole job spares a rank's next program, or the rank says so" {
    as_user mkfifo go
    in_tau TAU_PROFILE_FORMAT=merged mpirun -np 1 sh -c '
        tau_exec true; tau_exec sh -c "echo >go; exec $0"' "$PROGRAMS/ring" : -np 1 sh -c '
        cat go; tau_exec true; tau_exec "$0"' "$PROGRAMS/ring"
    files_are go tauprofile.xml
    [[ $(calls_of MPI_Send tauprofile.xml) == "100 100 " ]]

    run -0 in_tau TAU_PROFILE_FORMAT=merged mpirun -np 1 sh -c '
        tau_exec true; tau_exec true; echo >go' : -np 1 sh -c 'cat go; tau_exec true'
    [[ $output == *"rank 0 ended a second tau_exec"* ]]
}

@test "inside a --tau step both get their results" {
    in_tau srun --tau -N2 -n2 tau_exec "$PROGRAMS/ring"
    mv tau-*.0 results
    files_are profile.{0,1}.0.0 results
    summary_is results complete 2
    holds '.trace.paired == 200' results/summary.json
    [[ $(calls_of MPI_Send results) == "100 100 " && $(calls_of MPI_Send .) == "100 100 " ]]
    nodes_are_clean
}

@test "nothing is lost when MPICH's mpirun kills tau_exec after an abort" {
    mpicc.mpich -o doomed "$CHECKOUT/tests/system/programs/doomed.c"
    run -3 in_tau UCX_TLS=self,posix,sysv TAU_PROFILE_FORMAT=merged \
        mpirun.mpich -launcher fork -n 2 tau_exec ./doomed abort
    wait_until 20 files_are doomed tauprofile.xml
    [[ $(calls_of MPI_Send tauprofile.xml) == "20000 20000 " ]]
}

@test "what Slurm kills on two nodes is recovered by the next of TAU's commands" {
    batch -N2 -n2 <<EOF
        PATH=$PREFIX/libexec/taut/tau:\$PATH
        TAU_TRACE=1 srun tau_exec $PROGRAMS/doomed hang 100 &
        until [[ -e ready ]]; do sleep 0.05; done
        scancel --signal=KILL \$SLURM_JOB_ID.0
        wait
        tau_treemerge.pl
EOF
    grep 'a run that was killed' job.out
    [[ $(calls_of MPI_Send tau.trc) == "100 100 " ]]
    files_are events.{0,1}.edf job.out ready tau.edf tau.trc tautrace.{0,1}.0.0.trc
    nodes_are_clean
}

@test "a killed run's record waits for taut finish, and spares a later run's files" {
    # tau_exec's first child is its watcher.
    run ! in_tau tau_exec sh -c '
        "$0" finish 7 && kill -KILL $(cut -d" " -f1 /proc/$PPID/task/$PPID/children) $PPID' \
        "$PROGRAMS/doomed"
    in_tau tau_exec "$PROGRAMS/doomed" finish 9
    as_user taut finish taut-record-*
    [[ $(calls_of MPI_Send .) == "9 " && $(calls_of MPI_Send recovered-*) == "7 " ]]
    files_are profile.0.0.0 recovered-*
}

@test "tau_exec passes on input, signals and status, and runs a program that it cannot measure" {
    run -7 --separate-stderr in_tau tau_exec sh -c 'cat; exit 7' <<<'some input'
    [[ $output == "some input" && -z $stderr ]]
    run -5 in_tau tau_exec sh -c 'trap "exit 5" USR1; kill -USR1 $PPID & while :; do :; done'
    run -0 in_tau python3 -c 'import subprocess
print(subprocess.call(["tau_exec", "sh", "-c", "kill -TERM $$"]))'
    [[ $output == -15 ]]
    run -127 in_tau tau_exec ./absent
    files_are profile.0.0.0

    run -0 in_tau PROFILEDIR=profile.0.0.0/below tau_exec echo ran
    [[ $output == *"runs unmeasured: cannot make"*ran ]]
    run -2 in_tau tau_exec -ebbs true
    [[ $output == *"no option -ebbs"* ]]
}

@test "a folder's name may hold a dollar, and need not be UTF-8" {
    for dir in 'run$1$absent' $'caf\xe9'; do
        in_tau PROFILEDIR="$dir" tau_exec "$PROGRAMS/doomed" finish 3
        [[ $(ls "$dir") == profile.0.0.0 && $(calls_of MPI_Send "$dir") == "3 " ]]
        in_tau PROFILEDIR="$dir/all" TAU_PROFILE_FORMAT=merged tau_exec "$PROGRAMS/doomed" finish 4
        [[ $(ls "$dir/all") == tauprofile.xml && $(calls_of MPI_Send "$dir/all") == "4 " ]]
    done
}

@test "flags, tags and tau.conf become settings" {
    [[ $(setting formats tau_exec) == profile && $(setting sampling tau_exec) == false ]]
    [[ $(setting rank_budget TAU_TRACE=1 tau_exec) == unlimited ]]
    [[ $(setting sample_period tau_exec -ebs -ebs_period=2000) == "2 ms" ]]
    [[ $(setting '\(io\|heap\)' tau_exec -io -memory | xargs) == "true true" ]]
    [[ $(setting python tau_python) == true ]]
    [[ $(setting formats tauex -T mpi,Trace) == tau ]]
    [[ $(setting formats tauex -T TRACE,PROFILE) == profile+tau ]]
    [[ $(setting tau_callpath tauex -XrunTAU-callpath-mpi) == 2 ]]
    [[ $(setting counters tauex -e TIME,PAPI_L1_DCM -e PAPI_NATIVE_a:b) == PAPI_L1_DCM+PAPI_NATIVE_a:b ]]
    [[ $(setting counter_domains tauex -k -I) == kernel+interrupt ]]
    printf '\xef\xbb\xbf# mine\r\n\r\ntau_trace = 1\r\n' >tau.conf
    [[ $(setting formats tau_exec) == tau ]]
    printf '%s\n' 'export TAU_CALLPATH="1"' "TAU_CALLPATH_DEPTH='7' # deep" 'TAU_TRACE 1' >tau.conf
    run -0 --separate-stderr setting tau_callpath tau_exec
    [[ $output == 7 && $stderr == "taut: tau.conf: 'TAU_TRACE 1' sets no variable"* ]]
    files_are tau.conf

    run -0 --separate-stderr in_tau tau_python -c 'import sys; print(sys.argv[1])' -v
    [[ $output == -v ]]
}

@test "TAU's variables apply under --tau, even those that a batch script sets" {
    batch --tau -n2 <<EOF
        export TAU_TRACE=0 TAU_PROFILE=1 TAU_PROFILE_FORMAT=merged TAU_TRACK_LOAD=1
        srun $PROGRAMS/ring
EOF
    [[ $(grep -c 'TAU_TRACK_LOAD=1 is not supported' job.out) == 1 ]]
    results=(tau-*.0)
    [[ -s ${results[0]}/tauprofile.xml && -s ${results[0]}/trace.pftrace ]]
}
