#!/usr/bin/env bats
# Finishing as a Slurm job: `taut finish --submit`, the epilog's own submission, and the parts.
# TAUT_SEED picks other programs and numbers of parts.

load measuring

SEED=${TAUT_SEED:-1}
REST='Slurm job [0-9]* is doing the rest'

# One unfinished ring serves most tests. `plain` is what a finish by hand makes of it.
setup_file() {
    enter_work
    as_user srun --tau=trace,formats=perfetto+otf2,finish_time=1ns --account=cats -N2 -n4 \
        "$PROGRAMS/ring"
    mv tau-*.0 results
    as_user sh -c 'cp -r results plain && taut finish plain'
    export RING=$WORK
}

setup() {
    enter_work
    SITE=$PREFIX/etc/taut/site.yaml
    cp "$SITE" "$BATS_TEST_TMPDIR/site.yaml"
}

teardown() {
    end_jobs
    cp "$BATS_TEST_TMPDIR/site.yaml" "$SITE"
    cluster_plugin_options
}

take_ring() {
    as_user cp -r "$RING/results" "${1:-results}"
}

# same_results DIRECTORY DIRECTORY
same_results() {
    local file

    for file in summary.txt summary.json report.html; do cmp "$1/$file" "$2/$file" || return; done
    [[ -z $(find "$1" "$2" -name '.*part*') ]]
}

# Puts a script in the place of the srun that starts the parts.
replace_srun() {
    mkdir -m 755 bin && printf '#!/bin/sh\ncd %s\n%s\n' "$PWD/results" "$1" >bin/srun && chmod 755 bin/srun
    # shellcheck disable=SC2016
    as_user sh -c 'PATH=$PWD/bin:$PATH taut finish --submit results -- --nodes=2'
}

@test "parts on two nodes give the slices, flows, counters and events of a plain finish" {
    local tasks=$((2 + SEED % 5)) dir

    PER_NODE=3 measure default,formats=perfetto+otf2+paje,finish_time=1ns,io=true \
        random_traffic "$SEED" 4 $((1 + SEED % 2))
    as_user sh -c 'cp -r results plain && taut finish plain'
    as_user taut finish --submit results -- --nodes=2 --ntasks=$tasks
    wait_for_jobs
    cat results/finish.log
    grep 'perfetto, part 1 of .*: written on n1' results/finish.log
    grep 'perfetto, part .*: written on n2' results/finish.log
    same_results results plain
    cmp {results,plain}/trace.paje
    if [[ -e plain/otf2 ]]; then
        grep 'otf2, part .*: written on n2' results/finish.log
        for dir in results plain; do
            otf2-print -Werror -A $dir/otf2/traces.otf2 | grep -v '^Trace identifier' >$dir.events
        done
        grep -q '^MPI_ISEND ' plain.events
        cmp {results,plain}.events
    fi
    needs_perfetto
    for dir in results plain; do
        python3 -B "$CHECKOUT/tests/system/readers/perfetto_tables.py" $dir >$dir.tables
    done
    [[ $(cut -f1 plain.tables | uniq | xargs) == 'argument counter flow slice track' ]]
    diff {results,plain}.tables
}

@test "the job is named at once, submitted once, not measured, and needless after a finish by hand" {
    # shellcheck disable=SC2016
    local dir='a %j \ $(touch x) "'\''; b' job

    take_ring "$dir"
    job=$(as_user SBATCH_ARRAY_INX=1-3 SBATCH_PARTITION=elsewhere SLURM_NTASKS=99 \
        SLURM_SPANK__SLURM_SPANK_OPTION_taut_tau=trace taut finish --submit "$dir" -- --hold)
    grep "Slurm job $job is doing the rest" "$dir/summary.txt"
    summary_is "$dir" complete 4
    run -0 as_user taut finish --submit "$dir"
    [[ $output == *"job $job is already doing the rest"* ]]
    [[ $(as_user squeue --noheader --format='%i %P %a %D %l') == "$job sandbox cats 1 10:00" ]]

    as_user taut finish "$dir"
    as_user scontrol release "$job"
    wait_for_jobs
    grep "job $job is finishing" "$dir/finish.log"
    same_results "$dir" "$RING/plain"
    [[ -z $(find . -name 'tau-*' -o -name x) ]]
    run -0 as_user taut finish --submit "$dir"
    [[ $output == *"finished already"* ]]
}

@test "of submissions at once, one is made and all print its id" {
    take_ring
    # shellcheck disable=SC2016
    as_user sh -c 'for i in 1 2 3; do taut finish --submit results -- --hold >id$i & done; wait'
    [[ -s id1 && $(as_user squeue --noheader --format=%i) == "$(<id1)" ]]
    cmp id1 id2
    cmp id1 id3
}

@test "results that came from elsewhere choose no program, and no file for the log" {
    take_ring
    as_user sh -c 'echo mine >own && ln -s ../own results/finish.log &&
        printf "#!/bin/sh\nexit 1\n" >results/srun && chmod +x results/srun'
    # shellcheck disable=SC2016
    as_user sh -c 'PATH=.:$PATH taut finish --submit results -- --nodes=2'
    wait_for_jobs
    [[ $(<own) == mine ]]
    grep 'taut: done' results/finish.log
    same_results results "$RING/plain"
}

@test "another user's results are refused if read-only, and else finished on one's own account" {
    needs_root
    take_ring
    chmod 755 . && chmod -R go+rX results && on_node head chown -R other "$PWD/results"
    run -1 as_user taut finish --submit results
    [[ $output == *"cannot write results/record/job: Permission denied"* ]]
    queue_is_empty

    chmod a+w results results/record
    as_user SBATCH_ACCOUNT=dogs taut finish --submit results -- --hold >job
    [[ $(as_user squeue --noheader --format=%a) == dogs ]]
    as_user sh -c 'echo mine >own'
    cluster_as other head "$PWD" ln -sf ../own results/finish.log
    as_user scontrol release "$(<job)" && wait_for_jobs
    [[ $(<own) == mine ]]
    grep 'taut: done' results/finish.log
    same_results results "$RING/plain"
}

@test "another user's results cannot have one's own files changed, by a link or by a live key" {
    needs_root
    key=01234567-89ab-4def-8123-456789abcdef
    take_ring mine && take_ring
    jq --arg key $key '.live_key = $key' mine/record/plan.json >results/record/plan.json
    as_user mkdir /dev/shm/taut-$key precious
    chmod 755 . && chmod -R a+rwX results && on_node head chown -R other "$PWD/results"
    before=$(ls -lR --full-time mine precious)

    cluster_as other head "$PWD/results" sh -c 'mv record theirs && ln -s ../mine/record record'
    for command in finish "finish --submit"; do
        run -1 as_user sh -c "taut $command results"
        [[ $output == *"results/record is another user's symbolic link"* ]]
    done
    cluster_as other head "$PWD/results" sh -c \
        'rm record && mv theirs record && mkdir -m 777 otf2 && ln -s ../../precious otf2/traces'
    run -1 as_user taut convert -f otf2 results
    [[ $output == *"results/otf2/traces is another user's symbolic link"* ]]
    [[ $(ls -lR --full-time mine precious) == "$before" ]]

    rm results/otf2/traces
    as_user taut finish results
    as_user rmdir /dev/shm/taut-$key
    same_results results "$RING/plain"
}

@test "a job that is refused, fails or is cancelled leaves word, and another does the work" {
    take_ring
    run -1 as_user taut finish --submit results -- --partition=absent
    [[ $output == *"the timeline waits for"*"nvalid partition"* ]]
    grep 'no job could be submitted.*nvalid partition' results/summary.txt

    replace_srun 'exit 1' && wait_for_jobs
    grep 'Slurm job [0-9]* failed before it had done the rest' results/summary.txt
    grep 'the step that wrote .* in parts failed' results/finish.log

    rm -r bin
    replace_srun 'touch ../waiting; exec sleep 100' >job
    wait_until 60 test -e waiting
    as_user scancel "$(<job)" && wait_for_jobs
    grep "Slurm job $(<job) .* before it had done the rest" results/summary.txt

    as_user taut finish --submit results -- --nodes=2 --ntasks-per-node=4 && wait_for_jobs
    same_results results "$RING/plain"
}

@test "a node's file that comes in while the job works, and a finish by hand then, do no harm" {
    take_ring
    as_user mv results/record/n2.taut .
    replace_srun "PATH=\${PATH#*:}; mv ../n2.taut record 2>/dev/null; exec srun \"\$@\""
    wait_for_jobs
    # As it kills the other parts, srun may drop what the failed one wrote.
    grep -E 'changed while it was being read|Exited with exit code 1' results/finish.log
    same_results results "$RING/plain"

    rm -r bin results/record/inputs
    replace_srun "PATH=\${PATH#*:}; taut finish . && exec srun \"\$@\""
    wait_for_jobs
    same_results results "$RING/plain"
    [[ $(grep -c 'taut: done' results/finish.log) == 2 ]]
}

@test "where the site allows it, srun and the rescue submit the rest, unless the user declines" {
    grep 'did not fit in the time allowed' "$RING/results/summary.txt"
    printf 'finishing:\n  submit: true\n  slurm_bin: %s\n  slurm_conf: %s\n' \
        "${TAUT_SLURM:-/usr}/bin" "$CLUSTER/etc/slurm.conf" >"$SITE"
    batch --tau=finish_time=1ns <<<"srun uname; srun --tau=finish_time=1ns,finish_job=no uname" >out
    [[ $(grep -c "$REST" out) == 1 ]]
    grep 'trace.pftrace\|^Taut summary' "tau-$JOB.0/summary.txt"
    run -1 grep 'Slurm job\|did not fit' "tau-$JOB.0/summary.txt"
    [[ -e tau-$JOB.0/finish.log && ! -e tau-$JOB.1/finish.log ]]
    grep 'did not fit in the time allowed' "tau-$JOB.1/summary.txt"
    [[ $(echo tau-*) == "tau-$JOB.0 tau-$JOB.1" ]]

    enter_work
    cluster_plugin_options login_finish=off
    as_user srun --tau=finish_time=1ns -N2 "$PROGRAMS/ring"
    wait_for_jobs
    [[ $(grep -c 'is finishing' tau-*.0/finish.log) == 1 ]]
    grep 'trace.pftrace opens in' tau-*.0/summary.txt
}

@test "a finish by hand that is too long for the login node says so, or becomes a job" {
    take_ring
    printf 'finishing:\n  login_time: 1 ns\n' >"$SITE"
    run -1 as_user taut finish results
    [[ $output == *"allows on a login node; run: taut finish --submit"* ]]
    queue_is_empty

    echo '  submit: true' >>"$SITE"
    as_user taut finish results 2>&1 | grep "$REST"
    wait_for_jobs
    same_results results "$RING/plain"
}
