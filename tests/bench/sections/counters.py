"""What a region and an MPI call cost while a counter is read around each."""

import csv
import tarfile
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from statistics import median
from typing import Callable, Optional

from harness import markdown
from harness.markdown import at_most, number
from harness.mpirun import OPEN_MPI, Mpi
from harness.process import Command, Failure, run
from harness.rig import Rig, interleave
from harness.workload import Loop, run_loop
from sections.marks import (Marked, MarkedScoreP, MarkedTau, MarkedTaut,
                            find_tools, time_loop)
from tools.taut import RESULTS
from tools.tool import Tool

# TAU has perf's events only through PAPI.
TAU_METRICS = {"task-clock": "CPU_TIME"}
COUNTERS = ["page-faults", "task-clock", "cpu-clock"]
VISITS = 300_000
QUICK_VISITS = 50_000
TARGET_SHARE = 2
CALLS = {"call": Loop("allreduce", 1), "halo": Loop("halo", 1)}


class Metered(Marked):
    """A profiling tool that also reads `counter`; `runner` launches it."""

    def __init__(self, marked: Marked, runner: Tool, counter: str) -> None:
        super().__init__(marked.rig, marked.tool)
        self.marked, self.runner, self.counter = marked, runner, counter

    def compiler(self, functions: bool) -> Command:
        return self.marked.compiler(functions)

    def job(self, ranks: int, program: Command, before: Command = (),
            mpi: Mpi = OPEN_MPI) -> Command:
        words = list(self.runner.job(ranks, program))
        if isinstance(self.marked, MarkedTaut):
            spec = words.index("-e") + 1
            words[spec] = f"{words[spec]},counters={self.counter}"
            return words
        if isinstance(self.marked, MarkedTau):
            metrics = f"TAU_METRICS=TIME:{TAU_METRICS[self.counter]}"
            return ["env", metrics, *words]
        return ["env", f"SCOREP_METRIC_PERF={self.counter}", *words]

    def counts(self, directory: Path) -> Counter[str]:
        """The calls, provided that the output has the counter too."""
        if isinstance(self.marked, MarkedTau):
            return self.runner.counts(
                directory / f"MULTI__{TAU_METRICS[self.counter]}")
        self.tool.finish(directory)
        if not self.has_counter(directory):
            raise Failure(f"the profile lacks {self.counter}")
        if not isinstance(self.marked, MarkedTaut):
            return self.runner.counts(directory)
        wanted = "MPI_" if self.runner is self.tool else "by_"
        counts: Counter[str] = Counter()
        for row in report(self.marked, "--csv", directory):
            if row["region"].startswith(wanted):
                counts[row["region"]] += int(row["calls"])
        return counts

    def has_counter(self, directory: Path) -> bool:
        if isinstance(self.marked, MarkedTaut):
            return any(row["counter"] == self.counter
                       for row in report(self.marked, "--counters", directory))
        with tarfile.open(min(directory.glob("*/*.cubex"))) as archive:
            anchor = archive.extractfile("anchor.xml")
            return bool(anchor and self.counter in anchor.read().decode())


def report(tool: MarkedTaut, table: str,
           directory: Path) -> list[dict[str, str]]:
    """Without the notes, such as that on calls that shared a reading."""
    output = run(["sh", "-c", '"$@" 2>/dev/null', "-", tool.taut, "report",
                  table, RESULTS], directory).output
    return list(csv.DictReader(output.splitlines()))


def can_read(tool: Marked, counter: str) -> bool:
    return (counter in TAU_METRICS if isinstance(tool, MarkedTau)
            else isinstance(tool, (MarkedTaut, MarkedScoreP)))


def time_region(rig: Rig, tool: Marked, counter: str, visits: int,
                directory: Path) -> float:
    return time_loop(rig, Metered(tool, tool, counter), "handle", visits,
                     directory)


def time_call(event: str, rig: Rig, tool: Marked, counter: str, calls: int,
              directory: Path) -> float:
    metered = Metered(tool, tool.tool, counter)
    sample = run_loop(rig, metered, directory, CALLS[event], calls)
    rig.verify(metered, event, directory, sample.calls)
    return (sample.through_tool - sample.past_tool) / sample.calls_a_rank


def compare(rig: Rig, event: str, visits: int) -> list[list[str]]:
    tools = [tool for tool in find_tools(rig) if not tool.tool.traces
             and any(can_read(tool, counter) for counter in COUNTERS)]
    runs = [(tool, counter) for tool in tools for counter in COUNTERS
            if can_read(tool, counter)]
    timer: Callable[[Rig, Marked, str, int, Path], float] = time_region
    if event in CALLS:
        timer = partial(time_call, event)
    samples: dict[tuple[Marked, str], list[float]] = defaultdict(list)
    for tool, counter in interleave(runs, min(rig.options.repetitions, 3)):
        with rig.attempt(tool, event) as directory:
            samples[tool, counter].append(
                timer(rig, tool, counter, visits, directory))

    def cost(tool: Marked, counter: str) -> Optional[float]:
        found = samples[tool, counter]
        return median(found) if found else None

    def target(tool: Marked, counter: str) -> str:
        best = min(filter(None, (cost(peer, counter) for peer in tools if
                                 not isinstance(peer, MarkedTaut))), default=0)
        return (at_most(cost(tool, counter), best / TARGET_SHARE, ".1f")
                if best else "")

    rows = []
    for tool in tools:
        rows.append([tool.name, *(
            number(cost(tool, counter)) + rig.mark(tool, event)
            if can_read(tool, counter) else "" for counter in COUNTERS)])
        if isinstance(tool, MarkedTaut):
            rows.append([f"target: 1/{TARGET_SHARE} of the best peer",
                         *(target(tool, counter) for counter in COUNTERS)])
    return rows


def measure(rig: Rig) -> None:
    visits = QUICK_VISITS if rig.options.quick else VISITS
    markdown.heading(
        "A call or a region with a counter",
        f"Nanoseconds while profiling; the median of up to 3 runs of "
        f"{visits:,}. `cpu-clock` is read as a hardware event is where "
        "`rdpmc` is not allowed: through a descriptor.")
    markdown.table(["added to MPI_Allreduce", *COUNTERS],
                   compare(rig, "call", visits))
    markdown.table(["added to a call of a halo exchange", *COUNTERS],
                   compare(rig, "halo", visits))
    markdown.table(["an empty region", *COUNTERS],
                   compare(rig, "handle", visits))
