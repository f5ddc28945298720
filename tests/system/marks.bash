# For the tests of marks and of instrumented functions, after `load measuring`.

# shellcheck disable=SC2034
SOURCES=$BATS_TEST_DIRNAME/programs/marks

# record SPEC COMMAND...: the results replace ./results.
record() {
    rm -rf results
    as_user taut run -e "$1,formats=none" -o results -- "${@:2}"
}

# CSV, as a JSON array of objects.
table() {
    python3 -c 'import csv, json, sys; json.dump(list(csv.DictReader(sys.stdin)), sys.stdout)'
}

# calls_are RESULTS <LINES: each line is "region,calls", over all ranks and threads.
calls_are() {
    local wanted

    wanted=$(cat)
    diff - <(as_user taut report --csv "$1" </dev/null | table | jq -r --arg wanted "$wanted" '. as $rows |
        $wanted | split("\n")[] | sub(",[0-9]+$"; "") | . as $name |
        "\($name),\([$rows[] | select(.region == $name) | .calls | tonumber] | add // 0)"') <<<"$wanted"
}

# seconds_in RESULTS REGION: its inclusive time, over all ranks and threads.
seconds_in() {
    as_user taut report --csv "$1" | table |
        jq --arg name "$2" '[.[] | select(.region == $name) | .inclusive_s | tonumber] | add'
}

# Prints each call path as "main/solve CALLS".
call_paths() {
    as_user taut report --tree "$1" | table | jq -r 'INDEX(.node) as $nodes |
        def above: if .parent == "0" then .region else ($nodes[.parent] | above) + "/" + .region end;
        .[] | "\(above) \(.calls)"'
}
