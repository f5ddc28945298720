"""LAMMPS: what Taut's default costs a real application, in paired runs."""

import math
import re
import shutil
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from harness import markdown
from harness.interval import CONFIDENCE, half_width
from harness.process import Command, Failure, run
from harness.rig import Rig, interleave
from harness.witness import run_witnessed
from tools.taut import Taut
from tools.tool import Tool

SUBJECT = "LAMMPS"
RANKS = 2
INPUT = Path(__file__).resolve().parent.parent / "inputs" / "melt.lammps"
TRIAL_STEPS = 1000
# Runs must not come out shorter than asked when the trial was unlucky.
MARGIN = 1.1
LOOP_TIME = re.compile(r"^Loop time of (\S+)", re.MULTILINE)
FINAL_STATE = re.compile(r"^final state: .*", re.MULTILINE)
TARGET_PERCENT = 1


class Run(NamedTuple):
    job_s: float
    finish_s: float
    state: str


def measure(rig: Rig) -> None:
    markdown.heading(
        "LAMMPS",
        f"A Lennard-Jones melt of 4,000 atoms on {RANKS} ranks, in pairs of "
        "whole jobs whose order alternates. The final state must be the same "
        "in both.")
    if not shutil.which("lmp"):
        markdown.paragraph("Not measured: `lmp` is not installed.")
        return
    for tool in rig.tools:
        if isinstance(tool, Taut) and tool.traces:
            compare(rig, tool.with_viewer_file())


def lammps(steps: int) -> Command:
    return ["lmp", "-in", INPUT, "-var", "steps", str(steps), "-log", "none"]


def find(pattern: re.Pattern[str], output: str) -> re.Match[str]:
    match = pattern.search(output)
    if not match:
        raise Failure(f"no {pattern.pattern!r} in LAMMPS's output")
    return match


def choose_steps(rig: Rig) -> int:
    """Enough for --lammps-seconds, or 0 if LAMMPS does not run."""
    with rig.attempt(rig.bare, SUBJECT) as directory:
        trial = run(rig.bare.job(RANKS, lammps(TRIAL_STEPS)), directory)
        step_s = float(find(LOOP_TIME, trial.output)[1]) / TRIAL_STEPS
        seconds: int = rig.options.lammps_seconds
        return math.ceil(MARGIN * seconds / step_s)
    return 0


def time_pair(rig: Rig, order: list[Tool], steps: int) -> dict[Tool, Run]:
    pair = {}
    for tool in order:
        with rig.attempt(tool, SUBJECT) as directory:
            job = run(tool.job(RANKS, lammps(steps)), directory)
            pair[tool] = Run(job.seconds, tool.finish(directory),
                             find(FINAL_STATE, job.output)[0])
    return pair


def compare(rig: Rig, taut: Taut) -> None:
    with rig.attempt(taut, SUBJECT) as directory:
        run_witnessed(rig, taut, SUBJECT, directory, RANKS,
                      lammps(TRIAL_STEPS))
    steps = choose_steps(rig)
    if not steps:
        return
    order = interleave([rig.bare, taut], rig.options.pairs)
    pairs = []
    for first, second in zip(order, order):
        pair = time_pair(rig, [first, second], steps)
        if len(pair) == 2:
            bare, measured = pair[rig.bare], pair[taut]
            pairs.append((bare, measured))
            if measured.state != bare.state:
                rig.complain(taut, SUBJECT,
                             f"{measured.state}, but bare {bare.state}")
    markdown.table(
        [f"pair, {steps:,} steps", "bare, s", f"{taut.name}, s",
         "then finish, s"],
        [[str(place), f"{bare.job_s:.2f}", f"{measured.job_s:.2f}",
          f"{measured.finish_s:.2f}"]
         for place, (bare, measured) in enumerate(pairs, 1)])
    if len(pairs) >= 2:
        print_interval(pairs, rig.mark(taut, SUBJECT))


def print_interval(pairs: list[tuple[Run, Run]], mark: str) -> None:
    rows = []
    for label, with_finish in ("job", False), ("job and finish", True):
        added = [100 * ((run.job_s + with_finish * run.finish_s)
                        / bare.job_s - 1) for bare, run in pairs]
        low = mean(added) - half_width(added)
        high = mean(added) + half_width(added)
        verdict = ("undecided" if low <= TARGET_PERCENT < high
                   else markdown.verdict(high <= TARGET_PERCENT))
        rows.append([label, f"{mean(added):+.2f}%{mark}",
                     f"{low:+.2f}% to {high:+.2f}%",
                     f"≤ +{TARGET_PERCENT}%: {verdict}"])
    markdown.table(["", "mean added", f"{CONFIDENCE:.0%} interval", "target"],
                   rows)
