#!/usr/bin/env bats
# TAU's profile formats, and pprof.

load measuring

pprof() {
    "$TAUT_PREFIX/libexec/taut/tau/pprof" "$@"
}

sample() {
    cd "$CHECKOUT/tests/samples/tau/profile-$1" || return
}

@test "pprof gives TAU's text for every sample" {
    for name in flat callpath comm-matrix merged multi/MULTI__TIME multi/MULTI__CPU_TIME; do
        sample "$name"
        pprof | diff - <(zcat -f pprof.txt*)
    done
    sample flat
    pprof -a -s | diff - pprof-a-s.txt
    pprof -l | diff - pprof-l.txt
}

@test "pprof gives TAU's text with its other flags" {
    sample comm-matrix
    while read -r -a flags; do
        pprof "${flags[@]}"
    done < <(sed 1d flags.txt) | diff - <(zcat pprof-flags.txt.gz)
}

@test "pprof follows PROFILEDIR, and reads on past a gap" {
    mkdir gaps
    cp "$CHECKOUT"/tests/samples/tau/profile-flat/profile.1.0.{0,3} gaps
    PROFILEDIR=gaps run -0 pprof
    [[ $output == "Reading Profile files in gaps/profile.*"*"NODE 1;CONTEXT 0;THREAD 3:"* ]]
}

@test "pprof names what is wrong" {
    run -1 pprof
    [[ $output == "pprof: there is no profile.N.C.T"* ]]
    sample flat
    run -1 pprof -z
    [[ $output == *"-z is no option"*usage* ]]
    run -1 pprof -n many
    [[ $output == *"'many' is not a count"* ]]
    run -1 pprof 9
    [[ $output == *"no profile of node 9"* ]]
}

@test "a conversion does not replace the profiles that it reads" {
    cp -r "$CHECKOUT/tests/samples/tau/profile-multi" profile
    chown -R --reference=. profile
    before=$(cksum profile/*/*)
    for path in profile profile/MULTI__TIME; do
        run -1 as_user taut convert -f profile --ranks 0 -o . "$path"
        [[ $output == *"$path would be replaced"* && $(cksum profile/*/*) == "$before" ]]
    done
}
