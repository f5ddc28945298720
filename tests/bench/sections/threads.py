"""What a tool adds to OpenMP's constructs, to threads, and to a hybrid code."""

import csv
import os
import re
from collections import Counter, defaultdict
from functools import lru_cache
from pathlib import Path
from statistics import median
from typing import NamedTuple, Optional

from harness import markdown
from harness.markdown import at_most, number
from harness.mpirun import OPEN_MPI
from harness.process import Command, Failure, run
from harness.programs import FLAGS, SOURCES
from harness.rig import Rig, interleave
from sections import lammps
from tools import cube, otf2, scorep, taut
from tools.scorep import ScoreP
from tools.tau import TauProfile
from tools.taut import Taut
from tools.tool import Tool

THREADS = 2
TOOK = re.compile(r"^took (\d+) ns", re.MULTILINE)
TAU_ROW = re.compile(r'^"(.*)" (\d+) \d+ .* GROUP=', re.MULTILINE)
QUICK_DIVISOR = 20
TARGET_SHARE = 2

HYBRID = "hybrid code"
TRIAL_STEPS = 200


class Loop(NamedTuple):
    name: str
    compiler: str
    repeats: int
    # What each tool calls the operation, and how often it sees each.
    pattern: str = ""
    times: int = 1

    @property
    def uses_openmp(self) -> bool:
        return self.name not in ("thread", "mutex")

    @property
    def label(self) -> str:
        return (f"{self.name}, {self.compiler}" if self.uses_openmp
                else self.name)


LOOPS = [
    *(Loop(name, compiler, 100_000, pattern, times)
      for compiler in ("gcc", "clang")
      for name, pattern, times in (
          ("parallel", r"(!\$omp )?parallel |OpenMP_Parallel_Region", THREADS),
          ("barrier", r"(!\$)?omp barrier|OpenMP_Sync_Region_Barrier_Expl",
           THREADS),
          ("task", r"(!\$omp )?task |OpenMP_Task", 1))),
    Loop("thread", "gcc", 1000, "pthread_join"),
    Loop("mutex", "gcc", 1_000_000),
]


def measure(rig: Rig) -> None:
    measure_loops(rig)
    for tool in rig.tools:
        if isinstance(tool, Taut) and tool.traces:
            measure_hybrid(rig, tool.with_viewer_file())


@lru_cache(maxsize=None)
def build(directory: Path, source: str, *compiler: str) -> Path:
    name = "-".join([source, *(Path(word).name for word in compiler)])
    name = name.replace("=", "-")  # env would take it for a variable
    run([*compiler, *FLAGS, "-pthread", "-o", name, SOURCES / f"{source}.c"],
        directory)
    return directory / name


def environment(rig: Rig) -> Command:
    """A quick run may be on a busy machine, where threads that spin take very long."""
    return ["env", f"OMP_NUM_THREADS={THREADS}",
            *["OMP_WAIT_POLICY=passive"] * rig.options.quick]


def tau_binding(tool: TauProfile, loop: Loop) -> Optional[str]:
    """TAU sees OpenMP through OMPT, if it was also configured with -ompt."""
    if not loop.uses_openmp:
        return "mpi" if any(tool.prefix.glob("*/lib/shared-mpi-pthread")) else None
    has_ompt = any(tool.prefix.glob("*/lib/shared-*ompt*"))
    return "ompt,serial" if has_ompt and loop.compiler == "clang" else None


def command(rig: Rig, tool: Tool, loop: Loop) -> Optional[Command]:
    """What runs the loop's program, or None if the tool cannot see it."""
    compiler = [loop.compiler, *["-fopenmp"] * loop.uses_openmp]
    launcher: Command = []
    if isinstance(tool, Taut):
        launcher = [tool.taut, "run", "--no-finish", "-e", tool.spec, "-o",
                    taut.RESULTS, "--"]
    elif isinstance(tool, ScoreP) and loop.compiler == "gcc":
        model = "omp" if loop.uses_openmp else "pthread"
        compiler[:0] = [str(tool.prefix / "bin" / "scorep"), "--nocompiler",
                        f"--thread={model}"]
        launcher = ["SCOREP_TOTAL_MEMORY=1G",
                    *(word for word in tool.launcher()[1:]
                      if not str(word).startswith("LD_PRELOAD"))]
    elif isinstance(tool, TauProfile) and (tags := tau_binding(tool, loop)):
        launcher = ["TAU_THROTTLE=0", "TAU_SET_NODE=0",
                    "TAU_OMPT_SUPPORT_LEVEL=full", tool.bin / "tau_exec",
                    "-T", tags, *["-ompt"] * loop.uses_openmp]
    elif tool is not rig.bare:
        return None
    return [*environment(rig), *launcher,
            build(rig.programs.directory, "threading", *compiler)]


def counts(rig: Rig, tool: Tool, directory: Path) -> Counter[str]:
    found: Counter[str] = Counter()
    if isinstance(tool, Taut):
        report = run([tool.taut, "report", "--csv", taut.RESULTS], directory)
        for row in csv.DictReader(report.output.splitlines()):
            found[row["region"] or ""] += int(row["calls"] or 0)
    elif isinstance(tool, ScoreP) and tool.traces:
        found = otf2.count_calls(rig.programs, directory)
    elif isinstance(tool, ScoreP):
        visits = cube.count_calls(directory / scorep.RESULTS / "profile.cubex")
        # A task is there twice: where it ran, and as a root of its own.
        for name, calls in visits.items():
            found[name] = calls // (2 if name.startswith("!$omp task ") else 1)
    else:
        for profile in directory.glob("profile.*"):
            for timer, calls in TAU_ROW.findall(profile.read_text()):
                # Only the master has a timer for the region.
                is_region = timer.startswith("OpenMP_Parallel_Region")
                found[timer] += int(calls) * (THREADS if is_region else 1)
    return found


def verify(rig: Rig, tool: Tool, subject: str, directory: Path, pattern: str,
           made: int) -> None:
    tool.finish(directory)
    recorded = sum(calls for name, calls in counts(rig, tool, directory).items()
                   if re.match(pattern, name) and "=>" not in name)
    if recorded == made:
        rig.verified[tool.name] += 1
    else:
        rig.complain(tool, subject, f"recorded {recorded:,} of {made:,}")


def nanoseconds(output: str) -> int:
    match = TOOK.search(output)
    if not match:
        raise Failure("the program printed no time")
    return int(match[1])


def time_loop(rig: Rig, loop: Loop) -> dict[Tool, Optional[float]]:
    """Nanoseconds for one operation, under each tool that can see it."""
    count = loop.repeats // (QUICK_DIVISOR if rig.options.quick else 1)
    samples: dict[Tool, list[float]] = defaultdict(list)
    for tool in interleave([rig.bare, *rig.tools], rig.options.repetitions):
        with rig.attempt(tool, loop.label) as directory:
            words = command(rig, tool, loop)
            if not words:
                continue
            times = samples[tool]
            output = run([*words, loop.name, str(count)], directory).output
            times.append(nanoseconds(output) / (count - 1))
            if loop.pattern and tool is not rig.bare:
                verify(rig, tool, loop.label, directory, loop.pattern,
                       count * loop.times)
    return {tool: median(times) if times else None
            for tool, times in samples.items()}


def measure_loops(rig: Rig) -> None:
    markdown.heading(
        "Threads and OpenMP",
        "Nanoseconds added to an empty parallel region and a barrier of "
        f"{THREADS} threads, an undeferred task, a thread's start and join, "
        "and a free mutex; the median of "
        f"{rig.options.repetitions} runs. Score-P's programs are rebuilt with "
        "it. Each of Taut's modes is held to the best peer that does as much.")
    results = {loop: time_loop(rig, loop) for loop in LOOPS}
    tools = [tool for tool in rig.tools
             if any(tool in times for times in results.values())]
    rows = []
    for loop, times in results.items():
        bare = times.get(rig.bare)
        added = {tool: None if time is None or bare is None else time - bare
                 for tool, time in times.items() if tool is not rig.bare}
        rows.append([loop.label, number(bare, ",.0f"),
                     *(cell(tool, added) + rig.mark(tool, loop.label)
                       for tool in tools)])
    markdown.table(["", "bare, in all", *(tool.name for tool in tools)], rows)


def cell(tool: Tool, added: dict[Tool, Optional[float]]) -> str:
    if tool not in added:
        return ""
    peers = {peer: time for peer, time in added.items()
             if time is not None and not isinstance(peer, Taut)}
    alike = [time for peer, time in peers.items() if peer.traces == tool.traces]
    text = number(added[tool], ",.0f")
    if not isinstance(tool, Taut) or not peers:
        return text
    limit = min(alike or peers.values()) / TARGET_SHARE
    return f"{text} ({at_most(added[tool], limit, ',.0f')})"


def measure_hybrid(rig: Rig, tool: Taut) -> None:
    ranks = max(1, len(os.sched_getaffinity(0)) // THREADS)
    markdown.heading(
        "A hybrid code",
        f"Jacobi's iteration on {ranks} × {THREADS} threads, in pairs of whole "
        "jobs whose order alternates. The final state must be the same in "
        "both.")
    program = build(rig.programs.directory, "hybrid", "mpicc", "-fopenmp")
    unbound = OPEN_MPI._replace(options=lambda count: [
        "none" if str(word).startswith("core") else word
        for word in OPEN_MPI.options(count)])

    def run_steps(measuring: Tool, steps: int) -> Optional[lammps.Run]:
        with rig.attempt(measuring, HYBRID) as directory:
            job = run(measuring.job(ranks, [program, str(steps)],
                                    environment(rig), unbound), directory)
            step_ns.append(nanoseconds(job.output) / steps)
            outcome = lammps.Run(job.seconds, measuring.finish(directory),
                                 lammps.find(lammps.FINAL_STATE, job.output)[0])
            if measuring is tool:
                verify(rig, tool, HYBRID, directory, "parallel ",
                       2 * steps * ranks * THREADS)
            return outcome
        return None

    step_ns: list[float] = []
    if not run_steps(rig.bare, TRIAL_STEPS):
        return
    steps = round(rig.options.hybrid_seconds * 1e9 / step_ns[0]) + 1
    order = interleave([rig.bare, tool], rig.options.pairs)
    pairs = []
    for both in zip(order, order):
        runs = {measuring: run_steps(measuring, steps) for measuring in both}
        bare, measured = runs[rig.bare], runs[tool]
        if bare and measured:
            pairs.append((bare, measured))
            if bare.state != measured.state:
                rig.complain(tool, HYBRID, "the final state differs")
    if len(pairs) >= 2:
        lammps.print_interval(pairs, rig.mark(tool, HYBRID))
