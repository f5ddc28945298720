#include "tools/read/tau/edf.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "tools/texts.h"
#include "tools/units.h"

enum { MAX_BYTES = 256 << 20, MAX_GUESSES = 100000, TAG_SEND = -7, TAG_RECEIVE = -8 };

#define HEADER "dynamic_trace_events"

#define TIMER_KIND "EntryExit"
#define VALUE_KIND "TriggerValue"

static const struct edf_event tracer_events[] = {
    {EDF_ID_INIT, 0, EDF_INIT, "TRACER", "EV_INIT", "none"},
    {EDF_ID_FLUSH, 0, EDF_TIMER, "TRACER", "FLUSH", TIMER_KIND},
    {EDF_ID_CLOSE, 0, EDF_CLOSE, "TRACER", "FLUSH_CLOSE", "none"},
    {EDF_ID_WALL_CLOCK, 0, EDF_WALL_CLOCK, "TRACER", "WALL_CLOCK", "none"},
    {EDF_ID_SEND, TAG_SEND, EDF_SEND, "TAU_MESSAGE", "MESSAGE_SEND", "par"},
    {EDF_ID_RECEIVE, TAG_RECEIVE, EDF_RECEIVE, "TAU_MESSAGE", "MESSAGE_RECV", "par"},
};

struct edf *edf_new(void)
{
    struct edf *edf = g_new0(struct edf, 1);

    edf->events = g_array_new(FALSE, FALSE, sizeof(struct edf_event));
    edf->texts = g_string_chunk_new(4096);
    edf->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return edf;
}

void edf_free(struct edf *edf)
{
    g_array_unref(edf->events);
    g_string_chunk_free(edf->texts);
    g_hash_table_unref(edf->by_name);
    g_free(edf);
}

const struct edf_event *edf_tracer_event(gint32 id)
{
    for (gsize i = 0; i < G_N_ELEMENTS(tracer_events); i++)
        if (tracer_events[i].id == id)
            return &tracer_events[i];
    return NULL;
}

static void append(struct edf *edf, struct edf_event event)
{
    event.group = g_string_chunk_insert(edf->texts, event.group);
    event.name = g_string_chunk_insert(edf->texts, event.name);
    event.kind = event.type == EDF_TIMER ? TIMER_KIND
                 : event.type == EDF_VALUE || event.type == EDF_TOTAL
                     ? VALUE_KIND
                     : g_string_chunk_insert(edf->texts, event.kind);
    g_array_append_val(edf->events, event);
}

static enum edf_type type_of(const struct edf_event *event)
{
    if (g_ascii_strcasecmp(event->kind, TIMER_KIND) == 0)
        return EDF_TIMER;
    if (g_ascii_strcasecmp(event->kind, VALUE_KIND) == 0)
        return event->tag == 1 ? EDF_TOTAL : EDF_VALUE;
    if (event->tag == TAG_SEND || event->tag == TAG_RECEIVE)
        return event->tag == TAG_SEND ? EDF_SEND : EDF_RECEIVE;
    for (gsize i = 0; i < G_N_ELEMENTS(tracer_events); i++)
        if (strcmp(event->kind, tracer_events[i].kind) == 0 &&
            g_ascii_strcasecmp(event->name, tracer_events[i].name) == 0)
            return tracer_events[i].type;
    return EDF_OTHER;
}

/* Reads `id group tag "name" kind` in place. TAU does not escape the quotes inside a name. */
static bool parse_line(char *line, struct edf_event *event)
{
    char *opening = strchr(line, '"'), *closing = strrchr(line, '"'), *group, *after;

    if (opening == closing)
        return false;
    *opening = *closing = '\0';

    gint64 id = g_ascii_strtoll(line, &group, 10);
    char *tag = strrchr(g_strdelimit(g_strchomp(group), "\t", ' '), ' ');

    if (group == line || !tag || id < 0 || id > G_MAXINT32)
        return false;
    *tag++ = '\0';
    *event = (struct edf_event){(gint32)id, (gint32)g_ascii_strtoll(tag, &after, 10),
                                .group = g_strstrip(group), opening + 1, g_strstrip(closing + 1)};
    event->type = type_of(event);
    return !*after && *event->kind;
}

static bool parse(struct edf *edf, char *text, const char *path, GError **error)
{
    bool has_header = false;

    text += texts_mark_length(text);
    for (char *line; (line = strsep(&text, "\r\n"));) {
        struct edf_event event;

        if (!*g_strstrip(line) || *line == '#')
            continue;
        if (has_header) {
            /* A last line of an unknown kind was cut. */
            if (parse_line(line, &event) && (text || event.type != EDF_OTHER))
                append(edf, event);
        } else if (strcasestr(line, HEADER)) {
            has_header = true;
        } else if (text || !g_ascii_isdigit(*line)) {
            return fail(error,
                        "%s is no event file of TAU's, which is UTF-8 text whose first line ends "
                        "in '" HEADER "'",
                        path);
        }
    }
    return true;
}

static bool load(struct edf *edf, const char *path, GError **error)
{
    g_autofree char *text = NULL;
    struct stat status;
    gsize size;

    if (stat(path, &status) != 0) {
        edf->is_missing = errno == ENOENT;
        return edf->is_missing || fail_errno(error, "cannot read %s", path);
    }
    if (!S_ISREG(status.st_mode) || status.st_size > MAX_BYTES)
        return fail(error, "cannot read %s: event definitions must be a regular file of at most %s",
                    path, units_bytes(MAX_BYTES).text);
    if (!g_file_get_contents(path, &text, &size, error))
        return false;
    for (char *at = text; (at += strlen(at)) < text + size;)
        *at = ' ';
    return parse(edf, text, path, error);
}

struct edf *edf_read(const char *path, GError **error)
{
    struct edf *edf = edf_new();

    if (load(edf, path, error))
        return edf;
    edf_free(edf);
    return NULL;
}

bool edf_guess(struct edf *edf, const struct trace_record *record, const char *trace_path,
               GError **error)
{
    const struct edf_event *known = edf_tracer_event(record->event);
    bool is_timer = record->parameter == TRACE_ENTRY;
    g_autofree char *name = g_strdup_printf("(event %d of node %u)", record->event, record->node);

    if (++edf->guess_count > MAX_GUESSES)
        return fail(error, "%s has more than %s events that its definitions lack", trace_path,
                    units_count(MAX_GUESSES).text);
    append(edf, known ? *known
                      : (struct edf_event){record->event, 0, is_timer ? EDF_TIMER : EDF_VALUE,
                                           is_timer ? "unknown" : EDF_VALUE_GROUP, name, ""});
    return true;
}

/* TAU's readers take 7004 for a message's thread, and 70000 and up for one-sided transfers. */
static bool is_reserved(gint32 id)
{
    return id == 7004 || (id >= EDF_ID_INIT && id < EDF_ID_INIT + 10) ||
           (id >= 70000 && id < 70010);
}

guint edf_intern(struct edf *edf, const struct edf_event *event)
{
    char *key = g_strconcat((char[]){(char)('0' + event->type), '\0'}, event->name, NULL);
    struct edf_event added = *event;
    gpointer index;

    if (g_hash_table_lookup_extended(edf->by_name, key, NULL, &index)) {
        g_free(key);
        return GPOINTER_TO_UINT(index);
    }
    g_hash_table_insert(edf->by_name, key, GUINT_TO_POINTER(edf->events->len));
    do
        added.id = ++edf->latest_id;
    while (is_reserved(added.id));
    append(edf, added);
    return edf->events->len - 1;
}

/* TAU compares names with their quotes. */
static int by_quoted_name(gconstpointer a, gconstpointer b)
{
    const guchar *one = (const guchar *)((const struct edf_event *)a)->name;
    const guchar *other = (const guchar *)((const struct edf_event *)b)->name;

    for (; *one && *one == *other; one++)
        other++;
    return (*one ? *one : '"') - (*other ? *other : '"') ?: *one - *other;
}

void edf_write(GArray *events, struct output *output)
{
    g_array_sort(events, by_quoted_name);
    output_printf(output, "%u " HEADER "\n# FunctionId Group Tag \"Name Type\" Parameters\n",
                  events->len);
    for (guint i = 0; i < events->len; i++) {
        const struct edf_event *event = &g_array_index(events, struct edf_event, i);

        output_printf(output, "%d %s %d \"%s\" %s\n", event->id, event->group, event->tag,
                      event->name, event->kind);
    }
}

void edf_map_set(struct edf_map *map, gint32 id, guint32 number)
{
    guint had = map->low_count;

    map->count++;
    if ((guint32)id >= had && (guint32)id < 4 * map->count + 256) {
        map->low_count = MAX((guint)id + 1, 2 * had);
        map->low = g_renew(guint32, map->low, map->low_count);
        memset(map->low + had, 0, (map->low_count - had) * sizeof *map->low);
    }
    if ((guint32)id < map->low_count) {
        map->low[id] = number;
        return;
    }
    if (!map->high)
        map->high = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(map->high, GINT_TO_POINTER(id), GUINT_TO_POINTER(number));
}

void edf_map_clear(struct edf_map *map)
{
    g_free(map->low);
    if (map->high)
        g_hash_table_unref(map->high);
    *map = (struct edf_map){0};
}
