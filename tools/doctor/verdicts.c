#include "tools/doctor/verdicts.h"

#include <jansson.h>
#include <string.h>

#include "tools/experiment/names.h"
#include "tools/read/run.h"
#include "tools/texts.h"
#include "tools/units.h"

enum { MOST_HOSTS_SHOWN = 4 };

static const char *const level_names[] = {"ok", "warning", "unchecked", "failure", NULL};

static void verdict_free(gpointer data)
{
    struct verdict *verdict = data;

    g_free(verdict->check);
    g_free(verdict->text);
    g_free(verdict->remedy);
    g_ptr_array_unref(verdict->hosts);
    g_free(verdict);
}

GPtrArray *verdicts_new(void)
{
    return g_ptr_array_new_with_free_func(verdict_free);
}

static char *clean(const char *text)
{
    return run_clean_text(text, strlen(text));
}

static gboolean are_alike(gconstpointer first, gconstpointer second)
{
    const struct verdict *a = first, *b = second;

    return a->level == b->level && g_str_equal(a->check, b->check) && g_str_equal(a->text, b->text);
}

void verdicts_add(GPtrArray *verdicts, enum level level, const char *check, const char *host,
                  const char *text, const char *remedy)
{
    struct verdict *verdict = g_new(struct verdict, 1);
    guint index = verdicts->len;

    *verdict = (struct verdict){level, clean(check), clean(text), clean(remedy),
                                g_ptr_array_new_with_free_func(g_free)};
    if (g_ptr_array_find_with_equal_func(verdicts, verdict, are_alike, &index))
        verdict_free(verdict);
    else
        g_ptr_array_add(verdicts, verdict);
    verdict = verdicts->pdata[index];
    if (!g_ptr_array_find_with_equal_func(verdict->hosts, host, g_str_equal, NULL))
        g_ptr_array_add(verdict->hosts, clean(host));
}

guint verdicts_count(const GPtrArray *verdicts, enum level level)
{
    guint count = 0;

    for (guint i = 0; i < verdicts->len; i++)
        count += ((const struct verdict *)verdicts->pdata[i])->level == level;
    return count;
}

static void print_each(const GPtrArray *verdicts, FILE *out,
                       void (*print)(const struct verdict *verdict, FILE *out))
{
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        for (guint i = 0; i < verdicts->len; i++)
            if (((const struct verdict *)verdicts->pdata[i])->level == level)
                print(verdicts->pdata[i], out);
}

static char *list_hosts(GPtrArray *hosts)
{
    GString *list = g_string_new(NULL);

    texts_sort(hosts);
    for (guint i = 0; i < MIN(hosts->len, MOST_HOSTS_SHOWN); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", (const char *)hosts->pdata[i]);
    if (hosts->len > MOST_HOSTS_SHOWN)
        g_string_append_printf(list, " and %u more", hosts->len - MOST_HOSTS_SHOWN);
    return g_string_free(list, FALSE);
}

static void print_line(const struct verdict *verdict, FILE *out)
{
    g_autofree char *hosts = list_hosts(verdict->hosts);

    fprintf(out, "%s%-9s %-9s %s [%s]\n", *verdict->remedy ? "\n" : "", level_names[verdict->level],
            verdict->check, verdict->text, hosts);
    if (*verdict->remedy)
        fprintf(out, "%19s %s\n", "remedy:", verdict->remedy);
}

static void print_totals(const GPtrArray *verdicts, FILE *out)
{
    guint failures = verdicts_count(verdicts, LEVEL_FAILURE);
    guint warnings = verdicts_count(verdicts, LEVEL_WARNING);

    fprintf(out, "\n%u failure%s, %u warning%s, %u unchecked, %u ok\n", failures,
            units_plural(failures), warnings, units_plural(warnings),
            verdicts_count(verdicts, LEVEL_UNCHECKED), verdicts_count(verdicts, LEVEL_OK));
}

void verdicts_print(const GPtrArray *verdicts, FILE *out)
{
    print_each(verdicts, out, print_line);
    print_totals(verdicts, out);
}

static void print_row(const struct verdict *verdict, FILE *out)
{
    g_autofree char *hosts = list_hosts(verdict->hosts);
    g_autofree char *row = g_markup_printf_escaped(
        "<tr><td>%s</td><td>%s</td><td>%s</td><td>%s</td><td>%s</td></tr>\n",
        level_names[verdict->level], verdict->check, hosts, verdict->text, verdict->remedy);

    fputs(row, out);
}

void verdicts_print_html(const GPtrArray *verdicts, FILE *out)
{
    fputs("<!DOCTYPE html>\n<meta charset=\"utf-8\"><title>Taut's checks</title>\n"
          "<table border=\"1\" cellpadding=\"4\">\n"
          "<tr><th>level</th><th>check</th><th>hosts</th><th>found</th><th>remedy</th></tr>\n",
          out);
    print_each(verdicts, out, print_row);
    fputs("</table>\n<p>", out);
    print_totals(verdicts, out);
    fputs("</p>\n", out);
}

static void print_objects(const struct verdict *verdict, FILE *out)
{
    for (guint i = 0; i < verdict->hosts->len; i++) {
        json_auto_t *object = json_pack("{ss ss ss ss ss}", "level", level_names[verdict->level],
                                        "check", verdict->check, "host", verdict->hosts->pdata[i],
                                        "text", verdict->text, "remedy", verdict->remedy);

        json_dumpf(object, out, JSON_PRESERVE_ORDER);
        fputc('\n', out);
        /* srun keeps the nodes' lines apart only if each is written whole. */
        fflush(out);
    }
}

void verdicts_print_json(const GPtrArray *verdicts, FILE *out)
{
    print_each(verdicts, out, print_objects);
}

bool verdicts_take_json(GPtrArray *verdicts, const char *line)
{
    json_auto_t *object = json_loads(line, 0, NULL);
    const char *name, *check, *host, *text, *remedy;

    if (json_unpack(object, "{ss ss ss ss ss}", "level", &name, "check", &check, "host", &host,
                    "text", &text, "remedy", &remedy) != 0)
        return false;

    int level = names_choose(name, level_names, "level", NULL);

    if (level >= 0)
        verdicts_add(verdicts, (enum level)level, check, host, text, remedy);
    return level >= 0;
}
