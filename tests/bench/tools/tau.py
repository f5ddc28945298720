"""TAU, through tau_exec, with throttling off so that every call counts."""

import re
import struct
from collections import Counter
from pathlib import Path

from harness.process import Command, Failure
from harness.programs import Programs
from tools import otf2
from tools.tool import Tool, files_under

PROFILE_ROW = re.compile(r'^"(MPI_\w+)\(\) *" (\d+) ', re.MULTILINE)
DEFINITION = re.compile(r'^(\d+) \S+ 0 "(MPI_\w+)\(\) *" EntryExit',
                        re.MULTILINE)
# Event, node, thread, parameter, time.
RECORD = struct.Struct("=iHHqQ")


class Tau(Tool):
    settings: list[str] = []

    def __init__(self, prefix: Path) -> None:
        self.prefix = prefix

    @property
    def bin(self) -> Path:
        for launcher in self.prefix.glob("*/bin/tau_exec"):
            return launcher.parent
        raise Failure(f"no ARCHITECTURE/bin/tau_exec under {self.prefix}")

    def launcher(self) -> Command:
        return ["env", "TAU_THROTTLE=0", *self.settings,
                self.bin / "tau_exec", "-T", "mpi"]


class TauProfile(Tau):
    name = "tau-profile"

    def counts(self, directory: Path) -> Counter[str]:
        counts: Counter[str] = Counter()
        for profile in directory.glob("profile.*"):
            timers = profile.read_text().partition(" aggregates\n")[0]
            for function, calls in PROFILE_ROW.findall(timers):
                counts[function] += int(calls)
        return counts


class TauOtf2(Tau):
    name = "tau-otf2"
    traces = True
    slow = True
    settings = ["TAU_TRACE=1", "TAU_TRACE_FORMAT=otf2"]

    def __init__(self, prefix: Path, programs: Programs) -> None:
        super().__init__(prefix)
        self.programs = programs

    def counts(self, directory: Path) -> Counter[str]:
        return otf2.count_calls(self.programs, directory)

    def trace_files(self, directory: Path) -> list[Path]:
        return [path for path in files_under(directory)
                if path.suffix in (".otf2", ".def", ".evt")]


class TauTrace(Tau):
    name = "tau-trace"
    traces = True
    slow = True
    settings = ["TAU_TRACE=1"]

    def counts(self, directory: Path) -> Counter[str]:
        counts: Counter[str] = Counter()
        for trace in directory.glob("tautrace.*.trc"):
            node = trace.name.split(".")[1]
            definitions = (directory / f"events.{node}.edf").read_text()
            words = memoryview(trace.read_bytes()).cast("i")
            records = Counter(words[::RECORD.size // words.itemsize])
            for event, function in DEFINITION.findall(definitions):
                # One record on entry and one on exit.
                counts[function] += records[int(event)] // 2
        return counts

    def trace_files(self, directory: Path) -> list[Path]:
        return [*directory.glob("tautrace.*.trc"),
                *directory.glob("events.*.edf")]

    def conversion(self) -> list[Command]:
        """The commands that make trace.json, for Perfetto, from the trace."""
        return [[self.bin / "tau_treemerge.pl"],
                [self.bin / "tau_trace2json", "tau.trc", "tau.edf", "-chrome",
                 "-ignoreatomic", "-o", "trace.json"]]
