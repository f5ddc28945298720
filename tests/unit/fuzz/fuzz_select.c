/* The input is a select file; each of its lines is also tried as a name and as a path. */
#include <glib.h>
#include <stdint.h>

#include "runtime/record/select_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 20);
    struct taut_selection *selection = taut_selection_parse(text, &(struct taut_select_problem){0});

    for (char **line = lines; selection && *line; line++) {
        taut_selection_keeps_routine(selection, *line);
        taut_selection_keeps_file(selection, *line);
    }
    taut_selection_free(selection);
    return 0;
}
