"""Records of thousands of ranks, and of up to a billion calls."""

import csv
import json
import os
import shutil
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from harness import markdown
from harness.many_ranks import CHECKOUT, check_finished
from harness.markdown import at_most
from harness.process import Command, Failure, run
from harness.programs import FLAGS, SOURCES
from harness.rig import Rig
from tools.catalogue import selects
from tools.taut import RESULTS, Taut
from tools.tool import files_under

READERS = CHECKOUT / "tests/system/readers"
MOST_MIB = 1024
MOST_FILES = 1024
FORMATS = ["perfetto", "chrome", "paje", "otf2", "slog2", "tau", "tautrace",
           "profile", "tauxml", "folded"]


class Case(NamedTuple):
    ranks: int
    nodes: int
    peers: int
    steps: int
    converts: bool = False

    def made(self) -> Counter[str]:
        steps = self.ranks * self.steps
        return Counter(MPI_Irecv=steps * self.peers, MPI_Waitall=steps,
                       MPI_Isend=steps * self.peers, MPI_Allreduce=2 * steps)

    def describe(self) -> list[str]:
        return [f"{self.ranks:,} on {self.nodes:,}", str(self.peers),
                f"{sum(self.made().values()) / 1e6:,.1f}"]


# Named by their ranks and calls. `real` runs in the sandbox.
CASES = {
    "real": Case(128, 16, 26, 50),
    "1k-10m": Case(1_000, 10, 26, 182),
    "1k-100m": Case(1_000, 10, 26, 1_819),
    "1k-1000m": Case(1_000, 10, 26, 18_182),
    "10k-1m": Case(10_000, 100, 6, 7),
    "10k-10m": Case(10_000, 100, 26, 19, converts=True),
    "10k-100m": Case(10_000, 100, 26, 182),
    "10k-1000m": Case(10_000, 100, 26, 1_819),
    "100k-10m": Case(100_000, 1_000, 6, 7),
    "tiny": Case(600, 300, 26, 3, converts=True),
}
DEFAULT_CASES = ["real", "1k-10m", "1k-100m", "10k-1m", "10k-10m", "10k-100m"]
QUICK_CASES = ["tiny"]


class Cost(NamedTuple):
    seconds: float
    mib: float
    files: int

    def cells(self) -> list[str]:
        return [f"{self.seconds:.2f}", f"{self.mib:.0f}", str(self.files)]


def megabytes(path: Path) -> str:
    files = files_under(path) if path.is_dir() else [path]
    return f"{sum(file.stat().st_size for file in files) / 1e6:,.1f}"


def build_many_nodes(rig: Rig) -> Path:
    directory = rig.programs.directory
    sources = (SOURCES / "many_nodes.sources").read_text().split()
    libraries = run(["pkg-config", "--cflags", "--libs", "glib-2.0",
                     "libzstd"], directory).output.split()
    run(["cc", *FLAGS, "-std=gnu11", f"-I{CHECKOUT}", "-o", "many_nodes",
         *(path for pattern in sources for path in CHECKOUT.glob(pattern)),
         *libraries, "-ldl", "-lm", "-pthread"], directory)
    return directory / "many_nodes"


def open_page(directory: Path, ranks: int) -> str:
    shown = json.loads(run(["node", READERS / "page.js",
                            f"{RESULTS}/report.html"], directory).output)
    if (f"Ranks{ranks:,}" not in shown["header"]
            or "timeline" not in shown["sections"]):
        raise Failure(f"the page shows {shown}")
    return f"{shown['milliseconds'] / 1000:.1f}"


def open_timeline(rig: Rig, directory: Path, ranks: int) -> list[str]:
    processor = os.environ.get("TAUT_TRACE_PROCESSOR")
    if not processor:
        return ["not tried"]
    *found, seconds, kib = run(
        [rig.programs.usage, "node", READERS / "tp-query.js", processor,
         f"{RESULTS}/trace.pftrace",
         "select count(*) from stats where value > 0 and severity != 'info'",
         "select count(*) from process where name glob 'rank *'"],
        directory).output.split()
    if found != ["0", str(ranks)]:
        raise Failure(f"Perfetto's complaints and ranks: {found}")
    return [f"{float(seconds):.1f}", f"{int(kib) / 1024:.0f}"]


class Section:
    def __init__(self, rig: Rig, taut: Taut) -> None:
        self.rig = rig
        self.taut = taut
        self.program = build_many_nodes(rig)
        self.record_rows: list[list[str]] = []
        self.command_rows: list[list[str]] = []
        self.viewer_rows: list[list[str]] = []

    def cost(self, command: Command, directory: Path) -> Cost:
        output = run(["prlimit", f"--nofile={MOST_FILES}",
                      self.rig.programs.usage, "--files", self.taut.taut,
                      *command], directory).output
        files, seconds, kib = output.split()[-3:]
        return Cost(float(seconds), int(kib) / 1024, int(files))

    def add_command(self, case: Case, name: str, command: Command,
                    directory: Path) -> None:
        cost = self.cost(command, directory)
        self.command_rows.append([*case.describe(), name, *cost.cells(),
                                  at_most(cost.mib, MOST_MIB)])
        if (directory / "out").exists():
            self.command_rows[-1].append(megabytes(directory / "out"))
            shutil.rmtree(directory / "out")

    def generate(self, case: Case, directory: Path) -> None:
        settings = run([self.taut.taut, "resolve", self.taut.spec],
                       directory).output.strip()
        (directory / RESULTS / "record").mkdir(parents=True)
        nodes = [line.split() for line in run(
            ["env", f"TAUT_SETTINGS={settings}", self.program,
             directory / RESULTS, *map(str, case[:4])],
            directory).output.splitlines()]
        self.record_rows.append([
            *case.describe(),
            f"{sum(int(size) for size, _ in nodes) / 1e6:,.1f}",
            megabytes(directory / RESULTS / "record"),
            f"{max(float(seconds) for _, seconds in nodes):.2f}"])

    def run_on_slurm(self, case: Case, directory: Path) -> None:
        """The job's user cannot reach `directory`, so tar goes both ways."""
        run(["mpicc", *FLAGS, "-o", "stencil", SOURCES / "stencil.c"],
            directory)
        script = (f"tar x && srun --tau -N{case.nodes} -n{case.ranks} "
                  f"--overcommit ./stencil {case.steps} </dev/null >printed "
                  f"&& mv tau-* {RESULTS} && tar c printed {RESULTS}")
        run(["bash", "-o", "pipefail", "-c", 'tar c stencil | "$@" | tar x',
             "bash", CHECKOUT / "scripts/sandbox", "--home", "--prefix",
             self.taut.prefix, "--nodes", str(case.nodes), "--", "bash", "-c",
             script], directory)
        # The sum over rows of 8 ranks, then over all, of rank + last step.
        wanted = 8 * sum(rank + case.steps - 1 for rank in range(case.ranks))
        printed = (directory / "printed").read_text()
        if printed != f"sum {wanted}\n":
            raise Failure(f"the job printed {printed!r}")
        check_finished(directory, case.made())
        self.record_rows.append([*case.describe(), "",
                                 megabytes(directory / RESULTS / "record")])

    def verify(self, case: Case, directory: Path) -> None:
        check_finished(directory, case.made())
        summary = json.loads((directory / RESULTS / "summary.json")
                             .read_text())
        report = run([self.taut.taut, "report", "--csv", RESULTS], directory)
        counts: Counter[str] = Counter()
        for row in csv.DictReader(report.output.splitlines()):
            if row["region"].startswith("MPI_"):
                counts[row["region"]] += int(row["calls"])
        if ((summary["status"], summary["ranks"]) != ("complete", case.ranks)
                or summary["trace"]["calls"] != sum(counts.values())
                or any(counts[name] != calls
                       for name, calls in case.made().items())):
            raise Failure(f"a {summary['status']} record of {dict(counts)}")
        self.rig.verified[self.taut.name] += 1

    def measure(self, name: str) -> None:
        case = CASES[name]
        with self.rig.attempt(self.taut, f"scale {name}") as directory:
            if name == "real":
                self.run_on_slurm(case, directory)
            else:
                self.generate(case, directory)
            self.add_command(case, "finish", ["finish", RESULTS], directory)
            self.verify(case, directory)
            self.add_command(case, "report", ["report", RESULTS], directory)
            self.add_command(case, "diff", ["diff", RESULTS, RESULTS],
                             directory)
            for format_name in FORMATS if case.converts else []:
                self.add_command(case, format_name, [
                    "convert", "-f", format_name, "-o", "out", RESULTS],
                    directory)
            self.viewer_rows.append([
                *case.describe(),
                megabytes(directory / RESULTS / "report.html"),
                open_page(directory, case.ranks),
                megabytes(directory / RESULTS / "trace.pftrace"),
                *open_timeline(self.rig, directory, case.ranks)])


def measure(rig: Rig) -> None:
    taut = rig.tracing_taut()
    if not taut:
        return
    markdown.heading(
        "Scale",
        "A 3-D halo exchange with two all-reduces a step, one run each. The "
        "128 ranks are real, under `srun --tau` in the sandbox. The others "
        "are recorded in turn through a mock probe, with samples and no "
        "budget, and each node's file is saved and packed as by its epilog. "
        f"Commands may open {MOST_FILES:,} files; how many they do is sampled "
        "every 5 ms. A format stands for `taut convert` to it.")
    section = Section(rig, taut.with_viewer_file())
    words = rig.options.cases or (QUICK_CASES if rig.options.quick
                                  else DEFAULT_CASES)
    for name in CASES:
        if any(selects(word, name) for word in words):
            section.measure(name)
    case = ["ranks, on nodes", "peers", "million calls"]
    markdown.table([*case, "raw, MB", "packed, MB", "a node's epilog: CPU, s"],
                   section.record_rows)
    markdown.table([*case, "command", "CPU, s", "peak MiB", "open files",
                    "target: MiB", "writes, MB"], section.command_rows)
    markdown.table([*case, "report.html, MB", "Chromium paints it in, s",
                    "trace.pftrace, MB", "trace processor: CPU, s",
                    "peak MiB"],
                   section.viewer_rows)
