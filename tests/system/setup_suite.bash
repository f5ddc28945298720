# One two-node cluster serves the whole suite: TAUT_PREFIX=P bats tests/system

compile_programs() {
    local source name

    for source in "$1"/*.c; do
        name=$(basename "$source" .c)
        if [[ $name == lib* ]]; then
            mpicc -g -O1 -pthread -shared -fPIC -Wl,--as-needed -o "$PROGRAMS/$name.so" "$source"
        else
            mpicc -g -O1 -pthread -o "$PROGRAMS/$name" "$source" -lm
        fi || return
    done
    chmod -R a+rX "$PROGRAMS"
}

setup_suite() {
    CHECKOUT=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
    # shellcheck source=scripts/lib/cluster.sh
    source "$CHECKOUT/scripts/lib/cluster.sh"
    # shellcheck source=tests/system/slow_jobs.bash
    source "$CHECKOUT/tests/system/slow_jobs.bash"
    cluster_create
    export CHECKOUT PREFIX=$CLUSTER/prefix PROGRAMS=$CLUSTER/programs
    cluster_install "${TAUT_PREFIX:?must name an installation of Taut}"
    mkdir "$PROGRAMS"
    compile_programs "$CHECKOUT/tests/system/programs"
    cluster_start 2
    # Bats lists the chosen tests there. If it ceases to, that file begins its jobs itself.
    ! grep -qs /timeouts.bats "$BATS_RUN_TMPDIR/test_list_file.txt" || begin_slow_jobs
}

teardown_suite() {
    end_slow_jobs
    cluster_remove
}
