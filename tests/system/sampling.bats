#!/usr/bin/env bats
# Samples find planted times, are well named, and harm no program; the footprint and attributes.

load measuring

SOURCES=$BATS_TEST_DIRNAME/programs/sampling
BUILT=$PROGRAMS/sampling

setup_file() {
    local flags=(-O2 -g -D_GNU_SOURCE -pthread -fomit-frame-pointer)

    mkdir "$BUILT" && cd "$BUILT" || return
    mpicc "${flags[@]}" -o planted "$SOURCES/planted.c"
    objcopy --only-keep-debug planted planted.debug
    objcopy --strip-all --add-gnu-debuglink=planted.debug planted
    cc "${flags[@]}" -o habits "$SOURCES/habits.c" -ldl
    cc -static -o forbid "$SOURCES/forbid.c"
    cc -static -DCALL=436 -o without_close_range "$SOURCES/forbid.c"
    cc -static -DACTION=SECCOMP_RET_KILL_PROCESS -o kill_for_perf "$SOURCES/forbid.c"
    cc -static -DACTION=SECCOMP_RET_KILL_PROCESS -DCALL=SYS_clone -o kill_for_clone "$SOURCES/forbid.c"
    cc -static -DACTION=SECCOMP_RET_TRAP -DCALL=436 -o trap_close_range "$SOURCES/forbid.c"
    cc -static -DACTION=SECCOMP_RET_KILL_THREAD -DCALL=436 -o kill_close_range "$SOURCES/forbid.c"
    cc "${flags[@]}" -o rights "$SOURCES/rights.c"
    cc "${flags[@]}" -shared -fPIC -DNAME=one -o libone.so "$SOURCES/plug_in.c"
    cc "${flags[@]}" -shared -fPIC -DNAME=two -s -o libtwo.so "$SOURCES/plug_in.c"
    gfortran -O1 -fno-inline -g -c "$SOURCES/fluid.f90"
    c++ "${flags[@]}" -o shapes "$SOURCES/shapes.cc" fluid.o
    chmod -R a+rX .
}

# sample SPEC COMMAND...: one task, without Slurm. The results become ./results.
sample() {
    rm -rf results
    cp "$BUILT"/lib*.so .
    as_user taut run -e "$1" -o results -- "${@:2}"
}

# shows TABLE FILTER...: each is true of the rows of `taut report --TABLE`, as JSON.
shows() {
    local filter

    report_rows "--$1" >rows.json
    for filter in "${@:2}"; do
        # shellcheck disable=SC2016
        holds 'def of($name): map(select(.region == $name));
            def seconds: map(.exclusive_s) | add // 0;
            def near($truth): seconds | . > 0.5 * $truth and . < 1.5 * $truth;
            '"$filter" rows.json || return
    done
}

line_of() {
    grep -n "$1" "$SOURCES/$2" | cut -d: -f1
}

@test "bare --tau finds the hot function and line, the call that it is in, and the memory's peak" {
    as_user TAU_METADATA='<mesh=fine grid:run=7>' srun --tau -N2 -n2 -c1 "$BUILT/planted" >peaks
    mv tau-*.0 results
    shows samples 'of("solve") | map([.rank, .inside]) == [[0, "(application)"], [1, "(application)"]]' \
        'of("solve") | near(0.6)' 'of("combine") | near(0.1) and all(.inside == "MPI_Reduce")'
    shows lines "of(\"solve\") | max_by(.calls) |
        (.file | endswith(\"/planted.c\")) and .line == $(line_of 'the hot line' planted.c)"
    shows values "map(select(.quantity == \"peak resident memory\") | .max / 1048576) |
            length == 2 and all(. > 64 and (. - $(head -n 1 peaks) | fabs) < 8)" \
        'map(select(.quantity == "resident memory")) |
            length == 2 and all(.unit == "bytes" and .readings > 3 and .min < 50e6)'
    holds '.readings[] | select(.quantity == "peak resident memory") | .mean == null and .max > 0' \
        results/summary.json
    shows metadata 'map(select(.rank == 1)) | from_entries | .mesh == "fine grid" and .run == 7 and
        .slurm_cpus_per_task == 1 and .slurm_cpus_on_node >= 1 and .cpu_time_ns > 3e8 and
        .involuntary_switches >= 0 and (.cpus_allowed | tostring | test("^[0-9][0-9,-]*$"))'
}

@test "samples, stacks without frame pointers, and the peak survive a kill" {
    run ! as_user srun --tau=sample,formats=folded -n1 "$BUILT/planted" die
    mv tau-*.0 results
    summary_is results partial 1
    shows samples 'of("solve") | seconds > 0.1'
    grep -E '\[sampled\];_start;.*;main;step;solve [0-9]+$' results/stacks.folded
    shows values 'any(.quantity == "peak resident memory" and .max > 64 * 1048576)'
}

@test "a killed serial program that makes no call keeps its samples and its footprint" {
    run -137 sample default "$BUILT/habits" alone grows keeps_plug_in alone stays_serial dies
    shows samples 'of("late") | seconds > 0.2' 'of("one") + of("hidden") | seconds > 0.2' \
        'of("[unknown code]") == []'
    shows values 'any(.quantity == "resident memory" and .readings > 3 and .max > 64 * 1048576)' \
        'any(.quantity == "peak resident memory" and .max > 64 * 1048576)'
}

@test "a sample in MPI's own code is not named as a call is" {
    sample default,sample_period=200us mpirun -n 2 "$PROGRAMS/causes" polling
    as_user taut report --samples results >samples.csv
    grep ',PMPI_Iprobe,' samples.csv
    run -1 grep -E '^[0-9,]+,MPI_' samples.csv
}

@test "on LAMMPS, the hot spot is the pair force" {
    cp "$BATS_TEST_DIRNAME/../bench/inputs/melt.lammps" .
    as_user srun --tau -n1 lmp -in melt.lammps -var steps 150 -log none
    mv tau-*.0 results
    grep -A2 '^Hot functions' results/summary.txt | grep -F 'LAMMPS_NS::PairLJCut::compute '
}

@test "C++, Fortran and the vdso have short names, and the library's inlined code the user's line" {
    sample profile,sample_period=1ms "$BUILT/shapes"
    shows lines '[of("fluid::advect", "diffuse") | length > 0] == [true, true]' \
        "of(\"mesh::Grid<3>::total\") | max_by(.calls).line == $(line_of 'the summing line' shapes.cc)" \
        'any(.region | test("clock_gettime|vdso"))'
    run ! says 'no names'
}

@test "libraries that are unloaded keep their samples, and a hidden function blames no other" {
    sample profile,sample_period=2ms "$BUILT/habits" plug_ins
    shows samples '[of("one", "hidden", "two", "[libtwo.so]") | near(0.1)] | all'
}

@test "a serial program is sampled evenly to its end, and may unshare" {
    sample profile,sample_period=250us "$BUILT/habits" unshares alone stays_serial
    shows samples 'of("early") | near(0.15)' 'of("late") | near(0.3) and .[0].calls > 600'
}

@test "a process ends with its status if its only thread makes the system call exit" {
    run -7 sample profile timeout -s KILL 60 "$BUILT/habits" ends_thread_only
}

@test "a program that counts its threads after a fork, as Python does, finds none of Taut's" {
    for spec in profile sample; do
        sample $spec "$BUILT/rights" counts_after_fork
    done
}

@test "no thread keeps the identity that a program gives up" {
    needs_root
    "$PREFIX/bin/taut" run -e profile -o results -- sh -c "$BUILT/rights gives_up_root && uname"
    run -1 grep busy results/summary.txt
}

@test "a program that confines itself is measured until then, and not killed for Taut's calls" {
    sample default "$BUILT/rights" confines_itself
    says 'measured only until it confined itself'
    shows csv 'of("pthread_join") | length == 1'
}

@test "a program that inherits a filter is not killed for perf events, and the summary says so" {
    sample profile,counters=page-faults+PAPI_TOT_CYC "$BUILT/kill_for_perf" uname
    summary_is results complete 1
    says 'no samples: perf events are not allowed here (a seccomp filter'
    says 'not available: page-faults, PAPI_TOT_CYC (a seccomp filter'
    [[ -z $(find . -name 'core*') ]]
}

@test "nor is it killed for Taut's threads, and it is still sampled" {
    sample profile "$BUILT/trap_close_range" "$BUILT/kill_for_clone" "$BUILT/habits" brief_then_long
    summary_is results complete 1
    shows samples 'of("early") | length == 1'
}

@test "Taut's thread survives a filter that kills only the thread that calls" {
    sample profile "$BUILT/kill_close_range" "$BUILT/habits" brief_then_long
    shows samples 'of("early") | length == 1'
}

@test "under a filter, Valgrind reports on the program alone" {
    command -v valgrind || skip "needs Valgrind"
    sample profile "$BUILT/forbid" valgrind --tool=none --log-file=valgrind.%p uname
    [[ $(find . -name 'valgrind.*' | wc -l) == 1 ]]
}

@test "Taut's thread takes no place under a tight ulimit -u, nor descriptors on an old kernel" {
    sample profile prlimit --nproc=100 "$BUILT/rights" is_alone
    sample profile timeout 60 "$BUILT/without_close_range" "$BUILT/rights" shares_no_descriptor
}

@test "a process that outlives its record does not begin another" {
    sample profile "$BUILT/habits" outlives_record
}

@test "a thread that lives long after many brief ones is sampled" {
    sample profile "$BUILT/habits" brief_then_long
    shows samples 'of("early") + of("[before sampling]") | map(select(.thread > 0)) | near(0.15)' \
        'of("early") | length == 1'
}

@test "threads that live for less than a period have their share of samples" {
    sample profile "$BUILT/habits" only_brief
    shows samples 'map(select(.thread > 0)) | length >= 15 and length <= 100'
    grep burn_briefly results/summary.txt
}

@test "the summary says when threads are too brief for their samples" {
    sample profile,sample_period=9ms "$BUILT/habits" only_brief
    says 'choose a shorter sample_period'
    sample profile "$BUILT/habits" alone
    run ! grep 'sample_period' results/summary.txt
}

@test "a program always gets its lowest free descriptor, and need leave none" {
    for spec in profile sample,trace=false; do
        sample "$spec,sample_period=200us" "$BUILT/habits" lowest_descriptor
    done
    sample default "$BUILT/habits" no_free_descriptor
    summary_is results complete 1
    shows csv 'of("pthread_barrier_wait") | length == 2' 'of("outlive") | length == 1'
    shows samples 'of("early") | near(0.15)' 'of("late") | seconds > 0'
    shows values 'any(.quantity == "resident memory" and .readings > 1)'
}

@test "waits, signals, descriptors, the loader, forks and threads are the program's own" {
    for spec in profile sample,trace=false; do
        sample "$spec,sample_period=1ms" "$BUILT/habits" waits signals descriptors loader forks main_leaves
        summary_is results complete 1
        shows samples 'of("early") | map(.thread > 0) == [false, true] and near(0.3)'
    done
}

@test "functions have names though main ended before the first sample" {
    sample profile "$BUILT/habits" main_leaves
    shows samples 'of("early") | length == 1'
}

@test "a busy program is shown though another replaced it" {
    sample profile "$BUILT/habits" alone execs
    summary_is results complete 1
    shows samples 'of("early") | length == 1'
}

@test "512 threads at once run on, though little memory may be locked" {
    sample profile,sample_period=250us prlimit --memlock=65536 "$BUILT/habits" crowd
    summary_is results complete 1
    shows samples 'of("join_crowd") | length > 20'
    shows samples 'of("join_crowd") | length == 512' >/dev/null || says 'ulimit -l'
}

@test "lost samples are counted" {
    sample sample,trace=false,sample_period=1ms "$BUILT/habits" holds_loader
    # They are counted by the kernel's ticks, which can miss half of a thread's time on a crowded core.
    shows samples 'of("[lost samples]") | .[0].calls > 20' \
        'of("[lost samples]") + of("early") | seconds | . > 0.04 and . < 0.225'
    says 'found their buffer full'
}

@test "where perf events are forbidden, the default says so and the template sample uses a timer" {
    sample default "$BUILT/forbid" "$BUILT/habits" signals
    says 'perf events are not allowed here'
    shows samples 'length == 0'
    sample sample,formats=folded "$BUILT/forbid" "$BUILT/habits" alone loader forks takes_sigurg
    shows samples 'of("late") | near(0.3)'
    grep -E ';main;alone;late [0-9]+$' results/stacks.folded
    says 'the program took over its signal'
}

@test "of a script's programs, those count that make calls or do real work" {
    script="ls && $BUILT/habits alone && sort /dev/null"
    sample profile bash -c "$script && date && exit"
    shows csv 'map(.process) | unique == [0]'
    shows samples 'of("late") | near(0.3)'
    as_user srun --tau=profile -n1 bash -c "$script && $PROGRAMS/ticking 1 1 && date"
    rm -r results && mv tau-*.0 results
    shows csv 'map(.process) | unique == [0, 1]' 'of("MPI_Barrier")[0].process == 1'
}

@test "the memory limit is Slurm's where that is tighter, and both probes can be turned off" {
    sample profile,sampling=false,footprint=false env SLURM_MEM_PER_CPU=3 SLURM_CPUS_ON_NODE=2 \
        "$BUILT/habits" descriptors
    shows metadata 'from_entries.memory_limit_bytes == 6 * 1048576'
    shows samples 'length == 0'
    shows values 'length == 0'
}
