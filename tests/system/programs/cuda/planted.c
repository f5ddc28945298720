/* Known work for the stand-in: planted SCENE, where each scene is a function below. */
#include <cuda_runtime_api.h>
#include <mpi.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "nccl.h"
#include "stand_in.h"

/* void scale<float>(float*, int), and (anonymous namespace)::step(void (*)(int)) */
#define SCALE "_Z5scaleIfEvPT_i"
#define STEP "_ZN12_GLOBAL__N_14stepEPFviE"

/* void wide<Outer<a...a> >(), whose innermost argument is too long to keep */
#define A50 "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
#define WIDE "_Z4wideI5OuterI250" A50 A50 A50 A50 A50 "EEvv"

static void launch(const char *symbol, int times, unsigned microseconds, cudaStream_t stream)
{
    while (times-- > 0) {
        cudaLaunchKernel(symbol, (dim3){microseconds, 1, 1}, (dim3){1, 1, 1}, NULL, 0, stream);
        cudaGetLastError();
    }
}

static void *launch_steps(void *stream)
{
    launch(STEP, 200, 10, stream);
    return NULL;
}

static void use_nccl(cudaStream_t stream)
{
    void *comm = &comm;

    for (int i = 0; i < 3; i++)
        ncclAllReduce(NULL, NULL, 500, ncclBfloat16, ncclSum, comm, stream);
    if (ncclAllReduce(NULL, NULL, 500, ncclFloat, ncclSum, NULL, stream) != ncclInvalidArgument)
        abort();
    ncclReduce(NULL, NULL, 7, ncclFloat, ncclSum, 0, comm, stream);
    ncclSend(NULL, 10, ncclDouble, 1, comm, stream);
    ncclRecv(NULL, 30, ncclFloat, 1, comm, stream);
    ncclGroupEnd();
}

static void ranks(void)
{
    const char *graph[] = {"left", "right", NULL};
    cudaStream_t shared, graphs, collectives;
    pthread_t thread;
    int rank;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    cudaStreamCreate(&shared);
    cudaStreamCreate(&graphs);
    cudaStreamCreate(&collectives);
    cudaMemset(NULL, 0, 512);
    for (int i = 0; i < 3; i++) {
        cudaMemcpy(NULL, NULL, 4096 * (size_t)(rank + 1), cudaMemcpyHostToDevice);
        launch(SCALE, 1, 2000, NULL);
        cudaMemcpy(NULL, NULL, 100, cudaMemcpyDeviceToHost);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    cudaMemcpy(NULL, NULL, 5000000000, cudaMemcpyDeviceToDevice);
    cudaMemcpyPeer(NULL, 1, NULL, 0, 64);
    stand_in_launch("f", 10, NULL);
    launch(WIDE, 1, 10, NULL);

    pthread_create(&thread, NULL, launch_steps, shared);
    launch_steps(shared);
    pthread_join(thread, NULL);
    cudaGraphLaunch((cudaGraphExec_t)graph, graphs);
    cudaGraphLaunch((cudaGraphExec_t)graph, graphs);
    use_nccl(collectives);
    cudaDeviceSynchronize();
    MPI_Finalize();
}

/* The GPU is never idle, and the wait never ends. */
static void hang(void)
{
    launch("before", 400, 100, NULL);
    launch("endless", 1, 1000000000, NULL);
    cudaDeviceSynchronize();
}

static void work(void)
{
    launch("work", 20, 100, NULL);
    cudaDeviceSynchronize();
}

static void poll_and_reset(void)
{
    long polls = 1;

    launch("work", 1, 20000, NULL);
    while (cudaStreamQuery(NULL) == cudaErrorNotReady)
        polls++;
    cudaDeviceReset();
    printf("%ld\n", polls);
}

static void leave_unfinished(void)
{
    work();
    launch("endless", 2, 1000000000, NULL);
}

static void fork_and_quit(void)
{
    int status;

    work();
    if (fork() == 0)
        exit(0);
    wait(&status);
    work();
    _exit(status ? 1 : 0);
}

static size_t own_kernels;

static void lend(uint8_t **buffer, size_t *size, size_t *max_records)
{
    *buffer = malloc(*size = 1 << 16);
    *max_records = 0;
}

static void take(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t used)
{
    for (CUpti_Activity *record = NULL; !cuptiActivityGetNextRecord(buffer, used, &record);)
        own_kernels++;
}

static void ignore(void *data, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *call)
{
    abort();
}

/* As PyTorch's profiler does it. */
static void profile_itself(void)
{
    CUpti_SubscriberHandle subscriber;

    if (cuptiSubscribe(&subscriber, ignore, NULL) || cuptiActivityRegisterCallbacks(lend, take) ||
        cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL))
        abort();
    cudaMemset(NULL, 0, 1);
    launch("its own", 5, 100, NULL);
    cudaDeviceSynchronize();
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    printf("%zu\n", own_kernels);
}

static void *wait_and_reduce(void *has_begun)
{
    launch("long", 1, 300000, NULL);
    sem_post(has_begun);
    cudaDeviceSynchronize();
    ncclReduce(NULL, NULL, 1, ncclFloat, ncclSum, 0, has_begun, NULL);
    return NULL;
}

static void take_over_in_a_call(void)
{
    CUpti_SubscriberHandle subscriber;
    pthread_t thread;
    sem_t has_begun;

    sem_init(&has_begun, 0, 0);
    pthread_create(&thread, NULL, wait_and_reduce, &has_begun);
    sem_wait(&has_begun);
    usleep(20000);
    if (cuptiSubscribe(&subscriber, ignore, NULL))
        abort();
    pthread_join(thread, NULL);
}

static void flood(void)
{
    launch(SCALE, 300000, 0, NULL);
    cudaDeviceSynchronize();
}

#define SCENE(name)                                                                                \
    if (strcmp(*argv, #name) == 0)                                                                 \
    name()

int main(int argc, char **argv)
{
    while (*++argv) {
        SCENE(ranks);
        SCENE(hang);
        SCENE(work);
        SCENE(poll_and_reset);
        SCENE(leave_unfinished);
        SCENE(fork_and_quit);
        SCENE(profile_itself);
        SCENE(take_over_in_a_call);
        SCENE(flood);
    }
    return 0;
}
