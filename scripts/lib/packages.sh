# shellcheck shell=bash
# The Debian packages that the scripts need, and their installation.
# shellcheck disable=SC2034 # the lists are for the scripts that source this file

BUILD_PACKAGES=(gcc libc6-dev make pkgconf python3 scdoc libglib2.0-dev libyaml-dev libjansson-dev
    libdw-dev libzstd-dev libxxhash-dev libunwind-dev libpapi-dev libsqlite3-dev libopen-trace-format2-dev libslurm-dev libopenmpi-dev)
SANDBOX_PACKAGES=(slurmctld slurmd slurm-client munge libpmix-dev openmpi-bin lmod
    hostname iproute2 mount procps util-linux)
CHECK_PACKAGES=(clang-format clang-tidy shellcheck flake8 mypy eslint libcmocka-dev bats binutils
    bash-completion man-db bsdutils netbase jq nodejs pajeng vite hpcc lammps clang libclang-rt-dev otf2-tools g++ gfortran
    mpich libmpich-dev python3-mpi4py netpipe-openmpi netpipe-mpich2 scalapack-mpi-test cmake
    libtrilinos-kokkos-dev libomp-dev libstarpu-dev libjemalloc2 libtcmalloc-minimal4 chromium node-typescript pocl-opencl-icd ocl-icd-opencl-dev sqlite3
    bubblewrap)
PACKAGING_PACKAGES=(ccache debhelper git tcl8.6)
CROSS_PACKAGES=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross)

is_installed() {
    dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# install_packages PACKAGE...: installs those that are missing, and shows apt's output only if it
# fails. Without dpkg it does nothing, and configure or the sandbox names what is absent.
install_packages() {
    local package log='' missing=()

    command -v dpkg-query >/dev/null || return 0
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    echo "Installing ${missing[*]}" >&2
    as_root apt-get -qq update >&2 &&
        log=$(as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get -qq -y --no-install-recommends install "${missing[@]}" 2>&1) && return
    [[ -z $log ]] || tail -n 20 <<<"$log" >&2
    echo "Could not install them. As root, run: apt-get install ${missing[*]}" >&2
    return 1
}

# unpack_package PACKAGE DIRECTORY: for one that cannot be installed beside the others.
unpack_package() {
    local download=(env -C "$2" apt-get -qq download "$1")

    mkdir -p "$2" || return
    "${download[@]}" 2>/dev/null || { as_root apt-get -qq update && "${download[@]}"; } || return
    dpkg-deb --extract "$2"/*.deb "$2"
}
