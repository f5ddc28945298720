#!/usr/bin/env bats
# --help, the man pages, and completion in an interactive bash.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # messages have backquotes; `run` sets variables

load helpers

TAUT=$PREFIX/bin/taut

subcommands() {
    "$TAUT" --help | sed -n '/^Examples:/q; s/^  \([a-z]\+\) .*/\1/p'
}

# has_example NAME: $output gives the usage, and an example that runs NAME.
has_example() {
    [[ ${output,,} == usage:* && $output == *$'\nExample'*:*"$1"* ]] ||
        { echo "the help of $1 is: $output" && return 1; }
}

@test "every command gives its usage and an example, however it is asked" {
    [[ $(subcommands) == run*doctor* ]]
    for name in $(subcommands) resolve; do
        run -0 --separate-stderr "$TAUT" "$name" --help
        has_example "taut $name"
        [[ $("$TAUT" "$name" -h) == "$output" && $("$TAUT" help "$name") == "$output" ]]
    done
    for command in "$PREFIX"/libexec/taut/tau/*; do
        run -0 --separate-stderr "$command" --help
        has_example "${command##*/}"
        [[ $("$command" -h) == "$output" && $("$TAUT" help "${command##*/}") == "$output" ]]
    done
    for command in "$TAUT" "$CHECKOUT"/scripts/{demo,sandbox,check}; do
        run -0 --separate-stderr "$command" --help
        has_example "${command##*/}"
    done
    [[ -z $(ls -A) ]]
}

@test "a mistyped command gets the nearest, and a mistyped option the way to the help" {
    run -2 "$TAUT" reprot
    [[ $output == *"the nearest is 'report'"* ]]
    run -2 "$TAUT" help doctr
    [[ $output == *"the nearest is 'doctor'"* ]]
    run -2 "$TAUT" report --cvs .
    [[ $output == *--cvs*'taut report --help'* ]]
}

@test "the help of convert names every format" {
    help=$("$TAUT" convert --help)
    for format in $("$TAUT" templates --keys | sed -n 's/^Formats: //p' | tr -d ,.); do
        grep -qE "^Formats.* $format(,|\$)" <<<"$help"
    done
}

# page SECTION NAME: sets `output` to the rendered page.
page() {
    run -0 --separate-stderr env -u MANPATH PATH="$PREFIX/bin:/usr/bin" LC_ALL=C MANWIDTH=200 \
        man --warnings --no-hyphenation "$@"
    [[ -z $stderr ]]
    ! grep -E '^ *@|\\[_*]' <<<"$output"
}

@test "the man pages are found from the path, and hold every option, key and command" {
    page 1 taut
    for name in $(subcommands); do
        grep -qx "   $name" <<<"$output"
        for option in $("$TAUT" help "$name" | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p'); do
            [[ $option == --help || $output == *" $option"[=$'\n']* ]]
        done
    done
    page 5 taut-template
    for key in $("$TAUT" templates --keys | grep -o '^[a-z_]\+'); do
        [[ $output == *"  $key: "* ]]
    done
    page 8 spank-taut
    options=$(grep -oP '\{"\K[a-z_]+(?==?",)' "$CHECKOUT/spank/config.c")
    [[ $options == *live_dir* ]]
    for option in $options; do [[ $output == *"  $option: "* ]]; done
    page 1 taut-tau
    for command in "$PREFIX"/libexec/taut/tau/*; do [[ $output == *"${command##*/}"* ]]; done
}

@test "without scdoc the build goes on, and installs the rest" {
    run -0 make -s -f "$CHECKOUT/tools/commands/manual.mk" -o bin/taut install-manual \
        srcdir="$CHECKOUT" root="$WORK/root" SCDOC=no-such-scdoc
    [[ $output == *"No man pages"* && $(ls root/share) == bash-completion ]]
}

# typed SETUP <TABLE: each row is what is typed before Tab, a |, and the line that must result.
typed() {
    local keys line input=$1$'\n' expected=

    while IFS='|' read -r keys line _; do
        # Control-A, then words that turn the line into a comment, which the history keeps.
        input+=$keys$'\t|\001#\n'
        expected+="#$line|"$'\n'
    done
    env -i PATH="$PREFIX/bin:/usr/bin:/bin" HOME="$WORK" TERM=dumb INPUTRC=/dev/null \
        HISTFILE="$WORK/.history" XDG_DATA_DIRS="$PREFIX/share:/usr/share" \
        timeout 60 bash --norc -i <<<"$input" >.screen 2>&1 3>&-
    diff <(grep '^#' .history) - <<<"${expected%$'\n'}"
}

@test "Tab completes commands, options, formats, templates, keys and paths" {
    mkdir -p .config/taut/templates 'run one'
    touch .config/taut/templates/solver.yaml run.txt mine.yaml
    typed "source $PREFIX/share/bash-completion/completions/taut" <<'END'
taut doc|taut doctor |
taut hoo|taut hoo|
taut help sca|taut help scaling |
taut report --mat|taut report --matrix |
taut report --csv ru|taut report --csv run\ one/|
taut report --html run.|taut report --html run.txt |
taut convert -f paje+slo|taut convert -f paje+slog2|
taut convert --format=perf|taut convert --format=perfetto|
taut run -e sol|taut run -e solver|
taut run -e mi|taut run -e mine.yaml |
taut run -e trace,rank_b|taut run -e trace,rank_budget=|
taut run --experiment=io,heap=t|taut run --experiment=io,heap=true|
taut templates formats=otf2+pa|taut templates formats=otf2+paje|
taut templates io,output=ru|taut templates io,output=run\ one/|
taut run -- sha512s|taut run -- sha512sum |
taut run cat mi|taut run cat mine.yaml |
taut history rem|taut history remove |
taut doctor job cou|taut doctor job counters |
srun --tau=prof|srun --tau=profile|
srun mi|srun mine.yaml |
END
}

@test "bash-completion finds it, and Slurm's own completion goes on working" {
    slurms=$'srun -l --multi-p|srun -l --multi-prog|\nsalloc --no-she|salloc --no-shell|'
    typed 'source /usr/share/bash-completion/bash_completion' <<END
$slurms
taut temp|taut templates |
sbatch --tau=trace,formats=sl|sbatch --tau=trace,formats=slog2|
srun -N2 --tau=of|srun -N2 --tau=off |
$slurms
END
}
