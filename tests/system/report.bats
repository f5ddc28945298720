#!/usr/bin/env bats
# report.html, in headless Chromium.

load measuring

# The last byte is no UTF-8.
HOSTILE=$'</script><img src=x onerror=alert(1)>"\'&amp; @@DATA@@ \xff'
SHOWN=${HOSTILE%?}

setup_file() {
    local flags

    share_work
    read -ra flags < <(PKG_CONFIG_PATH=$TAUT_PREFIX/lib/pkgconfig pkg-config --cflags --libs taut)
    mpicc -g -o showcase "$BATS_TEST_DIRNAME/programs/report/showcase.c" "${flags[@]}"
}

# page_holds FILTER FILE [SCENARIO [ARGUMENT]]
page_holds() {
    timeout 120 node "$BATS_TEST_DIRNAME/readers/page.js" "${@:2}" >"$BATS_TEST_TMPDIR/page.json" &&
        holds "$1" "$BATS_TEST_TMPDIR/page.json"
}

@test "the default epilog writes a page that shows a finding's evidence, and keeps names as text" {
    as_user srun --tau=default,io=true -N2 --ntasks-per-node=2 ./showcase "$HOSTILE"
    mv tau-*.0 showcase.results
    run -1 grep -F 'onerror' showcase.results/report.html
    grep -q "Content-Security-Policy\" content=\"default-src 'none';" showcase.results/report.html

    name=$(jq -r '.regions[].region | select(startswith("</script>"))' showcase.results/summary.json)
    [[ $name == "$SHOWN"* ]]
    # shellcheck disable=SC2016
    NAME=$name page_holds 'env.NAME as $name |
        (["findings", "waits", "efficiency", "path", "phases", "timeline", "profile", "flame",
          "ranks", "matrix", "curves", "job"] == .sections) and
        (.finding | contains("Rank 0 spends") and contains($name)) and
        (.evidence | contains("Time in \($name), by rank") and contains("Where it happens")) and
        .clusters[0] == "0" and (.whole | endswith("96 messages")) and
        ([$name, "MPI_Allreduce"] - .calls == []) and (.spread | startswith("rank 0 on n1")) and
        .byCalls[:2] == ["MPI_Sendrecv", "MPI_Allreduce"] and
        (.zoomed[0] | startswith("step")) and (.zoomed | any(startswith("MPI_Init")) | not) and
        (.pairs | length == 8 and .[0] == "rank 0rank 112384 KiB32.0 KiB") and
        (.curves | any(startswith($name)) and any(startswith("Files written"))) and
        (.metadata | index($name) != null)' showcase.results/report.html showcase "$name"
}

@test "a trace that did not fit leaves a page without it; finished, it is binned and says so" {
    enter_work
    NODES=1 measure default,formats=none,finish_time=1ms ticking 100000 0
    page_holds '(.sections | index("timeline") == null and index("profile") != null) and
        (.remarks | contains("did not fit"))' results/report.html

    as_user taut finish results
    page_holds '(.whole | contains("binned")) and (.stretch | contains("binned") | not) and
        (.limits | contains("the rest is in bins of")) and (.call | contains("rank 0, at"))' \
        results/report.html binned
}

@test "a killed run without a trace has a page that says so" {
    enter_work
    run ! as_user taut run -e profile -o killed -- bash -c 'kill -KILL $$'
    page_holds '(.header | contains("partial")) and .remarks != "" and
        .sections - ["timeline", "matrix", "ranks", "waits"] == .sections' killed/report.html
}

@test "TAU's profiles of 10,000 ranks make a small page, with the planted clusters" {
    enter_work
    python3 "$BATS_TEST_DIRNAME/programs/report/many_profiles.py" 10000
    as_user taut report --html many.html tauprofile.xml
    (($(stat -c %s many.html) < 10000000))
    page_holds '.clusters == ["0–4999, 5100–9998", "5000–5099", "9999"] and
        (.header | contains("10,000"))' many.html
}

@test "TAU's trace has a timeline" {
    enter_work
    cp -r "$CHECKOUT/tests/samples/tau/trace" .
    as_user taut report --html trace.html trace
    page_holds '["timeline", "matrix", "flame"] - .sections == []' trace.html
}

@test "--html refuses what it cannot write, and leaves nothing" {
    enter_work
    cp -r "$CHECKOUT/tests/samples/tau/profile-flat" tau
    run -1 as_user taut report --html tau tau
    [[ $output == *"tau is no plain file"* ]]
    run -1 as_user taut report --html absent/page.html tau
    [[ $output == *absent*"No such file or directory"* ]]
    run -1 as_user taut report --html page.html --csv tau
    [[ $output == *"only one of"* ]]
    run -1 as_user taut report --html page.html absent
    [[ $(ls -A) == tau ]]
}
