#!/usr/bin/env bats
# The --tau option, through real srun, sbatch and salloc.
# shellcheck disable=SC2016,SC2154 # scripts are expanded in the job; `run` sets stderr

load helpers

teardown() {
    cluster_plugin_options
    end_jobs
}

template() {
    as_user tee "$1" >/dev/null
}

@test "the option is in the help of srun, sbatch and salloc" {
    for command in srun sbatch salloc; do
        run -0 as_user "$command" --help
        [[ $output == *--tau=*SPEC* ]]
    done
}

@test "a bad template or SPEC is refused at submission, with its place and the nearest name" {
    template bad.yaml <<<$'trace: true\nformts: [paje]'
    for command in "srun touch ran" "sbatch --wrap=true" "salloc touch ran"; do
        read -ra words <<<"$command"
        run ! as_user "${words[0]}" --tau=bad.yaml "${words[@]:1}"
        [[ $output == *bad.yaml:2:*formts*formats* ]]
        run ! as_user "${words[0]}" --tau=porfile "${words[@]:1}"
        [[ $output == *porfile*profile* ]]
    done
    queue_is_empty
    [[ $(ls) == bad.yaml ]]
}

@test "a bad plugstack.conf refuses --tau, naming the fault, and harms no other job" {
    cluster_plugin_options timeout=soon
    run ! as_user srun --tau true
    [[ $output == *"plugstack.conf: 'timeout=soon': expected a number"* ]]
    run -0 as_user srun -N2 true
    [[ -z $output ]]
}

@test "without the option the plugin does nothing" {
    run -0 as_user srun -N2 sh -c 'env; ls /run/taut/$SLURM_JOB_ID 2>/dev/null || echo no live files'
    [[ $output != *TAUT_* && $output != *SLURM_TAU* && $output != *LD_PRELOAD* ]]
    [[ $output == *"no live files"* && -z $(ls) ]]
}

@test "the results are complete before the script's next line, and nothing stays on the nodes" {
    batch -N2 -n4 <<<"srun --tau $PROGRAMS/imbalanced && cp -r tau-*.0 seen"
    summary_is seen complete 4
    [[ $(ls seen/record) == *n1.taut*n2.taut* && -s seen/trace.pftrace && -s seen/experiment.yaml ]]
    grep -q "tau-$JOB.0" job.out
    nodes_are_clean
}

@test "output and exit status are those of a run without the option" {
    script='cat; echo out; echo err >&2; exit 7'
    run -7 --separate-stderr as_user srun sh -c "$script" <<<in
    expected=$output
    run -7 --separate-stderr as_user srun --tau sh -c "$script" <<<in
    [[ $output == "$expected" && $output == $'in\nout' && $stderr == *err* ]]
    run -5 as_user sbatch --tau --wait --wrap='exit 5'
}

@test "settings are frozen at submission" {
    template mine.yaml <<<'env: {WHEN: submitted}'
    submit --hold --tau=mine.yaml <<<'cd /; srun printenv WHEN'
    template mine.yaml <<<'not: [valid'
    as_user scontrol release "$JOB"
    wait_for_jobs
    grep -qx submitted job.out
}

@test "the results name a template's variables, and hold none of their values" {
    as_user srun --tau=env.TOKEN=hunter2 uname
    as_user taut run -e env.TOKEN=hunter2 -o results -- uname
    grep -q TOKEN tau-*.0/experiment.yaml
    run -1 grep -r hunter2 tau-*.0 results
    as_user srun --tau=results/experiment.yaml uname
}

@test "a template's variables reach every task unchanged, also under --export=NONE" {
    template mine.yaml <<<'env: {ODD: "a;b=c %41 $HOME é", EMPTY: ""}'
    run -0 --separate-stderr as_user srun --tau=mine.yaml --export=NONE -N2 \
        /bin/sh -c 'echo "$ODD/${EMPTY-unset}"'
    [[ $output == $'a;b=c %41 $HOME é/\na;b=c %41 $HOME é/' ]]
}

@test "an existing LD_PRELOAD is kept, and Taut's library is added once" {
    both=$PREFIX/lib/taut/libtaut.so:$PROGRAMS/libmarker.so
    run -0 as_user LD_PRELOAD="$PROGRAMS/libmarker.so" sbatch --tau --wait --output=job.out \
        --wrap='printenv LD_PRELOAD; srun printenv LD_PRELOAD'
    [[ $(grep -cxF "$both" job.out) == 2 && $(grep -c 'marker in printenv' job.out) == 2 ]]
    summary_is tau-*.0 complete 1
}

@test "--tau=off exempts a step of a measured job" {
    batch --tau <<<"LD_PRELOAD+=:$PROGRAMS/libmarker.so srun --tau=off env >env.txt"
    grep -qx "LD_PRELOAD=$PROGRAMS/libmarker.so" env.txt
    run ! grep -E '^(TAUT_|SLURM_TAU_)' env.txt
    [[ $(ls) == $'env.txt\njob.out' ]]
}

@test "results go beside the job's output, wherever srun runs and writes" {
    as_user mkdir logs elsewhere
    for option in --tau --tau=off; do
        submit "$option" --output='logs/%j.out' <<'END'
cd elsewhere
exec >script.log
srun --tau uname >step.log
srun --tau uname 2>&1 | cat
END
        wait_for_jobs
        [[ -s logs/tau-$JOB.0/summary.txt && -s logs/tau-$JOB.1/summary.txt ]]
        [[ ! -e logs/tau-$JOB.batch ]]
    done
}

@test "without an output file results go to the working directory, unless SPEC names one" {
    as_user srun --tau uname
    as_user salloc --tau srun uname
    batch --output=/dev/null <<<'srun --tau uname; touch job.out'
    [[ $(find tau-*.0 -name summary.txt | wc -l) == 3 ]]
    as_user srun --tau=output=new/place uname
    summary_is new/place/tau-*.0 complete 1
}

@test "results are as private as the job's output file" {
    for modes in 600:700 640:750 644:755; do
        as_user install -m "${modes%:*}" /dev/null job.out
        batch <<<'srun --tau uname'
        [[ $(stat -c %a "tau-$JOB.0") == "${modes#*:}" ]]
    done
}

@test "results elsewhere are as private as the directory of the job's output file" {
    as_user mkdir logs
    as_user install -m 644 /dev/null logs/out
    for mode in 700 750 755; do
        as_user chmod "$mode" logs
        submit --output=logs/out <<<'srun --tau=output=elsewhere uname'
        wait_for_jobs
        [[ $(stat -c %a "elsewhere/tau-$JOB.0") == "$mode" ]]
    done
}

@test "results are finished though the reader of srun's stderr has left" {
    batch -n2 <<END
srun --tau $PROGRAMS/imbalanced 2>&1 | head -n 1
cp tau-*/summary.txt next-line.txt
END
    grep 'messages paired' next-line.txt
}

@test "when the results directory cannot be made the job runs unmeasured, and is told why" {
    as_user chmod 555 .
    run -0 --separate-stderr as_user srun --tau -N2 sh -c 'echo "ran $LD_PRELOAD"'
    [[ $output == $'ran \nran ' && $stderr == *"runs unmeasured"*"Permission denied"* ]]
    nodes_are_clean
}

@test "mpirun in a measured batch script gives one result for both nodes" {
    batch --tau -N2 -n4 --ntasks-per-node=2 <<<"mpirun $PROGRAMS/imbalanced"
    [[ $(echo tau-*) == "tau-$JOB.batch" ]]
    summary_is "tau-$JOB.batch" complete 4
    nodes_are_clean
}

@test "a heterogeneous step gives one result" {
    heterogeneous srun --tau -n1 -w n1 "$PROGRAMS/imbalanced" : -n2 -w n2 "$PROGRAMS/imbalanced"
    summary_is tau-*.0 complete 3
    [[ $(ls -A) == tau-*.0 ]]
    nodes_are_clean
}

# Starts two tasks under `srun --tau` in a batch job, and returns once both run.
start_endless_step() {
    submit -N2 --no-requeue <<'END'
srun --tau sh -c 'touch "up.$SLURM_PROCID"; exec tail -f "up.$SLURM_PROCID"' &
echo $! >srun.pid
wait
END
    wait_until 30 on_node n1 pgrep -f '^tail -f up'
    wait_until 30 on_node n2 pgrep -f '^tail -f up'
}

@test "a cancelled step's results are finished by srun" {
    cluster_plugin_options rescue=off
    start_endless_step
    as_user scancel "$JOB.0"
    nodes_are_clean
    summary_is "tau-$JOB.0" partial 2
    [[ $(ls "tau-$JOB.0/record") != *.raw* ]]
}

@test "the results of a killed srun are rescued" {
    start_endless_step
    on_node n1 kill -KILL "$(<srun.pid)"
    nodes_are_clean
    summary_is "tau-$JOB.0" partial 2
    [[ $(ls "tau-$JOB.0/record") != *.raw* ]]
}

@test "rescue=off leaves a killed srun's results to taut finish" {
    cluster_plugin_options rescue=off
    start_endless_step
    on_node n1 kill -KILL "$(<srun.pid)"
    nodes_are_clean
    [[ ! -e tau-$JOB.0/summary.json ]]
    as_user taut finish "tau-$JOB.0"
    summary_is "tau-$JOB.0" partial 2
}

@test "login_finish=off moves the finishing from the login node to the job's epilog" {
    cluster_plugin_options login_finish=off
    run -0 as_user srun --tau -N2 uname
    [[ $output == *"once the job has ended"* ]]
    nodes_are_clean
    summary_is tau-*.0 complete 2
}

@test "clock=off opens no responder" {
    run -0 as_user srun --tau printenv SLURM_TAU_CLOCK
    cluster_plugin_options clock=off
    run -1 as_user srun --tau printenv SLURM_TAU_CLOCK
}

@test "an unreachable clock responder costs nothing but the probe" {
    needs_root
    on_node n2 ip rule add ipproto udp blackhole
    run as_user srun --tau -N2 "$PROGRAMS/imbalanced"
    on_node n2 ip rule delete ipproto udp blackhole
    ((status == 0))
    summary_is tau-*.0 complete 2
}

@test "a job of many steps does not pile up live directories" {
    batch <<'END'
for step in 1 2 3 4 5; do srun --tau uname; done
ls "/run/taut/$SLURM_JOB_ID/live" >live.txt
END
    [[ $(<live.txt) == "$JOB.4" ]]
}

@test "a user's lock on a readable live_dir keeps no job from being measured" {
    on_node n1 install -d -m 755 /run/taut
    run as_user srun -wn1 python3 -S -c "import fcntl, os
fcntl.lockf(os.open('/run/taut', os.O_RDONLY), fcntl.LOCK_SH)
os.system('srun --overlap --tau=output=results uname')"
    on_node n1 chmod 711 /run/taut
    summary_is results/* complete 1
}

@test "taut finish leaves the raw files of a running step alone" {
    start_endless_step
    run -0 as_user taut finish "tau-$JOB.0"
    [[ $output == *"still running"* && -e tau-$JOB.0/record/n1.raw ]]
    # Where locks are per host, the owner's cannot be seen.
    as_user sh -c 'rm "$0" && touch "$0"' "tau-$JOB.0/record/owner"
    as_user taut finish "tau-$JOB.0"
    [[ -e tau-$JOB.0/record/n1.raw && -e tau-$JOB.0/record/n2.raw ]]
}
