# `load helpers` gives each test a fresh directory, WORK, owned by the job user and current both in
# the test and in its commands. A file with a setup or teardown of its own calls enter_work or
# end_jobs from it.
#
# From setup_suite.bash: PREFIX (the cluster's copy of Taut), PROGRAMS (the compiled programs/),
# CHECKOUT, CLUSTER and CLUSTER_USER. From cluster.sh: wait_until SECONDS COMMAND...,
# cluster_plugin_options, cluster_plugin_remove, cluster_stop_node and cluster_start_node.

bats_require_minimum_version 1.5.0
# shellcheck source=scripts/lib/cluster.sh
source "$CHECKOUT/scripts/lib/cluster.sh"

enter_work() {
    WORK=$(cluster_as "$CLUSTER_USER" head / mktemp -d "$CLUSTER/home/test.XXXXXX")
    cd "$WORK" || return
    exec </dev/null # srun and salloc would take over a terminal
}

# as_user [NAME=VALUE]... COMMAND...: on the login node, as the job user, with taut on the PATH.
as_user() {
    cluster_as "$CLUSTER_USER" head "$PWD" timeout --foreground -k 5 "${TIME_LIMIT:-90}" env "$@" 3>&-
}

# on_node NODE COMMAND...: on head, n1 or n2, as the administrator.
on_node() {
    cluster_on "$@" 3>&-
}

# submit [SBATCH OPTION]... <SCRIPT: queues a bash script whose output goes to job.out; sets JOB.
submit() {
    # shellcheck disable=SC2034
    JOB=$({ echo '#!/bin/bash' && cat; } | as_user sbatch --parsable --output=job.out "$@")
}

# batch [SBATCH OPTION]... <SCRIPT: the same, then waits for the job's end and prints its output.
batch() {
    submit "$@" && wait_for_jobs && cat job.out
}

queue_is_empty() {
    local jobs

    jobs=$(on_node head squeue --noheader) && [[ -z $jobs ]]
}

# Returns once every job has ended, its epilog included.
wait_for_jobs() {
    wait_until "${TIME_LIMIT:-90}" queue_is_empty
}

end_jobs() {
    queue_is_empty && return 0
    on_node head scancel --partition=sandbox
    wait_for_jobs
}

# heterogeneous COMMAND...: as_user, but begun afresh if it hangs. Slurm 22.05's PMIx plugin does,
# with or without Taut, at the end of a few heterogeneous steps in 100.
heterogeneous() {
    local status

    for _ in 1 2 3; do
        TIME_LIMIT=20 as_user "$@" && return
        status=$?
        ((status == 124 || status == 137)) || break
        end_jobs && find "$WORK" -mindepth 1 -delete
    done
    return "$status"
}

# No node is drained, and none holds a live file or a mount of Taut's.
nodes_are_clean() {
    local node left

    wait_for_jobs && wait_until 5 cluster_is_idle || return
    for node in n1 n2; do
        left=$(on_node "$node" find /run /dev/shm -path '/run/taut/*' -o -name 'taut-*') || return
        [[ -z $left ]] || { echo "left on $node: $left" && return 1; }
    done
}

# summary_is DIRECTORY STATUS RANKS
summary_is() {
    [[ $(jq -r '"\(.status) \(.ranks)"' "$1/summary.json") == "$2 $3" ]] ||
        { cat "$1/summary.txt" && return 1; }
}

# report_rows OPTION: what `taut report OPTION results` prints, as JSON with numbers for numbers.
report_rows() {
    as_user taut report "$1" results 2>/dev/null | python3 -c '
import csv, json, re, sys
json.dump([{key: float(value) if re.fullmatch(r"\d+\.\d+", value) else int(value) if value.isdigit() else value
            for key, value in row.items()} for row in csv.DictReader(sys.stdin)], sys.stdout)'
}

needs_root() {
    ((EUID == 0)) || skip "needs a cluster that root has started"
}

setup() {
    enter_work
}

teardown() {
    end_jobs
}
