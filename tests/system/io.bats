#!/usr/bin/env bats
# The template io, and how its library and the heap's reach a program.

load io

setup_file() {
    build gcc files files.c
    build mpicc ranks ranks.c
}

has_known_io() {
    summary_is results complete 1
    lists --files \
        'file("posix") | moved == [1057, 1207] and calls == {open: 1, write: 10, pwrite: 1, writev: 1,
            fsync: 1, lseek: 1, read: 2, pread: 1, preadv: 1, fstat: 1, close: 1, stat: 1, rename: 1}' \
        'file("copy") | moved == [1050, 0] and calls == {open: 1, sendfile: 1, close: 1, unlink: 1}' \
        'file("stdio") | moved == [109, 109] and calls == {fopen: 1, fprintf: 1, fputc: 1, fwrite: 1,
            fflush: 1, rewind: 1, fscanf: 1, fgets: 1, fgetc: 1, fread: 1, fclose: 1}' \
        '[file("first", "second", "(sockets)", "after_closing_all", "inherited", "after_jump") |
            moved[0]] == [100, 200, 400, 500, 700, 100]' \
        'file("(pipes)") | region("write") | moved == [300, 0]' \
        'file("forked") | region("write") | map(.calls) == [5, 5]' \
        'file("in_handler") | calls == {open: 1, write: 1}' \
        'file("(failed calls)") | moved == [0, 0] and calls.open == 1' \
        'file("by_shell") + file("absent") == []' \
        "file(\"posix\")[0].file == \"$(realpath posix)\""
    [[ $(stat -c %s after_closing_all in_handler | xargs) == "500 2" && $(<by_shell) == two ]]
}

@test "each call has its file, bytes and line, through dup, fork, vfork, exec and signals" {
    record io,formats=chrome "$BUILT/files"
    has_known_io
    lists --sites 'region("write") | within("put") | total(.calls) == 43' \
        'region("puts") | within("use_streams") | moved == [10, 0]'
    holds '[.traceEvents[] | select(.name == "write" and (.args | tostring | test("/posix")))] |
        length == 10' results/trace.json
    grep -E '/posix .* 1.03 KiB +1.18 KiB .*B/s' results/summary.txt
}

@test "fortified and 64-bit functions have their plain names" {
    build gcc fortified files.c -O2 -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64
    nm -D "$BUILT/fortified" | grep __pread64_chk
    record io "$BUILT/fortified"
    has_known_io
}

@test "past 10,000 files the rest are counted together, and the totals are exact" {
    record io,trace=false "$BUILT/files" many
    lists --files 'moved == [1050000, 0] and all(calls["open", "write", "close", "unlink"]; . == 10500)' \
        '(map(.file) | unique | length) == 10001 and (file("(more files)") | calls.write) == 500'
    grep '(more files)' results/summary.txt
}

@test "a kill loses no write" {
    run -137 record io "$BUILT/files" killed
    lists --files 'file("killed") | calls == {open: 1, write: 9} and moved == [900, 0]'
}

@test "the I/O of C++ and of Fortran is at the program's lines" {
    build g++ streams streams.cpp
    record io "$BUILT/streams"
    lists --files 'file("cxx") | moved == [50, 50] and calls.write == 5'
    lists --sites 'within("use_streams") | moved == [50, 50]'
    build gfortran units units.f90
    record io "$BUILT/units"
    lists --files 'file("formatted") | moved == [20000, 0]' 'file("unformatted") | moved[0] == 8000'
    lists --sites 'file("units.f90") | moved[0] == 28000 and moved[1] >= 4000'
}

@test "the reads of Python's workers are all there" {
    as_user tee pool.py <"$SOURCES/pool.py" >/dev/null
    for method in fork spawn; do
        record io,trace=false /usr/bin/python3 pool.py "$method"
        lists --files "map(select(.file | test(\"/$method-[0-9]+$\"))) | moved == [1600, 1600]"
    done
}

@test "a child's bytes and blocks are kept beside a parent that has other calls" {
    build gcc writer writer.c -ldl
    record io,heap=true "$BUILT/writer"
    lists --files 'file("checkpoint") | moved == [100, 0]'
    lists --heap 'left == [1, 64]'
    record io "$BUILT/writer" 'dd if=/dev/zero of=large bs=1M count=1' 'dd if=/dev/zero of=small count=1'
    lists --files 'file("large") | moved == [1048576, 0]' 'file("small") == []'
}

has_only_the_ranks_own() {
    lists --files 'map([.rank, .region, .sent_bytes]) | sort == ([0, 1] |
        map([., "fclose", 0], [., "fopen", 0], [., "fprintf", 100]))'
    lists --heap 'made == [2, 128] and left == [2, 128]'
}

@test "under srun, mpirun and tau_exec, MPI's own I/O and blocks are left out" {
    # A plugin of hwloc's loads libstdc++, which under Slurm 26.05 flushes its streams at exit.
    PER_NODE=1 measure io,heap=true,env.HWLOC_PLUGINS_PATH=/none io/ranks
    has_only_the_ranks_own
    rm -r results
    as_user taut run -e memory,io=true -o results -- \
        mpirun --oversubscribe -n 2 -x LD_PRELOAD="$PROGRAMS/libmarker.so" "$BUILT/ranks"
    has_only_the_ranks_own
    as_user "$PREFIX/libexec/taut/tau/tau_exec" -io -memory "$BUILT/ranks"
    grep -F "Bytes Written <file=$(realpath rank-0)>" profile.0.0.0
    grep -F 'MEMORY LEAK!' profile.0.0.0
}

@test "the libraries are preloaded only when asked for, once, and not in an exempt step" {
    folder=$PREFIX/lib/taut
    batch --tau=io,heap=true <<'END'
srun -n1 printenv LD_PRELOAD >inherited
srun -n1 --tau=memory taut run -e io -o nested -- printenv LD_PRELOAD >replaced
srun -n1 --tau=memory srun -n1 --overlap --tau=off env >exempt
END
    [[ $(<inherited) == "$folder/libtaut.so:$folder/io.so:$folder/heap.so" ]]
    [[ $(<replaced) == "$folder/libtaut.so:$folder/io.so" ]]
    grep SLURM_STEP_ID exempt
    run -1 grep LD_PRELOAD exempt
}
