#!/usr/bin/env bats
# SLOG2 files, through a strict reader that is proved on one of TAU's.

load measuring

SAMPLES=$CHECKOUT/tests/samples/tau/trace

read_slog2() {
    python3 -B "$CHECKOUT/tests/system/readers/slog2.py" "$@"
}

@test "the reader finds in TAU's own file what TAU's tools do" {
    read_slog2 foreign "$SAMPLES/merged/tau.slog2" |
        holds '.depth == 2 and .states == 68 and .arrows == 5 and .events == 178'
}

@test "the reader refuses that file with a shadow's count, a time or its length changed" {
    local sample=$SAMPLES/merged/tau.slog2

    # overwrite OFFSET BYTE
    overwrite() {
        install -m 644 "$sample" bad.slog2
        printf '%b' "$2" | dd of=bad.slog2 bs=1 seek="$1" conv=notrunc status=none
    }
    overwrite 18540 '\x7f' # the root's last byte
    run -1 read_slog2 foreign bad.slog2
    [[ $output == *"a shadow's counts differ"* ]]
    overwrite 2144 '\x00' # in the start of the second leaf
    run -1 read_slog2 foreign bad.slog2
    [[ $output == *"differs from its node"* ]]
    overwrite 27309 '\x00'
    run -1 read_slog2 foreign bad.slog2
    [[ $output == *"bytes follow the last block"* ]]
}

@test "threads: every call and message is there, polls are folded, and each line has a label" {
    measure default,formats=slog2,threads=false,sampling=false \
        random_traffic "${TAUT_SEED:-3}" 12 2
    grep 'timeline in .*/trace.slog2, for Jumpshot$' srun.out
    timeline_is_whole slog2 '.threads == 8 and .folded_calls > 0 and .arrows > 1000'
    read_slog2 facts results/trace.slog2 | holds '.depth >= 3 and
        .maps[0] == ["All Lines", ["Rank*10+Thread"], [[0], [1], [10], [11], [20], [21], [30], [31]]]'
}

@test "gaps are labelled, and no arrow after them is wrong" {
    measure trace,rank_budget=128KiB,formats=slog2,threads=false \
        random_traffic "${TAUT_SEED:-4}" 200 1
    timeline_is_true slog2 "(.gap_starts_s | length == 4) and
        .arrows == $(jq .trace.paired results/summary.json)"
}

@test "a killed run has every completed call, and those in progress" {
    run ! as_user srun --tau=trace,formats=slog2 -N2 -n4 --kill-on-bad-exit \
        "$PROGRAMS/doomed" kill 2000
    read_slog2 facts tau-*.0/trace.slog2 | holds '.counts["MPI_Send"] == 8000 and
        .counts["MPI_Sendrecv (unfinished)"] == 3'
}

@test "TAU's trace keeps its nested timers and its thread numbers" {
    cp -r "$SAMPLES" sample
    as_user taut convert -f slog2 -o converted sample
    read_slog2 facts converted/trace.slog2 | holds '.arrows == 5 and .counts["step"] == 4 and
        .maps[0][2] == [[0], [1], [2], [3], [10], [11], [12], [13]]'
}
