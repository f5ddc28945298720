#!/usr/bin/env bats
# Compiler instrumentation: tau_cc.sh and its kin, select files, throttling, jumps and exceptions.

load measuring
load marks

setup_file() {
    share_work
    export PATH=$TAUT_PREFIX/libexec/taut/tau:$PATH
    TAU_MAKEFILE=/nowhere/Makefile.tau tau_cc.sh -O2 -c "$SOURCES"/{functions,helper}.c
    tau_cc.sh -optNoMpi -o functions functions.o helper.o
    sed 's/$/\r/' "$SOURCES/select.tau" >select.tau
}

@test "functions have exact counts and call paths through longjmp, and a tiny one is throttled" {
    run -0 --separate-stderr record default ./functions
    [[ $output == "$(./functions)" ]]
    calls_are results <<<$'tiny,150000\nfibonacci,177\nnap,2\nwrapped,1\nstop_timer,1\nhelper,1'
    run -0 call_paths results
    grep -x 'main/recover/attempt/give_up 1000' <<<"$output"
    grep -x 'main/recover/nap 1' <<<"$output"
    grep -x 'main/wrapped/nap 1' <<<"$output"
    grep -Fx 'main/sort_items/sort_items [ <count> = <8> ]/helper 1' <<<"$output"
    holds '. >= 0.04' <<<"$(seconds_in results nap)"
    grep 'tiny .*throttled: 50,000' results/summary.txt
    run -1 grep "open" results/summary.txt
}

@test "calls that are too deep to time are not called throttled" {
    echo 'int dive(int n) { return n ? dive(n - 1) : 0; } int main(void) { return dive(299); }' >deep.c
    tau_cc.sh -optNoMpi -o deep deep.c
    record profile ./deep
    grep 'dive .*too deep: 45 calls not timed' results/summary.txt
    run -1 grep throttled results/summary.txt
}

@test "libraries that come to the same addresses in turn keep their functions' names" {
    for name in one two; do
        echo "void $name(void) {} void go(void) { $name(); }" >"$name.c"
        tau_cc.sh -optNoMpi -shared -fPIC -o "$name.so" "$name.c"
    done
    tau_cc.sh -optNoMpi -o in_turn "$SOURCES/in_turn.c" -ldl
    record profile ./in_turn ./one.so ./two.so ./one.so
    calls_are results <<<$'one,2\ntwo,1\ngo,3'
}

@test "a function with target_clones has its name" {
    [[ $(uname -m) == x86_64 ]] || skip "the clones are for x86-64"
    echo '__attribute__((target_clones("avx2", "default"))) int twice(int n) { return 2 * n; }
        int main(void) { return twice(0); }' >clones.c
    for flags in -pie -no-pie -Wl,-z,ibtplt; do
        tau_cc.sh -optNoMpi -fPIE "$flags" -o clones clones.c
        record profile ./clones
        calls_are results <<<'twice,1'
    done
}

@test "a select file applies as the program runs, but not to a signal handler" {
    record default,select_file=select.tau ./functions
    calls_are results <<<$'tiny,150000\nfibonacci,0\nsort_items,0\nstart_timer,0\nhelper,0\nwrapped,1\non_timer,1'
}

@test "a bad select file is named with its line, by the compiler and in the summary" {
    printf 'BEGIN_EXCLUDE_LIST\nnap\nEND_INCLUDE_LIST\n' >bad.tau
    run -1 tau_cc.sh -tau_options=-optTauSelectFile=bad.tau -c "$SOURCES/helper.c" -o unused.o
    [[ $output == *"bad.tau: line 3: END_INCLUDE_LIST comes before END_EXCLUDE_LIST" ]]
    record default,select_file=bad.tau ./functions
    grep 'bad.tau is not applied: line 3' results/summary.txt
    calls_are results <<<'nap,2'
}

@test "CMake builds with tau_cc.sh, and the select file travels in the program" {
    export TAU_OPTIONS="-optCompInst -optKeepFiles -optTauSelectFile=$PWD/gone.tau"
    printf 'BEGIN_INCLUDE_LIST\nint main(void) C\nhelper\nn#\nEND_INCLUDE_LIST\n' >gone.tau
    cmake -S "$SOURCES" -B cmake -DCMAKE_C_COMPILER=tau_cc.sh
    cmake --build cmake
    rm gone.tau
    record profile cmake/functions
    calls_are results <<<$'main,1\nnap,2\nhelper,1\ntiny,0\nrecover,0'
}

@test "C++ exceptions end their functions, and the standard library is left out" {
    for compiler in g++ clang++; do
        TAU_OPTIONS="-optAppCXX=$compiler -optTauSelectFile=select.tau" \
            tau_cxx.sh -Werror -o cxx "$SOURCES/functions.cpp"
        record profile ./cxx
        diff - <(call_paths results | grep ^main | grep -v taut_flush | sort) <<'PATHS'
main 1
main/mesh::check 500
main/mesh::check/mesh::fail 500
main/mesh::scale 2
PATHS
    done
}

@test "Fortran is selected by its source names, and has TAU's calls" {
    TAU_OPTIONS="-optVerbose -optTauSelectFile=select.tau" run -0 tau_f90.sh -o fortran "$SOURCES/functions.f90"
    [[ $output == "mpif"*" -finstrument-functions "* ]]
    record profile ./fortran
    run -0 call_paths results
    grep 'refine 4$' <<<"$output"
    grep 'output_\?/writing 1$' <<<"$output"
    [[ $output != *coarsen* ]]
}

@test "queries and preprocessing pass through, and an MPI wrapper may call the compiler back" {
    [[ $(tau_cc.sh -dumpversion) == "$(mpicc -dumpversion)" ]]
    tau_cc.sh -MM "$SOURCES/functions.c" | grep TAU.h
    OMPI_CC=tau_cc.sh mpicc -c -o nested.o "$SOURCES/helper.c"
    nm nested.o | grep __cyg_profile_func_enter
    run -0 tau_cc.sh -tau:show -optTauSelectFile=select.tau -c "$SOURCES/helper.c"
    [[ $output != *instrument* ]]
    [[ $(TAU_OPTIONS='" -optAppCC=gcc"' tau_cc.sh -tau:showcompiler) == gcc ]]
}

@test "a header that includes TAU.h is precompiled, with or without -c" {
    echo '#include <TAU.h>' >early.h
    for flags in "" -c "-x c-header"; do
        rm -f early.h.gch
        # shellcheck disable=SC2086 # none or several words
        tau_cc.sh $flags early.h -o early.h.gch
        run -0 tau_cc.sh -H -include early.h -c "$SOURCES/helper.c" -o unused.o
        [[ $output == "! "*early.h.gch* ]]
    done
}

@test "another tool's hooks are not displaced" {
    gcc -shared -fPIC -o libother.so "$SOURCES/other_tool.c"
    tau_cc.sh -optNoMpi -o hooked functions.o helper.o "$PWD/libother.so"
    run -0 --separate-stderr record profile ./hooked
    [[ $output == "other tool: 1000 calls"* ]]
    grep 'has another tool' results/summary.txt
}
