"""python_calls.py PROFILER function|builtin CALLS

Prints the loop's time, and how many calls the profiler saw, if there is one.
"""

import cProfile
import ctypes
import importlib
import sys
import time
from typing import Callable

PY_CALL, PY_C_CALL = 0, 4


def by_function(_argument: int) -> None:
    pass


def loop(event: str, calls: int) -> None:
    callee: Callable[[int], object] = abs
    if event == "function":
        callee = by_function
    started = time.perf_counter_ns()
    for _ in range(calls):
        callee(0)
    print("loop_ns" if calls else "idle_ns", time.perf_counter_ns() - started)


def is_callee(name: str) -> bool:
    return "by_function" in name or "builtins.abs" in name


def main(profiler: str, event: str, calls: int) -> None:
    if profiler == "cProfile":
        with cProfile.Profile() as profile:
            loop(event, calls)
        profile.create_stats()
        print("seen", sum(figures[0] for key, figures in profile.stats.items()
                          if is_callee(key[2])))
    elif profiler == "viztracer":
        tracer = importlib.import_module("viztracer").VizTracer(
            tracer_entries=calls + 100, verbose=0)
        tracer.start()
        loop(event, calls)
        tracer.stop()
        tracer.parse()
        print("seen", sum(is_callee(item["name"])
                          for item in tracer.data["traceEvents"]))
    elif profiler == "an empty hook":
        hook = ctypes.PyDLL("./hook.so")
        counts = (ctypes.c_long * 8).in_dll(hook, "events")
        kind = PY_CALL if event == "function" else PY_C_CALL
        hook.start()
        loop(event, 0)
        besides_callee = counts[kind]
        loop(event, calls)
        print("seen", counts[kind] - 2 * besides_callee)
    else:
        loop(event, calls)


main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
