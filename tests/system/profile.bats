#!/usr/bin/env bats
# The profile and the summary of programs whose behaviour is known.

load measuring

SOURCE=$BATS_TEST_DIRNAME/programs/imbalanced.c

# The program is rebuilt, with its lines moved, as soon as the results have been copied.
setup_file() {
    share_work
    as_user tee app.c <"$SOURCE" >/dev/null
    batch -N2 --ntasks-per-node=2 >/dev/null <<'SCRIPT'
set -e
mpicc -g -O0 -o app app.c
srun --tau=default,formats=perfetto+paje ./app
cp -r tau-*.0 results
sed -i '1i\\n\n' app.c
mpicc -g -O2 -o app app.c
SCRIPT
}

line_of() {
    grep -n -m1 -F "$1(" "$SOURCE" | cut -d: -f1
}

@test "the script's next line finds the results as they will stay" {
    summary_is results complete 4
    [[ -s results/trace.paje && -s results/trace.pftrace && -s results/experiment.yaml ]]
    diff -r results tau-*.0
}

@test "every rank's calls and bytes are exact" {
    run -0 as_user taut report --csv results
    [[ ${lines[0]} == rank,process,thread,region,calls,inclusive_s,exclusive_s,sent_bytes,received_bytes,untimed_calls ]]
    for rank in 0 1 2 3; do
        diff - <(grep "^$rank,0,0,MPI_" <<<"$output" | cut -d, -f4,5,8,9 | LC_ALL=C sort) <<'CSV'
MPI_Allreduce,50,200,200
MPI_Finalize,1,0,0
MPI_Init,1,0,0
MPI_Irecv,50,0,0
MPI_Send,50,409600,0
MPI_Wait,50,0,409600
CSV
    done
    holds '.regions[] | select(.region == "MPI_Send") | .calls == 200 and .sent_bytes == 1638400 and
        .min_s <= .mean_s and .mean_s <= .max_s' results/summary.json
}

@test "call sites keep their function, file and line after the program is rebuilt" {
    run -1 cmp -s app.c "$SOURCE"
    run -0 as_user taut report --sites results
    grep -x "3,0,0,MPI_Send,50,.*,exchange_halo,.*app.c,$(line_of MPI_Send)" <<<"$output"
    grep -x "0,0,0,MPI_Allreduce,50,.*,main,.*app.c,$(line_of MPI_Allreduce)" <<<"$output"
    run -0 as_user taut report results
    [[ $output == *"exchange_halo (app.c:$(line_of MPI_Wait))"* ]]
}

@test "Paje has each rank as an MPI_PROCESS in its HOST" {
    pj_dump results/trace.paje | grep -v samples-of- >dump
    diff - <(awk -F ', ' '$1 == "Container" && $3 != 0 { print $2, $3, $7 }' dump | sort) <<'TREE'
0 HOST n1
0 HOST n2
n1 MPI_PROCESS rank-0
n1 MPI_PROCESS rank-1
n2 MPI_PROCESS rank-2
n2 MPI_PROCESS rank-3
TREE
}

@test "Perfetto names the ranks and their threads, and gives a call's arguments and source" {
    needs_perfetto
    run -0 verify query results "select process.name, thread.name
        from thread_track join thread using (utid) join process using (upid)
        where thread.name not like 'samples of %' order by 1"
    [[ $output == $'rank 0 on n1|app\nrank 1 on n1|app\nrank 2 on n2|app\nrank 3 on n2|app' ]]
    run -0 verify query results "select count(*) from slice where name = 'MPI_Send'
        and extract_arg(arg_set_id, 'debug.bytes') = 8192
        and extract_arg(arg_set_id, 'debug.peer') = 2
        and extract_arg(arg_set_id, 'source.line_number') = $(line_of MPI_Send)"
    [[ $output == 50 ]]
}

@test "the template profile finds a planted imbalance, and keeps no trace" {
    enter_work
    measure profile planted_wait
    profile_is_exact
    holds "$(verify efficiency) as \$true | .efficiency as \$told | .trace == null and
        all(\$true | keys[]; \$true[.] - \$told[.] | fabs < 0.05) and \$told.load_balance < 0.9 and
        .elapsed_s > \$told.span_s and \$told.span_s > 1.19" results/summary.json
    [[ ! -e results/trace.pftrace ]]
    run -1 as_user taut convert results
    [[ $output == *"results holds no trace"* ]]
}
