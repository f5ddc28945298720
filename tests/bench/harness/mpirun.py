"""Each MPI's commands, for a job that stays on this machine."""

import os
from typing import Callable, NamedTuple

from harness.process import Command

PARAMETERS = {
    "plm": "isolated",
    "oob_tcp_if_include": "lo",
    "pml": "ob1",
    "btl": "self,vader",
    "osc": "sm",
}


class Mpi(NamedTuple):
    name: str
    c_compiler: str
    fortran_compiler: str
    launcher: str
    options: Callable[[int], Command]
    environment: Command = ()

    def mpirun(self, ranks: int) -> Command:
        setting = ["env", *self.environment] if self.environment else []
        return [*setting, self.launcher, "-np", str(ranks),
                *self.options(ranks)]


def _open_mpi_options(ranks: int) -> Command:
    """Give each rank a core, or share them politely if there are too few."""
    command = ["--allow-run-as-root"]
    for name, value in PARAMETERS.items():
        command += ["--mca", name, value]
    if ranks <= len(os.sched_getaffinity(0)):
        return command + ["--oversubscribe", "--bind-to",
                          "core:overload-allowed"]
    return command + ["--oversubscribe", "--bind-to", "none",
                      "--mca", "mpi_yield_when_idle", "1"]


def _mpich_options(_ranks: int) -> Command:
    return ["-launcher", "fork", "-hosts", "127.0.0.1",
            "-localhost", "127.0.0.1", "-bind-to", "core"]


OPEN_MPI = Mpi("Open MPI", "mpicc", "mpif90", "mpirun", _open_mpi_options)
MPICH = Mpi("MPICH", "mpicc.mpich", "mpif90.mpich", "mpirun.mpich",
            _mpich_options, ("UCX_TLS=self,posix,sysv",))
