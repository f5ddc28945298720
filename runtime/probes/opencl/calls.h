/* For a program that takes OpenCL's functions from its own dlopen handle. */
#ifndef TAUT_PROBES_OPENCL_CALLS_H
#define TAUT_PROBES_OPENCL_CALLS_H

#include <stdbool.h>

/* Whether taut_opencl_dlsym is to answer in place of dlsym. For most names it calls nothing. */
bool taut_opencl_takes(void *handle, const char *name);

void *taut_opencl_dlsym(void *handle, const char *name);

#endif
