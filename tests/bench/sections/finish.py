"""From the raw record to a summary and a file that Perfetto opens."""

from pathlib import Path
from typing import NamedTuple

from harness import markdown
from harness.markdown import at_most, verdict
from harness.process import Command, run
from harness.rig import Rig
from harness.workload import run_loop
from tools.tau import TauTrace
from tools.taut import RESULTS, Taut
from tools.tool import Tool


class Case(NamedTuple):
    calls: int
    ranks: int
    with_tau: bool


CASES = [Case(1_300_000, 2, True), Case(1_300_000, 64, True),
         Case(20_000_000, 2, False)]
QUICK_CASES = [Case(130_000, 2, True), Case(130_000, 8, True),
               Case(2_000_000, 2, False)]
TARGET_MILLIONS = 5
TARGET_MIB = 256


def measure(rig: Rig) -> None:
    markdown.heading(
        "From raw record to viewer file",
        "One run of the halo loop. Taut: `taut finish`, which packs the "
        "record and writes the summary and the Perfetto file, thinned as by "
        "default. TAU: `tau_treemerge.pl`, then `tau_trace2json`.")
    rows = []
    for case in QUICK_CASES if rig.options.quick else CASES:
        for tool in rig.tools:
            if isinstance(tool, Taut) and tool.traces:
                rows.append(convert(
                    rig, tool.with_viewer_file(), case,
                    [tool.finish_command()], Path(RESULTS, "trace.pftrace")))
            elif isinstance(tool, TauTrace) and case.with_tau:
                rows.append(convert(rig, tool, case, tool.conversion(),
                                    Path("trace.json")))
    markdown.table(
        ["", "ranks", "calls", "CPU, s", "million calls a CPU second",
         "peak MiB", "viewer file, MiB", "target: speed", "target: MiB"], rows)


def convert(rig: Rig, tool: Tool, case: Case, commands: list[Command],
            viewer_file: Path) -> list[str]:
    subject = f"converting {case.calls:,} calls of {case.ranks} ranks"
    row = [tool.name, str(case.ranks)]
    with rig.attempt(tool, subject) as directory:
        made = run_loop(rig, tool, directory, "halo", case.ranks,
                        case.calls // case.ranks).calls
        costs = [cost(rig, command, directory) for command in commands]
        rig.verify(tool, subject, directory, made)
        file_mib = (directory / viewer_file).stat().st_size / 2**20
        calls = sum(made.values())
        cpu_s = sum(seconds for seconds, _ in costs)
        peak_mib = max(mib for _, mib in costs)
        millions = calls / cpu_s / 1e6
        row += [f"{calls:,}", f"{cpu_s:.2f}",
                f"{millions:.2f}{rig.mark(tool, subject)}",
                f"{peak_mib:.0f}", f"{file_mib:.0f}"]
        if isinstance(tool, Taut):
            fast = millions >= TARGET_MILLIONS
            row += [f"≥ {TARGET_MILLIONS}: {verdict(fast)}",
                    at_most(peak_mib, TARGET_MIB)]
        return row
    return [*row, markdown.FAILED]


def cost(rig: Rig, command: Command, directory: Path) -> tuple[float, float]:
    """CPU seconds of all its processes, and peak MiB of the largest."""
    output = run([rig.programs.usage, *command], directory).output
    seconds, kib = output.split()[-2:]
    return float(seconds), int(kib) / 1024
