"""Open MPI's command line for a job that stays on this machine."""

import os

from harness.process import Command

PARAMETERS = {
    "plm": "isolated",
    "oob_tcp_if_include": "lo",
    "pml": "ob1",
    "btl": "self,vader",
    "osc": "sm",
}


def mpirun(ranks: int) -> Command:
    """Give each rank a core, or share them politely if there are too few."""
    command = ["mpirun", "--allow-run-as-root", "-np", str(ranks)]
    for name, value in PARAMETERS.items():
        command += ["--mca", name, value]
    if ranks <= len(os.sched_getaffinity(0)):
        return command + ["--oversubscribe", "--bind-to",
                          "core:overload-allowed"]
    return command + ["--oversubscribe", "--bind-to", "none",
                      "--mca", "mpi_yield_when_idle", "1"]
