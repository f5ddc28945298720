"""Taut, through `taut run`."""

import csv
import json
from collections import Counter
from pathlib import Path

from harness.mpirun import OPEN_MPI, Mpi
from harness.process import Command, Failure, run
from tools.tool import Tool, files_under

RESULTS = "results"
VIEWER_FILES = {"perfetto": "trace.pftrace", "paje": "trace.paje"}
EVERY_CALL = "rank_budget=unlimited,step_budget=unlimited"


class Taut(Tool):
    def __init__(self, prefix: Path, template: str,
                 formats: str = "none") -> None:
        self.prefix = prefix
        self.taut = prefix / "bin" / "taut"
        self.name = f"taut-{template}"
        self.traces = template != "profile"
        self.spec = template
        if self.traces:
            self.spec += f",{EVERY_CALL},formats={formats}"

    def with_viewer_file(self, viewer_format: str = "perfetto") -> "Taut":
        """The same, but finishing writes a viewer file too."""
        return Taut(self.prefix, "default", viewer_format)

    def job(self, ranks: int, program: Command, before: Command = (),
            mpi: Mpi = OPEN_MPI) -> Command:
        return [self.taut, "run", "--no-finish", "-e", self.spec, "-o",
                RESULTS, "--", *super().job(ranks, program, before, mpi)]

    def finish_command(self) -> Command:
        return [self.taut, "finish", RESULTS]

    def finish(self, directory: Path) -> float:
        return run(self.finish_command(), directory).seconds

    def counts(self, directory: Path) -> Counter[str]:
        report = run([self.taut, "report", "--csv", RESULTS], directory)
        counts: Counter[str] = Counter()
        for row in csv.DictReader(report.output.splitlines()):
            if row["region"].startswith("MPI_"):
                counts[row["region"]] += int(row["calls"])
        if self.traces:
            summary = (directory / RESULTS / "summary.json").read_text()
            traced = json.loads(summary)["trace"]["calls"]
            if traced != sum(counts.values()):
                raise Failure(f"the trace holds {traced:,} of the profile's "
                              f"{sum(counts.values()):,} calls")
        return counts

    def trace_files(self, directory: Path) -> list[Path]:
        return files_under(directory / RESULTS / "record")
