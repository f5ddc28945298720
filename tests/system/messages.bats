#!/usr/bin/env bats
# Random communication, compared call by call with the program's own ledger. TAUT_SEED picks other
# programs.

load measuring

SEED=${TAUT_SEED:-1}

setup_file() {
    share_work
    measure trace random_traffic "$SEED" 60 1
}

@test "random traffic: counts and bytes are exact at every call site" {
    summary_is results complete 4
    profile_is_exact
}

@test "random traffic: Paje has every call, none folded, and the one right arrow for each message" {
    timeline_is_whole paje '.messages > 5000 and .folded_calls == 0 and ([
        "Waitany", "Waitsome", "Waitall", "Test", "Testany", "Testsome", "Testall", "Cancel",
        "Start", "Startall", "Mrecv", "Imrecv", "Sendrecv", "Sendrecv_replace", "Intercomm_create"
        | "MPI_" + .] - .functions == [])'
    holds ".trace | .messages == $(jq .messages paje.json) and .paired == .messages" \
        results/summary.json
}

@test "random traffic: so has Perfetto" {
    needs_perfetto
    timeline_is_whole perfetto '.folded_calls == 0'
}

@test "random traffic: ViTE draws the Paje file without complaint" {
    run -0 as_user QT_QPA_PLATFORM=offscreen vite results/trace.paje -e picture.svg
    [[ $output == *"0 errors and 0 warnings"* && -s picture.svg ]]
}

@test "random traffic on six ranks: folded polls add up to the profile's counts" {
    enter_work
    PER_NODE=3 measure default,formats=perfetto+paje random_traffic $((SEED + 1)) 40 1
    profile_is_exact
    timeline_is_whole paje '.folded_calls > 0'
    needs_perfetto
    timeline_is_whole perfetto ".folded_calls == $(jq .folded_calls paje.json)"
}

@test "random traffic under MPI_THREAD_MULTIPLE is exact for each thread" {
    enter_work
    measure trace random_traffic $((SEED + 2)) 12 3
    profile_is_exact
    timeline_is_whole paje '.threads == 12'
    needs_perfetto
    timeline_is_whole perfetto
}

@test "after a send from a callback, which is not recorded, no arrow is wrong" {
    enter_work
    measure trace hidden_send
    timeline_is_true paje '.arrows == 1'
}

@test "collective, one-sided and file calls carry their bytes" {
    enter_work
    # Debian turns off the one component of Open MPI 4 that does one-sided calls over TCP.
    as_user OMPI_MCA_osc=^ucx srun --tau=trace -N2 -n4 "$PROGRAMS/volumes"
    mv tau-*.0 results
    profile_is_exact
    timeline_is_whole paje '.arrows == 0'
}
