#!/usr/bin/env bats
# The keys that choose what is traced. Everything is profiled all the same.

load measuring

@test "ranks: only those are traced, and only the messages between them have arrows" {
    measure trace,ranks=1+3 random_traffic 5 30 1
    profile_is_exact
    timeline_is_true paje '.ranks_with_arrows == [1, 3] and .arrows == .visible_messages'
}

@test "start and duration: only that stretch is traced, between two marked gaps" {
    NODES=1 PER_NODE=1 measure trace,start=1.5s,duration=1s ticking 600 5000
    as_user taut report --csv results | grep '^0,0,0,MPI_Barrier,600,'
    pj_dump results/trace.paje | grep -v samples-of- |
        jq -Rn '[inputs / ", " | select(.[0] == "State") | {name: .[7], start: (.[3] | tonumber)}]
            | map(select(.name | test("^MPI_Barrier$|not traced"))) | sort_by(.start)' >bars.json
    holds 'map(.name) | .[0] == .[-1] and .[0] == "(not traced)" and
        (.[1:-1] | unique == ["MPI_Barrier"])' bars.json
    holds '.[1:-1] | map(.start) | min > 1.45 and min < 2 and max > 2 and max < 2.55' bars.json
}
