# `load measuring` is `load helpers`, with ways to make results and compare them with the truth.

load helpers

# measure SPEC PROGRAM [ARGUMENT]...: one of programs/, on NODES (2) with PER_NODE (2) ranks each.
# The results become ./results, and what srun printed, ./srun.out.
measure() {
    as_user srun --tau="$1" --nodes="${NODES:-2}" --ntasks-per-node="${PER_NODE:-2}" \
        "$PROGRAMS/$2" "${@:3}" &>srun.out || { cat srun.out && return 1; }
    mv tau-*.0 results
}

# From setup_file: the file's tests all begin in one directory, and so can share a run.
share_work() {
    enter_work
    export SHARED_WORK=$WORK
}

setup() {
    if [[ -n ${SHARED_WORK-} ]]; then cd "$SHARED_WORK" || return; else enter_work; fi
}

verify() {
    python3 -B "$CHECKOUT/tests/system/readers/verify.py" "$@"
}

# holds FILTER [FILE]: jq's FILTER is true of the JSON, which is shown if not.
holds() {
    local json

    json=$(cat "${@:2}")
    [[ $(jq "$1" <<<"$json") == true ]] || { echo "not ($1) in $json" && return 1; }
}

# says TEXT: the summary of ./results has it, wherever its lines are broken.
says() {
    grep -F "$1" <(tr -s ' \n' ' ' <results/summary.txt) >/dev/null || { cat results/summary.txt && return 1; }
}

profile_is_exact() {
    as_user taut report --sites results >sites.csv && verify profile <sites.csv
}

# timeline_is_true FORMAT [FILTER]: nothing in it is wrong, and FILTER holds of its facts.
timeline_is_true() {
    verify "$1" results >"$1.json" && holds "${2:-true}" "$1.json"
}

# timeline_is_whole FORMAT [FILTER]: and it has every call, and an arrow for every message.
timeline_is_whole() {
    timeline_is_true "$1" ".threads == .all_threads and .gap_starts_s == [] and
        .arrows == .messages and (${2:-true})"
}

needs_perfetto() {
    [[ -n ${TAUT_TRACE_PROCESSOR-} ]] || skip "TAUT_TRACE_PROCESSOR names no trace processor"
}
