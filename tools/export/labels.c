#include "tools/export/labels.h"

#include <string.h>

const char *const export_form_suffixes[] = {
    [CALL_WHOLE] = "",
    [CALL_POLLING] = " (polling)",
    [CALL_UNFINISHED] = " (unfinished)",
    [CALL_CONTINUED] = " (continued)",
};

char *export_label_name(const struct run *run, guint label)
{
    return g_strconcat(export_label_region(run, label)->name,
                       export_form_suffixes[label % CALL_FORM_COUNT], NULL);
}

char *export_counter_name(const struct counter *counter)
{
    return *counter->unit ? g_strdup_printf("%s (%s)", counter->name, counter->unit)
                          : g_strdup(counter->name);
}

char *export_not_as_page(char *text)
{
    int blanks = (int)strspn(text, " "); /* which some viewers take away */

    if (g_ascii_strncasecmp(text + blanks, "<html>", strlen("<html>")) != 0)
        return text;

    char *plain = g_strdup_printf("%.*s %s", blanks + 1, text, text + blanks + 1);

    g_free(text);
    return plain;
}

guint32 *export_number_lines(const struct run *run)
{
    guint32 *numbers = g_new(guint32, run->lines->len), first = 0, next = 0;
    const struct process *previous = NULL;

    for (guint i = 0; i < run->lines->len; i++) {
        const struct thread *thread = run->lines->pdata[i];

        if (previous && previous != thread->process)
            first = next = previous->rank == thread->process->rank ? next : 0;
        numbers[i] = MAX(next, first + thread->number);
        next = numbers[i] + 1;
        previous = thread->process;
    }
    return numbers;
}

/* Lighter or darker, so that those of a group that programs use together differ most. */
static guint32 shade(guint32 colour, const char *name)
{
    static const char *const usual[][5] = {
        {"MPI_Send", "MPI_Waitall", "MPI_Allreduce", "MPI_Put", "MPI_File_write_all"},
        {"MPI_Recv", "MPI_Wait", "MPI_Barrier", "MPI_Get", "MPI_File_read_all"},
        {"MPI_Isend", "MPI_Test", "MPI_Bcast", "MPI_Win_fence", "MPI_File_open"},
        {"MPI_Irecv", "MPI_Waitany", "MPI_Reduce", "MPI_Accumulate", "MPI_File_close"},
        {"MPI_Sendrecv", "MPI_Testall", "MPI_Alltoall", "MPI_Win_flush", "MPI_File_write_at"},
    };
    /* Towards white, or if negative black, in percent: for each row above, then for all others. */
    static const int steps[] = {0, -40, 36, 72, -64, -52, -20, 18, 54};
    gsize rows = G_N_ELEMENTS(usual);
    int step = steps[rows + g_str_hash(name) % (G_N_ELEMENTS(steps) - rows)];
    guint32 shaded = 0;

    for (gsize row = 0; row < rows; row++)
        for (gsize i = 0; i < G_N_ELEMENTS(*usual); i++)
            if (strcmp(name, usual[row][i]) == 0)
                step = steps[row];
    for (int shift = 0; shift < 24; shift += 8) {
        int part = (int)(colour >> shift & 0xff);

        shaded |= (guint32)(part + (step > 0 ? 0xff - part : part) * step / 100) << shift;
    }
    return shaded;
}

/* Okabe and Ito's palette, and lighter shades of it for the program's own regions. */
guint32 export_colour(const struct region *region)
{
    static const struct {
        const char *group;
        guint32 colour;
    } fixed[] = {
        {"mpi-point-to-point", 0x0072b2},
        {"mpi-completion", 0xd55e00},
        {"mpi-collective", 0xe69f00},
        {"mpi-one-sided", 0xcc79a7},
        {"mpi-io", 0x009e73},
        {"io", 0x009e73},
        {"thread-wait", 0xf0e442},
        {"taut", 0x999999},
        {"application", 0xdddddd},
    };
    static const guint32 light[] = {0x77aadd, 0xee8866, 0xeedd88, 0xffaabb,
                                    0x99ddff, 0x44bb99, 0xbbcc33, 0xaaaa00};

    for (gsize i = 0; i < G_N_ELEMENTS(fixed); i++)
        if (strcmp(region->group, fixed[i].group) == 0)
            return g_str_has_prefix(region->group, "mpi-") ? shade(fixed[i].colour, region->name)
                                                           : fixed[i].colour;
    return g_str_has_prefix(region->group, "mpi-")
               ? shade(0x56b4e9, region->name)
               : light[g_str_hash(region->name) % G_N_ELEMENTS(light)];
}
