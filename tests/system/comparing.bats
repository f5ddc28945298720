#!/usr/bin/env bats
# taut diff, scaling and history, on real runs.

load measuring

setup_file() {
    share_work
    NODES=1 PER_NODE=1 measure default amdahl 200 400 && mv results one
    for name in first second third; do
        measure default amdahl 200 400 && mv results $name
    done
    measure default amdahl 2500 400 && mv results slow
    cp -r "$CHECKOUT/tests/samples/tau/profile-flat" tau
}

@test "diff finds the planted wait, and its gate has a status for each outcome" {
    as_user taut diff --json first slow >diff.json
    holds '.changes[] | select(.name == "MPI_Bcast") | .change_s > 1 and .b_calls == 4' diff.json
    holds '.b.efficiency | .load_balance < 0.6 and .serialisation > 0' diff.json
    run -3 as_user taut diff --fail-above 'MPI_Bcast = 50 %' first slow
    [[ $output == *'MPI_Bcast went from'* ]]
    run -0 as_user taut diff --fail-above MPI_Bcast=50% slow first
    run -4 as_user taut diff --fail-above MPI_Bcats=50% first slow
    run -2 as_user taut diff --fail-above 50 first slow
    run -1 as_user taut diff --fail-above 50% first nowhere
    as_user taut diff --csv tau first | grep -E '^region,MPI_Finalize,both,2,4,'
}

@test "scaling names the call in which ranks wait for the serial part" {
    run -0 as_user taut scaling --html scaling.html one slow
    [[ $output == *'MPI_Bcast grows'* ]]
    [[ $(grep -c '<figure>' scaling.html) == 4 ]]
    as_user taut scaling --csv first one second third >scaling.csv
    [[ $(cut -d, -f1,4,9 scaling.csv) == $'ranks,repeats,ideal_speedup\n1,1,1.000000000\n4,3,4.000000000' ]]
    run -1 as_user taut scaling --html first/summary.json one first
    holds '.ranks == 4' first/summary.json
}

@test "threads count as cores, and a run that failed passes no gate" {
    gcc -fopenmp -o team "$CHECKOUT/tests/system/programs/comparing/team.c"
    as_user OMP_NUM_THREADS=1 taut run -o alone -- ./team
    as_user OMP_NUM_THREADS=4 taut run -o shared -- ./team
    as_user taut scaling --regions alone shared >regions.csv
    # Each thread sleeps for a quarter of 2 s, and the serial part is the first thread's alone.
    awk -F, '$2 == 4 && $4 ~ /^parallel/ && $6 >= 0.49 && $6 < 1.9 { shared++ }
        $2 == 4 && $4 == "(application)" && $6 >= 0.19 { serial++ }
        END { exit !(shared && serial) }' regions.csv

    run -1 as_user taut run -o failed -- ./team fail
    run -4 as_user taut diff --fail-above 500% alone failed
    [[ $output == *'failed is a run that exited with an error'* ]]
}

@test "jobs that add at once leave each run once, in a file that the sqlite3 shell reads" {
    # shellcheck disable=SC2016
    as_user XDG_DATA_HOME="$PWD/data" bash -c 'printf "%s\n" {first,second,third,tau}{,,} |
        xargs -P 12 -n 1 taut history add --label ci' >added.txt
    [[ $(grep -c 'is now run' added.txt) == 4 && $(grep -c 'is already run' added.txt) == 8 ]]
    [[ $(stat -c %a data/taut) == 700 ]]
    file=data/taut/history.sqlite
    [[ $(sqlite3 $file 'PRAGMA integrity_check; PRAGMA foreign_key_check; PRAGMA journal_mode;
        PRAGMA user_version; SELECT count(*) FROM labels') == $'ok\ndelete\n1\n4' ]]
    [[ $(sqlite3 $file "SELECT sum(calls) FROM times JOIN regions ON region = id
        WHERE name = 'MPI_Bcast'") == 12 ]]

    run -4 as_user taut history check --file $file --program amdahl
    run -3 as_user taut history check --file $file --fail-above MPI_Bcast=50% slow
    run -2 as_user taut history add --file $file --fail-above 5% slow
    as_user taut history add --file $file slow
    as_user taut history show --file $file --csv MPI_Bcast | tail -n 1 | grep -E '^5,.*,1,0$'
    run -2 as_user taut history show --file $file --fail-above MPI_Bcats=1% MPI_Bcast
    [[ $output == *"names 'MPI_Bcats'"* ]]
    run -0 as_user taut history show --file $file --fail-above MPI_Bcast=1% MPI_Bcast
    run -0 as_user taut history list --file $file --csv --label ic
    [[ $output == *'no run matches'* ]]
    run -1 as_user taut history remove --file $file 5 6
    [[ $(as_user taut history list --file $file --csv | wc -l) == 6 ]]
}
