#!/usr/bin/env bats
# Python's functions, and TAU's Python modules. TAUT_PYTHON names another interpreter to try.
# shellcheck disable=SC2016 # the script is expanded by the shell that has Lmod

load measuring
load marks

PYTHON=${TAUT_PYTHON:-/usr/bin/python3}

setup_file() {
    share_work
    cp "$BATS_TEST_DIRNAME"/programs/python/*.py .
    as_user srun --tau=python,throttle_calls=1000,throttle_time=1s,formats=paje "$PYTHON" known.py \
        >known.out 2>known.err || echo $? >known.status
    mv tau-*.0 known
}

@test "a script's output and status are its own, and its calls are counted exactly" {
    run -3 as_user "$PYTHON" known.py
    [[ $output == "$(<known.out)" && $(<known.status) == 3 ]]
    calls_are known <<'CSV'
main,1
time.sleep,3
produce,5
fail,3
builtins.divmod,1
coroutine,2
list.count,1
work,3
in_thread,15
tiny,5000
CSV
    holds '. >= 0.06 and . < 30' <<<"$(seconds_in known time.sleep)"
    as_user taut report --csv known | table >known.json
    holds '[.[] | select(.region == "in_thread") | .thread] | unique | length == 3' known.json
    holds '.[] | select(.region == "tiny") | .untimed_calls == "4000"' known.json
}

@test "an exception ends its functions, and an import shows only modules and the user's code" {
    as_user taut report --tree known | grep -E '^(rank|0,0,0),' | table | jq -r 'INDEX(.node) as $nodes |
        .[] | "\($nodes[.parent].region)/\(.region) \(.calls)"' >edges
    grep -x 'main/after_failure 1' edges
    grep -x 'import/<module asyncio> 1' edges
    grep -x '<module helper>/prepare 1' edges
    run -1 grep -E '^<module asyncio>/|_find_and_load' edges
}

@test "the timeline nests Python's functions" {
    run -0 pj_dump known/trace.paje
    [[ $(grep -c '^State, rank-0, .*, 3.000000, time.sleep$' <<<"$output") == 3 ]]
}

@test "forked and spawned workers are processes of their own, through _exit and exec too" {
    run -0 --separate-stderr record python "$PYTHON" workers.py fork spawn
    [[ $output == $'120\n120' ]]
    calls_are results <<<$'in_parent,5\nin_child,5\ntask,32'
    as_user taut report --csv results | table |
        holds '[.[] | select(.region | test("^in_")) | .process] | length == 2 and .[0] != .[1]'
}

@test "cProfile and a tracer see what they would alone, and Taut sees it all, under -X dev too" {
    run -0 --separate-stderr record python "$PYTHON" -X dev shared_hook.py
    [[ $output == "[10] 1000 None" ]]
    calls_are results <<<$'main,1\nsteps,4\nstep,1111'
}

@test "cProfile beside an audit hook that is written in Python does not end the record" {
    run -0 record python "$PYTHON" audited.py
    [[ $output != *Error* ]]
    calls_are results <<<'step,5'
    run ! grep 'own profiler' results/summary.txt
}

@test "a profiler written in Python gets the events that it would alone, on any thread" {
    run -0 record python "$PYTHON" own_profiler.py
    [[ $(grep -v '^taut: ' <<<"$output") == "$(as_user "$PYTHON" own_profiler.py)" ]]
    calls_are results <<<$'watch,2\nstep,6'
}

@test "pytau's timers outlast the function that starts them, under tau_python" {
    as_user PROFILEDIR=profiles "$PREFIX/libexec/taut/tau/tau_python" \
        -tau-python-interpreter="$PYTHON" annotated.py
    grep '^"solve int (void) *" 3 ' profiles/profile.0.0.0
    grep '^"step .*annotated.py.* 8 0 .*TAU_PYTHON' profiles/profile.0.0.0
    grep '^"residual" 3 2 0 1 ' profiles/profile.0.0.0
    grep -F '<name>mesh</name><value>128</value>' profiles/profile.0.0.0
    run -1 grep -E '^"[^"]*(pytau.py|_recorded)' profiles/profile.0.0.0
}

@test "with the module taut-tau, tau.run records only its statement, and unmeasured just runs it" {
    run -0 --separate-stderr as_user PYTHON="$PYTHON" bash -c 'source /usr/share/lmod/lmod/init/bash &&
        module load taut-tau && $PYTHON -B annotated.py && taut run -e profile -o marked -- $PYTHON -B annotated.py'
    [[ $output == $'run\nrun' ]]
    calls_are marked <<<$'setup,1\nsolve int (void),3\nstep,6\nbegin,0'
    holds '. >= 0.03 and . < 30' <<<"$(seconds_in marked 'solve int (void)')"
}

@test "time before MPI_Init is in no mean that the critical path is compared with" {
    as_user srun --tau=python,formats=none,output=early /usr/bin/python3 -c \
        'import time; time.sleep(0.1); from mpi4py import MPI; time.sleep(0.01)'
    holds '.critical_path.regions[] | select(.region == "time.sleep") |
        (.time_s - .mean_s | fabs) < 0.001' early/tau-*/summary.json
}

@test "mpi4py's calls are under their function, and a kill loses no count" {
    run ! as_user srun --tau=python,formats=none -N2 --kill-on-bad-exit /usr/bin/python3 exchange.py
    mv tau-*.0 killed
    summary_is killed partial 2
    calls_are killed <<<$'exchange,14\nMPI_Sendrecv,14'
    as_user taut report --tree killed | grep -E '^(rank|1,0,0),' | table |
        holds 'INDEX(.node) as $nodes | [.[] | select(.region == "MPI_Sendrecv") |
            $nodes[$nodes[.parent].parent].region] == ["exchange"]'
    holds '. > 0' <<<"$(seconds_in killed doomed)"
}
