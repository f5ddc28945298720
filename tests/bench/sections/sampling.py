"""Sampling: the time that one sample takes from the sampled thread."""

import csv
import re
from pathlib import Path
from statistics import median
from typing import NamedTuple, Optional

from harness import markdown
from harness.mpirun import OPEN_MPI, Mpi
from harness.process import Command, Failure, run
from harness.programs import FLAGS, SOURCES
from harness.rig import Rig, interleave
from tools.tau import TauProfile
from tools.taut import RESULTS, Taut
from tools.tool import Tool

SUBJECT = "samples"
PERIOD_MS = 4
STOLEN = re.compile(r"^stolen (\d+)", re.MULTILINE)
OWN_SAMPLES = re.compile(r"^samples (\d+)", re.MULTILINE)
TAU_SAMPLES = re.compile(r'^"\[SAMPLE\][^"]*" (\d+) ', re.MULTILINE)


class SamplingTau(TauProfile):
    name = "tau-ebs"

    def launcher(self) -> Command:
        return ["env", f"TAU_EBS_PERIOD={PERIOD_MS * 1000}",
                *super().launcher(), "-ebs"]


class BareEvent(Tool):
    """The floor: the program opens a perf event, and nothing reads it."""

    name = "kernel-alone"

    def job(self, ranks: int, program: Command, before: Command = (),
            mpi: Mpi = OPEN_MPI) -> Command:
        return super().job(ranks, [*program, str(PERIOD_MS * 10**6)], before,
                           mpi)


class Run(NamedTuple):
    stolen_ns: int
    samples: int


def measure(rig: Rig) -> None:
    markdown.heading(
        "Sampling",
        f"One rank reads the clock, with a sample every {PERIOD_MS} ms, and "
        "adds up its interruptions. A sample's cost is what sampling adds "
        "to the same tool without it, the kernel's part included. The "
        "samples must be at least half of those due. `kernel-alone` is a "
        "perf event with no tool at all.")
    program = rig.programs.directory / "stolen"
    run(["mpicc", *FLAGS, "-o", program, SOURCES / "stolen.c"], program.parent)
    baselines = choose_tools(rig)
    runs: dict[Tool, list[Run]] = {
        tool: [] for pair in baselines.items() for tool in pair}
    for tool in interleave(list(runs), rig.options.repetitions if runs else 0):
        with rig.attempt(tool, SUBJECT) as directory:
            runs[tool].append(
                run_once(rig, tool, tool in baselines, program, directory))
    costs = {tool: cost_us(runs[tool], runs[baseline])
             for tool, baseline in baselines.items()}
    peer = min((cost for tool, cost in costs.items()
                if cost and isinstance(tool, SamplingTau)), default=None)
    markdown.table(
        ["tool", "µs a sample", "target"],
        [[tool.name, markdown.number(cost) + rig.mark(tool, SUBJECT),
          markdown.at_most(cost, peer / 2, ".1f")
          if peer and tool.name == "taut-samples" else ""]
         for tool, cost in costs.items()])


def taut_with(prefix: Path, name: str, keys: str) -> Taut:
    taut = Taut(prefix, "default")
    taut.name = name
    taut.spec += f",footprint=false,sample_period={PERIOD_MS}ms,{keys}"
    return taut


def choose_tools(rig: Rig) -> dict[Tool, Tool]:
    """Each sampling tool, and the same without sampling."""
    baselines: dict[Tool, Tool] = {BareEvent(): rig.bare}
    for tool in rig.tools:
        if isinstance(tool, TauProfile):
            baselines[SamplingTau(tool.prefix)] = tool
        elif isinstance(tool, Taut) and tool.traces:
            off = taut_with(tool.prefix, "taut-unsampled", "sampling=false")
            for name, keys in (("taut-samples", "sampling=true"),
                               ("taut-stacks", "sample_stacks=true")):
                baselines[taut_with(tool.prefix, name, keys)] = off
    return baselines


def run_once(rig: Rig, tool: Tool, is_sampling: bool, program: Path,
             directory: Path) -> Run:
    seconds = 1 if rig.options.quick else 2
    job = run(tool.job(1, [program, str(seconds)]), directory)
    stolen = STOLEN.search(job.output)
    if not stolen:
        raise Failure("the program printed no result")
    samples = count_samples(tool, job.output, directory) if is_sampling else 0
    due = seconds * 1000 // PERIOD_MS
    if is_sampling and samples < due / 2:
        raise Failure(f"{samples} samples of {due}")
    return Run(int(stolen[1]), samples)


def count_samples(tool: Tool, output: str, directory: Path) -> int:
    if isinstance(tool, BareEvent):
        return sum(map(int, OWN_SAMPLES.findall(output)))
    if not isinstance(tool, Taut):
        return sum(int(count) for profile in directory.glob("profile.*")
                   for count in TAU_SAMPLES.findall(profile.read_text()))
    tool.finish(directory)
    report = run([tool.taut, "report", "--samples", RESULTS], directory)
    return sum(int(row["calls"])
               for row in csv.DictReader(report.output.splitlines())
               if row["inside"] not in ("MPI_Init", "MPI_Finalize"))


def cost_us(sampled: list[Run], plain: list[Run]) -> Optional[float]:
    if not sampled or not plain:
        return None
    base = median(each.stolen_ns for each in plain)
    return median((each.stolen_ns - base) / each.samples
                  for each in sampled) / 1000
