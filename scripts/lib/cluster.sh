# shellcheck shell=bash
# A throw-away Slurm cluster with Taut's plugin, inside private namespaces.
#
# The login node "head" and the nodes n1, n2... each have their own network, host name, processes,
# /run, /var/tmp and /dev/shm; node N's CLOCK_MONOTONIC is N * 1000 s ahead. They share the other
# file systems, and $CLUSTER/small, of 4 MiB, for trying a full disk. No network link leaves the
# cluster.
#
# Started by root, the daemons are root's and the users "demo" and "other" exist in the cluster
# alone. Started by anyone else, daemons and jobs all keep that user's id, in a user namespace.
#
# These variables are scripts/sandbox's options of the same names: TAUT_SLURM, which is read when
# this file is sourced, TAUT_PROCTRACK and TAUT_NAMESPACE. With the last, TAUT_PROLOG_FLAGS is
# Slurm's PrologFlags.

CLUSTER_LIB=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
CLUSTER_PATH=${TAUT_SLURM:+$TAUT_SLURM/bin:$TAUT_SLURM/sbin:}/usr/local/bin:/usr/bin:/usr/sbin:/bin:/sbin
# shellcheck source=scripts/lib/wait.sh
source "$CLUSTER_LIB/wait.sh"

# Makes the directory CLUSTER, which holds everything. It is in /tmp because every node and user
# must reach it, and socket names in it must stay short; a job with its own /tmp could not.
cluster_create() {
    local parent=/tmp

    [[ -z ${TAUT_NAMESPACE-} ]] || parent=/var/lib
    CLUSTER=$(mktemp -d $parent/taut-sandbox.XXXXXX) || return
    CLUSTER_USER=$(id -un)
    ((EUID != 0)) || CLUSTER_USER=demo
    export CLUSTER CLUSTER_USER
    install -d -m 755 "$CLUSTER"/{,etc,run,log,controller,spool,munge,home,small,prefix}
}

# cluster_install PREFIX: copies Taut to $CLUSTER/prefix, as the job user may not reach PREFIX.
cluster_install() {
    if [[ ! -e $1/lib/slurm/taut.so ]]; then
        echo "$1 holds no installation of Taut with its Slurm plugin" >&2
        return 1
    fi
    # TAU's commands stay links, by which they find the installation.
    cp -RP "$1"/. "$CLUSTER/prefix" && chmod -R a+rX "$CLUSTER/prefix"
}

# cluster_plugin_options [KEY=VALUE]...: rewrites plugstack.conf; later steps see the change. The
# epilog of an earlier job may be reading it, and would sweep nothing if it found the file empty.
# shellcheck disable=SC2120
cluster_plugin_options() {
    local file=$CLUSTER/etc/plugstack.conf

    sed "s|@prefix@|$CLUSTER/prefix|g; /^optional/s|\$| $*|" \
        "$CLUSTER_LIB/../../site/plugstack.conf.in" >"$file.new" &&
        chmod 644 "$file.new" && mv "$file.new" "$file"
}

# As on a cluster that never had the plugin, until the next cluster_plugin_options.
cluster_plugin_remove() {
    : >"$CLUSTER/etc/plugstack.conf"
}

cluster_write_users() {
    grep -Ev '^(demo|other):' /etc/passwd >"$CLUSTER/etc/passwd"
    grep -Ev '^(demo|other|project):' /etc/group >"$CLUSTER/etc/group"
    if ((EUID == 0)); then
        printf '%s\n' "demo:*:4242:4242::$CLUSTER/home:/bin/bash" \
            "other:*:4244:4244::/var/tmp:/bin/bash" >>"$CLUSTER/etc/passwd"
        printf '%s\n' demo:x:4242: project:x:4243:demo other:x:4244: >>"$CLUSTER/etc/group"
        chown 4242:4242 "$CLUSTER/home"
    else
        getent passwd "$EUID" >>"$CLUSTER/etc/passwd"
    fi
}

# As a number such as 2205.
cluster_slurm_release() {
    PATH=$CLUSTER_PATH slurmd -V | sed -E 's/.* ([0-9]+)\.([0-9]+).*/\1\2/'
}

# This process's own cgroup, below which a cluster gets its subtree. Fails without a v1 freezer.
cluster_own_cgroup() {
    local own

    own=$(grep -Po '^\d+:freezer:\K.*' /proc/self/cgroup) && own=/sys/fs/cgroup/freezer${own%/} &&
        [[ -w $own ]] && echo "$own"
}

# Gives each job its own /tmp and /dev/shm, and with the plugin "linux" its own processes too.
cluster_write_namespace() {
    local plugin=JobContainerType=job_container

    (($(cluster_slurm_release) < 2511)) || plugin=NamespaceType=namespace
    printf '%s\n' "$plugin/$TAUT_NAMESPACE" "PrologFlags=${TAUT_PROLOG_FLAGS:-Contain}" \
        >>"$CLUSTER/etc/slurm.conf"
    if [[ $TAUT_NAMESPACE == tmpfs ]]; then
        printf '%s\n' AutoBasePath=true BasePath=/run/jobs >"$CLUSTER/etc/job_container.conf"
    else
        echo 'defaults: {auto_base_path: true, base_path: /run/jobs,
            clone_ns_flags: [CLONE_NEWNS, CLONE_NEWPID]}' >"$CLUSTER/etc/namespace.yaml"
    fi
}

cluster_write_configuration() {
    local nodes=$1 node cgroup=cgroup/v1 proctrack=${TAUT_PROCTRACK:-linuxproc}

    head -c 128 /dev/urandom | install -m 600 /dev/stdin "$CLUSTER/munge/key"
    {
        printf '%s\n' '127.0.0.1 localhost' '10.77.0.254 head'
        for ((node = 1; node <= nodes; node++)); do echo "10.77.0.$node n$node"; done
    } >"$CLUSTER/etc/hosts"
    # slurmd always loads a cgroup plugin. Before 24.05 none is "disabled", but v1 stays idle.
    [[ $proctrack == cgroup ]] || (($(cluster_slurm_release) < 2405)) || cgroup=disabled
    echo "CgroupPlugin=$cgroup" >"$CLUSTER/etc/cgroup.conf"
    sed "s|@cluster@|$CLUSTER|; s|@admin@|$(id -un)|; s|@nodes@|$nodes|; s|@proctrack@|$proctrack|" \
        "$CLUSTER_LIB/slurm.conf.in" >"$CLUSTER/etc/slurm.conf"
    [[ -z ${TAUT_NAMESPACE-} ]] || cluster_write_namespace
    cluster_write_users
    cluster_plugin_options
    chmod 644 "$CLUSTER"/etc/*
}

cluster_is_idle() {
    [[ $(cluster_on head sinfo -h -o %T) == idle ]]
}

# cluster_start NODES: the cluster lives until cluster_remove, or until this shell dies.
cluster_start() {
    local user_namespace=() program cgroup

    if [[ -n ${TAUT_SLURM-} && ! -x $TAUT_SLURM/sbin/slurmd ]]; then
        echo "$TAUT_SLURM holds no installation of Slurm" >&2
        return 1
    fi
    for program in slurmctld slurmd srun munged ip pgrep unshare; do
        PATH=$CLUSTER_PATH command -v "$program" >/dev/null && continue
        echo "the sandbox needs $program; scripts/demo installs what is missing" >&2
        return 1
    done
    ((EUID == 0)) || user_namespace=(--user --map-current-user --keep-caps)
    if [[ ${TAUT_PROCTRACK-} == cgroup ]]; then
        if ! cgroup=$(cluster_own_cgroup)/${CLUSTER##*/}; then
            echo "the sandbox's proctrack/cgroup needs root, and the freezer of cgroup v1" >&2
            return 1
        fi
        mkdir "$cgroup" && ln -s "$cgroup" "$CLUSTER/run/cgroup" || return
    fi
    cluster_write_configuration "$1"
    env -i PATH="$CLUSTER_PATH" CLUSTER="$CLUSTER" SLURM_CONF="$CLUSTER/etc/slurm.conf" \
        setsid setpriv --pdeathsig KILL \
        unshare "${user_namespace[@]}" --net --uts --ipc --pid --fork --kill-child --mount-proc \
        "$CLUSTER_LIB/node-init" head "$1" </dev/null >"$CLUSTER/log/init.log" 2>&1 3>&- 4>&- &
    echo $! >"$CLUSTER/run/unshare.pid"
    wait_until 20 test -p "$CLUSTER/run/boot" && wait_until 30 cluster_is_idle && return
    echo "the cluster did not start; it needs root, or unprivileged user namespaces" >&2
    tail -n 5 "$CLUSTER"/log/*.log >&2
    return 1
}

# Every command needs this one, and pgrep takes longer than most of them, so it is remembered.
cluster_head_pid() {
    local pid words

    if ! { read -r pid <"$CLUSTER/run/head.pid" && mapfile -d '' words <"/proc/$pid/cmdline" &&
        [[ ${words[*]} == *"node-init head"* ]]; }; then
        read -r pid <"$CLUSTER/run/unshare.pid" && pid=$(pgrep -o -P "$pid" -f 'node-init head') &&
            echo "$pid" >"$CLUSTER/run/head.pid" || return 1
    fi 2>/dev/null
    echo "$pid"
}

# The id of a node's first process, as seen from outside the cluster. Exit traps call this, and in
# those a bare `return` gives the status from before the trap.
cluster_init_pid() {
    local pid

    pid=$(cluster_head_pid) || return 1
    if [[ $1 != head ]]; then
        pid=$(pgrep -P "$pid" -f "node-init $1\$") && pid=$(pgrep -P "$pid") || return 1
    fi
    echo "$pid"
}

# cluster_on NODE COMMAND...: runs COMMAND there as the administrator.
cluster_on() {
    local pid namespaces=(--net --uts --ipc --mount --pid)

    if ! pid=$(cluster_init_pid "$1"); then
        echo "$1 is not running" >&2
        return 1
    fi
    [[ $1 == head ]] || namespaces+=(--time)
    ((EUID == 0)) || namespaces+=(--user --preserve-credentials)
    nsenter --target "$pid" "${namespaces[@]}" \
        env -i PATH="$CLUSTER_PATH" SLURM_CONF="$CLUSTER/etc/slurm.conf" "${@:2}"
}

# cluster_as USER NODE DIRECTORY [NAME=VALUE]... COMMAND...: runs COMMAND with a fresh environment.
# Open MPI would spend up to a second of each start looking for networks that are not here.
cluster_as() {
    local become=()

    ((EUID != 0)) || become=(setpriv --reuid "$1" --regid "$1" --init-groups)
    cluster_on "$2" "${become[@]}" env -C "$3" USER="$1" HOME="$CLUSTER/home" SHELL=/bin/bash \
        TERM="${TERM:-dumb}" TMPDIR=/var/tmp PATH="$CLUSTER/prefix/bin:$CLUSTER_PATH" \
        MODULEPATH="$CLUSTER/prefix/share/taut/modulefiles" \
        OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_rmaps_base_oversubscribe=1 \
        OMPI_MCA_pml=ob1 OMPI_MCA_btl=^ofi,openib,uct "${@:4}"
}

# cluster_stop_node NODE: powers it off. Every process of a namespace dies with the first.
cluster_stop_node() {
    local pid

    pid=$(cluster_init_pid "$1") || return 0
    kill -KILL "$pid"
    wait_until 20 test ! -d "/proc/$pid"
}

cluster_start_node() {
    echo "$1" >"$CLUSTER/run/boot"
}

cluster_remove() {
    cluster_stop_node head
    [[ ! -d $CLUSTER/run/cgroup ]] ||
        wait_until 10 find "$(readlink "$CLUSTER/run/cgroup")" -type d -delete
    chmod -R u+rwX "$CLUSTER"
    rm -rf "$CLUSTER"
}
