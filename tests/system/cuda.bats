#!/usr/bin/env bats
# CUDA and NCCL, on the stand-in of programs/cuda/. It is built with the headers that the module
# was, and takes the place of that toolkit's libcupti. No test here needs a GPU.

load measuring
load marks

STAND_IN=$BATS_TEST_DIRNAME/programs/cuda
MODULE=$PREFIX/lib/taut/cuda.so

build_stand_in() {
    local cupti soname folder flags=(-D_GNU_SOURCE -g -O1 -Wall -Werror -pthread "-Wl,-rpath,$PWD")

    read -r soname cupti < <(ldd "$MODULE" | awk '$1 ~ /^libcupti/ { print $1, $3 }')
    # As conda, a wheel or a distribution has them; and as NVIDIA's extras/CUPTI/lib64.
    for folder in .. ../.. ../../..; do
        flags+=(-idirafter "$(dirname "$cupti")/$folder/include")
    done
    library() { gcc "${flags[@]}" -shared -fPIC -o "$1" "-Wl,-soname,$1" "${@:2}"; }
    library libcuda.so.1 "$STAND_IN/driver.c"
    library "$soname" "$STAND_IN/cupti.c" -Wl,--default-symver libcuda.so.1
    library libnccl.so.2 "$STAND_IN/nccl.c" libcuda.so.1
    mpicc "${flags[@]}" -o planted "$STAND_IN/planted.c" libcuda.so.1 "$soname" libnccl.so.2
    library libplug_in.so -Dmain=run "$STAND_IN/plain.c" libcuda.so.1 libnccl.so.2
    gcc "${flags[@]}" -o plain "$STAND_IN/plain.c" libcuda.so.1 libnccl.so.2
}

setup_file() {
    [[ -e $MODULE ]] || return 0
    share_work
    build_stand_in
    as_user srun --tau=gpu,formats=perfetto+otf2 -N2 ./planted ranks &>srun.out
    mv tau-*.0 ranks
}

setup() {
    [[ -e $MODULE ]] || skip "Taut was built without CUDA"
    cd "$SHARED_WORK" || return
}

# says TEXT: the summary of ./results has it, however its lines are broken.
query() {
    node "$CHECKOUT/tests/system/readers/tp-query.js" "$TAUT_TRACE_PROCESSOR" ranks/trace.pftrace "$1"
}

@test "kernels are counted under readable names, and calls once, without the trivial ones" {
    summary_is ranks complete 2
    calls_are ranks <<'CSV'
scale<float>,6
step,800
f,2
wide<Outer<> >,2
left,4
right,4
ncclDevKernel_AllReduce_Sum_bf16_RING_LL,6
cudaLaunchKernel,808
cuLaunchKernel,2
cudaGraphLaunch,4
cudaMemcpy,14
cudaDeviceSynchronize,2
cuCtxSynchronize,0
cudaGetLastError,0
CSV
    call_paths ranks | grep 'launch_steps/cudaLaunchKernel [24]00$'
    holds '. > 0.01188 and . < 0.01212' <<<"$(seconds_in ranks 'scale<float>')"
}

@test "copies, fills and NCCL's calls have their bytes and direction" {
    diff - <(as_user taut report --csv ranks | table | jq -r '.[] |
        select(.rank == "1" and (.region | test("^(copy|fill|nccl[A-Z][a-zA-Z]*$)"))) |
        "\(.region): \(.calls) \(.sent_bytes) \(.received_bytes)"' | LC_ALL=C sort) <<'ROWS'
copy between devices: 1 64 0
copy on device: 1 5000000000 0
copy to device: 3 24576 0
copy to host: 3 0 300
fill on device: 1 512 0
ncclAllReduce: 4 3000 0
ncclGroupEnd: 1 0 0
ncclRecv: 1 0 120
ncclReduce: 1 28 0
ncclSend: 1 80 0
ROWS
    as_user taut report --sites ranks | grep 'ncclAllReduce.*use_nccl'
}

@test "OTF2 has each stream's work in order, though it came out of order" {
    otf2-print --silent ranks/otf2/traces.otf2
    otf2-print -G ranks/otf2/traces.otf2 >definitions
    otf2-print ranks/otf2/traces.otf2 >events
    work_on() {
        awk -F '"' -v stream="GPU 0, stream $2" -v group="MPI Rank $1, devices" '
            { split($1, field, " +") }
            field[1] == "LOCATION" && $2 == stream && $4 == group { location = field[2] }
            field[1] == "ENTER" && field[2] == location "" { printf "%s;", $2 }' definitions events
    }
    round='copy to device;scale<float>;copy to host;'
    last='copy on device;copy between devices;f;wide<Outer<> >;'
    for rank in 0 1; do
        [[ $(work_on $rank 7) == "fill on device;$round$round$round$last" ]]
        [[ $(work_on $rank 8 | grep -o 'step;' | wc -l) == 400 ]]
        [[ $(work_on $rank 9)$(work_on $rank '9, line 2') =~ ^((left|right)\;){4}$ ]]
    done
}

@test "Perfetto has the work on the host's clock, with an arrow from its launch" {
    needs_perfetto
    # The pieces of one launch are a chain.
    query "with recursive reach(first, last) as (
            select slice_out, slice_in from flow where slice_out not in (select slice_in from flow)
            union select first, slice_in from reach join flow on slice_out = last)
        select call.name, work.name, count(*), min(work.ts - call.ts) > -100000,
            call.name != 'cudaMemcpy' or max(work.ts + work.dur - call.ts - call.dur) < 100000
        from reach join slice call on call.id = first join slice work on work.id = last
        where call.name not like 'MPI%' group by 1, 2 order by 1, 2" | tr '\t' , >arrows
    diff - arrows <<'ROWS'
cuLaunchKernel,f,2,1,1
cudaGraphLaunch,left,4,1,1
cudaGraphLaunch,right,4,1,1
cudaLaunchKernel,scale<float>,6,1,1
cudaLaunchKernel,step,800,1,1
cudaLaunchKernel,wide<Outer<> >,2,1,1
cudaMemcpy,copy on device,2,1,1
cudaMemcpy,copy to device,6,1,1
cudaMemcpy,copy to host,6,1,1
cudaMemcpyPeer,copy between devices,2,1,1
cudaMemset,fill on device,2,1,1
ncclAllReduce,ncclDevKernel_AllReduce_Sum_bf16_RING_LL,6,1,1
ncclGroupEnd,nccl_send_receive,4,1,1
ncclReduce,nccl_reduce,2,1,1
ROWS
}

@test "a job that is killed with its GPU busy keeps all but the last buffer, and the open call" {
    rm -rf results
    run ! as_user STAND_IN_KILL=6 srun --tau=gpu ./planted hang
    mv tau-*.0 results
    summary_is results partial 1
    calls_are results <<<$'cudaLaunchKernel,400\nendless,0'
    says "killed by signal 9 (Killed) in cudaDeviceSynchronize"
    as_user taut report --csv results | table |
        holds '.[] | select(.region == "before") | .calls | tonumber | . > 100 and . <= 400'
}

@test "work that was dropped or did not finish is counted" {
    run -0 record gpu env STAND_IN_DROP=5 ./planted leave_unfinished
    calls_are results <<<$'work,16\nendless,0'
    says "CUPTI dropped 4 records"
    says "at least 2 kernels and copies are left out"
}

@test "a forked child leaves CUPTI alone, and _exit loses nothing" {
    run -0 record gpu ./planted fork_and_quit
    calls_are results <<<'work,40'
}

@test "more work than can wait for its turn is all recorded" {
    run -0 record gpu ./planted flood
    calls_are results <<<'scale<float>,300000'
}

@test "polls are counted exactly, and a reset loses nothing" {
    run -0 --separate-stderr record gpu ./planted poll_and_reset
    calls_are results <<<$'work,1\ncudaDeviceReset,1\ncudaStreamQuery,'"$output"
}

@test "the program's own profiler gets CUPTI, whether it comes first or later" {
    run -0 --separate-stderr record gpu ./planted profile_itself
    [[ $output == 5 ]]
    says "the program has a profiler of its own"
    run -0 --separate-stderr record gpu ./planted work profile_itself
    [[ $output == 5 ]]
    calls_are results <<<$'work,20\nits own,0'
    says "only until the program started a profiler of its own"
}

@test "a thread that is in a call as the profiler comes is still recorded afterwards" {
    run -0 record gpu ./planted work take_over_in_a_call
    calls_are results <<<'ncclReduce,1'
}

@test "a tool from outside is not displaced" {
    run -0 record gpu env STAND_IN_DEBUGGER=1 ./planted work
    says "another profiler or a debugger is attached"
    run -0 record gpu env CUDA_INJECTION64_PATH="$PWD/libnccl.so.2" ./planted work
    says "CUDA_INJECTION64_PATH names another tool"
    calls_are results <<<'work,0'
}

@test "CUPTI is loaded only for the template, and only the driver sees the variable" {
    run -0 --separate-stderr record default ./plain
    [[ $output == "$(./plain)" && $output == "result 0, no variable, no CUPTI" ]]
    calls_are results <<<'ncclAllReduce,0'
}

@test "a refusal is a note, and leaves CUPTI free" {
    run -0 --separate-stderr record gpu env STAND_IN_NO_FILLS=1 ./planted work profile_itself
    [[ $output == 5 ]]
    says "CUDA is not recorded: CUPTI gave CUPTI_ERROR_NOT_COMPATIBLE"
}

@test "the real CUPTI loads, and a driver that is too old or absent is a note" {
    run -0 --separate-stderr record gpu env STAND_IN_OLD_DRIVER=1 ./plain
    [[ $output == "result 0, no variable, CUPTI" ]]
    says "CUDA is not recorded: the driver is for CUDA 11, but"
    run -0 record gpu /usr/bin/python3 -c "import ctypes; ctypes.CDLL('$MODULE').InitializeInjection()"
    says "CUDA is not recorded: it has no working driver"
}

@test "NCCL is found in a plug-in that was loaded privately" {
    run -0 --separate-stderr record gpu env STAND_IN_OLD_DRIVER=1 /usr/bin/python3 -c \
        'import ctypes; ctypes.CDLL("./libplug_in.so").run()'
    [[ $output == "result 0, "* ]]
    calls_are results <<<'ncclAllReduce,1'
}

@test "without the module, the program runs on and the summary says what is needed" {
    mkdir bare && cp -r "$PREFIX"/{bin,lib,libexec,share} bare && rm bare/lib/taut/cuda.so
    rm -rf results
    run -0 --separate-stderr as_user bare/bin/taut run -e gpu,formats=none -o results -- ./plain
    [[ $output == "result 0, no variable, no CUPTI" ]]
    says "it needs a Taut built --with-cuda"
}
