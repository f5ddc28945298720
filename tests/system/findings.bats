#!/usr/bin/env bats
# Each planted cause is the first finding, and a balanced program has none.

load measuring

# diagnose SPEC CAUSE [SRUN OPTION]...: two ranks, by default on two nodes. A finding begins at 50 ms,
# so a run that by its own clock was held up for nearly as long has more than the planted cause. On
# a machine that others keep busy, that is rightly the finding.
diagnose() {
    local overrun_ms

    for _ in 1 2 3; do
        rm -rf results
        as_user srun --tau="$1" --ntasks=2 --nodes="${NODES:-2}" "${@:3}" "$PROGRAMS/causes" "$2" \
            >overruns 2>srun.out
        mv tau-*.0 results
        overrun_ms=$(jq -s min overruns)
        lacked_cores || ((overrun_ms >= 45)) || return 0
    done
    ! lacked_cores || skip 'the ranks had no two free cores'
    ((overrun_ms < 200)) || skip "the machine held up the ranks for $overrun_ms ms"
}

lacked_cores() {
    grep -q 'a core that something else holds' results/summary.txt
}

# first_is KIND [PATTERN]: and its sentence matches, in the JSON and on the terminal.
first_is() {
    holds ".findings[0] | .kind == \"$1\" and .evidence != \"\" and .advice != \"\"" \
        <(jq '{findings}' results/summary.json)
    jq -r '.findings[0].text' results/summary.json | grep -E "${2-.}" | grep -Ff - srun.out
}

@test "a balanced program has no finding, and an estimate of the overhead" {
    diagnose default balanced
    holds '.findings == [] and .overhead_s > 0 and .overhead_s < 0.01' results/summary.json
    holds '.efficiency | (.serialisation * .transfer - .communication | fabs) < 1e-9' results/summary.json
    grep 'None: ' results/summary.txt
}

@test "imbalance names the rank, the function, its line and where the others wait" {
    diagnose default,sample_period=2ms imbalance
    first_is imbalance 'Rank 0 spends 1\.[5-9] times the mean in .assemble. \(causes.c:[0-9]+\); the other waits .* in .MPI_Allreduce.'
    holds '.findings[0] | .ranks == [0] and .gain_s > 0.25 and .gain_s < 0.36' results/summary.json
    holds '.critical_path.functions[0].function == "assemble"' results/summary.json
}

@test "a slow node, a serial section and ranks that take turns are told from it" {
    diagnose default,sample_period=2ms slow_node
    first_is slow_node 'On n2 \(rank 1\)'
    diagnose default,sample_period=2ms serial_section
    first_is serial_section 'Rank 0 alone .* in .assemble.'
    diagnose default serialisation
    first_is serialisation
}

@test "tiny messages and polling" {
    diagnose default tiny_messages
    first_is tiny_messages
    diagnose default polling
    first_is polling MPI_Iprobe
}

@test "small and serialised I/O" {
    diagnose io small_io
    first_is small_io ' 1[56] B a call'
    diagnose io serialised_io
    first_is serialised_io 'Rank 0'
}

@test "ranks that share a core" {
    core=$(taskset --cpu-list --pid $$ | grep -oE '[0-9]+$')
    as_user srun --tau --ntasks=2 --nodes=1 taskset --cpu-list "$core" "$PROGRAMS/causes" balanced 2>srun.out
    mv tau-*.0 results
    first_is shared_cores '2 ranks share 1 CPU on n[12]'
}

@test "idle cores, and memory near the limit" {
    diagnose default balanced --cpus-per-task=4
    first_is idle_cores 'allocated 4 CPUs'
    rm -r results
    as_user salloc --nodes=2 --mem=110M srun --tau "$PROGRAMS/causes" memory 2>srun.out
    mv tau-*.0 results
    first_is memory 'of the memory limit'
}

@test "a serial section and an uneven loop among threads" {
    gcc -g -O1 -fopenmp -o "$PROGRAMS/idle_threads" "$CHECKOUT/tests/system/programs/findings/idle_threads.c"
    for cause in serial_section thread_imbalance; do
        rm -rf results
        as_user OMP_WAIT_POLICY=passive srun --tau "$PROGRAMS/idle_threads" "$cause" >true.json 2>srun.out
        mv tau-*.0 results
        first_is "$cause"
        holds ".thread_efficiency | (.threads - $(jq .efficiency true.json) | fabs) < 0.08 and
            (.serial * .regions - .threads | fabs) < 1e-9" results/summary.json
    done
    holds ".waits_s.openmp_barrier - $(jq .barrier_s true.json) | fabs < 0.05" results/summary.json
}
