#!/usr/bin/env bats
# OpenSHMEM, with Open MPI's.

load measuring
load marks

PROGRAM_SOURCES=$BATS_TEST_DIRNAME/programs/shmem

# ring SPEC RESULTS [ARGUMENT]: three PEs of ./ring, or of $PROGRAM, on one node, over shared
# memory. Open MPI 4.1's memory patcher crashes in shmem_finalize, with or without Taut.
ring() {
    local status=0

    as_user UCX_TLS=sm,self OMPI_MCA_memory=^patcher srun --tau="$1" -N1 -n3 --overcommit \
        --kill-on-bad-exit "./${PROGRAM:-ring}" "${@:3}" >"$2.out" 2>"$2.err" || status=$?
    mv tau-*.0 "$2"
    return $status
}

setup_file() {
    share_work
    oshcc -g -o ring "$PROGRAM_SOURCES/ring.c"
    ring default,formats=chrome whole || { cat whole.err && return 1; }
}

@test "each PE is a rank, whose calls have their bytes and call sites" {
    [[ $(<whole.out) == $'21 2.5\n21 2.5\n21 2.5' ]]
    summary_is whole complete 3
    as_user taut report --sites whole | table >sites.json
    diff - <(jq -r '.[] | select(.rank == "2" and (.region | startswith("shmem_"))) |
        "\(.region) \(.calls) \(.sent_bytes) \(.received_bytes) \(.function)"' sites.json | LC_ALL=C sort) <<'ROWS'
shmem_barrier_all 1 0 0 main
shmem_broadcast64 1 0 32 main
shmem_clear_lock 1 0 0 main
shmem_ctx_long_iput 1 40 0 transfer
shmem_double_g 1 0 8 main
shmem_double_p 1 8 0 transfer
shmem_finalize 1 0 0 main
shmem_get32 1 0 200 transfer
shmem_init 1 0 0 main
shmem_long_atomic_fetch_add 1 8 8 transfer
shmem_long_atomic_inc 1 8 0 transfer
shmem_long_put 10 8000 0 transfer
shmem_long_sum_to_all 1 8 8 main
shmem_long_wait_until 1 0 0 transfer
shmem_putmem_nbi 1 3 0 transfer
shmem_quiet 1 0 0 transfer
shmem_set_lock 1 0 0 main
ROWS
    holds '. >= 0.1 and . < 60' <<<"$(seconds_in whole shmem_barrier_all)"
    run -1 grep MPI_ sites.json
    run -1 grep callbacks whole/summary.txt whole.err
}

@test "the matrix follows the data, and the timeline names the peers" {
    diff - <(as_user taut report --matrix whole) <<'CSV'
sender,receiver,messages,bytes
0,1,15,8067
0,2,3,216
1,0,3,216
1,2,15,8067
2,0,15,8067
2,1,3,216
CSV
    holds '[.traceEvents[] | select(.name == "shmem_long_put") | .args.peer] | group_by(.) |
        map([.[0], length]) == [[0, 10], [1, 10], [2, 10]]' whole/trace.json
}

@test "barriers and broadcasts give waiting times and efficiencies, in an active set too" {
    oshcc -g -o late "$PROGRAM_SOURCES/late.c"
    PROGRAM=late ring default,formats=otf2 delayed
    summary_is delayed complete 3
    # The delays would make 1.2 s, 0.6 s and a third on a machine with a processor for each PE.
    holds '.waits_s | .barrier > 0.3 and .late_broadcast > 0.05 and .all_to_all == 0' delayed/summary.json
    holds '.efficiency | .load_balance < 0.8 and .span_s > 0.9 and .transfer > 0' delayed/summary.json
    as_user taut report --all delayed >all.txt
    grep -E '^ +barrier .* shmem_barrier at main .* rank 2 ' all.txt
    grep -E '^ +all PEs, 3 ranks +15 ' all.txt
    grep -E '^ +2 PEs from 0, 2 apart, 2 ranks +2 ' all.txt
    otf2-print --silent -Werror delayed/otf2/traces.otf2
}

@test "a kill loses no count" {
    run ! ring profile killed kill
    summary_is killed partial 3
    calls_are killed <<<$'shmem_long_put,30\nshmem_get32,3'
}

@test "the library's own MPI calls are not counted when it finalises at exit, nor with shmem=false" {
    ring profile implicit exit
    summary_is implicit complete 3
    calls_are implicit <<<$'shmem_finalize,3\nshmem_barrier_all,3\nMPI_Barrier,0'
    ring profile,shmem=false off exit
    calls_are off <<<$'shmem_long_put,0\nMPI_Barrier,0\nMPI_Comm_dup,0'
}

@test "a program that begins MPI and leaves its end to OpenSHMEM is complete" {
    ring profile mixed mpi
    summary_is mixed complete 3
    calls_are mixed <<<$'MPI_Init,3\nshmem_barrier_all,3'
}

@test "a program without OpenSHMEM finds none, and its own function of such a name works" {
    gcc -shared -fPIC -o libnamesake.so "$PROGRAM_SOURCES/namesake.c"
    gcc -o optional "$PROGRAM_SOURCES/optional.c" "$PWD/libnamesake.so"
    run -0 --separate-stderr record profile ./optional
    [[ $output == "0 0 namesake" ]]
    calls_are results <<<'shmem_free,0'
}

@test "every function of shmem.h that names a PE or an active set has a wrapper" {
    declared=$(oshcc -E -std=c99 -include shmem.h -x c /dev/null | tr '\n' ' ' |
        grep -oE '\bshmem_\w+ *\([^()]*int (pe|PE_start)\b' | grep -oE '^\w+' | grep -Ev '_(accessible|ptr|broadcast)$') # the last is declared, but in no library
    (($(wc -l <<<"$declared") > 600))
    wrapped=$(nm --dynamic --defined-only "$PREFIX/lib/taut/libtaut.so" | grep -oE '\bshmem_\w+')
    run -1 grep -vxF "$wrapped" <<<"$declared"
}
