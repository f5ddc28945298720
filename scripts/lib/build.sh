# shellcheck shell=bash

# build_taut DIRECTORY: builds this checkout there and installs it in DIRECTORY/prefix. It is
# quiet unless it fails.
build_taut() {
    local checkout

    checkout=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
    mkdir -p "$1"
    (cd "$1" && "$checkout/configure" --prefix="$1/prefix" --with-slurm="${TAUT_SLURM:-yes}" &&
        make -j "$(nproc)" install) >"$1/log" 2>&1 && return
    tail -n 20 "$1/log" >&2
    return 1
}
