#include "tools/read/troubles.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/record/trouble.h"
#include "tools/read/run.h"
#include "tools/texts.h"

enum { MAX_NAMED_NODES = 8 };

struct cause {
    enum taut_trouble kind;
    int number;
    GPtrArray *nodes;
};

static GPtrArray *nodes_of(GArray *causes, enum taut_trouble kind, int number)
{
    /* A process's limit on file size is one cause, wherever it strikes. */
    if (number == EFBIG)
        kind = TAUT_TROUBLE_RECORD;
    for (guint i = 0; i < causes->len; i++) {
        const struct cause *cause = &g_array_index(causes, struct cause, i);

        if (cause->kind == kind && cause->number == number)
            return cause->nodes;
    }

    struct cause cause = {kind, number, g_ptr_array_new_with_free_func(g_free)};

    g_array_append_val(causes, cause);
    return cause.nodes;
}

static void take_name(GArray *causes, const char *name)
{
    if (!g_str_has_suffix(name, TAUT_TROUBLE_SUFFIX))
        return;

    g_autofree char *clean = run_clean_text(name, strlen(name));
    g_auto(GStrv) fields = g_regex_split_simple("\\.([01])\\.(\\d{1,4})\\.\\w+$", clean, 0, 0);

    if (g_strv_length(fields) < 3)
        return;

    GPtrArray *nodes = nodes_of(causes, *fields[1] - '0', (int)strtol(fields[2], NULL, 10));

    if (!g_ptr_array_find_with_equal_func(nodes, fields[0], g_str_equal, NULL))
        g_ptr_array_add(nodes, g_strdup(fields[0]));
}

static int by_cause(gconstpointer a, gconstpointer b)
{
    const struct cause *one = a, *other = b;

    return one->kind != other->kind ? (int)one->kind - (int)other->kind
                                    : one->number - other->number;
}

static char *describe(const struct cause *cause)
{
    GString *text = g_string_new("data is missing: ");

    texts_sort(cause->nodes);
    for (guint i = 0; i < MIN(cause->nodes->len, MAX_NAMED_NODES); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (const char *)cause->nodes->pdata[i]);
    if (cause->nodes->len > MAX_NAMED_NODES)
        g_string_append_printf(text, " and %u more nodes", cause->nodes->len - MAX_NAMED_NODES);
    if (cause->number == EFBIG)
        g_string_append(text, " could not write Taut's files: File too large (see ulimit -f)");
    else
        g_string_append_printf(text, " could not write to %s: %s",
                               cause->kind == TAUT_TROUBLE_LIVE ? "node-local storage"
                                                                : "the results directory",
                               g_strerror(cause->number));
    return g_string_free(text, FALSE);
}

void troubles_describe(const char *dir, GPtrArray *sentences)
{
    g_autofree char *record = g_build_filename(dir, "record", NULL);
    g_autoptr(GDir) listing = g_dir_open(record, 0, NULL);
    g_autoptr(GArray) causes = g_array_new(FALSE, FALSE, sizeof(struct cause));

    for (const char *name; listing && (name = g_dir_read_name(listing));)
        take_name(causes, name);
    g_array_sort(causes, by_cause);
    for (guint i = 0; i < causes->len; i++) {
        const struct cause *cause = &g_array_index(causes, struct cause, i);

        g_ptr_array_add(sentences, describe(cause));
        g_ptr_array_unref(cause->nodes);
    }
}
