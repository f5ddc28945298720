#!/usr/bin/env bats
# Traces that outgrow their budget.

load measuring

BUDGET_KIB=256

setup_file() {
    share_work
    measure "trace,rank_budget=${BUDGET_KIB}KiB" random_traffic "${TAUT_SEED:-4}" 400 1
}

@test "past the budget the profile is exact, and the summary tells of the gaps" {
    summary_is results complete 4
    profile_is_exact
    grep -F 'ranks 0-3: the trace has gaps, marked "(not traced)"' results/summary.txt
}

@test "the record stays within the budget" {
    (($(cat results/record/*.taut | wc -c) <= 4 * BUDGET_KIB * 1024))
}

@test "ranks run out at different times, no arrow is wrong, and arrows resume after the gaps" {
    timeline_is_true paje '(.gap_starts_s | length == 4 and max > min) and
        .visible_messages < .messages and .visible_after_gaps > 0 and
        .arrows_after_gaps > 0.5 * .visible_after_gaps and .arrows > 0.9 * .visible_messages'
}

@test "Perfetto shows the same gaps and arrows" {
    needs_perfetto
    timeline_is_true perfetto "(.gap_starts_s | length == 4) and
        .arrows == $(jq .trace.paired results/summary.json)"
}
