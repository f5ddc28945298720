/* Paje, with the types and record numbers that scripts written for SimGrid's traces expect. */
#include <math.h>

#include "tools/export/arguments.h"
#include "tools/export/digits.h"
#include "tools/export/export.h"
#include "tools/export/labels.h"
#include "tools/units.h"

enum { LINE_ROOM = 160, NS_PER_S = 1000000000 };

/* ViTE crashes on a line of 4 KiB. */
enum { LONGEST_TEXT = 4000 };

/* The text that tends to lie between the two ends of a link. */
enum { HELD_FOR_LINE = 3 << 10, MOST_HELD = 8 << 20 };

/* A record's name, its number, and its fields. */
static const char *const records[][3] = {
    {"DefineContainerType", "0", "Alias string,Type string,Name string"},
    {"DefineVariableType", "1", "Alias string,Type string,Name string,Color color"},
    {"DefineStateType", "2", "Alias string,Type string,Name string"},
    {"DefineLinkType", "4",
     "Alias string,Type string,StartContainerType string,EndContainerType string,Name string"},
    {"DefineEntityValue", "5", "Alias string,Type string,Name string,Color color"},
    {"CreateContainer", "6", "Time date,Alias string,Type string,Container string,Name string"},
    {"DestroyContainer", "7", "Time date,Type string,Name string"},
    {"SetVariable", "8", "Time date,Type string,Container string,Value double"},
    {"PushState", "12", "Time date,Type string,Container string,Value string"},
    {"PopState", "13", "Time date,Type string,Container string"},
    {"StartLink", "15",
     "Time date,Type string,Container string,Value string,StartContainer string,Key string,Size "
     "int"},
    {"EndLink", "16",
     "Time date,Type string,Container string,Value string,EndContainer string,Key string"},
    {"PushState", "18", "Time date,Type string,Container string,Value string,Calls int"},
    {"PushState", "19", "Time date,Type string,Container string,Value string,Path string"},
};

static const char types[] = "0 H 0 HOST\n"
                            "0 P H MPI_PROCESS\n"
                            "2 S P MPI_STATE\n"
                            "4 L 0 P P MPI_LINK\n"
                            "5 PTP L PTP \"0 0 0\"\n";

struct paje {
    struct sink sink;
    struct export *export;
    const struct run *run;
    struct output *output;
    bool *has_label, *has_counter;
    gint64 latest, latest_link;
    guint64 late_links;
    bool has_cut_text;
};

/* The format has no escapes. Free the result. */
static char *quotable(struct paje *paje, const char *text)
{
    gsize length = fitting_length(text, strlen(text), LONGEST_TEXT);

    paje->has_cut_text |= text[length] != '\0';
    return g_strdelimit(length ? g_strndup(text, length) : g_strdup("?"), "\"", '\'');
}

/* A line's number, time, the text before its thread's alias, and that alias. */
static inline __attribute__((always_inline)) guint8 *begin_line(struct paje *paje,
                                                                const char *number, gint64 time,
                                                                const char *middle,
                                                                const struct thread *thread)
{
    guint8 *out = put_number(put_text(output_room(paje->output, LINE_ROOM), number),
                             (guint64)time / NS_PER_S);

    out = put_digits(put_text(out, "."), (guint64)time % NS_PER_S, 9);
    return put_number(put_text(put_text(out, middle), " r"), thread->index);
}

static inline void end_line(struct paje *paje, guint8 *out)
{
    paje->output->at = put_text(out, "\n");
}

static void define_label(struct paje *paje, const struct call *call)
{
    const struct region *region = run_region(paje->run, call->region);
    g_autofree char *name = quotable(paje, region->name);
    guint32 colour = export_colour(region);
    paje->has_label[export_label(call)] = true;
    output_printf(paje->output, "5 v%u S \"%s%s\" \"%.2f %.2f %.2f\"\n", export_label(call), name,
                  export_form_suffixes[call->form], (colour >> 16) / 255.0,
                  (colour >> 8 & 0xff) / 255.0, (colour & 0xff) / 255.0);
}

/* Leaves room for the end of the line. */
static guint8 *put_file(struct paje *paje, guint8 *out, guint32 file)
{
    g_autofree char *path = quotable(paje, paje->run->files->pdata[file]);

    paje->output->at = put_text(out, " \"");
    return put_text(put_text(output_room(paje->output, strlen(path) + LINE_ROOM), path), "\"");
}

static void enter(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *sent, guint count)
{
    struct paje *paje = (struct paje *)sink;
    bool is_polling = call->form == CALL_POLLING;
    bool has_file = call->file && !is_polling;

    if (G_UNLIKELY(!paje->has_label[export_label(call)]))
        define_label(paje, call);

    guint8 *out = is_polling || has_file
                      ? begin_line(paje, is_polling ? "18 " : "19 ", call->start, " S", thread)
                      : begin_line(paje, "12 ", call->start, " S", thread);

    out = put_number(put_text(out, " v"), export_label(call));
    if (G_UNLIKELY(has_file))
        out = put_file(paje, out, call->file);
    end_line(paje, is_polling ? put_number(put_text(out, " "), count_polls(call)) : out);

    /* Readers refuse half a link, so its start is a comment until the message is received. */
    for (guint i = 0; i < count; i++) {
        *message_note(sent[i], sink) = output_offset(paje->output);
        out = put_text(begin_line(paje, "#5 ", call->start, " L 0 PTP", thread), " ");
        end_line(paje, put_number(put_text(put_number(out, sent[i]->id), " "), sent[i]->bytes));
    }
}

static void leave(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *received, guint count)
{
    struct paje *paje = (struct paje *)sink;

    /* A thread that waited in vain for a send comes late, but links must end in time order. */
    if (G_UNLIKELY(call->end < paje->latest_link)) {
        paje->late_links += count;
        count = 0;
    }
    for (guint i = 0; i < count; i++) {
        guint8 *out = put_text(begin_line(paje, "16 ", call->end, " L 0 PTP", thread), " ");

        end_line(paje, put_number(out, received[i]->id));
        output_patch(paje->output, *message_note(received[i], sink), "1", 1);
        paje->latest_link = call->end;
    }
    end_line(paje, begin_line(paje, "13 ", call->end, " S", thread));
    paje->latest = MAX(paje->latest, call->end);
}

static void value(struct sink *sink, const struct thread *thread, const struct call *call)
{
    struct paje *paje = (struct paje *)sink;
    char type[16], number[G_ASCII_DTOSTR_BUF_SIZE];

    if (!isfinite(call->value))
        return;
    if (!paje->has_counter[call->counter]) {
        g_autofree char *label = export_counter_name(run_counter(paje->run, call->counter));
        g_autofree char *name = quotable(paje, label);

        paje->has_counter[call->counter] = true;
        output_printf(paje->output, "1 c%u P \"%s\" \"0 0 0\"\n", call->counter, name);
    }
    g_snprintf(type, sizeof type, " c%u", call->counter);
    end_line(paje, put_text(put_text(begin_line(paje, "8 ", call->start, type, thread), " "),
                            g_ascii_dtostr(number, sizeof number, call->value)));
    paje->latest = MAX(paje->latest, call->start);
}

static void write_header(struct output *output)
{
    for (gsize i = 0; i < G_N_ELEMENTS(records); i++) {
        g_auto(GStrv) fields = g_strsplit(records[i][2], ",", -1);

        output_printf(output, "%%EventDef Paje%s %s\n", records[i][0], records[i][1]);
        for (char **field = fields; *field; field++)
            output_printf(output, "%% %s\n", *field);
        output_printf(output, "%%EndEventDef\n");
    }
    output_printf(output, "%s", types);
}

/* A link type joins one pair of container types, so further threads are MPI_PROCESSes too. */
static void create_containers(struct paje *paje)
{
    const struct run *run = paje->run;
    struct output *output = paje->output;

    for (guint i = 0; i < run->nodes->len; i++) {
        g_autofree char *name = quotable(paje, ((const struct node *)run->nodes->pdata[i])->name);

        output_printf(output, "6 0.000000000 h%u H 0 \"%s\"\n", i, name);
    }
    for (guint i = 0; i < run->lines->len; i++) {
        const struct thread *thread = run->lines->pdata[i];
        const struct process *process = thread->process;

        output_printf(output, "6 0.000000000 r%u P h%u \"rank-%u", i, process->node->index,
                      process->rank);
        if (process->number)
            output_printf(output, ".process-%u", process->number);
        if (thread->lane != TAUT_LANE_NONE) {
            g_autofree char *name = g_strdelimit(quotable(paje, thread->name), " ,", '-');

            output_printf(output, ".%s", name);
        } else if (thread != process->main_thread)
            output_printf(output, ".thread-%u", thread->number);
        output_printf(output, "\"\n");
    }
}

static struct sink *begin(struct export *export, GError **error)
{
    const struct run *run = export->run;
    struct output *output = export_open(export, export->name, error);

    if (!output)
        return NULL;

    struct paje *paje = g_new(struct paje, 1);
    *paje = (struct paje){
        .sink = {enter, leave, value, NULL, 0},
        .export = export,
        .run = run,
        .output = output,
        .has_label = g_new0(bool, export_label_count(run)),
        .has_counter = g_new0(bool, run->counters->len),
        .latest = run->elapsed,
    };
    output_hold_back(output, MIN((gsize)run->lines->len * HELD_FOR_LINE, MOST_HELD));
    write_header(output);
    create_containers(paje);
    return &paje->sink;
}

static bool end(struct sink *sink, G_GNUC_UNUSED bool is_abandoned, G_GNUC_UNUSED GError **error)
{
    struct paje *paje = (struct paje *)sink;

    if (paje->has_cut_text)
        export_remark(paje->export, "names are cut to %s bytes", units_count(LONGEST_TEXT).text);
    if (paje->late_links)
        export_remark(paje->export, "arrows left out: %s, for time order",
                      units_count(paje->late_links).text);

    for (guint i = 0; i < paje->run->lines->len; i++)
        end_line(paje, begin_line(paje, "7 ", paje->latest, " P", paje->run->lines->pdata[i]));
    for (guint i = 0; i < paje->run->nodes->len; i++)
        output_printf(paje->output, "7 %" G_GINT64_FORMAT ".%09" G_GINT64_FORMAT " H h%u\n",
                      paje->latest / NS_PER_S, paje->latest % NS_PER_S, i);
    g_free(paje->has_label);
    g_free(paje->has_counter);
    g_free(paje);
    return true;
}

const struct exporter exporter_paje = {"paje", "trace.paje", "ViTE or pj_dump", .begin = begin,
                                       .end = end};
