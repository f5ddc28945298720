#!/usr/bin/env bats
# Nodes whose clocks disagree. The sandbox's nodes share one tick counter, so n2 is made to distrust
# it, and the kernel's clock is skewed there instead.

load measuring

CLOCK_SOURCE=/sys/devices/system/clocksource/clocksource0/current_clocksource

# skew_n2 OFFSET_S RATE: for each program that n2 starts from now on. /var/tmp is the node's own.
skew_n2() {
    needs_root
    on_node n2 sh -e <<SCRIPT
mkdir /var/tmp/skew
cd /var/tmp/skew
cp -a /etc etc
echo $1 $2 >etc/clock-skew
echo $PROGRAMS/libskewed_clock.so | install -m 644 /dev/stdin etc/ld.so.preload
echo jiffies >source
chmod 644 etc/clock-skew source
mount --bind etc /etc
mount --bind source $CLOCK_SOURCE
SCRIPT
    now=$(date +%s)
    (($(on_node n2 date +%s) >= now + $1))
}

teardown() {
    cluster_plugin_options
    end_jobs
    on_node n2 sh -c "[ ! -d /var/tmp/skew ] ||
        { umount --lazy /etc $CLOCK_SOURCE && rm -r /var/tmp/skew; }"
}

# Uncorrected, the drift would add 1.8 ms to each wait, and 10 ms or more over the run.
@test "probes correct an offset of 5 s and a drift of 0.9%" {
    skew_n2 5 1.009
    measure trace planted_wait
    holds 'all(.nodes[]; .clock_probed)' results/summary.json
    timeline_is_whole paje '.misplacement_s < 0.003'
    as_user taut report --csv results | verify waits 0.2 results
    needs_perfetto
    timeline_is_whole perfetto '.misplacement_s < 0.003'
}

# The ranks leave MPI_Init at different times, and the alignment can be no better than that.
@test "without probes, a wall clock that is 5 s wrong is set by MPI_Init" {
    cluster_plugin_options clock=off
    skew_n2 5 1
    measure trace planted_wait
    holds 'any(.nodes[]; .clock_probed) | not' results/summary.json
    grep -E 'the clock of n[12] is off by -?[45]\.[0-9]* s' results/summary.txt
    slack=$(awk '$1 == "MPI_Init" { print $4 }' ledger.* | jq -s '(max - min) / 1e9 + 0.02')
    timeline_is_whole paje ".misplacement_s < $slack"
    as_user taut report --csv results | verify waits 0.2 results "$slack"
}

@test "each wait state is within 5% of the truth across skewed nodes" {
    skew_n2 5 1.001
    PER_NODE=1 measure default causes waits
    grep '^{' srun.out | jq -s 'group_by(.state) | map({(.[0].state): (map(.s) | add)}) | add' >true.json
    holds 'length == 6 and all(.[]; . > 0.1)' true.json
    holds ".waits_s as \$found | $(<true.json) | to_entries |
        all(\$found[.key] / .value | . > 0.95 and . < 1.05)" results/summary.json
    holds '.critical_path | .ranks[-1].rank == 1 and .ranks[-1].time_s > 0.9 * .length_s' results/summary.json
}
