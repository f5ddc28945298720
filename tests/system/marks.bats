#!/usr/bin/env bats
# A program's own marks, and those of Kokkos, PerfStubs and NVTX.

load measuring
load marks

setup_file() {
    local flags

    share_work
    read -ra flags < <(PKG_CONFIG_PATH=$TAUT_PREFIX/lib/pkgconfig pkg-config --cflags --libs taut)
    flags=(-O1 -Wall -Wextra -Werror "${flags[@]}")
    gcc -shared -fPIC -o libmarked.so "$SOURCES/library.c" "${flags[@]}"
    gcc -shared -fPIC -o libother.so "$SOURCES/other_tool.c"
    mpicc -fno-pie -no-pie -pthread -o annotated "$SOURCES/annotated.c" "$PWD/libmarked.so" "${flags[@]}"
    gcc -o misuse "$SOURCES/misuse.c" "${flags[@]}"
    gfortran -o fortran "$SOURCES/annotated.f90" "${flags[@]}"
    g++ -o tau_macros "$SOURCES/tau_macros.cpp" "${flags[@]}"
    gcc -pthread -o tau_queries "$SOURCES/tau_queries.c" "${flags[@]}"
    g++ -fsyntax-only -x c++ "$SOURCES/tau_queries.c" "${flags[@]}"
    as_user srun --tau=default,formats=paje -N2 ./annotated &>srun.out
    mv tau-*.0 annotated.results
}

@test "regions, phases and parameters are counted exactly, in a non-PIE program and its library" {
    grep -x "measuring: 1" srun.out
    summary_is annotated.results complete 2
    calls_are annotated.results <<'CSV'
library start,2
setup,2
library work,2
buffer-0,6
buffer-1,6
step[0],2
step[2],2
solve,6
solve [ <size> = <100> ],2
solve [ <size> = <200> ],4
kernel,14
CSV
    holds '. >= 0.06 and . < 30' <<<"$(seconds_in annotated.results solve)"
    as_user taut report --values annotated.results | grep -x '1,0,0,residual,,3,1,0,2'
    as_user taut report --metadata annotated.results | grep -x '1,0,0,mesh,128 x 128'
}

@test "a category holds the calls and bytes that it labels, and NULL clears it" {
    diff - <(as_user taut report --categories annotated.results | table |
        jq -r '.[] | select(.rank == "1" and .region == "MPI_Sendrecv" and .category != "") |
            "\(.category) \(.calls) \(.sent_bytes)"' | sort) <<'ROWS'
Halo 3 3000
SendResults 3 72
ROWS
}

@test "the timeline nests the regions and shows the categories" {
    run -0 pj_dump annotated.results/trace.paje
    [[ $(grep -c '^State, rank-1, .*, 1.000000, solve$' <<<"$output") == 3 ]]
    [[ $(grep -c '^State, rank-1, .*, 3.000000, MPI_Sendrecv$' <<<"$output") == 9 ]]
    [[ $(grep -c '^State, rank-1.categories.*, SendResults$' <<<"$output") == 3 ]]
    grep -q '^Variable, rank-1[^,]*, resident memory (bytes), ' <<<"$output"
}

@test "a kill inside a region loses no count, nor the region's time" {
    run ! as_user srun --tau -N2 ./annotated kill
    mv tau-*.0 killed
    calls_are killed <<<$'solve,6\nkernel,14'
    holds '. > 0' <<<"$(seconds_in killed doomed)"
}

@test "Fortran has Taut's calls and TAU's, in four spellings" {
    run -0 --separate-stderr record default ./fortran
    [[ $output == "done" ]]
    calls_are results <<<$'SWEEP,3\niteration[3],1\npadded,3\npadded [ <n> = <5> ],3\nkernel,3\ngrouped,1\npure,1'
    as_user taut report --values results | grep -x '0,0,0,energy,,3,3,1.5,4.5'
    as_user taut report --metadata results | grep -x '0,0,0,language,Fortran'
    [[ $(nm "$TAUT_PREFIX/lib/libtaut_marks.a" | grep -cE ' (tau_start_?_?|TAU_START)$') == 4 ]]
}

@test "TAU's macros end with their block, by an exception too, and can be paused" {
    record default ./tau_macros
    calls_are results <<'CSV'
main() int (int, char **),1
Grid::refine Grid<double>,3
Grid::refine Grid<double> [ <level> = <2> ],1
iterate[2],1
io,2
CSV
    run -1 grep "open" results/summary.txt
}

@test "TAU's queries answer from the profile so far, and with nothing in a plain run" {
    [[ $(./tau_queries) == $'1 TIME, 0 timers, 0 inner\nran 1\ntask 1: 0 transfers' ]]
    run -0 --separate-stderr record default ./tau_queries
    diff - <(echo "$output") <<'TEXT'
1 TIME, 2 timers, 6 inner
outer: 1 calls, 3 children
inner: 6 calls, 3 children
in innermost
in outer
size: 2 from 1 to 5, 3 26
ran 1
task 1: 4 transfers
TEXT
    # Inner's inclusive time, outer's exclusive and inclusive, inner's exclusive; and the report's.
    # shellcheck disable=SC2154
    holds ".[0] >= 30000 and (.[2] - .[1] - .[0] | fabs) < 0.05 * .[0] and (.[3] / .[0] - 1 | fabs) < 0.05 and
        (.[0] / 1e6 / $(seconds_in results 'inner void ()') - 1 | fabs) < 0.05" <<<"${stderr_lines[0]}"
}

@test "TAU's mappings, tasks and structured metadata are recorded, and what is refused is named" {
    record default ./tau_queries
    calls_are results <<'CSV'
first object,3
second object,2
objects[2]++,1
renamed int,1
unnamed,0
transfer,4
own,4
in child,1
CSV
    # shellcheck disable=SC2016
    as_user taut report --csv results | table | holds '(.[] | select(.region == "transfer")) as $task |
        [.[] | select(.process == $task.process and .thread == $task.thread).region] | sort ==
        ["(application)", "transfer"]'
    as_user taut report --metadata results >facts
    grep -F ',mesh.shape,100%s' facts
    grep -F ',mesh.sizes[1],128' facts
    grep -F 'TAU_PROFILER_SET_CALLS_TASK has no effect' results/summary.txt
    grep -F '"renamed int" was not renamed' results/summary.txt
    run -1 grep -E 'not open|not ended' results/summary.txt
    summary_is results complete 1
}

@test "misuse harms nothing, and each kind gets one note that names the region" {
    run -3 --separate-stderr record profile ./misuse
    [[ $output == unharmed ]]
    calls_are results <<<$'outer,301\nforgotten,300\nname 0,1'
    for note in '"forgotten" was still open at the end of "outer"' '"stranger" was ended when' \
        'name is NULL' '"ratio" that are not finite' '"orphan" was left out' \
        '123456789 is not the handle' 'from "name 3' '"outer" was not ended'; do
        [[ $(grep -cF "$note" results/summary.txt) == 1 ]]
    done
}

@test "unmeasured, a program needs nothing of Taut's, and marks=false records none" {
    [[ $(ldd annotated fortran tau_macros libmarked.so) != *libtaut* ]]
    run -3 ./misuse
    [[ $output == unharmed && $(./fortran) == "done" && $(./tau_macros) == "too fine" ]]
    record default,marks=false ./fortran
    calls_are results <<<'SWEEP,0'
}

@test "Kokkos is picked up as it is, unless the user names a tool" {
    [[ -e /usr/include/trilinos/Kokkos_Core.hpp ]] || skip "Kokkos is not installed"
    g++ -I/usr/include/trilinos -o kokkos "$SOURCES/kokkos.cpp" -ltrilinos_kokkoscore
    run -0 --separate-stderr record default ./kokkos
    [[ $output == 4950 ]]
    calls_are results <<<$'solve,1\nKokkos::parallel_for Fill,1\nKokkos::parallel_reduce sum,3'
    as_user taut report --values results | grep '^0,0,0,section,s,1,'
    run -0 --separate-stderr record default ./kokkos --kokkos-tools-library="$PWD/libother.so"
    [[ $output == $'other tool: solve\n4950' ]]
    run -0 --separate-stderr record default env KOKKOS_PROFILE_LIBRARY="$PWD/libother.so" ./kokkos
    [[ $output == $'other tool: solve\n4950' ]]
}

@test "PerfStubs finds Taut and says nothing of it, unless the program has a tool" {
    gcc -o perfstubs "$SOURCES/perfstubs.c" -ldl
    run -0 --separate-stderr record default ./perfstubs
    [[ $output == "" ]]
    calls_are results <<<$'open,1\nwrite,2'
    gcc -o perfstubs "$SOURCES/perfstubs.c" -Wl,--no-as-needed "$PWD/libother.so" -ldl
    run -0 --separate-stderr record default ./perfstubs
    [[ $output == $'Found ps_tool_initialize(), registering tool\nother tool: open' ]]
}

@test "NVTX is picked up as it is" {
    [[ -n ${TAUT_NVTX_INCLUDE-} ]] || skip "TAUT_NVTX_INCLUDE names no folder of NVTX's headers"
    gcc -I"$TAUT_NVTX_INCLUDE" -o nvtx "$SOURCES/nvtx.c" -ldl
    run -0 --separate-stderr record default ./nvtx
    [[ $output == "$(./nvtx)" ]]
    calls_are results <<<$'forward,3\nNCCL: AllReduce,3\ngröße,1\ncheckpoint,1'
    holds '. >= 0.015' <<<"$(seconds_in results 'NCCL: AllReduce')"
    as_user taut report --values results | grep '^0,0,0,epoch,s,1,'
}
