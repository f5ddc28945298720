# `load threads` is `load helpers`, with the programs of programs/threads/ and their profiles.

load helpers

BUILT=$PROGRAMS/threads

# build COMPILER OUTPUT SOURCE [FLAG]...
build() {
    mkdir -p "$BUILT" &&
        "$1" -D_GNU_SOURCE -g -O1 -pthread -o "$BUILT/$2" \
            "$CHECKOUT/tests/system/programs/threads/$3" "${@:4}" && chmod -R a+rX "$BUILT"
}

read_profile() {
    report_rows --csv >profile.json
}

# [SPEC=...] profile [NAME=VALUE]... PROGRAM [ARGUMENT]...: it must end well, by printing "done".
profile() {
    rm -rf results
    as_user OMP_WAIT_POLICY=passive OMP_CANCELLATION=true \
        taut run -e "${SPEC:-default}" -o results -- env "$@" >program.out &&
        [[ $(tail -n 1 program.out) == "done" ]] && summary_is results complete 1 && read_profile
}

# shows FILTER...: each is true of the profile. A region is given by a regular expression.
shows() {
    # shellcheck disable=SC2016 # the variables are jq's
    local filter terms='
        def rows($region): map(select(.region | test("^\($region)")));
        def on($thread): map(select(.thread == $thread));
        def calls($region): rows($region) | map(.calls) | add // 0;
        def seconds($region): rows($region) | map(.inclusive_s) | add // 0;
        def own_seconds($region): rows($region) | map(.exclusive_s) | add // 0;
        def useful: seconds("parallel ") - seconds("omp ");
        def threads: map([.rank, .thread]) | unique | length;'

    for filter; do
        [[ $(jq "$terms $filter" profile.json) == true ]] ||
            { echo "not ($filter) in" && jq -c '.[:60][]' profile.json && return 1; }
    done
}
