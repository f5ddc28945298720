#!/usr/bin/env bats
# The tree against docs/architecture.md.

# The folder of the page's table that holds a file.
part_of() {
    sed -E 's,^(spank|tools)/[^/]*$,\1/,; s,^((runtime|tools)/[^/]*/).*,\1,'
}

@test "imports run one way" {
    cd "$CHECKOUT"
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    order=$(sed -n 's/^| `\([a-z/]*\)` |.*/\1/p' docs/architecture.md)
    includes=$(grep -rE '^#include "(runtime|spank|tools)/' runtime spank tools |
        grep -v ^tools/main.c | sed 's/:#include "/ /; s/".*//')
    [[ $(wc -l <<<"$includes") -gt 500 ]]
    paste <(cut -d ' ' -f 1 <<<"$includes" | part_of) <(cut -d ' ' -f 2 <<<"$includes" | part_of) |
        sort -u | awk -v order="$order" '
            BEGIN { for (i = split(order, parts); i; i--) place[parts[i]] = i }
            !place[$1] || !place[$2] || place[$1] < place[$2] ||
            ($1 !~ /^runtime/ && $2 ~ /^runtime/ && $2 !~ /^runtime.(record|include)/) {
                print $1 " includes " $2
                is_wrong = 1
            }
            END { exit is_wrong }'
}
