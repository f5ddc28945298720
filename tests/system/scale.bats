#!/usr/bin/env bats
# More nodes than a command may open files, and so many ranks that the replay takes calls in bursts.
# The record is made through the real writer, by the benchmark's generator.

setup_file() {
    local sources=() pattern libraries

    cd "$BATS_FILE_TMPDIR" || return
    while read -r pattern; do
        mapfile -t -O "${#sources[@]}" sources < <(compgen -G "$CHECKOUT/$pattern")
    done <"$CHECKOUT/tests/bench/programs/many_nodes.sources"
    read -ra libraries < <(pkg-config --cflags --libs glib-2.0 libzstd)
    cc -std=gnu11 -D_GNU_SOURCE -g -I"$CHECKOUT" -o many_nodes "${sources[@]}" "${libraries[@]}" \
        -ldl -lm -pthread
    mkdir -p results/record
    TAUT_SETTINGS=$("$PREFIX/bin/taut" resolve default) ./many_nodes "$PWD/results" 600 300 26 3 >/dev/null
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

confined() {
    prlimit --nofile=64 --data=$((200 << 20)) "$PREFIX/bin/taut" "$@"
}

@test "600 ranks on 300 nodes are finished with 64 open files and little memory" {
    confined finish results
    grep -q '600 ranks on 300 nodes, .*, complete' results/summary.txt
    grep -q '99,000 calls; 46,800 of 46,800 messages paired' results/summary.txt
    [[ $(confined report --csv results | grep -c ',MPI_Isend,78,') == 600 ]]
    confined diff results results
}

@test "so are they converted to every format" {
    for format in chrome paje otf2 slog2 tau tautrace profile tauxml folded; do
        confined convert -f "$format" -o "$format" results
    done
    [[ $(find tautrace -name 'tautrace.*.trc' | wc -l) -ge 600 ]]
    [[ $(grep -c '"name":"MPI_Isend"' chrome/trace.json) == 46800 ]]
}

@test "their analysis is the same in bursts as in the order of time, which Perfetto needs" {
    analysis() { sed -n '/^Efficiency/,/^Time of a rank/p'; }

    confined finish results
    confined report results | analysis >bursts.txt
    grep -q 'late sender' bursts.txt
    analysis <results/summary.txt | diff - bursts.txt
}
