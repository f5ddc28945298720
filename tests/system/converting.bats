#!/usr/bin/env bats
# Viewer files: thinning, the epilog's time budget, `taut finish` and `taut convert`.

load measuring

setup_file() {
    share_work
    # A sample may be named after an MPI function, and would be counted with its calls.
    formats=perfetto+paje+otf2+slog2+tau+profile+tauxml
    measure "trace,viewer_calls=1000,sampling=false,formats=$formats" random_traffic 6 30 1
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
    tally() {
        awk '$1 ~ /^MPI_/ { n[$1] += NF > 1 ? $2 : 1 } END { for (name in n) print name, n[name] }' | sort
    }
    reported() {
        as_user taut report --csv "$1" | awk -F, '{ print $4, $5 }' | tally
    }
    reported results >calls
    as_user taut report --matrix results >matrix
    messages=$(jq .trace.paired results/summary.json)
    ((messages > 1000 && $(wc -l <calls) > 10 && $(wc -l <matrix) > 10))

    for path in results/{tau.trc,profile,tauprofile.xml}; do
        reported "$path" | diff calls -
        as_user taut report --matrix "$path" | diff matrix -
    done
    otf2-print -Werror results/otf2/traces.otf2 >otf2.txt
    awk -F'"' '/^ENTER/ { print $2 }' otf2.txt | tally | diff calls -
    (($(grep -cE '^MPI_I?RECV ' otf2.txt) == messages))

    pj_dump results/trace.paje >paje.txt
    awk -F', ' '/^State/ { print $8 }' paje.txt | tally | diff calls -
    (($(grep -c ^Link paje.txt) == messages))

    python3 -B "$CHECKOUT/tests/system/readers/slog2.py" facts results/trace.slog2 >slog2.json
    jq -r '.counts | to_entries[] | "\(.key) \(.value)"' slog2.json | tally | diff calls -
    holds ".arrows == $messages" slog2.json

    as_user taut convert --whole -f chrome -o all results
    jq -r '.traceEvents[] | select(.ph == "X" or .ph == "B").name' all/trace.json | tally | diff calls -
    (($(grep -c '"ph":"f"' all/trace.json) == messages))
}

@test "both of TAU's profile formats have the record's times, and label estimated sizes" {
    for path in results/profile results/tauprofile.xml; do
        diff <(as_user taut report --csv results | cut -d, -f1-7 | sort) \
            <(as_user taut report --csv "$path" | cut -d, -f1-7 | sort)
    done
    grep 'profile.N.C.T.*estimates' srun.out
    grep -q 'Taut Estimates' results/profile/profile.0.0.0
    pprof=$PREFIX/libexec/taut/tau/pprof
    diff -b <(PROFILEDIR=results/profile "$pprof" | sed 1d) <(PROFILEDIR=results "$pprof" | sed 1d)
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

@test "Paje names the file of an I/O call" {
    enter_work
    as_user taut run -e io,formats=paje -o results -- dd if=/dev/zero of='a "b" c' count=3
    run -0 pj_dump -u results/trace.paje
    [[ $(grep -c "^State, rank-0, .*, write, .*/a 'b' c" <<<"$output") == 3 ]]
    run -0 as_user QT_QPA_PLATFORM=offscreen vite results/trace.paje -e picture.svg
    [[ $output == *"0 errors and 0 warnings"* ]]
}
