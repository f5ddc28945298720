#include "tools/compare/cells.h"

#include <math.h>

#include "tools/report/csv.h"

struct short_text cell_change(gint64 before, gint64 after)
{
    struct short_text cell = {"0"};

    if (after != before)
        snprintf(cell.text, sizeof cell.text, "%c%.30s", after > before ? '+' : '-',
                 units_time(ABS(after - before)).text);
    return cell;
}

struct short_text cell_growth(gint64 before, gint64 after)
{
    struct short_text cell = {""};

    if (before > 0)
        snprintf(cell.text, sizeof cell.text, "%+.1f%%",
                 100 * (double)(after - before) / (double)before);
    return cell;
}

struct short_text cell_percent(double fraction)
{
    struct short_text cell = {""};

    if (isfinite(fraction))
        snprintf(cell.text, sizeof cell.text, "%.0f%%", 100 * fraction);
    return cell;
}

json_t *cell_list(const GPtrArray *texts)
{
    json_t *list = json_array();

    for (guint i = 0; i < texts->len; i++)
        json_array_append_new(list, json_string(texts->pdata[i]));
    return list;
}

static void put_value(const json_t *value, FILE *out)
{
    if (json_is_string(value))
        csv_put_field(json_string_value(value), out);
    else if (json_is_integer(value))
        fprintf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        fprintf(out, "%.9f", json_real_value(value));
    else if (json_is_boolean(value))
        putc(json_is_true(value) ? '1' : '0', out);
}

void cells_write_csv(json_t *rows, const char *columns, FILE *out)
{
    g_auto(GStrv) keys = g_strsplit(columns, ",", -1);

    fprintf(out, "%s\n", columns);
    for (gsize i = 0; i < json_array_size(rows); i++)
        for (char **key = keys; *key; key++) {
            put_value(json_object_get(json_array_get(rows, i), *key), out);
            putc(key[1] ? ',' : '\n', out);
        }
    json_decref(rows);
}

void cells_write_json(json_t *root, FILE *out)
{
    json_dumpf(root, out, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
    putc('\n', out);
    json_decref(root);
}

void cells_append_notes(GString *text, const char *prefix, const struct digest *digest)
{
    if (digest_flaw(digest))
        g_string_append_printf(text, "%s%s %s\n", prefix, digest->name, digest_flaw(digest));
    for (guint i = 0; i < digest->notes->len; i++)
        g_string_append_printf(text, "%s%s: %s\n", prefix, digest->name,
                               (const char *)digest->notes->pdata[i]);
}

void cells_append_rest(GString *text, guint total, guint shown)
{
    if (total > shown)
        g_string_append_printf(text, "  and %u more, which --all lists\n", total - shown);
}
