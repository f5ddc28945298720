"""From raw data to each format, and TAU's commands beside their namesakes."""

import re
import shutil
from collections import Counter
from pathlib import Path
from typing import Callable, NamedTuple, Optional

from harness import markdown
from harness.many_ranks import (build_many_ranks, check_finished,
                                count_many_ranks, record_many_ranks)
from harness.markdown import at_most, number, verdict
from harness.process import Command, Failure, run
from harness.rig import Rig
from harness.workload import Loop, run_loop
from sections.finish import TARGET_MIB, cost
from tools import otf2
from tools.tau import TauProfile, TauTrace
from tools.taut import RESULTS, Taut


CALLS = 500_000
MANY_RANKS_CALLS = 2_000_000
TARGET_RATIO = 5
TARGET_SLOWDOWN = 2
MERGED = ["tau.trc", "tau.edf"]
MERGE = ["tau_treemerge.pl"]
# A format, and what follows the merge on TAU's way to it.
CONVERTERS: dict[str, list[str]] = {
    "tau": [],
    "otf2": ["tau2otf2", *MERGED, "traces"],
    "slog2": ["tau2slog2", *MERGED, "-o", "trace.slog2"],
    "chrome": ["tau_trace2json", *MERGED, "-chrome", "-ignoreatomic",
               "-o", "trace.json"],
}
FORMATS = [*CONVERTERS, "tautrace", "perfetto", "paje"]
CHROME_CALL = re.compile(rb'"name":"(MPI_\w+)"')


class Cost(NamedTuple):
    seconds: float
    mib: float

    def then(self, other: "Cost") -> "Cost":
        return Cost(self.seconds + other.seconds, max(self.mib, other.mib))


Costs = dict[str, Cost]


def count_chrome(_rig: Rig, directory: Path) -> Counter[str]:
    names = Counter(CHROME_CALL.findall(
        (directory / "trace.json").read_bytes()))
    return Counter({name.decode(): calls for name, calls in names.items()})


COUNTERS: dict[str, Callable[[Rig, Path], Counter[str]]] = {
    "chrome": count_chrome,
    "otf2": lambda rig, directory: otf2.count_calls(rig.programs, directory),
    "tautrace": lambda _, directory: TauTrace(Path()).counts(directory),
}


def check(rig: Rig, name: str, directory: Path, made: Counter[str]) -> None:
    """Read a file of Taut's back, where there is a quick way to."""
    found = COUNTERS[name](rig, directory) if name in COUNTERS else made
    if any(found[function] != calls for function, calls in made.items()):
        raise Failure(f"{name} holds {dict(found)} of {dict(made)}")


def convert_record(rig: Rig, taut: Taut, directory: Path,
                   made: Optional[Counter[str]] = None) -> Costs:
    """With `made`, the files are checked."""
    costs = {}
    for name in FORMATS:
        costs[name] = Cost(*cost(
            rig, [taut.taut, "convert", "--whole", "-f", name, "-o", name,
                  RESULTS], directory))
        if made:
            check(rig, name, directory / name, made)
        shutil.rmtree(directory / name)
    rig.verified[taut.name] += bool(made)
    return costs


def run_commands(rig: Rig, folder: Path, directory: Path,
                 made: Optional[Counter[str]] = None) -> Costs:
    """Merge and convert the traces in `directory`, and remove the products.

    The costs are by command. With `made`, the products are checked.
    """
    before = set(directory.iterdir())
    costs = {}
    for name, command in CONVERTERS.items():
        program, *arguments = command or MERGE
        costs[program] = Cost(*cost(rig, [folder / program, *arguments],
                                    directory))
        if made:
            check(rig, name, directory, made)
    for path in set(directory.iterdir()) - before:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
    return costs


def tau_routes(commands: Costs) -> Costs:
    merge = commands.get(MERGE[0])
    return {name: merge.then(commands[command[0]]) if command else merge
            for name, command in CONVERTERS.items() if merge}


def cells(figures: Optional[Cost]) -> list[str]:
    return ([f"{figures.seconds:.3f}", f"{figures.mib:.0f}"] if figures
            else ["", ""])


def ratio(ours: Cost, theirs: Optional[Cost], least: float) -> list[str]:
    if not theirs:
        return ["", ""]
    times = theirs.seconds / ours.seconds
    return [number(times), f"≥ {least}: {verdict(times >= least)}"]


def format_rows(ranks: int, ours: Costs, theirs: Costs) -> list[list[str]]:
    return [[name, f"{ranks:,}", *cells(figures), *cells(theirs.get(name)),
             *ratio(figures, theirs.get(name), TARGET_RATIO),
             at_most(figures.mib, TARGET_MIB)]
            for name, figures in ours.items()]


class Section:
    def __init__(self, rig: Rig, taut: Taut) -> None:
        self.rig = rig
        self.taut = taut
        self.front_ends = taut.prefix / "libexec/taut/tau"
        self.tau = next((tool for tool in rig.tools
                         if isinstance(tool, TauTrace)), None)
        self.scale = 20 if rig.options.quick else 1
        self.calls = CALLS // self.scale
        self.program = build_many_ranks(rig)
        self.many = count_many_ranks(rig)
        self.format_rows: list[list[str]] = []
        self.command_rows: list[list[str]] = []

    def add_commands(self, ours: Costs, theirs: Costs) -> None:
        self.command_rows += [
            [name, *cells(figures), *cells(theirs[name]),
             *ratio(figures, theirs[name], 1)]
            for name, figures in ours.items()]

    def two_ranks(self) -> None:
        rig, loop, theirs = self.rig, Loop("halo", 2), {}
        subject = "converting the trace of 2 ranks"
        if self.tau:
            with rig.attempt(self.tau, subject) as directory:
                made = run_loop(rig, self.tau, directory, loop,
                                self.calls // 2).calls
                rig.verify(self.tau, subject, directory, made)
                theirs = run_commands(rig, self.tau.bin, directory)
                with rig.attempt(self.taut, "TAU's own trace"):
                    self.add_commands(run_commands(
                        rig, self.front_ends, directory, made), theirs)
        with rig.attempt(self.taut, subject) as directory:
            made = run_loop(rig, self.taut, directory, loop,
                            self.calls // 2).calls
            self.format_rows += format_rows(
                2, convert_record(rig, self.taut, directory, made),
                tau_routes(theirs))

    def many_ranks(self) -> None:
        rig, theirs = self.rig, {}
        subject = f"converting the trace of {self.many} ranks"
        with rig.attempt(self.taut, subject) as directory:
            made = record_many_ranks(self.taut, self.program, directory,
                                     self.many, self.calls)
            ours = convert_record(rig, self.taut, directory, made)
            if self.tau:
                with rig.attempt(self.tau, subject) as traces:
                    run([self.taut.taut, "convert", "-f", "tautrace", "-o",
                         traces, RESULTS], directory)
                    theirs = run_commands(rig, self.tau.bin, traces)
            self.format_rows += format_rows(self.many, ours,
                                            tau_routes(theirs))

    def slowdown_rows(self) -> list[list[str]]:
        rig, costs = self.rig, []
        for ranks in 2, self.many:
            with rig.attempt(self.taut, f"{ranks} ranks") as directory:
                made = record_many_ranks(self.taut, self.program, directory,
                                         ranks, MANY_RANKS_CALLS // self.scale)
                figures = convert_record(rig, self.taut, directory)
                figures["default epilog"] = Cost(*cost(
                    rig, self.taut.finish_command(), directory))
                check_finished(directory, made)
                costs.append(figures)
        if len(costs) < 2:
            return [[markdown.FAILED]]
        few, many = costs
        times = {name: many[name].seconds / few[name].seconds for name in few}
        return [[name, *cells(few[name]), *cells(many[name]),
                 number(times[name]), at_most(times[name], TARGET_SLOWDOWN),
                 at_most(many[name].mib, TARGET_MIB)] for name in few]

    def pprof(self, tau: TauTrace) -> None:
        tool = TauProfile(tau.prefix)
        with self.rig.attempt(self.taut, "TAU's own profiles") as directory:
            run_loop(self.rig, tool, directory, Loop("halo", 2), 1000)
            for rank in range(2, self.many):
                shutil.copy(directory / f"profile.{rank % 2}.0.0",
                            directory / f"profile.{rank}.0.0")
            commands: list[Command] = [[self.front_ends / "pprof"],
                                       [tau.bin / "pprof"]]
            ours, theirs = (Cost(*cost(self.rig, command, directory))
                            for command in commands)
            self.add_commands({"pprof": ours}, {"pprof": theirs})


def measure(rig: Rig) -> None:
    taut = rig.tracing_taut()
    if not taut:
        return
    section = Section(rig, taut)
    figures = ["CPU, s", "peak MiB"]
    beside = [*figures, "TAU: CPU, s", "TAU: peak MiB", "times faster",
              "target"]

    markdown.heading(
        "From raw data to each format",
        f"{section.calls:,} calls of a halo exchange, one run each. Taut: "
        "`taut convert --whole` on the unpacked record. TAU: "
        "`tau_treemerge.pl`, then its converter. The 2 ranks are real; the "
        f"{section.many:,} are recorded in turn through a mock probe, and TAU "
        "is given those calls as `tautrace` files that Taut wrote. The calls "
        "in Taut's OTF2, Chrome and `tautrace` files are counted.")
    section.two_ranks()
    section.many_ranks()
    markdown.table(["format", "ranks", *beside, "target: MiB"],
                   section.format_rows)

    markdown.paragraph(f"{MANY_RANKS_CALLS // section.scale:,} calls through "
                       f"the mock probe, on 2 ranks and on {section.many:,}. "
                       "The counts are checked in the epilog's summary.")
    markdown.table(["format", *(f"2: {name}" for name in figures),
                    *(f"{section.many:,}: {name}" for name in figures),
                    "times slower", "target", "target: MiB"],
                   section.slowdown_rows())
    if section.tau:
        section.pprof(section.tau)
        markdown.paragraph(
            "TAU's commands on TAU's own files: the trace of the 2 ranks, and "
            f"for `pprof` {section.many:,} copies of their profiles.")
        markdown.table(["command", *beside], section.command_rows)
