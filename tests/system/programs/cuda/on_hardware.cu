/* Known work for a real GPU; docs/cuda.md has the steps, and what the results must show. */
#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                                                                \
    do {                                                                                           \
        if (cudaError_t error = (call)) {                                                          \
            printf("%s: %s\n", #call, cudaGetErrorString(error));                                  \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

enum { COUNT = 1 << 18, LAUNCHES = 100, GRAPH_LAUNCHES = 10 };

template <typename T> __global__ void add(T *values, T amount)
{
    values[blockIdx.x * blockDim.x + threadIdx.x] += amount;
}

int main()
{
    static int host[COUNT];
    int *values;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t instance;

    CHECK(cudaMalloc(&values, sizeof host));
    CHECK(cudaMemset(values, 0, sizeof host));
    CHECK(cudaMemcpy(values, host, sizeof host, cudaMemcpyHostToDevice));
    for (int i = 0; i < LAUNCHES; i++)
        add<<<COUNT / 256, 256>>>(values, 1);

    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    add<<<COUNT / 256, 256, 0, stream>>>((unsigned *)values, 1u);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&instance, graph, 0));
    for (int i = 0; i < GRAPH_LAUNCHES; i++)
        CHECK(cudaGraphLaunch(instance, stream));
    CHECK(cudaDeviceSynchronize());

    CHECK(cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost));
    printf("%d\n", host[COUNT - 1]);
    return host[COUNT - 1] != LAUNCHES + GRAPH_LAUNCHES;
}
