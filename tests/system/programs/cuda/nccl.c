/* A stand-in for NCCL. Sends and receives are launched as their group ends. */
#include "nccl.h"

#include "stand_in.h"

static void *group_stream;
static int grouped;

int ncclAllReduce(const void *from, void *to, size_t count, int type, int operation, void *comm,
                  void *stream)
{
    if (!comm)
        return ncclInvalidArgument;
    stand_in_launch("_Z40ncclDevKernel_AllReduce_Sum_bf16_RING_LLP11ncclDevCommmP8ncclWork", 50,
                    stream);
    return ncclSuccess;
}

int ncclReduce(const void *from, void *to, size_t count, int type, int operation, int root,
               void *comm, void *stream)
{
    stand_in_launch("nccl_reduce", 50, stream);
    return ncclSuccess;
}

int ncclSend(const void *from, size_t count, int type, int peer, void *comm, void *stream)
{
    group_stream = stream;
    grouped++;
    return ncclSuccess;
}

int ncclRecv(void *to, size_t count, int type, int peer, void *comm, void *stream)
{
    group_stream = stream;
    grouped++;
    return ncclSuccess;
}

int ncclGroupEnd(void)
{
    for (; grouped > 0; grouped--)
        stand_in_launch("nccl_send_receive", 50, group_stream);
    return ncclSuccess;
}
