"""MPI calls under Python functions; then rank 1 is killed inside one."""

import os
import signal

from mpi4py import MPI


def exchange() -> None:
    other = 1 - MPI.COMM_WORLD.rank
    MPI.COMM_WORLD.Sendrecv(bytearray(8), other, recvbuf=bytearray(8))


def doomed() -> None:
    if MPI.COMM_WORLD.rank == 1:
        os.kill(os.getpid(), signal.SIGKILL)
    signal.pause()


for _ in range(7):
    exchange()
MPI.COMM_WORLD.Barrier()
doomed()
