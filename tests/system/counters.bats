#!/usr/bin/env bats
# Counters find planted counts, reach every format, and harm no program; energy is counted once.

load measuring
load marks

BUILT=$PROGRAMS/counters

setup_file() {
    local sources=$BATS_TEST_DIRNAME/programs/counters flags

    share_work
    mkdir "$BUILT"
    read -ra flags < <(PKG_CONFIG_PATH=$TAUT_PREFIX/lib/pkgconfig pkg-config --cflags --libs taut)
    flags=(-O1 -D_GNU_SOURCE -pthread '-Wl,-z,now' "${flags[@]}")
    mpicc -o "$BUILT/planted" "$sources/planted.c" "${flags[@]}"
    mpicc -o "$BUILT/hasty" "$sources/hasty.c" "${flags[@]}"
    cc -o "$BUILT/habits" "$sources/habits.c" "${flags[@]}"
    cc -o "$BUILT/own_papi" "$sources/own_papi.c" "${flags[@]}" -lpapi
    cc -o "$BUILT/stand_in.so" -D_GNU_SOURCE -shared -fPIC "$sources/stand_in.c"
    cc -o "$BUILT/forbid" -static "$BATS_TEST_DIRNAME/programs/sampling/forbid.c"
    chmod -R a+rX "$BUILT"
    as_user srun --tau=counters,formats=perfetto+otf2+profile -N2 -n2 "$BUILT/planted" >planted.out
    mv tau-*.0 planted
}

# counts RESULTS FILTER...: each is true of the counters' rows, where `of` sums over them.
counts() {
    local filter

    as_user taut report --counters "$1" | table >counts.json
    for filter in "${@:2}"; do
        # shellcheck disable=SC2016
        holds 'def of($region; $counter):
                map(select(.region == $region and .counter == $counter) | .exclusive | tonumber) | add // 0;
            def about($truth): . >= $truth and . < $truth + 20;
            '"$filter" counts.json || return
    done
}

# pretend SPEC COMMAND...: with few descriptors, on a processor whose events are all page faults.
pretend() {
    [[ $(uname -m) == x86_64 ]] || skip "PAPI is told that the processor is Intel's"
    record "$1" prlimit --nofile=64 env LD_AUDIT="$BUILT/stand_in.so" LIBPFM_FORCE_PMU=skl "${@:2}"
}

# zone FOLDER NAME MICROJOULES: a zone of RAPL's under ./sys, as a Xeon shows it.
zone() {
    # shellcheck disable=SC2016
    as_user sh -c 'rm -f "$1/energy_uj" && mkdir -p "$1" && cd "$1" && echo "$2" >name && echo "$3" >energy_uj &&
        echo 262143328850 >max_energy_range_uj' - "sys/class/powercap/$1" "$2" "$3"
}

@test "each region, MPI call and thread has its own counts" {
    counts planted 'of("inner"; "page-faults") | about(600)' \
        'of("worker"; "page-faults") | about(1400)' \
        'map(select(.rank == "1")) | of("outer"; "page-faults") | about(2000)' \
        'of("MPI_Reduce_local"; "page-faults") | about(10000)' \
        'of("kernel"; "page-faults") | about(0)' \
        'of("asleep"; "task-clock") < 50e6' \
        "of(\"busy\"; \"task-clock\") | . > 99e6 and . < 1.01 * $(jq -s 'map(.busy_ns) | add' planted.out)" \
        "of(\"asleep\"; \"context-switches\") - $(jq -s 'map(.switches) | add' planted.out) | . > -5 and . <= 0"
    grep -E '^ +region +task-clock .* page-faults' planted/summary.txt
}

@test "the counts are in TAU's profiles and in OTF2" {
    grep -E '^"inner" 10 0 (3[01][0-9]) \1 ' planted/profile/MULTI__page-faults/profile.1.0.0
    otf2-print planted/otf2/traces.otf2 | awk '$1 == "METRIC" && $2 == 0' |
        sed -n 's/.*"page-faults" <[0-9]*>; DOUBLE; \([0-9.e+]*\)).*/\1/p' >totals
    sort -g -c totals
    jq -s . totals | holds 'length > 5 and .[0] == 0 and .[-1] > 6300'
}

@test "running totals are in Perfetto" {
    needs_perfetto
    node "$CHECKOUT/tests/system/readers/tp-query.js" "$TAUT_TRACE_PROCESSOR" planted/trace.pftrace \
        "select 'tracks ' || count(*) from (select 1 from counter join counter_track on
            counter_track.id = track_id where name like '%page-faults%' group by track_id
            having count(*) > 5 and max(value) > 6300)" | grep 'tracks 2'
}

@test "what is not available is named with its reason, and the rest go on, in any letter case" {
    record default,counters=FAULTS+Minor-Faults+page-faults+cylces+PAPI_NATIVE_none+cpu-clock,counter_domains=User+interrupt \
        "$BUILT/habits" fork
    says 'not available: cylces (no such name;'
    says '; PAPI_NATIVE_none ('
    says '"interrupt" is not available'
    counts results 'of("child"; "page-faults") == 3000' 'of("child"; "minor-faults") == 3000' \
        'of("child"; "cpu-clock") > 1e5'
    record default,counters=page-faults+cpu_time "$BUILT/forbid" "$BUILT/habits" fork
    says 'page-faults (not allowed here'
    counts results 'of("child"; "CPU_TIME") > 1e5'
    run ! record default,counter_domains=kernal true
    [[ $output == *kernal*kernel* ]]
}

@test "the kernel's domain is counted where it is allowed, and else is reported" {
    local spec=profile,counters=page-faults,counter_domains=user+kernel

    if (($(cat /proc/sys/kernel/perf_event_paranoid) >= 2)); then
        record "$spec" "$BUILT/habits" fork
        says '"kernel" is not available: not allowed here'
        counts results 'of("child"; "page-faults") == 3000'
    fi
    needs_root
    on_node n1 env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_btl=self \
        "$PREFIX/bin/taut" run -e "${spec/user+/}" -o "$PWD/by_root" -- "$BUILT/planted"
    chmod -R a+rX by_root
    counts by_root 'of("kernel"; "page-faults") | about(400)' 'of("inner"; "page-faults") == 0'
}

@test "a kill keeps the counts, also those since the thread's last event" {
    run ! record default,counters=page-faults "$BUILT/habits" die
    counts results 'of("finished"; "page-faults") == 500' 'of("unfinished"; "page-faults") | about(2000)'
}

@test "hardware and PAPI events are counted in several groups, give ratios, and outlast a fork" {
    pretend default,counters=instructions+cycles+r1C2+llc-loads+LLC-load-misses+papi_tot_ins+PAPI_NATIVE_INST_RETIRED:ANY_P \
        "$BUILT/habits" fork
    counts results 'map(select(.region == "child") | [.counter, .exclusive]) | sort ==
        (["instructions", "cycles", "r1c2", "LLC-loads", "LLC-load-misses", "PAPI_TOT_INS",
          "PAPI_NATIVE_INST_RETIRED:ANY_P"] | map([., "3000"]) | sort)' \
        'of("parent"; "PAPI_TOT_INS") | about(2000)' 'of("parent"; "cycles") | about(2000)'
    holds '.counters[] | select(.region == "child") | .ratios ==
        {"instructions per cycle": 1, "misses per LLC load": 1}' results/summary.json
}

@test "an event that is counted for half the time is scaled, and said to be an estimate" {
    taskset -c 0 true && taskset -c 1 true || skip "needs processors 0 and 1"
    pretend default,counters=rabc "$BUILT/habits" wander
    counts results 'of("wandering"; "rabc") | . > 11000 and . < 80000'
    says 'such as rabc, are estimates'
}

@test "a program that uses PAPI itself, and shuts it down, gets its counts, and so does Taut" {
    pretend default,counters=PAPI_TOT_INS "$BUILT/own_papi" >own.out
    holds '. >= 3000 and . < 3200' own.out
    counts results 'of("during"; "PAPI_TOT_INS") == 3000' 'of("after"; "PAPI_TOT_INS") == 2000'
}

@test "a program that closes and reuses every descriptor keeps its files to itself" {
    pretend default,counters=page-faults+cycles+PAPI_TOT_INS "$BUILT/habits" close
    counts results 'of("before"; "PAPI_TOT_INS") == 100' 'of("after"; "page-faults") == 200' \
        'of("after"; "cycles") == 200'
    says "PAPI's counters stopped early"
    says "the program closed the counters' descriptors"
}

@test "calls in close succession keep their counts, and a descriptor replaced among them is not read" {
    local counters cpu

    # On one processor, Taut's own thread is not between its check and its read meanwhile.
    cpu=$(taskset -cp $$ | grep -oE '[0-9]+$')
    for counters in cycles cycles+instructions; do
        run -0 --separate-stderr record "profile,sampling=false,counters=$counters" taskset -c "$cpu" \
            env LD_AUDIT="$BUILT/stand_in.so" OMPI_MCA_btl=self OMPI_MCA_ess_singleton_isolated=1 "$BUILT/hasty"
        [[ $output == "replaced 12, lost 0 bytes" ]]
        counts results "of(\"hurried\"; \"${counters#*+}\") | about(1000)" \
            'of("MPI_Reduce_local"; "cycles") | about(1001)'
    done
}

@test "a software event that is slow to read is not called a hardware event" {
    record profile,counters=cpu-clock env OMPI_MCA_btl=self OMPI_MCA_ess_singleton_isolated=1 "$BUILT/hasty"
    run -1 grep hardware results/summary.txt
}

@test "with ulimit -n 64, 5,000 threads are counted, and 100 at once leave the program descriptors" {
    record profile,sampling=false,counters=page-faults prlimit --nofile=64 "$BUILT/habits" threads
    counts results 'map(select(.region == "short" and (.exclusive | tonumber) >= 3)) | length == 5100'
    pretend profile,counters=cycles+PAPI_TOT_INS "$BUILT/habits" threads at-once
    says 'some threads lack counters'
}

@test "RAPL's packages and memory are summed through wrap-arounds, once for a node's ranks" {
    local powercap=sys/class/powercap

    zone intel-rapl:0 package-0 262133328850
    zone intel-rapl:0:0 core 0
    zone intel-rapl:0:1 dram 1000000
    zone intel-rapl:1 package-1 5000000
    zone intel-rapl:2 psys 0
    zone intel-rapl-mmio:0 package-0 0
    # The rank that is first to read ends early, and the last rise comes as the last rank ends.
    cat >ranks <<EOF
case \$SLURM_PROCID in
0) exec $BUILT/habits power $powercap/intel-rapl:0:0/energy_uj 900000000 ;;
1) exec $BUILT/habits power $powercap/intel-rapl:0/energy_uj 262138328850 2000000 9000000 20000000 ;;
2) exec $BUILT/habits power $powercap/intel-rapl:0:1/energy_uj 1000000 '' 2000000 3000000 4500000 ;;
3) exec $BUILT/habits power $powercap/intel-rapl:2/energy_uj 7000000 800000000 ;;
esac
EOF
    rm -rf results
    as_user TAUT_SYSFS="$PWD/sys" srun --tau=default,counters=energy -N1 -n4 --overcommit sh ranks
    mv tau-*.0 results
    holds '.energy_j - 33.5 | fabs < 1e-6' results/summary.json
    says 'Energy of all nodes energy mean power 33.5 J'
    as_user taut report --values results | table |
        holds 'map(select(.quantity == "node power")) | all(.unit == "W") and any(.max | tonumber > 1)'
    nodes_are_clean
}

@test "energy that a launcher read is kept, though the launcher is not shown" {
    zone intel-rapl:0 package-0 0
    record default,counters=ENERGY env TAUT_SYSFS="$PWD/sys" perl -e 'exit system @ARGV' \
        "$BUILT/habits" power sys/class/powercap/intel-rapl:0/energy_uj 3000000 7000000
    counts results 'of("(application)"; "ENERGY") - 7 | fabs < 1e-6' 'all(.process == "0")'
}

@test "Cray's counter is taken before RAPL, and a zone that only root may read is reported" {
    zone intel-rapl:0 package-0 0
    as_user sh -c 'mkdir -p sys/cray/pm_counters && echo "1000 J 17 us" >sys/cray/pm_counters/energy'
    record default,counters=ENERGY env TAUT_SYSFS="$PWD/sys" \
        "$BUILT/habits" power sys/cray/pm_counters/energy '1042 J 99 us'
    counts results 'map([.counter, .unit, .exclusive]) == [["ENERGY", "J", "42"]]'
    as_user sh -c 'rm -r sys/cray && chmod 0 sys/class/powercap/intel-rapl:0/energy_uj'
    record default,counters=ENERGY env TAUT_SYSFS="$PWD/sys" true
    says 'ENERGY (only root may read'
}

@test "tauex -e and TAU_METRICS give TAU's MULTI__ profiles" {
    as_user "$PREFIX/libexec/taut/tau/tauex" -e page-faults -u -- "$BUILT/habits" fork
    grep -rE '^"child" 1 0 3000 3000 ' MULTI__page-faults
    as_user rm -r MULTI__page-faults MULTI__TIME
    as_user TAU_METRICS=TIME:CPU_TIME "$PREFIX/libexec/taut/tau/tau_exec" "$BUILT/habits" fork
    grep -rhE '^"child" ' MULTI__CPU_TIME | awk '{ print $4 }' | holds '. > 100 and . < 1e6'
    grep -rE '^"child" ' MULTI__TIME
}
