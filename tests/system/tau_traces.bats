#!/usr/bin/env bats
# TAU's trace formats against the program's own ledger, and TAU's two merging commands.

load measuring

WHOLE='.threads == .all_threads and .gap_starts_s == [] and .messages > 1000 and
    .sends == .messages and .receives == .messages and .ends_agree'

setup_file() {
    share_work
    date +%s >began
    measure default,formats=tau+tautrace random_traffic "${TAUT_SEED:-1}" 20 1
}

# trace_holds merged|threads DIRECTORY FILTER
trace_holds() {
    python3 -B "$CHECKOUT/tests/system/readers/tau_trace.py" "$1" "$2" >facts.json &&
        holds "$3" facts.json
}

tau() {
    as_user "$PREFIX/libexec/taut/tau/$1" "${@:2}"
}

copy_sample() {
    enter_work
    cp "$CHECKOUT"/tests/samples/tau/trace/{*.trc,*.edf} .
}

@test "tau.trc has every call and message, the hosts, and the time of day" {
    trace_holds merged results "$WHOLE and .folded_calls > 0 and .hosts == [\"n1\", \"n2\"] and
        (.start_s - $(<began) | . > -1 and . < 3600)"
    grep 'tau.trc.*whole microseconds.*polls folded' srun.out
}

@test "so have the threads' files, and what tau_treemerge.pl makes of them" {
    trace_holds threads results "$WHOLE"
    as_user taut convert -f tautrace -o apart results
    (cd apart && tau tau_treemerge.pl)
    trace_holds merged apart "$WHOLE"
}

@test "Taut reads its own TAU trace back, and pairs every message" {
    as_user taut report --matrix results >recorded.csv
    as_user taut report --matrix results/tau.trc >imported.csv
    diff recorded.csv imported.csv
    as_user taut convert -f tau -o again results/tau.trc
    as_user taut report --matrix again | diff recorded.csv -
}

@test "tau_merge takes TAU's flags, and writes to a pipe" {
    copy_sample
    tau tau_treemerge.pl -n 2
    cmp tau.edf "$CHECKOUT/tests/samples/tau/trace/merged/tau.edf"
    tau tau_merge -n -m all.edf -e events.*.edf tautrace.*.trc all
    cmp all.trc tau.trc && cmp all.edf tau.edf
    tau tau_merge -m piped.edf tautrace.*.trc - | cmp - tau.trc

    tau tau_merge -m 0.edf tautrace.0.*.trc 0.trc
    tau tau_merge -m 1.edf tautrace.1.*.trc 1.trc
    tau tau_merge -a -m both.edf -e 0.edf 1.edf 0.trc 1.trc both.trc
    [[ $(od -An -j16 -N8 -tu8 both.trc) -eq 0 ]]
    diff <(as_user taut report --csv both.trc | sort) <(as_user taut report --csv tau.trc | sort)
}

@test "tau_merge names what is wrong, and loses no input" {
    copy_sample
    before=$(cksum ./*)
    run -1 tau tau_merge tautrace.*.trc
    [[ $output == *"will not replace tautrace.1.0.3.trc"* ]]
    run -1 tau tau_merge -m events.1.edf tautrace.*.trc out.trc
    [[ $output == *"events.1.edf, which is also an input"* ]]
    run -1 tau tau_merge -e events.0.edf tautrace.*.trc out.trc
    [[ $output == *"no event file is given for tautrace.1.0.0.trc"* ]]
    run -1 tau tau_merge absent.trc out.trc
    [[ $output == *"absent.trc: No such file"* ]]
    run -1 tau tau_merge -m out.trc tautrace.*.trc out.trc
    [[ $output == *"out.trc is a trace's name"* ]]
    run -1 tau tau_merge -m /dev/null tautrace.*.trc out.trc
    [[ $output == *"/dev/null is not a regular file"* ]]
    run -2 tau tau_merge -x tautrace.0.0.0.trc out.trc
    [[ $output == *usage* && $(cksum ./*) == "$before" && -z $(find . -name '.?*') ]]
    enter_work
    run -1 tau tau_treemerge.pl
    [[ $output == *TAU_TRACE=1* ]]
}

@test "a converter refuses a folder or a trace's file for its output, and changes nothing" {
    copy_sample
    tau tau_treemerge.pl
    as_user touch app
    before=$(cksum ./*)
    run -1 tau tau2otf2 tau.trc tau.edf app
    [[ $output == *"a folder called app, which is a file"* ]]
    for name in .. ...otf2 . '' out/; do
        run -1 tau tau2otf2 tau.trc tau.edf "$name"
        [[ $output == *"needs a file's name, not '$name'" ]]
    done
    run -1 tau tau2slog2 tau.trc tau.edf -o out/
    run -1 tau tau_trace2json -chrome tau.trc events.*.edf
    [[ $output == *"events.1.edf cannot be the output"* ]]
    run -1 tau tau_trace2json -chrome tautrace.0.0.[012].trc
    [[ $(cksum ./*) == "$before" && -z $(find . -name '.?*') ]]
}

@test "tau_treemerge.pl does not wait for a killed run, which is then reported as partial" {
    copy_sample
    truncate -s 1000 tautrace.1.0.0.trc
    truncate -s 0 tautrace.1.0.2.trc
    run -0 tau tau_treemerge.pl
    [[ $output == *"1 of 8 traces are empty"*"1 of 7 threads stop short"* ]]
    run -0 as_user taut report tau.trc
    [[ $output == *partial*"1 of 7 threads end inside a timer"* ]]
}
