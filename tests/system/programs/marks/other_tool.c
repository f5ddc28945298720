/* A tool that the user has chosen, for Kokkos, PerfStubs or instrumented functions. */
#include <stdio.h>

void kokkosp_push_profile_region(const char *name)
{
    printf("other tool: %s\n", name);
}

void ps_tool_initialize(void)
{
}

void ps_tool_start_string(const char *name)
{
    printf("other tool: %s\n", name);
}

void __cyg_profile_func_enter(void *function, void *call_site)
{
    static int calls;

    (void)function, (void)call_site;
    if (++calls == 1000)
        puts("other tool: 1000 calls");
}
