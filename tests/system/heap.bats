#!/usr/bin/env bats
# The template memory.

load io

setup_file() {
    build gcc libearly.so libearly.c -shared -fPIC
    build gcc heap heap.c -Wl,--no-as-needed "$BUILT/libearly.so"
    build g++ streams streams.cpp
}

has_known_blocks() {
    lists --heap 'within("leak") | map(select(.process == 0)) | made == [10, 10000]' \
        'map(select(.process == 0)) | left == [3, 3000]' \
        'within("use_each_function") | made == [6, 740]' 'within("grow") | made == [3, 11100]' \
        'within("produce") | made == [80004, 1920096]' 'all(.file | endswith("/heap.c"))'
}

has_known_operators() {
    lists --heap 'within("use_operators") | made == [4, 400] and left == [1, 100]' \
        'within("use_streams") | made[0] >= 2 and left == [0, 0]' 'within("run_out") | left == [0, 0]'
}

@test "blocks are counted at their lines, whichever thread frees them, and a child has its own" {
    record memory,formats=chrome "$BUILT/heap"
    summary_is results complete 1
    has_known_blocks
    lists --heap 'within("leak_in_child") | made == [3, 231] and left == [3, 231]'
    lists --values 'map(select(.quantity == "peak heap" and .process == 0) | .max) == [50000000]'
    holds '[.traceEvents[] | select(.ph == "C" and (.name | test("heap in use"))) | .args[]] |
        any(. == 3000) and max <= 50000000' results/trace.json
    grep -A2 '^Heap' results/summary.txt | grep -E ' 3 +2.93 KiB +leak \(heap.c'
}

@test "after a kill, what is left is exact" {
    run -137 record memory "$BUILT/heap" killed
    has_known_blocks
}

@test "new, delete and ALLOCATE are at the program's lines, in a private plug-in too" {
    record memory "$BUILT/streams"
    has_known_operators
    build g++ libstreams.so streams.cpp -shared -fPIC
    record memory /usr/bin/python3 -S -c \
        "import ctypes; assert ctypes.CDLL('$BUILT/libstreams.so').main() == 0"
    has_known_operators
    build gfortran units units.f90
    record memory "$BUILT/units"
    lists --heap 'left == [1, 4000] and all(.file | endswith("/units.f90"))'
}

@test "jemalloc and tcmalloc work after Taut, and before it with a notice" {
    for name in libjemalloc.so.2 libtcmalloc_minimal.so.4; do
        allocator=$(gcc -print-file-name="$name")
        # shellcheck disable=SC2016 # for the inner shell
        after='LD_PRELOAD=$LD_PRELOAD:$0 exec "$1"' before='LD_PRELOAD=$0:$LD_PRELOAD exec "$1"'
        record memory,io=true sh -c "$after" "$allocator" "$BUILT/heap"
        has_known_blocks
        record memory,io=true sh -c "$after" "$allocator" "$BUILT/streams"
        has_known_operators
        record memory,io=true sh -c "$before" "$allocator" "$BUILT/heap"
        grep 'the heap is not measured' results/summary.txt
    done
}

@test "AddressSanitizer's heap is measured, and it still finds the leak" {
    build gcc sanitized_heap heap.c -fsanitize=address
    run -1 record memory,io=true ASAN_OPTIONS=allocator_may_return_null=1 "$BUILT/sanitized_heap" alone
    [[ $output == *"Direct leak of "*" in leak "* ]]
    has_known_blocks
}
