#!/usr/bin/env bats
# `taut convert`: its selections, Chrome JSON and folded stacks.

load measuring

setup_file() {
    share_work
    measure default,formats=chrome+folded ring
}

# events FILTER DIR: the number of events in its trace.json that pass.
events() {
    jq "[.traceEvents[] | select($1)] | length" "$2/trace.json"
}

@test "Perfetto's processor finds every call and message in Chrome JSON" {
    needs_perfetto
    mkdir as-perfetto
    ln -s ../results/trace.json as-perfetto/trace.pftrace # the processor goes by content
    run -0 verify query as-perfetto "select count(*) from slice where name = 'MPI_Send'" \
        "select count(*) from flow join slice a on a.id = slice_out join slice b on b.id = slice_in
            where a.name = 'MPI_Send' and b.name = 'MPI_Wait' and a.track_id != b.track_id"
    [[ $(xargs <<<"$output") == "400 400" ]]
}

@test "folded stacks give a region the time that the profile does" {
    folded=$(awk '/^ring;MPI_Wait[ ;]/ { ns += $NF } END { printf "%.0f", ns }' results/stacks.folded)
    as_user taut report --csv results | awk -F, -v ns="$folded" \
        '$4 == "MPI_Wait" { s += $6 } END { exit !(ns > 0 && (s * 1e9 - ns) ^ 2 < 100) }'
}

@test "a choice of ranks keeps the messages among them, and leaves the whole run's file" {
    before=$(cksum results/trace.json)
    as_user taut convert -f chrome+folded --ranks 2,1 results
    as_user taut convert -f chrome --ranks 3 -o results/. results
    [[ $(cksum results/trace.json) == "$before" && -s results/ranks-3/trace.json ]]
    [[ $(events '.name == "MPI_Send"' results/ranks-1-2) == 200 ]]
    [[ $(events '.ph == "f"' results/ranks-1-2) == 100 && -s results/ranks-1-2/stacks.folded ]]
}

@test "a window holds what overlaps it, and a minimum duration what is that long" {
    read -r from to < <(jq -r '[.traceEvents[] | select(.name == "MPI_Send") | .ts * 1000 | round] |
        "\(.[100]) \(.[299])"' results/trace.json)
    run -0 as_user taut convert -f chrome+paje --from "${from}ns" --to "$to ns" -o window results
    [[ $output == *"only from"* ]]
    [[ $(events ".ts and (.ts * 1000 | round | . < $from or . > $to)" window) == 0 ]]
    sends=$(events '.name == "MPI_Send"' window)
    ((sends >= 200 && sends <= 204))
    [[ $(pj_dump window/trace.paje | grep -c '^State.*MPI_Send') == "$sends" ]]

    as_user taut convert -f chrome --min-duration 1ms results
    [[ $(events '.name == "MPI_Init"' results/min-duration-1ms) == 4 ]]
    (($(events '.name == "MPI_Irecv"' results/min-duration-1ms) < 400))
}

@test "a choice that cannot be met is refused with its cause, and writes nothing" {
    before=$(find . | sort)
    run -1 as_user taut convert -f folded --to 1s results
    [[ $output == *"folded is made from the profile"* ]]
    run -1 as_user taut convert --ranks 4-9 results
    [[ $output == *"none of the ranks 4-9; it has 4"* ]]
    run -1 as_user taut convert --from 1h results
    [[ $output == *"after the end of the run"* ]]
    run -2 as_user taut convert --from 2s --to 1s results
    run -2 as_user taut convert --from 2 results
    [[ $output == *--from*unit* && $(find . | sort) == "$before" ]]
}

@test "formats of the profile need no trace" {
    enter_work
    as_user taut run -e profile -o results -- "$PROGRAMS/ring"
    as_user taut convert -f folded results
    grep '^ring;MPI_Send [1-9]' results/stacks.folded
    run -1 as_user taut convert -f chrome results
    [[ $output == *"holds no trace"* ]]
}
