#!/usr/bin/env bats
# Debian's builds of real programs give the same results under --tau.

load measuring

INPUTS=$BATS_TEST_DIRNAME/../bench/inputs

# hpcc's own checks and residuals. Its RandomAccess tests stop on a timer, so only their errors count.
hpcc_results() {
    grep -E '^(Success|HPL_[A-Za-z]*norm.|PTRANS_residual|[A-Za-z_]*(Errors|maxErr))=' hpccoutf.txt
    rm hpccoutf.txt
}

@test "hpcc" {
    sed 's/^2000 /200  /' "$INPUTS/hpccinf.txt" >hpccinf.txt
    as_user srun -N2 -n2 hpcc
    expected=$(hpcc_results)
    [[ $expected == *Success=1*HPL_RnormI=* ]]
    as_user srun --tau -N2 -n2 hpcc
    diff - <(hpcc_results) <<<"$expected"
    summary_is tau-*.0 complete 2
    holds '.trace | .messages > 1000 and .paired == .messages' tau-*.0/summary.json
}

@test "LAMMPS" {
    cp "$INPUTS/melt.lammps" .
    lammps=(-N2 -n4 lmp -in melt.lammps -var steps 50 -log none)
    expected=$(as_user srun "${lammps[@]}" | grep '^final state: ')
    [[ $(as_user srun --tau=trace "${lammps[@]}" | grep '^final state: ') == "$expected" ]]
    summary_is tau-*.0 complete 4
    pj_dump tau-*.0/trace.paje >dump
    holds ".trace | .messages > 1000 and .messages == $(grep -c ^Link dump)" tau-*.0/summary.json
}
