/*
 * Chrome's JSON trace format, an event to a line. Every slice has a begin and an end, since readers
 * round a start and a length apart, and neighbours would then overlap. Jansson quotes each text
 * once; the events are put together from those.
 */
#include <jansson.h>
#include <math.h>

#include "tools/export/arguments.h"
#include "tools/export/digits.h"
#include "tools/export/export.h"
#include "tools/pair_keys.h"

enum { EVENT_ROOM = 320 }; /* for all of an event but its texts */

/* A line's pid and tid, and the key of the time. */
struct place {
    char text[47];
    guint8 length;
};

struct chrome {
    struct sink sink;
    struct export *export;
    const struct run *run;
    struct output *output;
    GPtrArray *texts;     /* owns all the GStrings below */
    struct place *places; /* by line */
    GString **labels, **files;
    GHashTable *counters; /* by line and counter */
};

#define put_literal(out, text) ((guint8 *)mempcpy(out, text, sizeof(text) - 1))

static inline guint8 *put_string(guint8 *out, const GString *text)
{
    return mempcpy(out, text->str, text->len);
}

static GString *keep(struct chrome *chrome, GString *text)
{
    g_ptr_array_add(chrome->texts, text);
    return text;
}

static void free_text(void *text)
{
    g_string_free(text, TRUE);
}

static GString *add_member(GString *members, const char *key, const char *value)
{
    json_t *string = json_string(value);
    g_autofree char *quoted = json_dumps(string, JSON_ENCODE_ANY);

    g_string_append_printf(members, "%s\"%s\":%s", members->len ? "," : "", key,
                           quoted ? quoted : "\"?\"");
    json_decref(string);
    return members;
}

static GString *member(struct chrome *chrome, const char *key, const char *value)
{
    return add_member(keep(chrome, g_string_new(NULL)), key, value);
}

static inline const GString *label_of(struct chrome *chrome, const struct call *call)
{
    GString **label = &chrome->labels[export_label(call)];

    if (G_UNLIKELY(!*label)) {
        const struct region *region = run_region(chrome->run, call->region);
        g_autofree char *name = export_label_name(chrome->run, export_label(call));

        *label = add_member(member(chrome, "name", name), "cat", region->group);
    }
    return *label;
}

/* An event up to its time, with room for `extra` bytes of text. */
static inline guint8 *open_event(struct chrome *chrome, char phase, const struct thread *thread,
                                 gint64 time, gsize extra)
{
    guint8 *out = put_literal(output_room(chrome->output, EVENT_ROOM + extra), ",\n{\"ph\":\"");
    const struct place *place = &chrome->places[thread->index];
    guint64 ns = (guint64)MAX(time, 0);

    *out++ = (guint8)phase;
    memcpy(out, place, sizeof *place); /* a fixed size is quickest, and the rest is overwritten */
    out = put_number(out + place->length, ns / 1000);
    *out++ = '.';
    return put_digits(out, ns % 1000, 3);
}

/* A comma follows every one. */
static inline guint8 *put_member(guint8 *out, const char *key, guint64 value)
{
    out = put_literal(put_text(put_literal(out, "\""), key), "\":");
    return put_literal(put_number(out, value), ",");
}

static inline guint8 *put_argument(guint8 *out, enum argument name, guint64 value)
{
    return put_member(out, argument_names[name], value);
}

static guint8 *put_polls(guint8 *out, const struct call *call)
{
    return put_member(put_member(out, "polls", count_polls(call)), "ns inside the polls",
                      (guint64)call->polling_time);
}

static const GString *file_of(struct chrome *chrome, const struct call *call)
{
    GString **file = &chrome->files[call->file];

    if (!*file)
        *file = member(chrome, "file", chrome->run->files->pdata[call->file]);
    return *file;
}

static inline void put_flows(struct chrome *chrome, char phase, const struct thread *thread,
                             gint64 time, struct message *const *messages, guint count)
{
    for (guint i = 0; i < count; i++) {
        guint8 *out = open_event(chrome, phase, thread, time, 0);

        /* Else its end would be bound to the next slice. */
        if (phase == 'f')
            out = put_literal(out, ",\"bp\":\"e\"");
        out = put_literal(out, ",\"name\":\"message\",\"cat\":\"mpi\",\"id\":");
        chrome->output->at = put_literal(put_number(out, messages[i]->id), "}");
    }
}

/* Work is a step of its flow and not the end, since one launch may start much. */
static void put_link(struct chrome *chrome, const struct thread *thread, const struct call *call)
{
    char phase = call->kind == TAUT_KIND_LAUNCH ? 's' : 't';
    char *out = (char *)open_event(chrome, phase, thread, call->start, 0);

    /* As text, since JavaScript's numbers cannot hold it. */
    out +=
        sprintf(out, ",\"name\":\"launch\",\"cat\":\"gpu\",\"id\":\"0x%" G_GINT64_MODIFIER "x\"}",
                link_id(thread, call));
    chrome->output->at = (guint8 *)out;
}

static void enter(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *sent, guint count)
{
    struct chrome *chrome = (struct chrome *)sink;
    const GString *label = label_of(chrome, call),
                  *file = call->file ? file_of(chrome, call) : NULL;
    guint8 *out = open_event(chrome, 'B', thread, call->start, label->len + (file ? file->len : 0));
    guint8 *bare = put_string(put_literal(out, ","), label);
    guint8 *arguments = put_literal(bare, ",\"args\":{");

    out = call->form == CALL_POLLING ? put_polls(arguments, call)
                                     : put_arguments(arguments, call, put_argument);
    if (file)
        out = put_literal(put_string(out, file), ",");
    chrome->output->at = out == arguments ? put_literal(bare, "}") : put_literal(out - 1, "}}");
    put_flows(chrome, 's', thread, call->start, sent, count);
    if (G_UNLIKELY(call_is_linked(call)))
        put_link(chrome, thread, call);
}

static void leave(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *received, guint count)
{
    struct chrome *chrome = (struct chrome *)sink;

    put_flows(chrome, 'f', thread, call->end, received, count);
    chrome->output->at = put_literal(open_event(chrome, 'E', thread, call->end, 0), "}");
}

/* A counter belongs to a process, so that of any thread but the main one is named after it. */
static const GString *counter_of(struct chrome *chrome, const struct thread *thread, guint32 index)
{
    GString *label = g_hash_table_lookup(chrome->counters, pair_key(thread->index, index));

    if (label)
        return label;

    const struct counter *counter = run_counter(chrome->run, index);
    bool is_main = thread == thread->process->main_thread;
    g_autofree char *name =
        g_strconcat(counter->name, is_main ? "" : ", ", is_main ? "" : thread->name, NULL);
    GString *unit = member(chrome, "", *counter->unit ? counter->unit : "value");

    label = member(chrome, "name", name);
    g_string_append_printf(label, ",\"args\":{%s:", strchr(unit->str, ':') + 1);
    g_hash_table_insert(chrome->counters, pair_key(thread->index, index), label);
    return label;
}

static void value(struct sink *sink, const struct thread *thread, const struct call *call)
{
    struct chrome *chrome = (struct chrome *)sink;
    const GString *label = counter_of(chrome, thread, call->counter);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    if (!isfinite(call->value)) /* JSON has no way to write it */
        return;

    guint8 *out = open_event(chrome, 'C', thread, call->start, label->len);
    bool is_count = call->value >= 0 && call->value < 1e15 && call->value == floor(call->value);

    out = put_string(put_literal(out, ","), label);
    out = is_count ? put_number(out, (guint64)call->value)
                   : put_text(out, g_ascii_dtostr(digits, sizeof digits, call->value));
    chrome->output->at = put_literal(out, "}}");
}

/* `owner` is "process" or "thread". */
static void describe(struct chrome *chrome, const char *owner, guint pid, guint tid,
                     const char *name)
{
    output_printf(chrome->output,
                  "%s\n{\"ph\":\"M\",\"pid\":%u,\"tid\":%u,\"name\":\"%s_name\",\"args\":{%s}},\n"
                  "{\"ph\":\"M\",\"pid\":%u,\"tid\":%u,\"name\":\"%s_sort_index\",\"args\":{"
                  "\"sort_index\":%u}}",
                  pid == 1 && *owner == 'p' ? "" : ",", pid, tid, owner,
                  member(chrome, "name", name)->str, pid, tid, owner, tid);
}

/* A process's pid is the tid of its first line, since readers keep both in one range of numbers. */
static void describe_lines(struct chrome *chrome)
{
    const GPtrArray *lines = chrome->run->lines;

    for (guint tid = 1, pid = 1; tid <= lines->len; tid++) {
        const struct thread *thread = lines->pdata[tid - 1];
        struct place *place = &chrome->places[tid - 1];
        const struct process *process = thread->process;
        bool is_first = thread == process->threads->pdata[0];

        if (is_first) {
            g_autofree char *name =
                g_strdup_printf("rank %u on %s", process->rank, process->node->name);

            pid = tid;
            describe(chrome, "process", pid, tid, name);
        }
        describe(chrome, "thread", pid, tid, is_first ? process->program : thread->name);
        place->length = (guint8)g_snprintf(place->text, sizeof place->text,
                                           "\",\"pid\":%u,\"tid\":%u,\"ts\":", pid, tid);
    }
}

static struct sink *begin(struct export *export, GError **error)
{
    struct output *output = export_open(export, export->name, error);
    const struct run *run = export->run;

    if (!output)
        return NULL;

    struct chrome *chrome = g_new(struct chrome, 1);

    *chrome = (struct chrome){
        .sink = {enter, leave, value, sink_allows_any, 0},
        .export = export,
        .run = run,
        .output = output,
        .texts = g_ptr_array_new_with_free_func(free_text),
        .places = g_new0(struct place, run->lines->len),
        .labels = g_new0(GString *, export_label_count(run)),
        .files = g_new0(GString *, run->files->len),
        .counters = g_hash_table_new(pair_hash, NULL),
    };
    output_printf(output, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    describe_lines(chrome);
    export_prefetch_lines(export, chrome->places, sizeof *chrome->places);
    return &chrome->sink;
}

/* A bar in a process of its own, over the part that is thinned. */
static void mark_thinning(struct chrome *chrome)
{
    const struct export *export = chrome->export;
    guint pid = chrome->run->lines->len + 1;

    describe(chrome, "process", pid, pid, "Taut");
    output_printf(chrome->output,
                  ",\n{\"ph\":\"X\",\"pid\":%u,\"tid\":%u,\"ts\":%.3f,\"dur\":%.3f,%s}", pid, pid,
                  (double)export->thinned_from / 1e3,
                  (double)MAX(chrome->run->elapsed - export->thinned_from, 0) / 1e3,
                  member(chrome, "name", export->thinning)->str);
}

static bool end(struct sink *sink, G_GNUC_UNUSED bool is_abandoned, G_GNUC_UNUSED GError **error)
{
    struct chrome *chrome = (struct chrome *)sink;

    if (chrome->export->thinning)
        mark_thinning(chrome);
    output_printf(chrome->output, "\n]}\n");
    g_hash_table_unref(chrome->counters);
    g_ptr_array_unref(chrome->texts);
    g_free(chrome->places);
    g_free(chrome->labels);
    g_free(chrome->files);
    g_free(chrome);
    return true;
}

const struct exporter exporter_chrome = {
    .name = "chrome",
    .file = "trace.json",
    .viewer = "chrome://tracing",
    .is_thinned = true,
    .begin = begin,
    .end = end,
};
