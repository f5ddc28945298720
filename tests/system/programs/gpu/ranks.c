/* Rank R writes, runs `add` 3 + R times and `twice` once, copies, fills on a second queue, reads.
 */
#include <mpi.h>

#include "device.h"

int main(int argc, char **argv)
{
    int rank, numbers[BYTES / sizeof(int)] = {1};

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    struct device device = open_device();
    cl_command_queue other = clCreateCommandQueue(device.context, device.id, 0, NULL);
    cl_mem spare = clCreateBuffer(device.context, 0, BYTES, NULL, NULL);

    OK(clEnqueueWriteBuffer(device.queue, device.buffer, CL_FALSE, 0, BYTES, numbers, 0, NULL,
                            NULL));
    for (int i = 0; i < 3 + rank; i++)
        launch(device.queue, device.add, NULL);
    launch(device.queue, device.twice, NULL);
    OK(clEnqueueCopyBuffer(device.queue, device.buffer, spare, 0, 0, 512, 0, NULL, NULL));
    OK(clEnqueueReadBuffer(device.queue, spare, CL_TRUE, 0, 100, numbers, 0, NULL, NULL));
    OK(clEnqueueFillBuffer(other, spare, &rank, sizeof rank, 0, 256, 0, NULL, NULL));
    OK(clFinish(other));
    CHECK(numbers[0] == 2 * (4 + rank));
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
