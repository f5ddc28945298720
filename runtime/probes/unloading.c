/* After dlclose, another library may come to the same addresses, so call sites are looked up anew.
 */
#include <dlfcn.h>

#include "runtime/core/modules.h"
#include "runtime/core/process.h"
#include "runtime/probes/sampling/sampler.h"
#include "runtime/probes/symbols.h"

TAUT_EXPORT int dlclose(void *handle)
{
    static int (*_Atomic real)(void *);

    if (!real)
        real = (int (*)(void *))taut_dlsym(RTLD_NEXT, "dlclose");

    taut_sampling_drain();

    int result = real(handle);

    taut_modules_forget();
    taut_sampling_drain();
    taut_process.era += TAUT_ERA_STEP;
    return result;
}
