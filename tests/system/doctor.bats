#!/usr/bin/env bats
# `taut doctor` and tau_validate, with each fault planted in the sandbox.
# shellcheck disable=SC2016,SC2154 # scripts are expanded in the cluster; `run` sets stderr

load helpers

setup() {
    enter_work
    STACK=$CLUSTER/etc/plugstack.conf
    PLUGIN=$PREFIX/lib/slurm/taut.so
    MINE=$CLUSTER/doctor
    install -d -m 755 "$MINE"
}

teardown() {
    cluster_plugin_options
    end_jobs
    if [[ -n ${MOUNTED-} ]]; then on_node n2 umount "$MOUNTED"; fi
    rm -rf "$MINE"
}

# found LEVEL CHECK PATTERN: such a verdict is in $output, and unless it is ok, has a remedy.
found() {
    local verdict

    verdict=$(grep -A1 -E "^$1 +$2 +.*$3" <<<"$output") || { echo "no $*" && return 1; }
    [[ $1 == ok || $verdict == *"remedy: "[A-Z]* ]]
}

# on_n2_mount ARGUMENT... PLACE: until the test's end.
on_n2_mount() {
    on_node n2 mount "$@"
    MOUNTED=${*: -1}
}

only_job_is() {
    [[ $(on_node head squeue --noheader --format=%i) == "$1" ]]
}

copy_installation() {
    cp -RP "$PREFIX" "$MINE/copy"
    chmod -R a+rX "$MINE"
}

# srun leaves its prolog's mark in the tasks' environment; they must still be told apart.
@test "a healthy cluster passes, its nodes are examined, and nothing is left behind" {
    run -0 as_user TAU_TRACE=0 taut doctor --srun=--prolog=/bin/true
    found ok plugin 'is built for this Slurm, [0-9]+\.[0-9]{2} \[head, n1, n2\]'
    found ok templates '[0-9]+ templates can be used'
    found ok scratch '/run/taut can hold .* \[n1, n2\]'
    found ok run 'counted every call'
    found ok mpi 'libmpi\.so\.40.* is measured'
    found ok mpi 'libmpich\.so\.12.* is measured'
    found ok job '`srun --tau` counted every call on 2 nodes'
    for check in clock sampling counters; do grep -Eq " $check .*\[n1, n2\]" <<<"$output"; done
    [[ ${lines[-1]} == "0 failures, "*" 0 unchecked, "* && -z $(ls -A) ]]
    nodes_are_clean
}

@test "a plugin for another release is named without being run, and plain jobs go on" {
    cc -shared -fPIC -o "$MINE/stale.so" -xc - <<END
#include <fcntl.h>
const char plugin_name[] = "taut", plugin_type[] = "spank";
const unsigned plugin_version = 20 << 16 | 2 << 8 | 7;
__attribute__((constructor)) static void mark(void) { creat("$WORK/loaded", 0600); }
END
    chmod 755 "$MINE/stale.so"
    echo "optional $MINE/stale.so prefix=$PREFIX" >"$STACK"
    run -1 as_user taut doctor plugin
    found failure plugin 'stale.so is built for Slurm 20\.02, and this is [0-9]+\.[0-9]{2} '
    [[ $output == *--with-slurm* && ! -e loaded ]]
    as_user srun true
    [[ -e loaded ]]
}

@test "plugstack.conf is read as Slurm reads it" {
    mkdir -m 755 "$MINE/conf.d"
    printf '\toptional  %s prefix=%s#timeout=soon\n' "$PLUGIN" "$PREFIX" >"$MINE/conf.d/t.conf"
    printf '# optional %s\n\ninclude conf.d/*.conf # ours\n' "$PLUGIN" >"$MINE/outer.conf"
    chmod -R a+rX "$MINE"
    echo "include $MINE/outer.conf" >"$STACK"
    run -0 as_user taut doctor plugin
    found ok plugin 'conf.d/t.conf:1 names the plugin'
    as_user srun --help | grep -q -e --tau=

    for line in "include $MINE/outer.conf"$'\r' "Optional $PLUGIN prefix=$PREFIX"; do
        echo "$line" >"$STACK"
        run -1 as_user taut doctor plugin
        found failure plugin 'does not name Taut'
        found warning plugin "passes over $STACK:1: '(.*\\\\r' matches no file|Optional' is not)"
        [[ $(as_user srun --help) != *--tau=* ]]
    done
}

@test "each fault of the plugin's line is named, with its place" {
    good="optional $PLUGIN prefix=$PREFIX"
    while IFS='|' read -r level text pattern; do
        printf '%b\n' "$text" >"$STACK"
        run as_user taut doctor plugin </dev/null
        found "$level" plugin "$pattern"
        [[ $level:$status == failure:1 || $level:$status == warning:0 ]]
    done <<END
failure|$good\n$good|conf:2 loads Taut a second time, after .*conf:1
failure|$good timeout=soon|conf:1: 'timeout=soon': expected a number
failure|optional $PLUGIN|conf:1: prefix= is missing
failure|optional $PLUGIN prefix=/opt/none|conf:1: prefix= is wrong: /opt/none/bin/taut
failure|optional /opt/none/taut.so prefix=$PREFIX|cannot load the plugin: .*/opt/none/taut.so
failure|$good\r|conf:1 ends in a carriage return
failure|include $STACK|conf:1: the files include each other
failure|required /opt/none/other.so\n$good|stops every srun: .*conf:1: the required plugin /opt/none/other.so
warning|required $PLUGIN prefix=$PREFIX|conf:1: the plugin is .required
warning|$good timeout=90|timeout=90 is not under Slurm's UnkillableStepTimeout of 60
END
}

@test "a prefix that others may change fails, and its programs are not run" {
    needs_root
    copy_installation
    cluster_plugin_options "prefix=$MINE/copy"
    run -0 as_user taut doctor plugin
    found warning plugin "--tau uses taut .* in $MINE/copy, and this command is from $PREFIX"

    printf '#!/bin/sh\ntouch ran; echo libyaml is missing >&2; exit 127\n' >"$MINE/copy/bin/taut"
    chmod o+w "$MINE/copy/lib"
    chown 4244 "$MINE/copy/bin/taut"
    run -1 as_user taut doctor plugin
    found failure plugin 'copy/lib may be written by anyone'
    found failure plugin 'copy/bin/taut belongs to other'
    [[ ! -e ran ]]

    chmod o-w "$MINE/copy/lib"
    chown 0 "$MINE/copy/bin/taut"
    run -1 as_user taut doctor plugin
    found failure plugin 'does not start in an empty environment.*libyaml is missing'
}

@test "without the plugin's line, the job is run by taut run" {
    cluster_plugin_remove
    run -1 as_user taut doctor plugin job
    found failure plugin "$STACK does not name Taut's plugin"
    [[ $output == *"include $PREFIX/share/taut/plugstack.conf"* ]]
    found ok job '`taut run -- srun` counted every call on 2 nodes'
}

@test "within an allocation of one node the job is a step, whose results can be kept" {
    run -0 as_user salloc -N1 -n2 -w n2 taut doctor --keep job
    found ok job '`srun --tau` counted every call on 1 node,'
    [[ $(jq -r '.nodes[].name' taut-doctor-*/tau-*.0/summary.json) == n2 ]]
}

@test "a wrong site.yaml and a wrong template fail, with file and line" {
    copy_installation
    printf 'limits:\n  rank_budget: lots\n' >"$MINE/copy/etc/taut/site.yaml"
    as_user tee ours.yaml <<<'formts: [paje]'
    run -1 as_user TAUT_TEMPLATE_PATH="$WORK" "$MINE/copy/bin/taut" doctor templates run
    found failure templates 'every measurement is refused: .*site.yaml:2: .*lots'
    found failure templates "'ours' is refused: .*ours.yaml:1: .*formats"
    found failure run 'does not work: .*site.yaml:2'

    echo 'finishing: {slurm_bin: /opt/none}' >"$MINE/copy/etc/taut/site.yaml"
    run -1 as_user "$MINE/copy/bin/taut" doctor templates
    found failure templates 'slurm_bin is wrong: /opt/none/sbatch'
}

@test "a missing backend, an unknown MPI and one that cannot start are told apart" {
    copy_installation
    rm "$MINE"/copy/lib/taut/mpi-*.so
    mkdir -m 755 "$MINE/lib"
    install "$PROGRAMS/libforeign_mpi.so" "$MINE/lib/libmpi.so.1"
    echo 'int PMPI_Init, MPI_Finalize; int MPI_Init(void) { return 1; }' |
        cc -shared -fPIC -o "$MINE/lib/libmpi_broken.so" -xc -
    chmod -R a+rX "$MINE"
    run -1 as_user LD_LIBRARY_PATH="$MINE/lib" "$MINE/copy/bin/taut" doctor mpi
    found failure mpi 'libmpich.* is not measured: .*mpi-mpich.so'
    found failure mpi 'libmpi.so.1 is not measured: .*no support for this'
    found warning mpi 'libmpi_broken.so does not start by itself here, even unmeasured'
}

@test "a fault of one compute node is found there: a full /dev/shm, the live directory" {
    needs_root
    on_n2_mount -t tmpfs -o size=4k,mode=1777 tmpfs /dev/shm
    on_node n1 mkdir -m 775 /run/parent
    on_node n2 mkdir -m 755 /run/parent
    on_node n2 mkdir -m 777 /run/parent/open
    cluster_plugin_options live_dir=/run/parent/open
    run -1 as_user taut doctor scratch job
    on_node n1 rmdir /run/parent
    on_node n2 rmdir /run/parent/open /run/parent
    found failure scratch '/dev/shm cannot hold .*No space left.* \[n2\]'
    found failure scratch 'live directory /run/parent/open cannot be used: a directory above.* \[n1\]'
    found failure scratch 'live directory /run/parent/open cannot be used.* \[n2\]'
    found ok scratch '/dev/shm can hold .* \[head, n1\]'
}

@test "a results directory that is small, closed, or not shared with the nodes" {
    run -0 as_user taut doctor --dir "$CLUSTER/small" scratch
    found warning scratch 'small has only .* free for results'
    run -1 as_user taut doctor --dir /sys scratch job
    found failure scratch '/sys cannot hold results'
    found unchecked job 'nothing can be made in /sys'

    private=$(as_user mktemp -d)
    run -1 as_user taut doctor --dir "$private" scratch job
    on_node head rm -r "$private"
    found failure scratch "$private cannot hold results: .* \[n1, n2\]"
    found failure job 'ran, but'
}

@test "an output directory that the first job would make is tried in its parent" {
    as_user tee default.yaml <<<"output: $WORK/later/runs/"
    run -0 as_user TAUT_TEMPLATE_PATH="$WORK" taut doctor scratch
    found ok scratch "$WORK can hold results"
    [[ ! -e later ]]
}

@test "a node whose kernel distrusts the processor's counter gets a warning" {
    needs_root
    install -m 644 /dev/stdin "$MINE/source" <<<hpet
    on_n2_mount --bind "$MINE/source" /sys/devices/system/clocksource/clocksource0/current_clocksource
    run -0 --separate-stderr as_user salloc -N2 -n4 taut doctor --json job clock
    jq -es 'any(.level == "warning" and .host == "n2" and (.text | test("source is hpet")))' \
        <<<"$output"
    jq -es 'all(.check != "clock" or .host != "head")' <<<"$output"
}

@test "with no Slurm and no perf events, the rest passes, with warnings" {
    cc -o "$MINE/forbid" "$CHECKOUT/tests/system/programs/sampling/forbid.c"
    chmod 755 "$MINE/forbid"
    run -0 as_user PATH="$PREFIX/bin" "$MINE/forbid" taut doctor plugin job run sampling counters
    found ok job 'there is no srun'
    found ok run 'counted every call'
    found warning sampling 'perf events are not allowed here.* \[head\]'
    found warning counters 'no perf event can be counted'
    [[ $output == *perf_event_paranoid* ]]
}

@test "a job that is refused or must wait, and a Slurm that hangs, are unchecked and leave nothing" {
    run -3 as_user taut doctor --partition none job clock
    found unchecked job 'did not start.*[Ii]nvalid partition'
    grep -Eq ' clock .*\[head\]' <<<"$output"

    submit -N2 --exclusive <<<'sleep infinity'
    wait_until 20 test -e job.out
    run -3 as_user taut doctor --wait 1 job
    found unchecked job 'did not start.*Unable to allocate'
    wait_until 20 only_job_is "$JOB"
    run -143 as_user bash -c 'taut doctor job &
        until squeue --noheader --name=taut-doctor --states=PD | grep -q .; do :; done; kill $!; wait $!'
    run -1 on_node head pgrep -x srun
    [[ $(ls) == job.out ]]

    install /dev/stdin "$MINE/scontrol" <<<$'#!/bin/sh\nexec sleep infinity'
    run -3 as_user PATH="$MINE:$PREFIX/bin:$CLUSTER_PATH" taut doctor --timeout 1 plugin
    found unchecked plugin 'scontrol did not end within 1 s'
}

@test "a wrong check or option is refused: status 2" {
    run -2 as_user taut doctor plugins
    [[ $output == *"the nearest is 'plugin'"* ]]
    run -2 as_user taut doctor --wait 0
    run -2 as_user taut doctor --nodes 1-2
    run -2 as_user taut doctor --srun hostname
}

@test "tau_validate takes TAU's flags, writes HTML, and counts the failures" {
    cluster_plugin_options '<b>=1'
    as_user tee ours.yaml <<<'trace: perhaps'
    run -2 --separate-stderr as_user TAUT_TEMPLATE_PATH="$WORK" \
        "$PREFIX/libexec/taut/tau/tau_validate" -v --html --table table.html --timeout 180 --build x86_64
    [[ $output == '<!DOCTYPE html>'*'<td>failure</td><td>plugin</td>'*'&lt;b&gt;=1'* ]]
    [[ $output == "$(cat table.html)" && $stderr == *"one build"* ]]
}
