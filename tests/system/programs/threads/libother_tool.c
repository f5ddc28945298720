/* An OMPT tool that only says that it was started. */
#include <stdio.h>

static int initialize(void)
{
    return puts("other tool") > 0;
}

static void finalize(void)
{
}

void *ompt_start_tool(void)
{
    static void *tool[] = {(void *)initialize, (void *)finalize, NULL};

    return tool;
}
