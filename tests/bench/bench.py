#!/usr/bin/env python3
"""Measure Taut beside its peers, and print the results as Markdown.

The exit status is 1 if a run of Taut, or a bare one, failed or miscounted.
A missed target or a peer's fault is only shown.
"""

import importlib
import os
import platform
import re
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Callable

from harness import markdown
from harness.process import Failure, run
from harness.programs import Programs
from harness.rig import Rig
from sections.scale import CASES as SCALE_CASES
from tools.catalogue import NAMES, find_tools, selects
from tools.taut import Taut
from tools.tool import Tool

# Each module of sections/ has a measure(rig).
SECTIONS: dict[str, Callable[[Rig], None]] = {
    path.stem: importlib.import_module(f"sections.{path.stem}").measure
    for path in sorted(Path(__file__).parent.glob("sections/[a-z]*.py"))
}
# Option: (default, default with --quick, least value, meaning).
AMOUNTS = {
    "repetitions": (5, 1, 1, "runs of each tool on each loop"),
    "pairs": (6, 2, 2, "pairs of LAMMPS runs, and of the hybrid code's"),
    "hybrid_seconds": (15, 1, 1, "length of a run of the hybrid code"),
    "lammps_seconds": (30, 1, 1, "least length of a LAMMPS run"),
}


def prefix(text: str) -> Path:
    if not Path(text).is_dir():
        raise ArgumentTypeError(f"{text} is not a directory")
    return Path(text).resolve()


def at_least(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise ArgumentTypeError(f"needs a number of at least {least}")
        return int(text)
    return parse


def list_of(names: list[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        for word in text.split(","):
            if not any(selects(word, name) for name in names):
                raise ArgumentTypeError(
                    f"{word!r} is not one of {', '.join(names)}")
        return text.split(",")
    return parse


def parse_options() -> Namespace:
    parser = ArgumentParser(description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--taut", type=prefix, required=True, metavar="PREFIX",
        help="where Taut is installed")
    add("--work", type=lambda text: Path(text).resolve(), required=True,
        metavar="DIR", help="scratch space on a local disk; needs about 2 GB")
    for peer in "TAU", "Score-P", "mpiP":
        add("--" + peer.lower().replace("-", ""), type=prefix,
            metavar="PREFIX", help=f"measure the {peer} installed there too")
    add("--only", type=list_of(list(SECTIONS)), action="extend",
        metavar="SECTION,...", help=", ".join(SECTIONS))
    add("--tools", type=list_of(NAMES), default=NAMES, metavar="TOOL,...",
        help=f"{', '.join(NAMES)}; the part before the dash selects every "
        "mode of a tool")
    add("--cases", type=list_of(list(SCALE_CASES)), metavar="CASE,...",
        help=f"of the section scale: {', '.join(SCALE_CASES)}; the part "
        "before the dash selects every length")
    for name, (default, _, least, meaning) in AMOUNTS.items():
        add("--" + name.replace("_", "-"), type=at_least(least), metavar="N",
            help=f"{meaning} (default {default})")
    add("--quick", action="store_true",
        help="short runs that show the benchmark works, not figures to quote")

    options = parser.parse_args()
    for name, (default, quick, _, _) in AMOUNTS.items():
        if getattr(options, name) is None:
            setattr(options, name, quick if options.quick else default)
    return options


def print_machine(rig: Rig) -> None:
    model = re.search(r"^model name\s*: (.*)",
                      Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    mpi = run(["mpirun", "--version"], rig.options.work).output.splitlines()[0]
    print("# Benchmark\n")
    markdown.paragraph(
        f"{model[1] if model else platform.machine()}, "
        f"{len(os.sched_getaffinity(0))} processors, load "
        f"{os.getloadavg()[0]:.2f} at the start; Linux {platform.release()}; "
        f"{mpi}." + (" Quick runs: not figures to quote."
                     if rig.options.quick else ""))


def print_checks(rig: Rig) -> None:
    counts = ", ".join(f"{tool.name} {rig.verified[tool.name]}"
                       for tool in rig.tools)
    markdown.heading(
        "Checks", "Runs in which the tool's own output held exactly the calls "
        f"made: {counts}.")
    if rig.problems:
        markdown.paragraph("Problems, marked (!) or failed above:")
    for (name, subject), problem in rig.problems.items():
        print(f"- {name}, {subject}: {problem}")


def main() -> int:
    options = parse_options()
    programs = Programs(options.work / "programs")
    rig = Rig(options, programs, Tool(), find_tools(options, programs))
    if not rig.tools:
        raise Failure("none of those tools was found; a peer needs its prefix")
    print_machine(rig)
    for name, measure in SECTIONS.items():
        if not options.only or name in options.only:
            measure(rig)
    print_checks(rig)
    ours = {tool.name for tool in rig.tools if isinstance(tool, Taut)}
    ours.add(rig.bare.name)
    return int(any(name in ours for name, _ in rig.problems))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main())
    except (Failure, OSError) as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit("bench: interrupted")
