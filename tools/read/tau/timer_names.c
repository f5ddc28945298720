#include "tools/read/tau/timer_names.h"

#include <string.h>

#include "generated/mpi_functions.h"
#include "tools/read/import.h"

#define COLLECTIVE_SYNC "MPI Collective Sync"

static const struct {
    const char *own, *tau;
} group_words[] = {
    {"application", "TAU_UTILITY"},
    {"function", "TAU_DEFAULT"},
    {"user", "TAU_USER"},
    {"phase", "TAU_PHASE"},
    {"io", "TAU_IO"},
    {"python", "TAU_PYTHON"},
    {"sample", "TAU_SAMPLE"},
};

static bool cut_suffix(char *text, const char *suffix)
{
    if (!g_str_has_suffix(text, suffix))
        return false;
    text[strlen(text) - strlen(suffix)] = '\0';
    g_strchomp(text);
    return true;
}

/*
 * Cuts a closing " [{file} {line...}]" off `name`. Returns the file, which lies in the same memory,
 * or "" if there is none.
 */
static const char *cut_place(char *name, int *line)
{
    char *start = g_str_has_suffix(name, "}]") ? g_strrstr(name, " [{") : NULL;
    char *end = start ? g_strrstr(start, "} {") : NULL;

    *line = 0;
    if (!end || !g_ascii_isdigit(end[3]))
        return "";
    *line = (int)MIN(g_ascii_strtoull(end + 3, NULL, 10), G_MAXINT);
    *start = *end = '\0';
    g_strchomp(name);
    return start + 3;
}

static bool has_group(const char *groups, const char *wanted)
{
    g_auto(GStrv) words = g_strsplit_set(groups, "| ", -1);

    return g_strv_contains((const char *const *)words, wanted);
}

/* NULL if the probe measures no such function. */
static const char *mpi_group(const char *function)
{
    const char *name = NULL;

    if (!g_str_has_prefix(function, "MPI_"))
        return NULL;
    for (const char *group = TAUT_MPI_REGION_NAMES; *group; group = name + strlen(name) + 1) {
        name = group + strlen(group) + 1;
        if (strcmp(name, function) == 0)
            return group;
    }
    return NULL;
}

/* The group of a call of MPI or of POSIX I/O, whose name then loses its "()"; else NULL. */
static const char *library_group(char *name, const char *groups)
{
    g_autofree char *function = g_strdup(name);

    if (strcmp(name, COLLECTIVE_SYNC) == 0)
        return "mpi-collective";
    if (!cut_suffix(function, "()"))
        return NULL;

    const char *group = mpi_group(function);

    if (!group && has_group(groups, "MPI"))
        group = "mpi-other";
    if (!group && has_group(groups, "TAU_IO"))
        group = "io";
    if (group)
        name[strlen(function)] = '\0';
    return group;
}

guint32 tau_timer_region(struct run *run, const char *name, const char *groups)
{
    g_autofree char *text = g_strstrip(g_strdup(name)), *kept = g_strstrip(g_strdup(groups));
    int line;

    if (strcmp(text, TAU_APPLICATION) == 0)
        return REGION_APPLICATION;
    if (cut_suffix(text, TAU_THROTTLED))
        run_note(run, TAU_THROTTLED_NOTE);

    const char *file = cut_place(text, &line);

    /* A function is one region, wherever in it the samples fall. */
    if (g_str_has_prefix(text, TAU_SAMPLE))
        return import_region(run, "sample", text + strlen(TAU_SAMPLE), "", 0);

    const char *group = library_group(text, kept);

    if (!group)
        group = has_group(kept, "TAU_PHASE") ? "phase" : *kept ? kept : "TAU_DEFAULT";
    return import_region(run, group, text, file, line);
}

char *tau_timer_name(const struct region *region)
{
    bool is_call = region->role == REGION_IO || g_str_has_prefix(region->group, "mpi-");

    if (region->role == REGION_APPLICATION)
        return g_strdup(TAU_APPLICATION);
    if (region->role == REGION_SAMPLE)
        return g_strconcat(TAU_SAMPLE, region->name, NULL);
    if (is_call)
        return g_strconcat(region->name, strcmp(region->name, COLLECTIVE_SYNC) ? "()" : "", "  ",
                           NULL);
    if (*region->file)
        return g_strdup_printf("%s [{%s} {%d,0}]", region->name, region->file, region->line);
    return g_strdup(region->name);
}

const char *tau_timer_groups(const struct region *region)
{
    if (g_str_has_prefix(region->group, "mpi-"))
        return "MPI";
    for (gsize i = 0; i < G_N_ELEMENTS(group_words); i++)
        if (strcmp(region->group, group_words[i].own) == 0)
            return group_words[i].tau;
    return region->group;
}
