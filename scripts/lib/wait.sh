# shellcheck shell=bash

# wait_until SECONDS COMMAND...: repeats COMMAND until it succeeds; fails after SECONDS.
wait_until() {
    local limit=$1 deadline=$((SECONDS + $1))

    shift
    until "$@" >/dev/null 2>&1; do
        if ((SECONDS > deadline)); then
            echo "still false after $limit s: $*" >&2
            return 1
        fi
        sleep 0.05
    done
}
