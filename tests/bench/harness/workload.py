"""Run one of the synthetic loops under a tool, and read its report."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from harness.mpirun import OPEN_MPI, Mpi
from harness.process import Command, Failure, run
from harness.rig import Rig
from tools.tool import Tool


class Loop(NamedTuple):
    """A loop of programs/loops.c, and how it is built and run."""

    name: str
    ranks: int
    mpi: Mpi = OPEN_MPI
    # The Fortran module that makes the calls, or none for C.
    binding: str = ""
    thread_multiple: bool = False

    @property
    def title(self) -> str:
        return ", ".join(filter(None, [
            self.mpi.name if self.mpi != OPEN_MPI else "",
            f"use {self.binding}" if self.binding else "",
            "MPI_THREAD_MULTIPLE" if self.thread_multiple else "",
            self.name]))


@dataclass
class Sample:
    """One run. Times are in nanoseconds, and all but `calls` are a rank's."""

    calls: Counter[str]
    calls_a_rank: int
    to_main: int
    to_initialised: int
    through_tool: float
    past_tool: float
    after_loop: int
    peak_kib: int


def run_loop(rig: Rig, tool: Tool, directory: Path, loop: Loop, calls: int,
             stamped: bool = False) -> Sample:
    """`stamped` times start-up from before the tool's launcher, not main."""
    fifo = directory / "report"
    program: Command = [
        rig.programs.workload(loop.mpi, loop.binding), loop.name, str(calls),
        fifo, "multiple" if loop.thread_multiple else "single"]
    ranks = loop.ranks
    before = [rig.programs.stamp] if stamped else []
    outcome = run(tool.job(ranks, program, before, loop.mpi), directory, fifo)
    reports = [json.loads(line) for line in outcome.report.splitlines()]
    if len(reports) != ranks:
        raise Failure(f"{len(reports)} of {ranks} ranks reported")

    def last(key: str) -> int:
        return max(int(report[key]) for report in reports)

    made: Counter[str] = Counter()
    for report in reports:
        made.update(report["calls"])
    return Sample(
        calls=made,
        calls_a_rank=sum(made.values()) // ranks,
        to_main=last("main") - last("launched"),
        to_initialised=last("initialised") - last("launched"),
        through_tool=fmean(report["through_tool"] for report in reports),
        past_tool=fmean(report["past_tool"] for report in reports),
        after_loop=outcome.report_closed_ns - last("stopped"),
        peak_kib=last("peak_kib"))
