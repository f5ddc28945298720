/* Finds and calls its tool as PerfStubs does. */
#include <dlfcn.h>
#include <stdio.h>

#define TOOL(result, name, ...) ((result(*)(__VA_ARGS__))dlsym(RTLD_DEFAULT, "ps_tool_" #name))

int main(void)
{
    if (!TOOL(void, initialize, void))
        return 0;
    puts("Found ps_tool_initialize(), registering tool");
    TOOL(void, initialize, void)();

    void *timer = TOOL(void *, timer_create, const char *)("write [{io.c} {7}]");

    TOOL(void, start_string, const char *)("open");
    for (int i = 0; i < 2; i++) {
        TOOL(void, timer_start, void *)(timer);
        TOOL(void, timer_stop, void *)(timer);
    }
    TOOL(void, stop_current, void)();
    return 0;
}
