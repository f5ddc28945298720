#!/usr/bin/env bats
# The template gpu: OpenCL on PoCL, and OpenACC on GCC's host fallback.

load io

BUILT=$PROGRAMS/gpu
# shellcheck disable=SC2034 # `build` uses it
SOURCES=$CHECKOUT/tests/system/programs/gpu

setup_file() {
    build gcc habits habits.c -lOpenCL
    build gcc loader loader.c -ldl
    build mpicc ranks ranks.c -lOpenCL
    share_work
    # PoCL builds a kernel at its first launch, once for all the tests.
    export CACHE=POCL_CACHE_DIR=$WORK/pocl
    as_user "$CACHE" "$BUILT/habits" looks shapes disorder >bare.out
}

habits() {
    record "$1" "$CACHE" "$BUILT/habits" "${@:2}"
}

# finds KIND [FILTER]
finds() {
    holds ".findings | any(.kind == \"$1\" and (${2:-true}))" results/summary.json
}

devices_are() {
    holds ".devices // [] | map({(.region): [.calls, .sent_bytes, .received_bytes]}) | add == $1" \
        results/summary.json
}

timeline_has_the_work() {
    python3 -B "$CHECKOUT/tests/system/readers/device_work.py" "$1" results
}

@test "two ranks have their kernels, bytes and order in the profile and in every format" {
    as_user "$CACHE" srun --tau=gpu,formats=perfetto+chrome+otf2+paje+slog2+tau+profile+folded \
        -N2 -n2 "$BUILT/ranks"
    mv tau-*.0 results
    summary_is results complete 2
    devices_are '{add: [7, 0, 0], twice: [2, 0, 0], "copy to device": [2, 8192, 0],
        "copy to host": [2, 0, 200], "copy on device": [2, 1024, 0], "fill on device": [2, 512, 0]}'
    lists --csv 'region("add") | map([.rank, .calls]) == [[0, 3], [1, 4]]' \
        'region("clEnqueueNDRangeKernel") | map(.calls) == [4, 5]'
    timeline_has_the_work otf2
    [[ $(pj_dump results/trace.paje | grep -c 'queue-0, .*, add$') == 7 ]]
    grep -l twice results/trace.slog2
    grep '"twice *" EntryExit' results/tau.edf
    grep -E '^"add *" 4 0 ' results/profile/profile.1.*
    grep -E '^OpenCL device 0, queue 0;twice [0-9]+$' results/stacks.folded
    needs_perfetto
    timeline_has_the_work perfetto
    timeline_has_the_work chrome
}

@test "the program sees its queues and events as ever, and every kind of command is counted" {
    habits gpu looks shapes disorder threads unawaited >measured.out
    diff bare.out measured.out
    run -1 grep 'may be missing' results/summary.txt
    summary_is results complete 1
    devices_are '{add: [114, 0, 0], twice: [1, 0, 0], "copy to device": [2, 156, 0],
        "copy to host": [1, 0, 60], "map to host": [1, 0, 0], unmap: [1, 0, 0],
        "fill on device": [2000, 16000, 0]}'
    lists --sites 'region("clEnqueueFillBuffer") | within("launch_many") | total(.calls) == 2000'
}

@test "a killed job keeps its work, awaited or not, and an idle GPU is found" {
    run -137 habits gpu unawaited idle killed
    devices_are '{add: [5, 0, 0]}'
    grep 'last kernels and copies may be missing' results/summary.txt
    finds idle_gpu '.gain_s >= 1'
    run -137 habits gpu disorder killed
    devices_are '{add: [100, 0, 0], twice: [1, 0, 0]}'
}

@test "OpenCL is neither loaded nor feigned, and is measured once a program opens it" {
    record gpu "$CACHE" "$BUILT/loader"
    devices_are '{"fill on device": [1, 64, 0]}'
}

@test "the default measures only a step that has GPUs, and tau_exec's flags any" {
    habits default
    lists --csv 'region("clBuildProgram") == []'
    record default SLURM_GPUS_ON_NODE=1 "$CACHE" "$BUILT/loader"
    devices_are '{"fill on device": [1, 64, 0]}'
    record default,gpu=false SLURM_GPUS_ON_NODE=1 "$CACHE" "$BUILT/loader"
    devices_are null
    as_user "$CACHE" "$PREFIX/libexec/taut/tau/tau_exec" -T serial -opencl "$BUILT/loader"
    grep -E '^"fill on device *" 1 0 ' profile.0.0.*
}

@test "OpenACC's constructs are named by their place" {
    build gcc directives directives.c -fopenacc
    run -0 --separate-stderr record gpu "$BUILT/directives"
    [[ $output == 3000 ]]
    lists --csv 'map(select(.region | test("^acc (compute|kernel) raise_all .directives.c:9.$"))) |
        map(.calls) == [3, 3]' 'map(select(.region | startswith("acc compute main"))) | total(.calls) == 1'
}

@test "an OpenACC runtime that offloads has its launches and bytes recorded" {
    build gcc offloading offloading.c -ldl
    record gpu "$BUILT/offloading"
    lists --csv 'region("acc launch solve_12_gpu") + region("acc wait solve (solver.f90:12)") |
        map(.calls) == [1, 1]'
    lists --values 'map(select(.quantity | startswith("OpenACC")) | .max) == [800, 8]'
    devices_are null
}
