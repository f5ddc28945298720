#include "tools/read/tau/profile_sheet.h"

#include <string.h>

enum { EXACT_DIGITS = 15 };

struct tau_sheet *tau_sheet_new(guint metric_count)
{
    struct tau_sheet *sheet = g_new(struct tau_sheet, 1);

    *sheet = (struct tau_sheet){
        .metric_count = metric_count,
        .timers = g_array_new(FALSE, FALSE, sizeof(struct tau_timer)),
        .amounts = g_array_new(FALSE, TRUE, sizeof(struct tau_amount)),
        .events = g_array_new(FALSE, FALSE, sizeof(struct tau_event)),
        .metadata = g_array_new(FALSE, FALSE, sizeof(struct attribute)),
        .text = g_string_chunk_new(1 << 14),
    };
    return sheet;
}

void tau_sheet_free(struct tau_sheet *sheet)
{
    g_array_unref(sheet->timers);
    g_array_unref(sheet->amounts);
    g_array_unref(sheet->events);
    g_array_unref(sheet->metadata);
    g_string_chunk_free(sheet->text);
    g_free(sheet);
}

void tau_sheet_reset(struct tau_sheet *sheet, struct tau_id id)
{
    sheet->id = id;
    g_array_set_size(sheet->timers, 0);
    g_array_set_size(sheet->amounts, 0);
    g_array_set_size(sheet->events, 0);
    g_array_set_size(sheet->metadata, 0);
    g_string_chunk_clear(sheet->text);
    sheet->has_squares = sheet->has_events = sheet->is_cut = false;
}

char *tau_sheet_keep(struct tau_sheet *sheet, const char *text)
{
    return g_string_chunk_insert(sheet->text, text);
}

guint tau_sheet_add_timer(struct tau_sheet *sheet, struct tau_timer timer)
{
    g_array_append_val(sheet->timers, timer);
    g_array_set_size(sheet->amounts, sheet->timers->len * sheet->metric_count);
    return sheet->timers->len - 1;
}

void tau_sheet_add_attribute(struct tau_sheet *sheet, const char *key, const char *value)
{
    struct attribute attribute = {tau_sheet_keep(sheet, key), tau_sheet_keep(sheet, value)};

    if (strcmp(key, TAU_METRIC_KEY) != 0)
        g_array_append_val(sheet->metadata, attribute);
}

const char *tau_sheet_attribute(const struct tau_sheet *sheet, const char *key)
{
    for (guint i = 0; i < sheet->metadata->len; i++) {
        const struct attribute *attribute = &g_array_index(sheet->metadata, struct attribute, i);

        if (strcmp(attribute->key, key) == 0)
            return attribute->value;
    }
    return NULL;
}

static bool ends_word(char character)
{
    return !character || g_ascii_isspace(character);
}

/* Nearly all of TAU's numbers are whole, and strtod would take most of the time for them. */
static bool read_number(const char **at, double *number)
{
    const char *start = *at + strspn(*at, " \t");
    char *end = (char *)start;
    guint64 whole = 0;

    while (g_ascii_isdigit(*end) && end - start < EXACT_DIGITS)
        whole = whole * 10 + (guint64)(*end++ - '0');
    *number = ends_word(*end) ? (double)whole : g_ascii_strtod(start, &end);
    *at = end;
    return end > start && ends_word(*end);
}

bool tau_read_numbers(const char **at, double *numbers, guint count)
{
    for (guint i = 0; i < count; i++)
        if (!read_number(at, &numbers[i]))
            return false;
    return true;
}

void tau_event_merge(struct tau_event *event, const struct tau_event *other)
{
    double count = event->count + other->count;

    if (other->count == 0)
        return;
    event->most = event->count ? MAX(event->most, other->most) : other->most;
    event->least = event->count ? MIN(event->least, other->least) : other->least;
    event->mean = (event->mean * event->count + other->mean * other->count) / count;
    event->squares += other->squares;
    event->count = count;
}

bool tau_metric_is_time(const char *metric)
{
    return strcasestr(metric, "TIME");
}

gint64 tau_sheet_start(const struct tau_sheet *sheet)
{
    const char *stamp = tau_sheet_attribute(sheet, TAU_START_KEY);
    guint64 microseconds = 0;

    if (stamp)
        g_ascii_string_to_unsigned(stamp, 10, 0, G_MAXINT64 / 2000, &microseconds, NULL);
    return (gint64)microseconds * 1000;
}
