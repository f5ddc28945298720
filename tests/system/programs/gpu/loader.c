/* Finds no NCCL, and no OpenCL until it opens the library itself; then fills 64 bytes. */
#include <dlfcn.h>

#include "device.h"

#pragma weak clFinish
__attribute__((weak)) int ncclAllReduce(void);
#define LOADED(name) ((__typeof__(&(name)))dlsym(library, #name))

int main(void)
{
    cl_platform_id platform;
    cl_device_id id;

    CHECK(!clFinish && !ncclAllReduce && !dlsym(RTLD_DEFAULT, "clFinish"));
    CHECK(!dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD));

    void *library = dlopen("libOpenCL.so.1", RTLD_LAZY);

    OK(LOADED(clGetPlatformIDs)(1, &platform, NULL));
    OK(LOADED(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &id, NULL));

    cl_context context = LOADED(clCreateContext)(NULL, 1, &id, NULL, NULL, NULL);
    cl_command_queue queue = LOADED(clCreateCommandQueue)(context, id, 0, NULL);
    cl_mem buffer = LOADED(clCreateBuffer)(context, 0, BYTES, NULL, NULL);

    OK(LOADED(clEnqueueFillBuffer)(queue, buffer, "", 1, 0, 64, 0, NULL, NULL));
    OK(LOADED(clFinish)(queue));
    CHECK(!dlerror());
    return dlclose(library);
}
