/* launches COUNT: times that many launches of a tiny OpenCL kernel, with a wait after each hundred.
 */
#include <mpi.h>

#include "../../system/programs/gpu/device.h"
#include "now.h"

enum { BLOCK = 100 };

static void launch_block(const struct device *device, cl_kernel kernel)
{
    for (int i = 0; i < BLOCK; i++)
        launch(device->queue, kernel, NULL);
    OK(clFinish(device->queue));
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    MPI_Init(&argc, &argv);

    struct device device = open_device();
    long count = strtol(argv[1], NULL, 10);

    launch_block(&device, device.twice);
    launch(device.queue, device.add, NULL); /* builds it */
    OK(clFinish(device.queue));

    long long start = now_ns();

    for (long done = 0; done < count; done += BLOCK)
        launch_block(&device, device.add);
    printf("loop_ns %lld\n", now_ns() - start);
    MPI_Finalize();
    return 0;
}
