"""Uses cProfile and a tracer, as a debugger does; prints what they saw."""

import cProfile
import sys
from typing import Any

traced = []


def tracer(frame: Any, _event: str, _argument: object) -> None:
    traced.append(frame.f_code.co_name)


def step() -> None:
    pass


def steps(count: int) -> None:
    for _ in range(count):
        step()


def main() -> None:
    steps(1)
    with cProfile.Profile() as profile:
        steps(10)
    steps(100)
    sys.settrace(tracer)
    steps(1000)
    sys.settrace(None)
    profile.create_stats()
    print([figures[0] for key, figures in profile.stats.items()
           if key[2] == "step"], traced.count("step"), sys.getprofile())


main()
