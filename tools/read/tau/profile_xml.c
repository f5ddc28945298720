#include "tools/read/tau/profile_xml.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/read/tau/profile_markup.h"
#include "tools/texts.h"

struct span {
    guint64 start, end;
};

/* Names by their numbers. */
struct definitions {
    GHashTable *timers, *groups, *events;
};

struct tau_xml {
    char *path;
    FILE *file;
    struct definitions common;
    GHashTable *metrics; /* one more than the index in the set */
    GHashTable *threads; /* struct parts by the file's key */
};

struct parts {
    struct tau_id id;
    struct span head, profile; /* the latest, of a thread with snapshots */
    GArray *definitions;       /* struct span */
};

struct parser {
    struct tau_markup markup;
    const struct tau_xml *xml;
    struct definitions *defining; /* or NULL */
    guint number;                 /* of the item that is being defined */

    /* While finding the parts: */
    struct tau_set *set;
    struct span piece;
    struct parts *open;
    guint64 open_start;
    guint depth;

    /* While reading a thread: */
    struct tau_sheet *sheet;
    struct definitions own;
    guint columns[TAU_MAX_METRICS], column_count;
};

static GHashTable *names_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static struct definitions definitions_new(void)
{
    return (struct definitions){names_new(), names_new(), names_new()};
}

static void definitions_clear(struct definitions *definitions)
{
    g_hash_table_unref(definitions->timers);
    g_hash_table_unref(definitions->groups);
    g_hash_table_unref(definitions->events);
}

static const char *value_of(const char *key, const char **keys, const char **values)
{
    for (; *keys; keys++, values++)
        if (strcmp(*keys, key) == 0)
            return *values;
    return "";
}

static bool number_of(const char *key, const char **keys, const char **values, guint limit,
                      guint *number, GError **error)
{
    guint64 found = 0;
    bool is_good =
        g_ascii_string_to_unsigned(value_of(key, keys, values), 10, 0, limit, &found, NULL);

    *number = (guint)found;
    return is_good || fail(error, "%s=\"%s\" is no number from 0 to %u", key,
                           value_of(key, keys, values), limit);
}

static void start_definition(struct parser *parser, const char *element, const char **keys,
                             const char **values, GError **error)
{
    if (g_strv_contains((const char *[]){"metric", "event", "userevent", NULL}, element))
        number_of("id", keys, values, G_MAXINT, &parser->number, error);
}

static void end_definition(struct parser *parser, const char *element)
{
    struct definitions *into = parser->defining;
    gpointer key = GUINT_TO_POINTER(parser->number);

    if (into && strcmp(element, "event") == 0) {
        g_hash_table_insert(into->timers, key, g_strdup(parser->markup.name->str));
        g_hash_table_insert(into->groups, key, g_strdup(parser->markup.data->str));
    } else if (into && strcmp(element, "userevent") == 0) {
        g_hash_table_insert(into->events, key, g_strdup(parser->markup.name->str));
    }
}

static void parts_free(void *data)
{
    g_array_unref(((struct parts *)data)->definitions);
    g_free(data);
}

static struct parts *add_thread(struct parser *parser, const char **keys, const char **values,
                                GError **error)
{
    const char *key = value_of("id", keys, values);
    struct parts *parts = g_hash_table_lookup(parser->xml->threads, key);
    struct tau_id id;

    if (!number_of("node", keys, values, TAU_MAX_ID, &id.node, error) ||
        !number_of("context", keys, values, TAU_MAX_ID, &id.context, error) ||
        !number_of("thread", keys, values, TAU_MAX_ID, &id.thread, error))
        return NULL;
    if (!parts) {
        parts = g_new(struct parts, 1);
        *parts = (struct parts){id, .definitions = g_array_new(FALSE, FALSE, sizeof(struct span))};
        g_hash_table_insert(parser->xml->threads, g_strdup(key), parts);
    }
    return parts;
}

static void start_part(struct parser *parser, const char *element, const char **keys,
                       const char **values, GError **error)
{
    const char *key = value_of("thread", keys, values);
    bool defines = strcmp(element, "definitions") == 0;

    parser->open_start = parser->piece.start;
    parser->open = NULL;
    parser->defining = defines && strcmp(key, "*") == 0 ? &parser->set->xml->common : NULL;
    if (strcmp(element, "thread") == 0) {
        parser->open = add_thread(parser, keys, values, error);
    } else if (!parser->defining && (defines || strcmp(element, "profile") == 0)) {
        parser->open = g_hash_table_lookup(parser->xml->threads, key);
        if (!parser->open)
            fail(error, "no <thread> has the id \"%s\"", key);
    }
}

static void start_finding(struct tau_markup *markup, const char *element, const char **keys,
                          const char **values, GError **error)
{
    struct parser *parser = (struct parser *)markup;

    if (++parser->depth == 2)
        start_part(parser, element, keys, values, error);
    else
        start_definition(parser, element, keys, values, error);
}

static void add_metric(struct parser *parser, GError **error)
{
    GPtrArray *metrics = parser->set->metrics;
    gpointer key = GUINT_TO_POINTER(parser->number);

    if (g_hash_table_contains(parser->xml->metrics, key) ||
        !tau_set_add_metric(parser->set, parser->markup.name->str, error))
        return;
    g_hash_table_insert(parser->xml->metrics, key, GUINT_TO_POINTER(metrics->len));
}

static void end_part(struct parser *parser, const char *element)
{
    struct parts *parts = parser->open;
    struct span span = {parser->open_start, parser->piece.end};

    if (strcmp(element, "thread") == 0) {
        parts->head = span;
    } else if (strcmp(element, "definitions") == 0) {
        g_array_append_val(parts->definitions, span);
    } else {
        struct tau_member member = {parts->id, .parts = parts};

        if (!parts->profile.end)
            g_array_append_val(parser->set->members, member);
        parts->profile = span;
    }
}

static void end_finding(struct tau_markup *markup, const char *element, GError **error)
{
    struct parser *parser = (struct parser *)markup;

    if (parser->depth-- == 2 && parser->open)
        end_part(parser, element);
    else if (strcmp(element, "metric") == 0)
        add_metric(parser, error);
    else
        end_definition(parser, element);
}

/* Each piece ends with a tag, which tells the callbacks where in the file they are. */
static bool find_parts(struct parser *parser, GError **error)
{
    char *piece = NULL;
    size_t room = 0;
    bool is_good = true;

    for (ssize_t length;
         is_good && (length = getdelim(&piece, &room, '>', parser->xml->file)) > 0;) {
        gsize skip = parser->piece.end == 0 ? texts_mark_length(piece) : 0;

        parser->piece = (struct span){parser->piece.end, parser->piece.end + (guint64)length};
        if (piece[length - 1] == '>')
            is_good = tau_markup_feed(&parser->markup, piece + skip, (gsize)length - skip, error);
        else if (parser->depth == 0 && piece[strspn(piece, " \t\r\n")])
            parser->depth = 1;
    }
    free(piece);
    return is_good && (!ferror(parser->xml->file) || fail_errno(error, "cannot read it"));
}

bool tau_xml_open(struct tau_set *set, const char *path, GError **error)
{
    FILE *file = fopen(path, "re");

    if (!file)
        return fail_errno(error, "cannot read %s", path);
    set->xml = g_new(struct tau_xml, 1);
    *set->xml =
        (struct tau_xml){g_strdup(path), file, definitions_new(), g_hash_table_new(NULL, NULL),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, parts_free)};

    struct parser parser = {
        {.start = start_finding, .end = end_finding}, .xml = set->xml, .set = set};

    tau_markup_begin(&parser.markup);

    bool is_good = find_parts(&parser, error);

    tau_markup_clear(&parser.markup);
    if (!is_good) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    if (set->members->len == 0 || set->metrics->len == 0)
        return fail(error, "%s holds no whole profile of a thread%s", path,
                    parser.depth ? ": it ends early" : "");
    set->is_cut = parser.depth > 0;
    if (set->is_cut)
        tau_set_note(set, "%s ends early; only its whole threads are used", path);
    return true;
}

void tau_xml_free(struct tau_xml *xml)
{
    fclose(xml->file);
    definitions_clear(&xml->common);
    g_hash_table_unref(xml->metrics);
    g_hash_table_unref(xml->threads);
    g_free(xml->path);
    g_free(xml);
}

static gpointer key_of(double number)
{
    return GUINT_TO_POINTER(number >= 0 && number <= G_MAXINT ? (guint)number : G_MAXUINT);
}

static void read_columns(struct parser *parser, const char *list, GError **error)
{
    parser->column_count = 0;
    for (double number; tau_read_numbers(&list, &number, 1);) {
        guint metric = GPOINTER_TO_UINT(g_hash_table_lookup(parser->xml->metrics, key_of(number)));

        if (!metric || parser->column_count == TAU_MAX_METRICS) {
            fail(error, "metric %g is not defined", number);
            return;
        }
        parser->columns[parser->column_count++] = metric - 1;
    }
}

static void start_reading(struct tau_markup *markup, const char *element, const char **keys,
                          const char **values, GError **error)
{
    struct parser *parser = (struct parser *)markup;

    parser->sheet->has_events |= strcmp(element, "atomic_data") == 0;
    if (strcmp(element, "interval_data") == 0)
        read_columns(parser, value_of("metrics", keys, values), error);
    else
        start_definition(parser, element, keys, values, error);
}

/* A thread's own definitions end with its parser, so those are copied. */
static const char *look_up(const struct parser *parser, GHashTable *own, GHashTable *common,
                           double number)
{
    const char *text = g_hash_table_lookup(own, key_of(number));

    return text ? g_string_chunk_insert_const(parser->sheet->text, text)
                : g_hash_table_lookup(common, key_of(number));
}

static bool read_timer(struct parser *parser, const char **at)
{
    const struct definitions *own = &parser->own, *common = &parser->xml->common;
    double numbers[3 + 2 * TAU_MAX_METRICS];

    if (!tau_read_numbers(at, numbers, 3 + 2 * parser->column_count))
        return false;

    struct tau_timer timer = {look_up(parser, own->timers, common->timers, numbers[0]),
                              look_up(parser, own->groups, common->groups, numbers[0]), numbers[1],
                              numbers[2], 0};

    if (!timer.name)
        return false;

    guint index = tau_sheet_add_timer(parser->sheet, timer);

    for (guint i = 0; i < parser->column_count; i++)
        *tau_sheet_amount(parser->sheet, index, parser->columns[i]) =
            (struct tau_amount){numbers[3 + 2 * i], numbers[4 + 2 * i]};
    return true;
}

static bool read_event(struct parser *parser, const char **at)
{
    double numbers[6];

    if (!tau_read_numbers(at, numbers, 6))
        return false;

    struct tau_event event = {
        look_up(parser, parser->own.events, parser->xml->common.events, numbers[0]),
        numbers[1],
        numbers[2],
        numbers[3],
        numbers[4],
        numbers[5]};

    if (event.name && event.count != 0)
        g_array_append_val(parser->sheet->events, event);
    return event.name;
}

static void read_rows(struct parser *parser, bool (*read_row)(struct parser *, const char **),
                      GError **error)
{
    for (const char *at = parser->markup.text->str; *(at += strspn(at, " \t\r\n"));) {
        const char *row = at;

        if (!read_row(parser, &at) || !strchr("\r\n", at[strspn(at, " \t")])) {
            fail(error, "the row \"%.*s\" has the wrong columns, or its name is not defined",
                 (int)MIN(strcspn(row, "\r\n"), 80), row);
            return;
        }
    }
}

static void end_reading(struct tau_markup *markup, const char *element, GError **error)
{
    struct parser *parser = (struct parser *)markup;

    if (strcmp(element, "interval_data") == 0)
        read_rows(parser, read_timer, error);
    else if (strcmp(element, "atomic_data") == 0)
        read_rows(parser, read_event, error);
    else
        end_definition(parser, element);
}

static bool read_span(struct parser *parser, struct span span, GError **error)
{
    gsize length = span.end - span.start;
    g_autofree char *bytes = g_malloc(length + 1);

    if (pread(fileno(parser->xml->file), bytes, length, (off_t)span.start) != (ssize_t)length)
        return fail(error, "the file has changed or cannot be read");

    char *tag = memchr(bytes, '<', length);

    return !tag || tau_markup_feed(&parser->markup, tag, length - (gsize)(tag - bytes), error);
}

bool tau_xml_read(const struct tau_xml *xml, const struct tau_member *member,
                  struct tau_sheet *sheet, GError **error)
{
    const struct parts *parts = member->parts;
    struct parser parser = {{.sheet = sheet, .start = start_reading, .end = end_reading},
                            .xml = xml,
                            .defining = &parser.own,
                            .sheet = sheet,
                            .own = definitions_new()};

    tau_markup_begin(&parser.markup);

    bool is_good = sheet->skips_metadata || read_span(&parser, parts->head, error);

    for (guint i = 0; is_good && i < parts->definitions->len; i++)
        is_good = read_span(&parser, g_array_index(parts->definitions, struct span, i), error);
    is_good = is_good && read_span(&parser, parts->profile, error);
    tau_markup_clear(&parser.markup);
    definitions_clear(&parser.own);
    if (!is_good)
        g_prefix_error(error, "%s, thread %u.%u.%u: ", xml->path, member->id.node,
                       member->id.context, member->id.thread);
    return is_good;
}
