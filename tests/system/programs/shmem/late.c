/* On three PEs: one comes late to a barrier of all, to one of two, and to its own broadcast. */
#include <shmem.h>
#include <unistd.h>

static long box[4], pair_sync[SHMEM_BARRIER_SYNC_SIZE], broadcast_sync[SHMEM_BCAST_SYNC_SIZE];

static void delay(int pe)
{
    if (shmem_my_pe() == pe)
        usleep(300000);
}

int main(void)
{
    for (int i = 0; i < SHMEM_BARRIER_SYNC_SIZE; i++)
        pair_sync[i] = SHMEM_SYNC_VALUE;
    for (int i = 0; i < SHMEM_BCAST_SYNC_SIZE; i++)
        broadcast_sync[i] = SHMEM_SYNC_VALUE;
    shmem_init();
    shmem_free(shmem_malloc(8));
    delay(2);
    shmem_barrier_all();
    delay(2);
    if (shmem_my_pe() != 1)
        shmem_barrier(0, 1, 2, pair_sync);
    shmem_sync_all();
    delay(2);
    shmem_broadcast64(box, box, 4, 2, 0, 0, 3, broadcast_sync);
    shmem_finalize();
    return 0;
}
