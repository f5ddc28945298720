"""What a tool adds to the launch of an OpenCL kernel, on PoCL."""

import csv
import re
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median
from typing import Optional

from harness import markdown
from harness.markdown import at_most, number
from harness.process import Command, Failure, run
from harness.programs import FLAGS, SOURCES
from harness.rig import Rig, interleave
from tools.tau import TauProfile
from tools.taut import RESULTS, Taut
from tools.tool import Tool

# PoCL's devices: the first runs a kernel in the caller, the second on threads.
DEVICES = ["basic", "pthread"]
LAUNCHES = 100_000
QUICK_LAUNCHES = 10_000
KERNEL = "add"
TARGET_SHARE = 2


class TautOpenCl(Taut):
    def __init__(self, tool: Taut) -> None:
        super().__init__(tool.prefix, "default" if tool.traces else "profile")
        self.spec += ",gpu=true"

    def counts(self, directory: Path) -> Counter[str]:
        self.finish(directory)
        report = run([self.taut, "report", "--csv", RESULTS], directory)
        return Counter({row["region"]: int(row["calls"]) for row
                        in csv.DictReader(report.output.splitlines())})


class TauOpenCl(TauProfile):
    def launcher(self) -> Command:
        return [*super().launcher(), "-opencl"]

    def counts(self, directory: Path) -> Counter[str]:
        return Counter({KERNEL: sum(
            int(calls) for profile in directory.glob("profile.*")
            for calls in re.findall(rf'^"{KERNEL} *" (\d+) ',
                                    profile.read_text(), re.MULTILINE))})


def find_tools(rig: Rig) -> list[Tool]:
    """A TAU takes part if it was configured with -opencl."""
    tools: list[Tool] = []
    for tool in rig.tools:
        if isinstance(tool, Taut):
            tools.append(TautOpenCl(tool))
        elif (isinstance(tool, TauProfile)
              and any(tool.prefix.glob("*/lib/*/libTAU-OpenCL.so"))):
            tools.append(TauOpenCl(tool.prefix))
    return tools


def time_launches(rig: Rig, tool: Tool, device: str, launches: int,
                  directory: Path) -> float:
    built = rig.programs.directory
    settings = ["env", f"POCL_DEVICES={device}",
                f"POCL_CACHE_DIR={built / 'pocl'}"]
    output = run(tool.job(1, [built / "launches", str(launches)], settings),
                 directory).output
    found = re.search(r"loop_ns (\d+)", output)
    if not found:
        raise Failure("the program printed no time")
    rig.verify(tool, device, directory, Counter({KERNEL: launches + 1}))
    return int(found[1]) / launches


def measure(rig: Rig) -> None:
    tools = find_tools(rig)
    launches = QUICK_LAUNCHES if rig.options.quick else LAUNCHES
    samples: dict[tuple[Tool, str], list[float]] = defaultdict(list)
    with rig.attempt(rig.bare, "OpenCL"):
        run(["mpicc", *FLAGS, SOURCES / "launches.c", "-o", "launches",
             "-lOpenCL"], rig.programs.directory)
    runs = [(tool, device) for device in DEVICES
            for tool in [rig.bare, *tools]]
    for tool, device in interleave(runs, rig.options.repetitions):
        with rig.attempt(tool, device) as directory:
            samples[tool, device].append(
                time_launches(rig, tool, device, launches, directory))

    def cost(tool: Tool, device: str) -> Optional[float]:
        return median(samples[tool, device]) if samples[tool, device] else None

    def added(tool: Tool, device: str) -> Optional[float]:
        measured, bare = cost(tool, device), cost(rig.bare, device)
        return None if measured is None or bare is None else measured - bare

    def target(tool: Tool, peer: Tool, device: str) -> str:
        theirs = added(peer, device)
        return "" if theirs is None else at_most(
            added(tool, device), theirs / TARGET_SHARE, ".0f")

    rows = [["the launch itself", *(number(cost(rig.bare, device), ".0f")
                                    for device in DEVICES)]]
    for tool in tools:
        rows.append([tool.name, *(
            number(added(tool, device), ".0f") + rig.mark(tool, device)
            for device in DEVICES)])
        rows += [[f"target: 1/{TARGET_SHARE} of {peer.name}",
                  *(target(tool, peer, device) for device in DEVICES)]
                 for peer in tools
                 if isinstance(tool, Taut) and isinstance(peer, TauOpenCl)]
    markdown.heading(
        "Time added to an OpenCL launch",
        "Nanoseconds, with the collection of the kernel's times, on two of "
        f"PoCL's devices; the median of {rig.options.repetitions} runs of "
        f"{launches:,} launches. TAU takes part if it was built with "
        "`-opencl`.")
    markdown.table(["", *DEVICES], rows)
