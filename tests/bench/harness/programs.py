"""Compile the benchmark's C programs, each when it is first needed."""

from functools import cached_property
from pathlib import Path

from harness.process import run

SOURCES = Path(__file__).resolve().parent.parent / "programs"
FLAGS = ["-std=c11", "-D_GNU_SOURCE", "-O2", "-g", "-Wall", "-Wextra"]


class Programs:
    def __init__(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self.directory = directory

    @cached_property
    def workload(self) -> Path:
        return self._compile("mpicc", "workload",
                             ["workload.c", "loops.c", "routes.c"], "-ldl")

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

    def _compile(self, compiler: str, name: str, sources: list[str],
                 *flags: str) -> Path:
        paths = [SOURCES / source for source in sources]
        run([compiler, *FLAGS, "-o", name, *paths, *flags], self.directory)
        return self.directory / name
