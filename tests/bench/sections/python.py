"""What recording a Python call costs. viztracer runs if it can be imported."""

import csv
import importlib.util
import platform
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median
from typing import Optional

from harness import markdown
from harness.markdown import at_most, number
from harness.process import Command, Failure, run
from harness.programs import SOURCES
from harness.rig import Rig, interleave
from tools.taut import RESULTS, Taut
from tools.tool import Tool

CALLEES = {"function": "by_function", "builtin": "builtins.abs"}
CALLS = 500_000
QUICK_CALLS = 150_000
TARGET_SHARE = 2


class Profiler(Tool):
    """One that the program starts itself, and that prints its count."""

    def __init__(self, name: str) -> None:
        self.name = name

    def counts(self, directory: Path) -> Counter[str]:
        found = re.search(r"seen (\d+)", (directory / "output").read_text())
        return Counter(dict.fromkeys(CALLEES.values(),
                                     int(found[1]) if found else 0))


class EmptyHook(Profiler):
    """The floor: what the interpreter takes to call any profiler."""

    def __init__(self) -> None:
        super().__init__("an empty hook")


class PythonTaut(Tool):
    def __init__(self, tool: Taut, throttles: bool) -> None:
        self.taut = tool
        self.name = tool.name + ", throttled" * throttles
        self.spec = (tool.spec + ",python=true"
                     + ",throttle_calls=unlimited" * (not throttles))

    def launcher(self) -> Command:
        return [self.taut.taut, "run", "--no-finish", "-e", self.spec, "-o",
                RESULTS, "--"]

    def counts(self, directory: Path) -> Counter[str]:
        self.taut.finish(directory)
        report = run([self.taut.taut, "report", "--csv", RESULTS], directory)
        return Counter({row["region"]: int(row["calls"]) for row
                        in csv.DictReader(report.output.splitlines())})


def time_loop(rig: Rig, tool: Tool, event: str, calls: int,
              directory: Path) -> float:
    if isinstance(tool, EmptyHook):
        run(["cc", "-O2", "-shared", "-fPIC", "-o", "hook.so",
             SOURCES / "python_hook.c"], directory)
    output = run([*tool.launcher(), sys.executable,
                  SOURCES / "python_calls.py", tool.name, event, str(calls)],
                 directory).output
    (directory / "output").write_text(output)
    found = re.search(r"loop_ns (\d+)", output)
    if not found:
        raise Failure("the program printed no time")
    rig.verify(tool, event, directory, Counter({CALLEES[event]: calls}))
    return int(found[1]) / calls


def measure(rig: Rig) -> None:
    peers = [Profiler(name) for name in ("cProfile", "viztracer")
             if importlib.util.find_spec(name)]
    tauts = [PythonTaut(tool, throttles) for tool in rig.tools
             if isinstance(tool, Taut) for throttles in (False, True)]
    tools = [rig.bare, EmptyHook(), *peers, *tauts]
    calls = QUICK_CALLS if rig.options.quick else CALLS
    samples: dict[tuple[Tool, str], list[float]] = defaultdict(list)
    runs = [(tool, event) for tool in tools for event in CALLEES]
    for tool, event in interleave(runs, min(rig.options.repetitions, 5)):
        with rig.attempt(tool, event) as directory:
            samples[tool, event].append(
                time_loop(rig, tool, event, calls, directory))

    def added(tool: Tool, event: str) -> Optional[float]:
        own, bare = samples[tool, event], samples[rig.bare, event]
        return median(own) - median(bare) if own and bare else None

    def target(tool: Tool, event: str) -> str:
        costs = [added(peer, event) for peer in peers]
        best = min((ns for ns in costs if ns is not None), default=None)
        return "" if best is None else at_most(added(tool, event),
                                               best / TARGET_SHARE, ".1f")

    rows = []
    for tool in tools[1:]:
        rows.append([tool.name, *(number(added(tool, event))
                                  + rig.mark(tool, event)
                                  for event in CALLEES)])
        if tool in tauts[::2]:
            rows.append([f"target: 1/{TARGET_SHARE} of the best peer",
                         *(target(tool, event) for event in CALLEES)])
    markdown.heading(
        "A Python call",
        f"Nanoseconds added to a call in Python {platform.python_version()}; "
        f"the median of up to 5 runs of {calls:,} calls. The empty hook, in "
        "C, is the interpreter's own cost of having any profiler.")
    markdown.table(["", "function", "built-in"], rows)
