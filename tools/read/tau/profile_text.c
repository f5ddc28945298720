#include "tools/read/tau/profile_text.h"

#include <string.h>

#include "tools/read/tau/profile_markup.h"
#include "tools/texts.h"

#define GROUPS_START " GROUP=\""

struct reader {
    struct tau_markup markup;
    struct tau_sheet *sheet;
    struct tau_text_facts *facts;
    char *rest;
    char *line; /* without blanks around it; NULL after the last */
    guint line_number;
    bool is_unended; /* no newline follows it */
};

void tau_text_facts_clear(struct tau_text_facts *facts)
{
    g_clear_pointer(&facts->heading, g_free);
    g_clear_pointer(&facts->metric, g_free);
    g_clear_pointer(&facts->metadata_trouble, g_free);
}

static void advance(struct reader *reader)
{
    for (reader->line = NULL; !reader->line && *reader->rest; reader->line_number++) {
        char *start = reader->rest, *end = strchrnul(start, '\n');

        reader->is_unended = !*end;
        reader->rest = *end ? end + 1 : end;
        while (end > start && g_ascii_isspace(end[-1]))
            end--;
        *end = '\0';
        if (end > start)
            reader->line = start + strspn(start, " \t");
    }
}

/* Of a line "COUNT word...": the text from the word on, or NULL if it is another line. */
static const char *read_count(const struct reader *reader, const char *word, double *count)
{
    const char *at = reader->line;

    if (!at || !tau_read_numbers(&at, count, 1) || !(*count >= 0))
        return NULL;
    at += strspn(at, " \t");
    return g_str_has_prefix(at, word) ? at : NULL;
}

static void name_metric(struct reader *reader, const char *name)
{
    g_free(reader->facts->metric);
    reader->facts->metric = g_strdup(name);
}

static bool read_heading(struct reader *reader, double *count)
{
    const char *heading = read_count(reader, TAU_HEADING, count);

    if (!heading || reader->is_unended)
        return false;

    const char *kind = heading + strlen(TAU_HEADING);

    reader->facts->heading = g_strndup(heading, strcspn(heading, " \t"));
    name_metric(reader, g_str_has_prefix(kind, "_MULTI_")        ? kind + strlen("_MULTI_")
                        : g_str_has_prefix(kind, "_hw_counters") ? "COUNTER"
                                                                 : "TIME");
    advance(reader);
    return true;
}

static void end_element(struct tau_markup *markup, const char *element,
                        G_GNUC_UNUSED GError **error)
{
    if (strcmp(element, "attribute") == 0 && strcmp(markup->name->str, TAU_METRIC_KEY) == 0 &&
        markup->data->len)
        name_metric((struct reader *)markup, markup->data->str);
}

static void read_metadata(struct reader *reader, char *xml)
{
    g_autoptr(GError) error = NULL;

    reader->markup = (struct tau_markup){.sheet = reader->sheet, .end = end_element};
    tau_markup_begin(&reader->markup);
    if (!tau_markup_feed(&reader->markup, xml, strlen(xml), &error))
        reader->facts->metadata_trouble = g_strdup(error->message);
    tau_markup_clear(&reader->markup);
}

/* The oldest files have no such line. */
static void read_columns(struct reader *reader)
{
    if (!reader->line || *reader->line != '#')
        return;

    char *metadata = strstr(reader->line, "<metadata>");

    if (metadata && !reader->sheet->skips_metadata)
        read_metadata(reader, metadata);
    if (metadata)
        *metadata = '\0';
    reader->sheet->has_squares = strstr(reader->line, "SumExclSqr");
    advance(reader);
}

/* A name may hold quotes, so it ends at the line's last. Returns it, and where the rest begins. */
static const char *cut_name(char *line, const char **rest)
{
    char *end = *line == '"' ? strrchr(line + 1, '"') : NULL;

    if (!end)
        return NULL;
    *end = '\0';
    *rest = end + 1;
    return line + 1;
}

static const char *cut_groups(char *line)
{
    char *end = line + strlen(line) - 1;
    char *quote = *end == '"' ? memrchr(line, '"', (gsize)(end - line)) : NULL;
    gsize length = strlen(GROUPS_START);

    if (!quote || (gsize)(quote + 1 - line) < length ||
        memcmp(quote + 1 - length, GROUPS_START, length) != 0)
        return NULL;
    *end = quote[1 - (gssize)length] = '\0';
    return quote + 1;
}

static bool read_timer(struct reader *reader)
{
    struct tau_sheet *sheet = reader->sheet;
    const char *groups = cut_groups(reader->line), *at, *name = cut_name(reader->line, &at);
    double numbers[5] = {0}, visits = 0;

    if (!name || (reader->is_unended && !groups) ||
        !tau_read_numbers(&at, numbers, sheet->has_squares ? 5 : 4) ||
        (*at && !tau_read_numbers(&at, &visits, 1)) || *at)
        return false;

    guint index =
        tau_sheet_add_timer(sheet, (struct tau_timer){tau_sheet_keep(sheet, name),
                                                      groups ? tau_sheet_keep(sheet, groups) : NULL,
                                                      numbers[0], numbers[1], numbers[4]});

    *tau_sheet_amount(sheet, index, 0) = (struct tau_amount){numbers[2], numbers[3]};
    advance(reader);
    /* Very old files list each visit on a line of its own. */
    for (guint64 i = 0; (double)i < visits && reader->line && g_ascii_isdigit(*reader->line); i++)
        advance(reader);
    return true;
}

static bool read_event(struct reader *reader)
{
    const char *at, *name = cut_name(reader->line, &at);
    double numbers[5];

    if (!name || !tau_read_numbers(&at, numbers, 5) || *at)
        return false;

    struct tau_event event = {tau_sheet_keep(reader->sheet, name),
                              numbers[0],
                              numbers[1],
                              numbers[2],
                              numbers[3],
                              numbers[4]};

    /* With no newline after it, the sum of squares has lost digits if it is impossibly small. */
    if (reader->is_unended && event.squares < event.count * event.mean * event.mean * (1 - 1e-9))
        return false;
    g_array_append_val(reader->sheet->events, event);
    advance(reader);
    return true;
}

static bool read_lines(struct reader *reader, double count, bool (*read_line)(struct reader *))
{
    for (guint64 i = 0; (double)i < count; i++)
        if (!reader->line || !read_line(reader))
            return false;
    return true;
}

/* Returns what should have come at the current line, or NULL if all is well. */
static const char *read_file(struct reader *reader)
{
    double count;

    advance(reader);
    if (!read_heading(reader, &count))
        return "\"COUNT " TAU_HEADING "\", with which TAU's profiles begin";
    read_columns(reader);
    if (!read_lines(reader, count, read_timer))
        return "a timer's quoted name and its numbers";
    if (!read_count(reader, "aggregates", &count) || count != 0)
        return "\"0 aggregates\", after as many timers as the first line counts";
    advance(reader);
    if (!reader->line)
        return NULL;
    if (!read_count(reader, "userevents", &count))
        return "\"COUNT userevents\"";
    reader->sheet->has_events = true;
    advance(reader);
    if (reader->line && *reader->line == '#')
        advance(reader);
    if (!read_lines(reader, count, read_event))
        return "a user event's quoted name and five numbers";
    reader->is_unended = false;
    return reader->line ? "the end of the file" : NULL;
}

bool tau_text_read(const char *path, struct tau_sheet *sheet, struct tau_text_facts *facts,
                   GError **error)
{
    g_autofree char *text = NULL;
    gsize length;

    if (!g_file_get_contents(path, &text, &length, error))
        return false;
    /* A crash may leave zeros in place of a file's end. */
    while (length > 0 && !text[length - 1])
        length--;
    if (strlen(text) < length)
        return fail(error, "%s is not plain text: byte %zu is a NUL", path, strlen(text));

    struct reader reader = {.sheet = sheet, .facts = facts, .rest = text};

    reader.rest += texts_mark_length(text);

    const char *expected = read_file(&reader);
    bool is_profile = facts->heading || !reader.line ||
                      (g_ascii_isdigit(*reader.line) && !strchr(reader.line, '\r'));

    sheet->is_cut = expected && is_profile && (!reader.line || reader.is_unended);
    return !expected || sheet->is_cut ||
           fail(error, "%s, line %u: expected %s", path, reader.line_number, expected);
}
