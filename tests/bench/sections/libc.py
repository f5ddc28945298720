"""What a tool adds to a write, and to a malloc with its free."""

import csv
import re
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import NamedTuple, Optional

from harness import markdown
from harness.markdown import number
from harness.process import Command, run
from harness.rig import Rig, interleave
from sections import threads
from tools import taut
from tools.scorep import ScoreP
from tools.tau import TauProfile
from tools.taut import Taut
from tools.tool import Tool

REPEATS = 200_000
TAU_ALLOCATIONS = re.compile(r'^"Heap Allocate" (\d+) ', re.MULTILINE)
# TAU counts libc's few blocks too.
TAU_SPARE_ALLOCATIONS = 100


class Loop(NamedTuple):
    name: str
    label: str
    taut_key: str
    tau_flag: str
    tau_library: str
    scorep_flag: str


LOOPS = [
    Loop("write", "write", "io", "-io", "iowrap", "--io=posix"),
    Loop("malloc", "malloc and free", "heap", "-memory", "memorywrap",
         "--memory"),
]


def command(rig: Rig, tool: Tool, loop: Loop) -> Optional[Command]:
    """What runs the loop's program, or None if the tool is not compared."""
    compiler = ["gcc"]
    launcher: Command = []
    if isinstance(tool, Taut):
        launcher = [tool.taut, "run", "--no-finish", "-e",
                    f"{tool.spec},{loop.taut_key}=true", "-o", taut.RESULTS,
                    "--"]
    elif isinstance(tool, ScoreP):
        compiler[:0] = [str(tool.prefix / "bin" / "scorep"), "--nocompiler",
                        "--thread=none", loop.scorep_flag]
        launcher = ["SCOREP_TOTAL_MEMORY=1G", "SCOREP_MEMORY_RECORDING=true",
                    *(word for word in tool.launcher()[1:]
                      if not str(word).startswith("LD_PRELOAD"))]
    elif isinstance(tool, TauProfile) and any(
            tool.prefix.glob(f"*/lib/shared-*/libTAU-{loop.tau_library}.so")):
        waker = threads.build(rig.programs.directory, "tau_waker", "gcc",
                              "-shared", "-fPIC")
        launcher = ["TAU_SET_NODE=0", *tool.launcher()[1:], loop.tau_flag,
                    f"-loadlib={waker}"]
    elif tool is not rig.bare:
        return None
    return ["env", *launcher,
            threads.build(rig.programs.directory, "libc_calls", *compiler)]


def verify(rig: Rig, tool: Tool, loop: Loop, directory: Path,
           made: int) -> None:
    if loop.name == "write" or isinstance(tool, ScoreP):
        threads.verify(rig, tool, loop.label, directory, rf"{loop.name}\b",
                       made)
        return
    if isinstance(tool, Taut):
        tool.finish(directory)
        report = run([tool.taut, "report", "--heap", taut.RESULTS], directory)
        rows = list(csv.DictReader(report.output.splitlines()))
        counts = [sum(int(row[column] or 0) for row in rows)
                  for column in ("allocations", "frees")]
        spare = 0
    else:
        counts = [sum(int(count) for profile in directory.glob("profile.*")
                      for count in TAU_ALLOCATIONS.findall(profile.read_text()))]
        spare = TAU_SPARE_ALLOCATIONS
    if all(made <= count <= made + spare for count in counts):
        rig.verified[tool.name] += 1
    else:
        rig.complain(tool, loop.label, f"recorded {counts} of {made:,}")


def time_loop(rig: Rig, loop: Loop) -> dict[Tool, Optional[float]]:
    count = REPEATS // (threads.QUICK_DIVISOR if rig.options.quick else 1)
    samples: dict[Tool, list[float]] = defaultdict(list)
    for tool in interleave([rig.bare, *rig.tools], rig.options.repetitions):
        with rig.attempt(tool, loop.label) as directory:
            if words := command(rig, tool, loop):
                times = samples[tool]
                job = run([*words, loop.name, str(count)], directory)
                times.append(threads.nanoseconds(job.output) / (count - 1))
                if tool is not rig.bare:
                    verify(rig, tool, loop, directory, count)
    return {tool: median(times) if times else None
            for tool, times in samples.items()}


def measure(rig: Rig) -> None:
    markdown.heading(
        "I/O and the heap",
        "Nanoseconds added to a write of 8 bytes to /dev/null, and to a malloc "
        f"of 64 bytes with its free; the median of {rig.options.repetitions} "
        "runs. Score-P's program is rebuilt with it, and TAU's I/O needs a "
        "build with -iowrapper. Each of Taut's modes is "
        "held to the best peer that does as much.")
    results = {loop: time_loop(rig, loop) for loop in LOOPS}
    tools = [tool for tool in rig.tools
             if any(tool in times for times in results.values())]
    rows = []
    for loop, times in results.items():
        bare = times.pop(rig.bare, None)
        added = {tool: None if time is None or bare is None else time - bare
                 for tool, time in times.items()}
        rows.append([loop.label, number(bare, ",.0f"),
                     *(threads.cell(tool, added) + rig.mark(tool, loop.label)
                       for tool in tools)])
    markdown.table(["", "bare, in all", *(tool.name for tool in tools)], rows)
