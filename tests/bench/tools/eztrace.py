"""EZTrace, from the search path."""

from collections import Counter
from pathlib import Path

from harness.process import Command
from harness.programs import Programs
from tools import otf2
from tools.tool import Tool, files_under


class EZTrace(Tool):
    name = "eztrace"
    traces = True

    def __init__(self, programs: Programs) -> None:
        self.programs = programs

    def launcher(self) -> Command:
        return ["eztrace", "-t", "openmpi"]

    def counts(self, directory: Path) -> Counter[str]:
        return otf2.count_calls(self.programs, directory)

    def trace_files(self, directory: Path) -> list[Path]:
        return [path for trace in directory.glob("*_trace")
                for path in files_under(trace)]
