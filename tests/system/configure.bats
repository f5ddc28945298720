#!/usr/bin/env bats
# configure and `make install`, out of the source tree.

bats_require_minimum_version 1.5.0

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "configure ends with a summary of what it found" {
    run -0 "$CHECKOUT/configure" --prefix=/opt/taut
    [[ $output == *"prefix  "*/opt/taut*"Slurm plugin   yes, for Slurm "*"Open MPI       yes, "* ]]
}

@test "configure refuses what it cannot honour" {
    run -1 "$CHECKOUT/configure" --with-openmpi="$PWD/absent"
    [[ $output == *"Open MPI was not found"* ]]
    run -1 "$CHECKOUT/configure" --libdir=/usr/lib64
    [[ $output == *"give only --prefix"* ]]
}

@test "DESTDIR stages an installation that names only its prefix" {
    run -0 "$CHECKOUT/configure" --prefix="$PWD/final" --without-openmpi CFLAGS=-O0
    [[ $output == *"Open MPI       no (--without-openmpi)"* ]]
    make -s -j "$(nproc)" install DESTDIR="$PWD/stage"
    [[ ! -e final ]]
    mv "stage$PWD/final" final
    [[ -z $(find stage ! -type d) ]]
    grep -F "$PWD/final/lib/slurm/taut.so" final/share/taut/plugstack.conf
    run -1 grep -rlF "$PWD/stage" final
    final/bin/taut templates | grep -F "$PWD/final/share/taut/templates/default.yaml"
}
