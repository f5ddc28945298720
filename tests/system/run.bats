#!/usr/bin/env bats
# `taut run`: measuring without the plugin.
# shellcheck disable=SC2016,SC2154 # scripts are expanded by the command; `run` sets stderr

load helpers

# Stands for ssh: starts the command on this host, with a login's empty environment.
write_remote_shell() {
    cat >remote-shell <<'END'
#!/bin/sh
shift
exec env -i HOME="$HOME" PATH="$PATH" TMPDIR="$TMPDIR" sh -c "$*"
END
    chmod 755 remote-shell
    REMOTE=(mpirun --mca plm_rsh_agent "$WORK/remote-shell" --host n1 -n 1)
}

@test "mpirun's ranks are measured, and no live file stays" {
    run -0 --separate-stderr as_user taut run -- mpirun -n 2 "$PROGRAMS/imbalanced"
    [[ $output == "2 ranks did 150 units of work" && $stderr == *tau-2* ]]
    summary_is tau-2*-* complete 2
    [[ -z $(on_node head find /dev/shm -name 'taut-*') ]]
}

@test "srun's ranks are measured on both nodes" {
    as_user taut run -o results -- srun -N2 -n4 "$PROGRAMS/imbalanced"
    summary_is results complete 4
    nodes_are_clean
}

@test "the command's input, output, options and exit status are its own" {
    run -7 --separate-stderr as_user taut run sh -c 'cat; echo "$0 $1"; exit 7' -o --help <<<in
    [[ $output == $'in\n-o --help' ]]
    run -139 as_user taut run -- sh -c 'kill -SEGV $$'
}

@test "a command that does not exist gives 127 and no results" {
    run -127 as_user taut run -- ./absent
    [[ $output == *"cannot run ./absent"* && -z $(ls) ]]
}

@test "a bad SPEC or a used directory is refused before the command runs" {
    run -2 as_user taut run -e porfile -- touch ran
    [[ $output == *porfile*profile* ]]
    as_user mkdir used empty
    as_user touch used/file
    run -2 as_user taut run -o used -- touch ran
    [[ $output == *"used exists and is not an empty directory"* && ! -e ran ]]
    as_user taut run -o empty -- uname
    summary_is empty complete 1
}

@test "runs that start together get a directory each" {
    as_user sh -c 'for i in 1 2 3; do taut run uname & done; wait'
    [[ $(find tau-* -name summary.txt | wc -l) == 3 ]]
}

@test "where no directory can be made the command runs unmeasured" {
    as_user chmod 555 .
    run -0 --separate-stderr as_user taut run -- echo ran
    [[ $output == ran && $stderr == *"runs unmeasured"*"Permission denied"* ]]
}

@test "a signal is passed on, and the results are still finished" {
    as_user taut run -o results -- sh -c 'echo $PPID >taut.pid; exec tail -f taut.pid' &
    wait_until 10 on_node head pgrep -f '^tail -f taut.pid'
    wait_until 10 test -s results/record/head.raw
    on_node head kill -TERM "$(<taut.pid)"
    wait $! || status=$?
    ((status == 143))
    summary_is results partial 1
}

@test "a signal comes once: from the terminal, to the group, to every process, or to taut alone" {
    cp "$CHECKOUT/tests/system/programs/signals.py" . && chmod a+r signals.py
    run -0 as_user python3 signals.py taut run -e profile --no-finish --
    [[ $output == $'SIGALRM SIGINT SIGTERM SIGUSR1 SIGUSR2\nSIGTERM' ]]
}

@test "signals that were ignored, as by nohup, stay ignored" {
    run -0 --separate-stderr as_user --ignore-signal=HUP,INT,TERM,PIPE taut run -- \
        sh -c 'for name in HUP INT TERM PIPE; do kill -s $name $$; done; echo alive'
    [[ $output == alive ]]
}

@test "a reader of stderr that has left changes neither the exit status nor the results" {
    as_user bash -o pipefail -c \
        "taut run -o results -- mpirun -n 2 $PROGRAMS/imbalanced 2>&1 | head -n 1"
    grep 'messages paired' results/summary.txt
}

@test "--no-finish leaves the record to taut finish" {
    as_user taut run --no-finish -o results -- mpirun -n 2 "$PROGRAMS/imbalanced"
    [[ -s results/record/head.raw && ! -e results/summary.json ]]
    as_user taut finish results
    summary_is results complete 2
}

@test "taut finish saves one's own killed run from a directory that another user has provided" {
    needs_root
    on_node head install -d -m 777 -o other "$PWD/results"
    run ! as_user taut run -o results -- sh -c 'kill -s KILL $PPID; exec sleep 100'
    as_user taut finish results
    [[ -e results/record/head.taut ]]
}

@test "the template's variables are set and LD_PRELOAD is kept, with Taut's library once" {
    run -0 --separate-stderr as_user LD_PRELOAD="$PROGRAMS/libmarker.so" \
        taut run -e env.COLOUR=blue -- taut run -- printenv COLOUR LD_PRELOAD
    [[ $output == *$'marker in printenv\nblue\n'"$PREFIX/lib/taut/libtaut.so:$PROGRAMS/libmarker.so" ]]
}

@test "mpirun's tuning file is left to work, and the user is told what to add to it" {
    write_remote_shell
    echo '-x OWN' >tuning
    run -0 --separate-stderr as_user OWN=kept taut run -- "${REMOTE[@]}" --tune tuning printenv OWN
    [[ $output == kept && $stderr == *"have it pass on LD_PRELOAD"* ]]
}

@test "a list of variables in mpirun's configuration, or in a script, goes on working" {
    write_remote_shell
    mkdir .openmpi
    echo 'mca_base_env_list = OWN;PLACES=/a:/b' >.openmpi/mca-params.conf
    run -0 --separate-stderr as_user HOME="$WORK" OWN=kept taut run -o results -- \
        "${REMOTE[@]}" printenv OWN PLACES
    [[ $output == $'kept\n/a:/b' ]]
    summary_is results complete 1
    for own in "-x OWN" "--mca mca_base_env_list OWN"; do
        run -0 --separate-stderr as_user OWN=kept taut run -- sh -c "${REMOTE[*]} $own printenv OWN"
        [[ $output == kept ]]
    done
}

@test "Open MPI 5's mpirun passes Taut's variables to other nodes along with the user's own" {
    [[ -n ${TAUT_OPENMPI5-} ]] || skip "TAUT_OPENMPI5 names no Open MPI 5"
    write_remote_shell
    for own in "-x OWN" "--mca mca_base_env_list OWN" OMPI_MCA_mca_base_env_list=OWN; do
        read -ra words <<<"$own"
        variables=()
        [[ $own == -* ]] || variables=("$own") words=()
        rm -rf results
        run -0 --separate-stderr as_user OWN=kept "${variables[@]}" taut run -o results -- \
            "$TAUT_OPENMPI5/bin/mpirun" --prtemca plm_ssh_agent "$WORK/remote-shell" --host n1 -n 1 \
            "${words[@]}" printenv OWN
        [[ $output == kept ]]
        summary_is results complete 1
    done
}

@test "mpirun passes Taut's variables to other nodes along with the user's own" {
    write_remote_shell
    library=$PREFIX/lib/taut/libtaut.so
    for own in "-x OWN" "--mca mca_base_env_list OWN"; do
        read -ra words <<<"$own"
        run -0 --separate-stderr as_user OWN=kept taut run -e env.COLOUR=is=blue -- \
            "${REMOTE[@]}" "${words[@]}" printenv OWN COLOUR LD_PRELOAD
        [[ $output == $'kept\nis=blue\n'"$library" ]]
    done
    run -0 --separate-stderr as_user OWN=kept OMPI_MCA_mca_base_env_list=OWN taut run -o results -- \
        "${REMOTE[@]}" printenv OWN
    [[ $output == kept ]]
    summary_is results complete 1
    run -0 --separate-stderr as_user taut run -- \
        "${REMOTE[@]}" -x LD_PRELOAD="$PROGRAMS/libmarker.so" printenv LD_PRELOAD
    [[ $output == *"$library:$PROGRAMS/libmarker.so" ]]
}
