#!/usr/bin/env bats
# POSIX, C11 and C++ threads, and StarPU's workers.

load threads

setup_file() {
    build gcc libearly.so libearly.c -shared -fPIC
    build gcc posix posix.c -Wl,--no-as-needed "$BUILT/libearly.so"
    build gcc many many.c
    build gcc corners corners.c
}

@test "each thread is named by its function, and its waits are counted and timed" {
    profile "$BUILT/posix"
    shows 'calls("meet") == 2 and calls("pthread_barrier_wait") == 302' \
        'calls("pthread_join") == 8 and calls("thrd_join") == 1' \
        '[calls("early_worker", "contend", "be_cancelled", "answer_in_c11", "work_in_child",
            "do_little")] == [1, 1, 1, 1, 1, 1]' \
        'all(seconds("pthread_mutex_lock", "pthread_rwlock_rdlock", "sem_wait"); . > 0.02)' \
        'calls("pthread_mutex_lock") <= 3 and calls("pthread_rwlock_wrlock") == 0' \
        'calls("pthread_cond_wait") == 1 and (rows("pthread_cond_wait") | length) == 2'
    as_user taut report --sites results | grep 'pthread_mutex_lock.*contend.*posix\.c'
}

@test "threads=false records no thread and no wait" {
    SPEC=default,threads=false profile "$BUILT/posix"
    shows 'rows("pthread_|thrd_|sem_|meet") == []'
}

@test "C++ threads are recorded, and unwind as usual" {
    build g++ standard standard.cpp
    profile "$BUILT/standard"
    shows 'calls("std::thread") == 1 and calls("wait_unwound") == 1' \
        'calls("pthread_cond_wait") == 1 and calls("pthread_cond_(clock|timed)wait") == 1'
}

@test "10,000 threads in turn and 512 at once are all counted, with 64 descriptors" {
    SPEC=profile profile prlimit --nofile=64 "$BUILT/many" 10000 512
    shows 'calls("in_turn") == 10000 and calls("at_once") == 512' \
        'calls("pthread_join") == 10512 and calls("pthread_barrier_wait") == 512'
    (($(find results/record -type f | wc -l) < 10))
}

@test "a raw clone, a jump out of a wait and the text of dlerror are unharmed" {
    profile "$BUILT/corners" dlerror clone jump
    grep '^/no/such/library.so: ' program.out
    shows 'calls("pthread_barrier_wait") == 3 and calls("sem_wait") == 1' \
        'seconds("sem_wait") > 0'
}

@test "nothing hangs in a handler's _exit, or in a child that was forked while threads start" {
    SPEC=profile profile timeout -s KILL 60 "$BUILT/corners" handler fork small-stack
}

# Lazy binding in libc and libgomp would take over 3 KiB, also without Taut.
@test "a coroutine's or a handler's stack of a few KiB is enough for every slow path" {
    build mpicc small_stacks small_stacks.c -fopenmp -Wl,-z,now
    for spec in default,io=true sample memory counters; do
        SPEC=$spec,sample_period=1ms profile LD_BIND_NOW=1 "$BUILT/small_stacks" 3 \
            waits samples threads children unloading files heap openmp signals
        shows 'calls("pthread_barrier_wait") > 40000 and calls("wait_once") == 1'
    done
    build mpicc small_stacks small_stacks.c -fopenmp -Wl,-z,now -finstrument-functions
    profile "$BUILT/small_stacks" 4 functions mpi
    shows 'calls("MPI_Barrier") == 1 and calls("left|right") == 4095'
}

@test "a thread may make events in its last round of destructors" {
    build gcc instrumented corners.c -finstrument-functions
    profile "$BUILT/instrumented" key
    shows 'calls("destroy_again") >= 4'
}

@test "sanitizers and jemalloc's own threads are unharmed" {
    for compiler in gcc clang; do
        build "$compiler" sanitized many.c -fsanitize=address
        profile ASAN_OPTIONS=detect_leaks=0 "$BUILT/sanitized" 0 8
        shows 'calls("pthread_barrier_wait") == 8'
    done
    jemalloc=$(gcc -print-file-name=libjemalloc.so.2)
    # shellcheck disable=SC2016 # for the inner shell
    profile MALLOC_CONF=background_thread:true \
        sh -c 'LD_PRELOAD=$LD_PRELOAD:$0 exec "$1" 0 8' "$jemalloc" "$BUILT/many"
    shows 'calls("at_once") == 8 and threads == 9'
    # shellcheck disable=SC2016 # for the inner shell
    profile MALLOC_CONF=background_thread:true sh -c 'LD_PRELOAD=$LD_PRELOAD:$0 exec perl -e "$1"' \
        "$jemalloc" 'for (1 .. 10) { my $text = "x" x ($_ << 20); undef $text; select "", "", "", 0.01 }
            for (1 .. 3000) { my $text = "x" x (99999 + $_); undef $text } print "done\n"'
    shows 'threads == 1'
}

@test "StarPU's tasks are named on their workers' lines, and idle workers do not wait" {
    read -ra flags < <(pkg-config --cflags --libs "${STARPU_PACKAGE:-starpu-1.3}")
    build gcc mult mult.c "${flags[@]}"
    SPEC=default,formats=chrome profile STARPU_HOME="$WORK" STARPU_SILENT=1 STARPU_NCPUS=3 \
        STARPU_NOPENCL=0 STARPU_WORKERS_NOBIND=1 "$BUILT/mult"
    shows 'calls("gemm") == 64 and calls("pause") == 1 and seconds("pause") >= 0.05' \
        'calls("\\(unnamed task\\)|rest") == 1 and (on(0) | rows("gemm")) == []' \
        '[on(rows("StarPU worker")[].thread) | rows("pthread_") | length] == [0, 0, 0]'
    grep -q 'CPU [0-2]' results/trace.json
}
