"""Compile the benchmark's programs, each when it is first needed."""

from functools import cached_property
from pathlib import Path

from harness.mpirun import OPEN_MPI, Mpi
from harness.process import run

SOURCES = Path(__file__).resolve().parent.parent / "programs"
OPTIMISE = ["-O2", "-g"]
FLAGS = ["-std=c11", "-D_GNU_SOURCE", *OPTIMISE, "-Wall", "-Wextra"]
WORKLOAD = ["workload.c", "loops.c", "routes.c"]


class Programs:
    def __init__(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self.directory = directory
        self._workloads: dict[str, Path] = {}

    def workload(self, mpi: Mpi = OPEN_MPI, binding: str = "") -> Path:
        """With a `binding`, the loops of loops.F90 use that Fortran module."""
        name = f"workload-{binding or 'c'}-{mpi.c_compiler}"
        if name not in self._workloads:
            self._workloads[name] = (
                self._compile_with_fortran(mpi, name, binding) if binding
                else self._compile(mpi.c_compiler, name, WORKLOAD, "-ldl"))
        return self._workloads[name]

    @cached_property
    def witness(self) -> Path:
        return self._compile("mpicc", "libwitness.so", ["witness.c"],
                             "-shared", "-fPIC", "-ldl")

    @cached_property
    def preload_first(self) -> Path:
        return self._compile("cc", "preload_first", ["preload_first.c"],
                             "-static")

    @cached_property
    def stamp(self) -> Path:
        return self._compile("cc", "stamp", ["stamp.c"])

    @cached_property
    def usage(self) -> Path:
        return self._compile("cc", "usage", ["usage.c"])

    @cached_property
    def otf2_count(self) -> Path:
        otf2 = run(["pkg-config", "--cflags", "--libs", "otf2"],
                   self.directory).output.split()
        return self._compile("cc", "otf2_count", ["otf2_count.c"], *otf2)

    def _compile_with_fortran(self, mpi: Mpi, name: str, binding: str) -> Path:
        objects = [self._compile(mpi.c_compiler, f"{source}.o", [source],
                                 "-c", "-DFORTRAN_LOOPS")
                   for source in WORKLOAD]
        run([mpi.fortran_compiler, *OPTIMISE, f"-DBINDING_{binding}", "-o",
             name, SOURCES / "loops.F90", *objects, "-ldl"], self.directory)
        return self.directory / name

    def _compile(self, compiler: str, name: str, sources: list[str],
                 *flags: str) -> Path:
        paths = [SOURCES / source for source in sources]
        run([compiler, *FLAGS, "-o", name, *paths, *flags], self.directory)
        return self.directory / name
