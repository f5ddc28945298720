#include "runtime/probes/opencl/driver.h"

#include <dlfcn.h>

#include "runtime/probes/symbols.h"

struct taut_opencl_driver taut_opencl_driver;

static void *find(void *library, const char *name, bool *has_all)
{
    void *function = (library ? taut_dlsym(library, name) : NULL) ?: taut_symbol_elsewhere(name);

    *has_all &= function != NULL;
    return function;
}

bool taut_opencl_driver_find(const void *function)
{
    static _Atomic bool is_found;

    if (is_found)
        return true;

    void *library = taut_library_of(function);
    bool has_all = true;
    struct taut_opencl_driver found = {
        .device_info = find(library, "clGetDeviceInfo", &has_all),
        .event_info = find(library, "clGetEventInfo", &has_all),
        .event_times = find(library, "clGetEventProfilingInfo", &has_all),
        .image_info = find(library, "clGetImageInfo", &has_all),
        .kernel_info = find(library, "clGetKernelInfo", &has_all),
        .retain_event = find(library, "clRetainEvent", &has_all),
        .release_event = find(library, "clReleaseEvent", &has_all),
    };

    dlerror();
    if (has_all) {
        taut_opencl_driver = found;
        is_found = true;
    }
    return has_all;
}

word taut_opencl_call(void *function, const word a[MAX_WORDS])
{
    word (*call)(word, word, word, word, word, word, word, word, word, word, word, word, word,
                 word) = function;

    return call(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12],
                a[13]);
}
