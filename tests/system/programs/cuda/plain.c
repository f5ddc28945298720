/* A program with the stand-in's driver but not its CUPTI, which tells what it sees of a tool. */
#include <cuda_runtime_api.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nccl.h"

static int is_cupti(struct dl_phdr_info *object, size_t size, void *unused)
{
    return strstr(object->dlpi_name, "libcupti") != NULL;
}

int main(void)
{
    int result = cudaDeviceSynchronize();

    result += ncclAllReduce(NULL, NULL, 1, ncclFloat, ncclSum, &result, NULL);
    printf("result %d, %s, %s\n", result, getenv("CUDA_INJECTION64_PATH") ?: "no variable",
           dl_iterate_phdr(is_cupti, NULL) ? "CUPTI" : "no CUPTI");
    return 0;
}
