#!/usr/bin/env bats
# OpenMP: gcc's runtime, LLVM's, and gcc's code on LLVM's runtime.

load threads

setup_file() {
    build gcc openmp-gcc openmp.c -fopenmp
    build clang openmp-clang openmp.c -fopenmp
    LIBOMP=$(ldd "$BUILT/openmp-clang" | awk '/libomp/ { print $3 }')
    export LIBOMP
}

line_after() {
    awk -v text="$1" 'index($0, text) { seen = 1 } seen && /omp parallel/ { print NR; exit }' \
        "$CHECKOUT/tests/system/programs/threads/openmp.c"
}

# The time in a thread's parallel scopes less that in its waits, by the timeline.
useful_on_timeline() {
    pj_dump results/trace.paje | awk -F ', ' -v line="$1" '$1 == "State" && $2 == line {
        if ($8 ~ /^parallel /) useful += $6
        if ($8 ~ /^omp /) useful -= $6
    } END { print useful }'
}

@test "a worker's time is work, waiting until the region ends, and idle after it" {
    for compiler in gcc clang; do
        SPEC=default,formats=paje profile "$BUILT/openmp-$compiler" uneven
        shows "calls(\"parallel .*openmp.c:$(line_after 'void uneven')\\\\)\") == 6" \
            'calls("omp end of parallel") == 6' \
            '[on(0, 1, 2) | useful] | sort | .[0] >= 0.08 and .[1] >= 0.16 and .[2] >= 0.24' \
            '[on(1, 2) | own_seconds("OpenMP worker")] | min >= 0.4' \
            'on(0) | seconds("omp end of parallel") > 0.02' \
            'on(1) + on(2) | rows("pthread_") == []' \
            "(on(1) | useful) - $(useful_on_timeline rank-0.thread-1) | fabs < 0.001"
    done
}

@test "a task in a barrier is work, and a contended lock is a wait" {
    for compiler in gcc clang; do
        profile "$BUILT/openmp-$compiler" tasks locks
        shows 'calls("task .*openmp.c:") == 6 and own_seconds("task ") >= 0.24' \
            'useful >= 0.32 and calls("omp end of parallel") == 5' 'seconds("omp lock") > 0.01'
        SPEC=default,openmp_tasks=false profile "$BUILT/openmp-$compiler" tasks locks
        shows 'rows("task |omp lock") == [] and useful >= 0.32' 'calls("omp end of parallel") == 5'
    done
}

@test "counts are exact over many chunks, and through a recursion of tasks" {
    for compiler in gcc clang; do
        profile "$BUILT/openmp-$compiler" rounds recursion
        shows 'calls("parallel ") == 10003 and calls("omp end of parallel") == 10003' \
            'calls("omp barrier") == 10000 and calls("omp critical") == 10000' \
            'calls("task ") == 21890 and calls("omp taskwait") == 10945' \
            'all(.[]; .exclusive_s >= 0 and .exclusive_s <= .inclusive_s)'
    done
}

@test "a taskwait for dependences is a wait" {
    for compiler in gcc clang; do
        profile "$BUILT/openmp-$compiler" dependences
        shows 'calls("omp taskwait") == 40 and calls("task ") == 40 and calls("parallel ") == 3'
    done
}

@test "untied tasks are counted once, also when the runtime tells the wrong thread of their end" {
    for compiler in gcc clang; do
        profile "$BUILT/openmp-$compiler" untied
        shows 'calls("task ") == 200 and calls("omp end of parallel") == 3'
    done
    build gcc untied untied.c
    profile "$BUILT/untied"
    shows 'calls("task ") == 80 and calls("omp taskwait") == 20 and calls("omp taskgroup") == 10' \
        'calls("parallel ") == 10 and calls("omp end of parallel") == 10'
}

@test "combined and nested constructs, task reductions, detach, cancellation and teams run" {
    for compiler in gcc clang; do
        profile "$BUILT/openmp-$compiler" constructs
        shows 'calls("nested parallel ") == 10 and calls("omp ordered") == 20' \
            'calls("parallel .*combined") == 27 and calls("task ") == 16'
    done
}

@test "a kill inside a region shows who worked and who waited" {
    for compiler in gcc clang; do
        run -137 as_user taut run -o results -- "$BUILT/openmp-$compiler" killed
        summary_is results partial 1
        read_profile
        shows 'calls("omp barrier") == 20 and (on(1) | useful) >= 0.2' \
            'on(0) | seconds("omp end of parallel") > 0'
        rm -r results
    done
}

@test "Fortran, and the interface of old compilers, with a fork" {
    build gfortran sums sums.f90 -fopenmp
    profile "$BUILT/sums"
    shows 'calls("parallel .*sums.f90:") == 3 and calls("omp barrier") == 3'
    build gcc old_gcc old_gcc.c -fopenmp
    profile "$BUILT/old_gcc"
    shows 'calls("parallel visit") == 7 and calls("omp end of parallel") == 7'
}

@test "gcc's code on LLVM's runtime is measured once" {
    mkdir runtime && ln -s "$LIBOMP" runtime/libgomp.so.1
    build gcc libteam.so libteam.c -fopenmp -shared -fPIC
    build gcc host host.c
    profile LD_LIBRARY_PATH="$WORK/runtime" "$BUILT/host" "$BUILT/libteam.so"
    shows 'calls("parallel ") == 6 and calls("nested") == 0 and calls("omp ") == 12'
}

@test "each library keeps its own copy of libgomp, also in a constructor" {
    sed 's/libgomp\.so\.1/libgomp-2.so/' "$(gcc -print-file-name=libgomp.so.1)" >"$BUILT/libgomp-2.so"
    private=(-fopenmp -shared -fPIC "-Wl,--as-needed" "$BUILT/libgomp-2.so" "-Wl,-rpath,$BUILT")
    build gcc host host.c
    build gcc libteam.so libteam.c -fopenmp -shared -fPIC
    build gcc libprivate.so libteam.c "${private[@]}"
    build gcc libeager.so libteam.c -DEARLY "${private[@]}"
    build gcc libroot.so libother_tool.c -Dompt_start_tool=unused -shared -fPIC -Wl,--no-as-needed \
        "$BUILT/libgomp-2.so" "$BUILT/libteam.so" "-Wl,-rpath,$BUILT"
    cd "$WORK" && ln -s "$BUILT"/lib*.so .
    for arguments in "now ./libteam.so ./libprivate.so" "lazy ./libteam.so ./libprivate.so" \
        "now ./libprivate.so global ./libteam.so" "lazy ./libroot.so ./libprivate.so"; do
        # shellcheck disable=SC2086
        profile "$BUILT/host" $arguments
        shows 'calls("parallel ") == 12 and calls("omp barrier") == 12'
    done
    profile "$BUILT/host" lazy ./libteam.so ./libeager.so
    shows 'calls("parallel ") == 15'
}

@test "another OMPT tool, OMP_TOOL=disabled and openmp=false are respected" {
    build gcc libother_tool.so libother_tool.c -shared -fPIC
    profile OMP_TOOL_LIBRARIES="$BUILT/libother_tool.so" "$BUILT/openmp-clang" locks
    grep 'other tool' program.out
    grep 'another OMPT tool' results/summary.txt
    shows 'rows("parallel |omp ") == []'
    profile OMP_TOOL=disabled "$BUILT/openmp-clang" locks
    shows 'rows("parallel |omp ") == []'
    SPEC=default,openmp=false profile "$BUILT/openmp-gcc" locks
    shows 'rows("parallel |omp ") == []'
}

@test "under srun, MPI calls in tasks are counted, and MPI's own threads are not shown" {
    build mpicc hybrid hybrid.c -fopenmp
    as_user OMP_WAIT_POLICY=passive srun --tau --nodes=2 "$BUILT/hybrid"
    mv tau-*.0 results
    summary_is results complete 2
    read_profile
    shows 'calls("MPI_Send") == 50 and calls("task ") == 50 and threads == 4'
}
