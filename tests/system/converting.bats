#!/usr/bin/env bats
# Viewer files: thinning, the epilog's time budget, `taut finish` and `taut convert`.

load measuring

setup_file() {
    share_work
    measure trace,viewer_calls=1000 random_traffic 6 30 1
}

@test "a thinned Perfetto file says so wherever it is named, and Paje stays whole" {
    grep 'trace.pftrace.*thinned to [0-9,]* of [0-9,]* calls' srun.out
    grep 'thinned to' results/summary.txt
    holds '[.trace.files[] | select(.left_out // "" | test("thinned")).format] == ["perfetto"]' results/summary.json
    timeline_is_whole paje
}

@test "a thinned Perfetto file loads, stays within its limit and bears the notice" {
    needs_perfetto
    run -0 verify query results "select count(*) from slice where name glob 'MPI_*'" \
        "select count(*) from slice where name glob 'thinned to *'"
    ((lines[0] > 500 && lines[0] <= 1000 && lines[1] == 1))
}

@test "convert --whole undoes the thinning" {
    needs_perfetto
    run -0 as_user taut convert --whole -o whole results
    [[ $output != *thinned* ]]
    verify perfetto whole | holds '.threads == 4 and .arrows == .messages'
}

@test "every format has the same calls and messages" {
    counts() {
        as_user taut report --csv "$1" |
            awk -F, '$4 ~ /^MPI_/ { n[$4] += $5 } END { for (name in n) print name, n[name] }' | sort
    }
    for format in otf2 slog2; do
        timeline_is_whole "$format"
    done
    as_user taut convert --whole -f chrome+tau+profile+tauxml -o all results
    for path in tau.trc profile tauprofile.xml; do
        diff <(counts results) <(counts "all/$path")
        diff <(as_user taut report --matrix results) <(as_user taut report --matrix "all/$path")
    done
    jq -r '[.traceEvents[] | select(.ph == "X" or .ph == "B").name | select(test("^MPI_"))] |
        group_by(.)[] | "\(.[0]) \(length)"' all/trace.json | sort | diff <(counts results) -
    holds "[.traceEvents[] | select(.ph == \"f\")] | length == $(jq .arrows otf2.json)" all/trace.json
}

@test "convert gives the epilog's own bytes" {
    as_user taut convert -f paje+perfetto -o again results
    cmp again/trace.paje results/trace.paje
    cmp again/trace.pftrace results/trace.pftrace
}

@test "convert names what is wrong, and writes nothing" {
    before=$(find . | sort)
    run -1 as_user taut convert -f paje+prefetto results
    [[ $output == *prefetto*perfetto* ]]
    run -1 as_user taut convert absent
    [[ $output == *absent* ]]
    run -1 as_user taut convert -o srun.out/below results
    [[ $output == *"cannot make srun.out/below: Not a directory"* ]]
    run -2 as_user taut convert
    [[ $output == *DIR* ]]
    [[ $(find . | sort) == "$before" ]]
}

@test "what does not fit in finish_time is left to taut finish" {
    enter_work
    measure default,finish_time=1ms ticking 100000 0
    summary_is results complete 4
    grep 'did not fit in the time allowed; run: taut finish' srun.out
    [[ $(ls -A results) != *trace* ]]

    as_user taut finish results
    [[ -s results/trace.pftrace && $(<results/summary.txt) != *"did not fit"* ]]
    holds '.trace.calls == 4 * 100002' results/summary.json
}

@test "long work shows its progress on a terminal, and nowhere else" {
    enter_work
    NODES=1 PER_NODE=1 measure default,formats=none ticking 1500000 0
    # With its clock a hundred times too fast, the work is long on any machine.
    echo '0 100' >fast
    convert="CLOCK_SKEW=fast LD_PRELOAD=$PROGRAMS/libskewed_clock.so taut convert results"
    run -0 as_user script -qec "$convert" /dev/null
    [[ $output == *$'\rtaut: reading the trace: '*%$'\r\e[K'"taut: timeline in"* ]]
    run -0 as_user sh -c "$convert"
    [[ $output == "taut: timeline in"* ]]
}
