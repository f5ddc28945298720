"""Score-P, preloaded so that it measures the same binaries as the others."""

from collections import Counter
from functools import cached_property
from pathlib import Path

from harness.process import Command, run
from harness.programs import Programs
from tools import cube, otf2
from tools.tool import Tool, files_under

RESULTS = "scorep"


class ScoreP(Tool):
    def __init__(self, prefix: Path, programs: Programs) -> None:
        self.prefix = prefix
        self.programs = programs

    @cached_property
    def libraries(self) -> str:
        """The script goes by its options, so any MPI program will do."""
        script = self.prefix / "bin" / "scorep-preload-init"
        command: Command = [script, "--value-only", "--mpp=mpi",
                            self.programs.workload()]
        return run(command, self.programs.directory).output.split()[-1]

    def launcher(self) -> Command:
        return ["env", f"LD_PRELOAD={self.libraries}",
                f"SCOREP_EXPERIMENT_DIRECTORY={RESULTS}",
                f"SCOREP_ENABLE_TRACING={int(self.traces)}",
                f"SCOREP_ENABLE_PROFILING={int(not self.traces)}"]


class ScorePProfile(ScoreP):
    name = "scorep-profile"

    def counts(self, directory: Path) -> Counter[str]:
        return cube.count_calls(directory / RESULTS / "profile.cubex")


class ScorePTrace(ScoreP):
    name = "scorep-trace"
    traces = True

    def counts(self, directory: Path) -> Counter[str]:
        return otf2.count_calls(self.programs, directory)

    def trace_files(self, directory: Path) -> list[Path]:
        return files_under(directory / RESULTS)
