"""What a region or an instrumented function costs, entered and left once."""

import csv
import json
import re
import shutil
from collections import Counter, defaultdict
from functools import lru_cache
from pathlib import Path
from statistics import median
from typing import Optional

from harness import markdown
from harness.markdown import at_most, number
from harness.mpirun import OPEN_MPI, Mpi
from harness.process import Command, Failure, run
from harness.programs import OPTIMISE, SOURCES
from harness.rig import Rig, interleave
from tools.scorep import ScoreP
from tools.tau import Tau, TauTrace
from tools.taut import RESULTS, Taut
from tools.tool import Tool

EVENTS = ["handle", "name", "function"]
VISITS = 2_000_000
QUICK_VISITS = 50_000
SLOW_TOOL_DIVISOR = 5
TARGET_SHARE = 2


class Marked(Tool):
    """A tool for which the program is built; this one leaves it bare."""

    events = EVENTS

    def __init__(self, rig: Rig, tool: Tool) -> None:
        self.rig, self.tool = rig, tool
        self.name, self.slow = tool.name, tool.slow

    def compiler(self, functions: bool) -> Command:
        return ["mpicc", "-Wl,--no-as-needed", "-ldl",
                *["-finstrument-functions"] * functions]


class MarkedTaut(Marked):
    def __init__(self, rig: Rig, tool: Taut) -> None:
        super().__init__(rig, tool)
        self.taut = tool.taut
        self.unthrottled = Taut(tool.prefix, "profile")
        self.unthrottled.spec = tool.spec + ",throttle_calls=unlimited"

    def job(self, ranks: int, program: Command, before: Command = (),
            mpi: Mpi = OPEN_MPI) -> Command:
        return self.unthrottled.job(ranks, program)

    def counts(self, directory: Path) -> Counter[str]:
        self.tool.finish(directory)
        report = run([self.taut, "report", "--csv", RESULTS], directory)
        counts = Counter({row["region"]: int(row["calls"]) for row
                          in csv.DictReader(report.output.splitlines())
                          if row["calls"]})
        summary = (directory / RESULTS / "summary.json").read_text()
        if self.tool.traces and (json.loads(summary)["trace"]["calls"]
                                 < max(counts.values())):
            raise Failure("the trace lacks some of the profile's calls")
        return counts


class MarkedTau(Marked):
    def __init__(self, rig: Rig, tool: Tau) -> None:
        super().__init__(rig, tool)
        self.tau = tool

    def compiler(self, functions: bool) -> Command:
        makefile = min(self.tau.bin.parent.glob("lib/Makefile.tau*mpi*"))
        return [self.tau.bin / "tau_cc.sh", f"-tau_makefile={makefile}",
                "-optCompInst" if functions else "-optLinkOnly", "-DWITH_TAU",
                "-DPROFILING_ON", f"-I{self.tau.prefix}/include"]

    def launcher(self) -> Command:
        return ["env", "TAU_THROTTLE=0", *self.tau.settings]

    def counts(self, directory: Path) -> Counter[str]:
        """Without binutils, TAU knows a function only by its address."""
        if self.tau.traces:
            timers = list(self.tau.counts(directory).items())
        else:
            timers = re.findall(r'^"([^"]+)" (\d+) .*GROUP=',
                                (directory / "profile.0.0.0").read_text(),
                                re.MULTILINE)
        counts: Counter[str] = Counter()
        for name, calls in timers:
            key = "by_function" if "addr=" in name else name.split()[0]
            counts[key] = max(counts[key], int(calls))
        return counts


class MarkedScoreP(Marked):
    def __init__(self, rig: Rig, tool: ScoreP) -> None:
        super().__init__(rig, tool)
        self.scorep = tool

    def compiler(self, functions: bool) -> Command:
        return [self.scorep.prefix / "bin" / "scorep", "--user",
                "--compiler" if functions else "--nocompiler", "mpicc",
                "-DWITH_SCOREP"]

    def launcher(self) -> Command:
        """The program is linked with it, so nothing is preloaded."""
        return [word for word in self.scorep.launcher()
                if not str(word).startswith("LD_PRELOAD=")]

    def counts(self, directory: Path) -> Counter[str]:
        return self.scorep.counts(directory)


class Uftrace(Marked):
    events = ["function"]

    def __init__(self, rig: Rig) -> None:
        super().__init__(rig, Tool())
        self.name = "uftrace"

    def launcher(self) -> Command:
        return ["uftrace", "record", "--no-libcall", "--no-event"]

    def counts(self, directory: Path) -> Counter[str]:
        report = run(["uftrace", "report", "--no-pager"], directory).output
        return Counter({name: int(calls) for calls, name in re.findall(
            r"(\d+) +(by_\w+)$", report, re.MULTILINE)})


def find_tools(rig: Rig) -> list[Marked]:
    """TAU's own trace format is left out: OTF2 is its faster one."""
    tools: list[Marked] = []
    for tool in rig.tools:
        if isinstance(tool, Taut):
            tools.append(MarkedTaut(rig, tool))
        elif isinstance(tool, ScoreP):
            tools.append(MarkedScoreP(rig, tool))
        elif isinstance(tool, Tau) and not isinstance(tool, TauTrace):
            tools.append(MarkedTau(rig, tool))
    return tools + ([Uftrace(rig)] if shutil.which("uftrace") else [])


@lru_cache(maxsize=None)
def build(directory: Path, name: str, *compiler: str) -> Path:
    """In two steps, since TAU's wrapper adds its flags only then."""
    run([*compiler, *OPTIMISE, "-c", SOURCES / "marks.c", "-o", f"{name}.o"],
        directory)
    run([*compiler, *OPTIMISE, f"{name}.o", "-o", name], directory)
    return directory / name


def time_loop(rig: Rig, tool: Marked, event: str, visits: int,
              directory: Path) -> float:
    functions = event == "function"
    program = build(rig.programs.directory,
                    f"marks-{tool.name}-{functions}",
                    *map(str, tool.compiler(functions)))
    output = run(tool.job(1, [program, event, str(visits)]), directory).output
    found = re.search(r"loop_ns (\d+)", output)
    if not found:
        raise Failure("the program printed no time")
    if tool.tool is not rig.bare:
        rig.verify(tool, event, directory, Counter({f"by_{event}": visits}))
    return int(found[1]) / visits


def measure(rig: Rig) -> None:
    tools = [Marked(rig, rig.bare), *find_tools(rig)]
    visits = QUICK_VISITS if rig.options.quick else VISITS
    samples: dict[tuple[Marked, str], list[float]] = defaultdict(list)
    runs = [(tool, event) for tool in tools for event in tool.events]
    for tool, event in interleave(runs, min(rig.options.repetitions, 3)):
        with rig.attempt(tool, event) as directory:
            samples[tool, event].append(time_loop(
                rig, tool, event,
                visits // (SLOW_TOOL_DIVISOR if tool.slow else 1), directory))

    def cost(tool: Marked, event: str) -> Optional[float]:
        return median(samples[tool, event]) if samples[tool, event] else None

    def target(tool: Marked, event: str) -> str:
        costs = [cost(peer, event) for peer in tools[1:]
                 if not isinstance(peer, MarkedTaut)]
        best = min((ns for ns in costs if ns is not None), default=None)
        return "" if best is None else at_most(cost(tool, event),
                                               best / TARGET_SHARE, ".1f")

    rows = []
    for tool in tools:
        rows.append([tool.name, *(
            number(cost(tool, event)) + rig.mark(tool, event)
            if event in tool.events else "" for event in EVENTS)])
        if isinstance(tool, MarkedTaut):
            rows.append([f"target: 1/{TARGET_SHARE} of the best peer",
                         *(target(tool, event) for event in EVENTS)])
    markdown.heading(
        "A region or an instrumented function",
        f"Nanoseconds a visit, with nothing throttled; the median of up to 3 "
        f"runs of {visits:,} visits. What a tool writes at the exit is not "
        "included. The bare row is the marked program, run unmeasured.")
    markdown.table(["", "by handle", "by name", "function"], rows)
