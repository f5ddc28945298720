"""What the benchmark needs from a measuring tool."""

from collections import Counter
from pathlib import Path

from harness.mpirun import OPEN_MPI, Mpi
from harness.process import Command


class Tool:
    """One tool in one mode; this base class runs the program bare.

    A job runs in an empty directory, and the tool leaves its output there.
    """

    name = "bare"
    traces = False
    # Costs about a microsecond a call, so it gets shorter runs.
    slow = False

    def launcher(self) -> Command:
        """What precedes the program on each rank."""
        return []

    def job(self, ranks: int, program: Command, before: Command = (),
            mpi: Mpi = OPEN_MPI) -> Command:
        """The whole command; `before` precedes the launcher on each rank."""
        return [*mpi.mpirun(ranks), *before, *self.launcher(), *program]

    def finish(self, directory: Path) -> float:
        """Do what the tool does after a job, and return its seconds."""
        return 0

    def counts(self, directory: Path) -> Counter[str]:
        """Calls to each function over all ranks, from the finished output."""
        raise NotImplementedError

    def trace_files(self, directory: Path) -> list[Path]:
        """The files that hold a finished trace."""
        raise NotImplementedError


def files_under(directory: Path) -> list[Path]:
    return [path for path in directory.rglob("*") if path.is_file()]
