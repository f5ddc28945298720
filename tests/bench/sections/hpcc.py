"""HPC Challenge: broad use of MPI, and millions of polls."""

import shutil
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import NamedTuple

from harness import markdown
from harness.markdown import at_most, number
from harness.process import Failure, run
from harness.rig import Rig, interleave
from harness.witness import run_witnessed
from tools.taut import Taut
from tools.tool import Tool

SUBJECT = "hpcc"
RANKS = 2
INPUT = Path(__file__).resolve().parent.parent / "inputs" / "hpccinf.txt"
# Figures in hpcc's summary that do not depend on timing.
RESULTS = ["Success", "HPL_Anorm1", "HPL_BnormI", "MPIFFT_maxErr",
           "PTRANS_residual", "MPIRandomAccess_Errors",
           "MPIRandomAccess_LCG_Errors"]
TARGET_PERCENT = 15


class Run(NamedTuple):
    job_s: float
    finish_s: float
    polls: int


def measure(rig: Rig) -> None:
    # These runs are long, so there are half as many.
    rounds = (rig.options.repetitions + 1) // 2
    markdown.heading(
        "hpcc",
        f"Whole jobs on {RANKS} ranks, with every poll counted; the median "
        f"of {rounds} runs. hpcc checks itself, and its residuals must equal "
        "those of the bare run.")
    if not shutil.which("hpcc"):
        markdown.paragraph("Not measured: `hpcc` is not installed.")
        return
    tools = [tool.with_viewer_file()
             if isinstance(tool, Taut) and tool.traces else tool
             for tool in rig.tools if not tool.slow]
    for tool in tools:
        with rig.attempt(tool, SUBJECT) as directory:
            shutil.copy(INPUT, directory)
            run_witnessed(rig, tool, SUBJECT, directory, RANKS, ["hpcc"])
    print_runs(rig, tools, time_runs(rig, tools, rounds))


def time_runs(rig: Rig, tools: list[Tool],
              rounds: int) -> dict[Tool, list[Run]]:
    runs = defaultdict(list)
    expected: dict[str, str] = {}
    for tool in interleave([rig.bare, *tools], rounds):
        with rig.attempt(tool, SUBJECT) as directory:
            shutil.copy(INPUT, directory)
            job_s = run(tool.job(RANKS, ["hpcc"]), directory).seconds
            results = read_results(directory)
            expected = expected or results
            if results != expected:
                raise Failure(f"results {results}, not {expected}")
            finish_s = tool.finish(directory)
            polls = (0 if tool is rig.bare
                     else tool.counts(directory)["MPI_Testany"])
            runs[tool].append(Run(job_s, finish_s, polls))
    return runs


def read_results(directory: Path) -> dict[str, str]:
    lines = (directory / "hpccoutf.txt").read_text().splitlines()
    summary = dict(line.split("=", 1) for line in lines if "=" in line)
    results = {key: summary.get(key, "") for key in RESULTS}
    if results["Success"] != "1" or not all(results.values()):
        raise Failure(f"hpcc failed its own checks: {results}")
    return results


def print_runs(rig: Rig, tools: list[Tool],
               runs: dict[Tool, list[Run]]) -> None:
    if not runs[rig.bare]:
        return
    bare_s = median(each.job_s for each in runs[rig.bare])
    rows = [[rig.bare.name, number(bare_s, ".2f")]]
    for tool in tools:
        if not runs[tool]:
            rows.append([tool.name, markdown.FAILED])
            continue
        job_s, finish_s, polls = (median(map(float, column))
                                  for column in zip(*runs[tool]))
        added = 100 * (job_s / bare_s - 1)
        rows.append([tool.name, f"{job_s:.2f}",
                     f"{added:+.1f}%{rig.mark(tool, SUBJECT)}",
                     f"{polls:,.0f}"])
        if isinstance(tool, Taut):
            rows[-1] += [f"{finish_s:.2f}",
                         at_most(added, TARGET_PERCENT, "+g", "%")]
    markdown.table(["", "job, s", "added", "`MPI_Testany` calls",
                    "then finish, s", "target"], rows)
