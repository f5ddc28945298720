#!/usr/bin/env bats
# Taut from a clone, and from the Debian packages of that clone's tarball, with the source deleted.
# shellcheck disable=SC2016 # scripts are expanded by the shell that runs them

load helpers

# Both builds are unoptimised, with the same flags, so that ccache compiles each file once.
setup_file() {
    export KEPT=$BATS_FILE_TMPDIR CC='ccache gcc' CCACHE_DIR=$BATS_FILE_TMPDIR/ccache
    export DEB_CFLAGS_SET='-O0 -pipe' DEB_CPPFLAGS_SET='' DEB_BUILD_OPTIONS=noautodbgsym
    export CCACHE_DEPEND=1 DPKG_DEB_COMPRESSOR_TYPE=none GIT_CONFIG_GLOBAL=/dev/null
    export OPTIONS="--quiet --with-slurm=${TAUT_SLURM:-yes} --without-mpich --without-cuda"
    cd "$KEPT" || return

    # The files as they are now, whether or not they are committed, or in git at all.
    git init --quiet --bare origin
    git --git-dir=origin --work-tree="$CHECKOUT" add --all
    git --git-dir=origin --work-tree="$CHECKOUT" -c user.name=test -c user.email= commit --quiet -m Taut
    git clone --quiet "file://$KEPT/origin" clone

    configure_in clone --prefix="$KEPT/final" CFLAGS="$DEB_CFLAGS_SET"
    make -s -C clone/build -j "$(nproc)" install DESTDIR="$KEPT/stage"
    make -s -C clone/build deb
    mv clone/build/*.deb clone/build/*.tar.gz .
    rm -rf origin clone ccache
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    exec </dev/null
}

teardown() {
    [[ -z ${OVERLAY-} ]] || kill "$OVERLAY"
    [[ -z ${CHANGES-} ]] || rm -rf "$CHANGES"
}

# configure_in SOURCE [OPTION]...: in SOURCE/build.
configure_in() {
    mkdir "$1/build"
    # shellcheck disable=SC2086
    env -C "$1/build" ../configure $OPTIONS "${@:2}"
}

# Makes a mount namespace in which dpkg changes nothing of the machine's, for on_overlay.
start_overlay() {
    CHANGES=$(mktemp -d -p /dev/shm)
    unshare --mount setpriv --pdeathsig KILL sleep infinity >/dev/null 2>&1 3>&- 4>&- &
    OVERLAY=$!
    wait_until 20 grep -qx sleep "/proc/$OVERLAY/comm"
    for folder in /etc /usr /var/lib /var/log; do
        mkdir -p "$CHANGES$folder"/{upper,work}
        chmod 755 "$CHANGES$folder/upper"
        on_overlay mount -t overlay overlay "$folder" \
            -o "lowerdir=$folder,upperdir=$CHANGES$folder/upper,workdir=$CHANGES$folder/work"
    done
}

on_overlay() {
    nsenter --target "$OVERLAY" --mount env -C "$PWD" "$@" 3>&-
}

# on_packaged_cluster COMMAND...: as a user of a cluster that has only the machine's own Taut.
on_packaged_cluster() {
    on_overlay bash -ec 'source "$CHECKOUT/scripts/lib/cluster.sh"
        cluster_plugin_options() {
            echo "include /etc/slurm/plugstack.conf.d/taut.conf" >"$CLUSTER/etc/plugstack.conf"
        }
        cluster_create
        trap cluster_remove EXIT
        cluster_start 2
        cluster_as demo head "$CLUSTER/home" MODULEPATH=/etc/lmod/modules \
            timeout 120 bash -c "source /usr/share/lmod/lmod/init/bash && $*"' cluster "$@"
}

# The results of scripts/lib/demo.sbatch are in the current directory.
main_job_succeeded() {
    summary_is tau-1.0 complete 4
    grep -q MPI_Allreduce tau-1.0/trace.paje
    [[ -s tau-1.0/report.html && -s tau-1.0/trace.pftrace ]]
}

@test "a clone installs through DESTDIR, names only its prefix, and runs the main job" {
    [[ ! -e $KEPT/final ]]
    mv "$KEPT/stage$KEPT/final" "$KEPT/final"
    [[ -z $(find "$KEPT/stage" ! -type d) ]]
    grep -F "optional $KEPT/final/lib/slurm/taut.so" "$KEPT/final/share/taut/plugstack.conf"
    run -1 grep -rlF -e "$KEPT/stage" -e "$KEPT/clone" "$KEPT/final"
    "$CHECKOUT/scripts/demo" --prefix "$KEPT/final" . 3>&-
    main_job_succeeded
}

@test "the Debian packages install, run the main job, and keep the site's settings" {
    needs_root
    start_overlay
    on_overlay dpkg --no-triggers --install "$KEPT"/*.deb
    on_overlay test ! -e /etc/slurm/plugstack.conf.d/taut.conf
    on_overlay mkdir -p /etc/slurm/plugstack.conf.d
    on_overlay ln -s /usr/lib/taut/share/taut/plugstack.conf /etc/slurm/plugstack.conf.d/taut.conf
    echo 'defaults: {rank_budget: 7 MiB}' | on_overlay tee /etc/taut/site.yaml
    on_overlay dpkg --no-triggers --install "$KEPT"/taut_*.deb

    tar -c -C "$CHECKOUT/scripts/lib" demo-session demo.sbatch -C "$CHECKOUT/tests/system/programs" \
        imbalanced.c | on_packaged_cluster 'tar -x && bash demo-session' | tar -x
    main_job_succeeded
    grep 'rank_budget: 7 MiB' tau-1.0/experiment.yaml

    run -0 on_overlay env -i PATH=/usr/bin:/bin bash -c \
        'taut --version && man -w taut spank-taut && ! command -v tau_exec pprof &&
        source /usr/share/bash-completion/completions/taut && complete -p taut'
    run -0 on_overlay find /usr/lib/taut /etc/lmod/modules /usr/share/modules/modulefiles -xtype l
    [[ -z $output ]]
    on_overlay dpkg --no-triggers --remove taut-slurm taut
    on_overlay test -s /etc/taut/site.yaml -a ! -e /usr/lib/taut
}

@test "the plugin's package is apart, and bound to the release of Slurm" {
    release=$(on_node head srun --version | grep -Eo '[0-9]+\.[0-9]+' | head -n 1)
    run -0 dpkg-deb --field "$KEPT"/taut-slurm_*+slurm"$release"_*.deb Depends
    [[ ${TAUT_SLURM-} || $output == *"-plugins (>= $release~), slurm-wlm-basic-plugins (<< ${release%.*}."* ]]
    dpkg-deb --contents "$KEPT"/taut_*.deb >contents
    run -1 grep -E 'slurm/taut.so|plugstack.conf' contents
}

@test "the plugin alone is rebuilt from the tarball, with none of the other libraries" {
    tar -x -f "$KEPT"/*.tar.gz
    configure_in taut-* --enable-plugin-only --prefix="$PWD/prefix" PKG_CONFIG=false CFLAGS=-O0
    make -s -C taut-*/build install deb
    [[ $(find prefix -type f | sort | xargs) == 'prefix/lib/slurm/taut.so prefix/share/taut/plugstack.conf' ]]
    [[ $(basename -a taut-*/build/*.deb) == "$(basename "$KEPT"/taut-slurm_*.deb)" ]]
}

@test "the tarball makes itself again without git, whatever the umask and the litter" {
    (umask 077 && tar -x --no-same-permissions -f "$KEPT"/*.tar.gz)
    mv taut-* source
    mkdir source/tests/__pycache__ && touch source/README.md source/docs/tau.md~
    configure_in source --enable-plugin-only
    make -s -C source/build dist
    cmp source/build/*.tar.gz "$KEPT"/*.tar.gz
}

@test "every recipe has the version of the command" {
    version=$("$PREFIX/bin/taut" --version) && version=${version#taut }
    [[ $(dpkg-deb --field "$KEPT"/taut_*.deb Version) == "$version" ]]
    grep -x "Version: *$version" "$CHECKOUT/site/taut.spec"
    grep -F "version(\"$version\")" "$CHECKOUT/site/spack/package.py"
    grep -F "/taut-$version.tar.gz" "$CHECKOUT/site/spack/package.py"
}
