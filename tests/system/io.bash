# `load io` is `load measuring`, with the programs of programs/io/ and their figures.

load measuring

BUILT=$PROGRAMS/io
SOURCES=$CHECKOUT/tests/system/programs/io

# build COMPILER OUTPUT SOURCE [FLAG]...: once for both files of tests.
build() {
    [[ -e $BUILT/$2 ]] || {
        mkdir -p "$BUILT" && "$1" -D_GNU_SOURCE -g -O1 -pthread -o "$BUILT/$2" "$SOURCES/$3" "${@:4}" &&
            chmod -R a+rX "$BUILT"
    }
}

# record SPEC [NAME=VALUE]... PROGRAM [ARGUMENT]...: the results become ./results.
record() {
    rm -rf results
    as_user taut run -e "$1" -o results -- env "${@:2}"
}

# lists OPTION FILTER...: each is true of the rows of `taut report OPTION`.
lists() {
    # shellcheck disable=SC2016 # the variables are jq's
    local filter terms='
        def file($name): map(select(.file | . == $name or endswith("/\($name)")));
        def region($name): map(select(.region == $name));
        def within($name): map(select(.function | startswith($name)));
        def total(field): map(field) | add // 0;
        def moved: [total(.sent_bytes), total(.received_bytes)];
        def calls: map(select(.calls > 0)) | group_by(.region) |
            map({(.[0].region): total(.calls)}) | add;
        def made: [total(.allocations), total(.bytes)];
        def left: [total(.allocations - .frees), total(.bytes - .freed_bytes)];'

    report_rows "$1" >rows.json
    for filter in "${@:2}"; do
        [[ $(jq "$terms $filter" rows.json) == true ]] ||
            { echo "not ($filter) in" && jq -c '.[:80][]' rows.json && return 1; }
    done
}
