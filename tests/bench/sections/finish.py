"""From the raw record to a summary and a file that a viewer opens."""

from pathlib import Path
from typing import NamedTuple

from harness import markdown
from harness.many_ranks import (build_many_ranks, check_finished,
                                count_many_ranks, record_many_ranks)
from harness.markdown import at_most, verdict
from harness.process import Command, run
from harness.rig import Rig
from harness.workload import Loop, run_loop
from tools.tau import TauTrace
from tools.taut import RESULTS, VIEWER_FILES, Taut
from tools.tool import Tool


class Case(NamedTuple):
    calls: int
    ranks: int
    with_tau: bool
    loop: str = "halo"
    viewer_format: str = "perfetto"


CASES = [Case(1_300_000, 2, True), Case(1_300_000, 64, True),
         Case(20_000_000, 2, False),
         Case(1_300_000, 2, False, loop="crowd-wildcard"),
         Case(1_300_000, 2, False, viewer_format="paje")]
QUICK_CASES = [case._replace(calls=case.calls // 10, ranks=min(case.ranks, 8))
               for case in CASES]
MOCK_CALLS = 5_000_000
TARGET_MILLIONS = 3
TARGET_MIB = 256


def measure(rig: Rig) -> None:
    markdown.heading(
        "From raw record to viewer file",
        "One run each; `crowd-wildcard` has 1,000 wildcard receives and 1,000 "
        "sends in flight. Taut: `taut finish`, which packs the record, "
        "runs all analyses, and writes the summary, the report and the viewer "
        "file, thinned as by default. `mock halo` is recorded rank by rank "
        "through a mock probe. "
        "TAU: `tau_treemerge.pl`, then `tau_trace2json`.")
    rows = []
    for case in QUICK_CASES if rig.options.quick else CASES:
        for tool in rig.tools:
            if isinstance(tool, Taut) and tool.traces:
                rows.append(convert(
                    rig, tool.with_viewer_file(case.viewer_format), case,
                    [tool.finish_command()],
                    Path(RESULTS, VIEWER_FILES[case.viewer_format])))
            elif isinstance(tool, TauTrace) and case.with_tau:
                rows.append(convert(rig, tool, case, tool.conversion(),
                                    Path("trace.json")))
    for tool in rig.tools:
        if isinstance(tool, Taut) and tool.traces:
            rows += [finish_mock(rig, tool.with_viewer_file(), ranks)
                     for ranks in (2, count_many_ranks(rig))]
    markdown.table(
        ["", "loop", "format", "ranks", "calls", "CPU, s",
         "million calls a CPU second", "peak MiB", "viewer file, MiB",
         "target: speed", "target: MiB"], rows)


def convert(rig: Rig, tool: Tool, case: Case, commands: list[Command],
            viewer_file: Path) -> list[str]:
    subject = (f"converting {case.calls:,} calls of {case.loop} on "
               f"{case.ranks} ranks for {case.viewer_format}")
    row = [tool.name, case.loop, case.viewer_format, str(case.ranks)]
    with rig.attempt(tool, subject) as directory:
        made = run_loop(rig, tool, directory, Loop(case.loop, case.ranks),
                        case.calls // case.ranks).calls
        costs = [cost(rig, command, directory) for command in commands]
        rig.verify(tool, subject, directory, made)
        return row + figures(tool, sum(made.values()), costs,
                             directory / viewer_file, rig.mark(tool, subject))
    return [*row, markdown.FAILED]


def finish_mock(rig: Rig, taut: Taut, ranks: int) -> list[str]:
    row = [taut.name, "mock halo", "perfetto", str(ranks)]
    with rig.attempt(taut, f"finishing {ranks} mock ranks") as directory:
        made = record_many_ranks(
            taut, build_many_ranks(rig), directory, ranks,
            MOCK_CALLS // (10 if rig.options.quick else 1))
        costs = [cost(rig, taut.finish_command(), directory)]
        check_finished(directory, made)
        return row + figures(taut, sum(made.values()), costs,
                             directory / RESULTS / VIEWER_FILES["perfetto"])
    return [*row, markdown.FAILED]


def figures(tool: Tool, calls: int, costs: list[tuple[float, float]],
            viewer_file: Path, mark: str = "") -> list[str]:
    cpu_s = sum(seconds for seconds, _ in costs)
    peak_mib = max(mib for _, mib in costs)
    millions = calls / cpu_s / 1e6
    cells = [f"{calls:,}", f"{cpu_s:.2f}", f"{millions:.2f}{mark}",
             f"{peak_mib:.0f}", f"{viewer_file.stat().st_size / 2**20:.0f}"]
    if isinstance(tool, Taut):
        fast = millions >= TARGET_MILLIONS
        cells += [f"≥ {TARGET_MILLIONS}: {verdict(fast)}",
                  at_most(peak_mib, TARGET_MIB)]
    return cells


def cost(rig: Rig, command: Command, directory: Path) -> tuple[float, float]:
    """CPU seconds of all its processes, and peak MiB of the largest."""
    output = run([rig.programs.usage, *command], directory).output
    seconds, kib = output.split()[-2:]
    return float(seconds), int(kib) / 1024
