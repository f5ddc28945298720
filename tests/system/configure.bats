#!/usr/bin/env bats
# configure, out of the source tree.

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
    run -1 "$CHECKOUT/configure" --enable-plugin-only --without-slurm
    [[ $output == *"--enable-plugin-only needs Slurm"* ]]
}

@test "a wrapper jumps to the next function whatever optimisation the site asks for" {
    local object=obj/preload/runtime/probes/marks/perfstubs.o

    "$CHECKOUT/configure" --without-{slurm,openmpi,mpich,cuda,otf2,papi,libunwind}
    for level in -O0 -O1 '-O2 -fno-optimize-sibling-calls'; do
        rm -f "$object"
        make CFLAGS="$level" "$object"
        objdump -d "$object" | sed -n '/<puts>:/,/^$/p' | grep -E 'jmpq? +\*|\sbr\s'
    done
}

@test "what is declined is left out, though the machine has it" {
    run -0 "$CHECKOUT/configure" --without-{slurm,openmpi,mpich,cuda,otf2,papi,libunwind}
    [[ $output == *"OTF2           no (--without-otf2)"*"left out       papi sampling cuda"* ]]
    make --dry-run install >commands
    grep -q libtaut.so commands
    run -1 grep -E 'slurm/taut.so|taut/mpi-|-lpapi|-lunwind|-lopen-trace' commands
    run -2 make deb
    [[ $output == *"the packages need Slurm's headers"* ]]
}
