#include "tools/commands/command.h"

#include <stdio.h>

bool command_is_help(const char *word)
{
    return g_strcmp0(word, "--help") == 0 || g_strcmp0(word, "-h") == 0;
}

void command_tell(const GPtrArray *lines)
{
    for (guint i = 0; i < lines->len; i++)
        fprintf(stderr, "taut: %s\n", (const char *)lines->pdata[i]);
}
