"""ring.c with mpi4py."""

from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
token = array("i", [0])
for lap in range(100):
    request = world.Irecv(token, (world.rank - 1) % world.size, 1)
    world.Send(array("i", [lap]), (world.rank + 1) % world.size, 1)
    request.Wait()
total = array("i", [world.rank + 1])
world.Allreduce(MPI.IN_PLACE, total)
world.Barrier()
if world.rank == 0:
    print("sum", total[0], "token", token[0])
