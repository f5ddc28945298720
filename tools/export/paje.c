/* Paje, with the types and record numbers that scripts written for SimGrid's traces expect. */
#include <string.h>

#include "tools/export/export.h"
#include "tools/units.h"

enum { LINE_ROOM = 160, NS_PER_S = 1000000000 };

/* A record's name, its number, and its fields. */
static const char *const records[][3] = {
    {"DefineContainerType", "0", "Alias string,Type string,Name string"},
    {"DefineStateType", "2", "Alias string,Type string,Name string"},
    {"DefineLinkType", "4",
     "Alias string,Type string,StartContainerType string,EndContainerType string,Name string"},
    {"DefineEntityValue", "5", "Alias string,Type string,Name string,Color color"},
    {"CreateContainer", "6", "Time date,Alias string,Type string,Container string,Name string"},
    {"DestroyContainer", "7", "Time date,Type string,Name string"},
    {"PushState", "12", "Time date,Type string,Container string,Value string"},
    {"PopState", "13", "Time date,Type string,Container string"},
    {"StartLink", "15",
     "Time date,Type string,Container string,Value string,StartContainer string,Key string,Size "
     "int"},
    {"EndLink", "16",
     "Time date,Type string,Container string,Value string,EndContainer string,Key string"},
    {"PushState", "18", "Time date,Type string,Container string,Value string,Calls int"},
};

static const char types[] = "0 H 0 HOST\n"
                            "0 P H MPI_PROCESS\n"
                            "2 S P MPI_STATE\n"
                            "4 L 0 P P MPI_LINK\n"
                            "5 PTP L PTP \"0 0 0\"\n";

/* Okabe and Ito's palette, which colour-blind people can tell apart. */
static const char *const colours[][2] = {
    {"mpi-point-to-point", "0.00 0.45 0.70"},
    {"mpi-completion", "0.84 0.37 0.00"},
    {"mpi-collective", "0.90 0.62 0.00"},
    {"mpi-one-sided", "0.80 0.47 0.65"},
    {"mpi-io", "0.00 0.62 0.45"},
    {"taut", "0.60 0.60 0.60"},
    {NULL, "0.34 0.71 0.91"},
};

struct paje {
    struct sink sink;
    const struct run *run;
    struct output *output;
    bool *has_label;
    gint64 latest, latest_link;
    guint64 late_links;
};

/* The format has no escapes. Free the result. */
static char *quotable(const char *text)
{
    return g_strdelimit(g_strdup(*text ? text : "?"), "\"", '\'');
}

static inline guint8 *put_text(guint8 *out, const char *text)
{
    return mempcpy(out, text, strlen(text));
}

static inline guint8 *put_digits(guint8 *out, guint64 value, int count)
{
    for (int i = count; i-- > 0; value /= 10)
        out[i] = (guint8)('0' + value % 10);
    return out + count;
}

static inline guint8 *put_number(guint8 *out, guint64 value)
{
    int count = 1;

    for (guint64 rest = value; rest >= 10; rest /= 10)
        count++;
    return put_digits(out, value, count);
}

/* A line's number, time, the text before its thread's alias, and that alias. */
static inline guint8 *begin_line(struct paje *paje, const char *number, gint64 time,
                                 const char *middle, const struct thread *thread)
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
    g_autofree char *name = quotable(region->name);
    guint colour = 0;

    while (colours[colour][0] && strcmp(colours[colour][0], region->group) != 0)
        colour++;
    paje->has_label[export_label(call)] = true;
    output_printf(paje->output, "5 v%u S \"%s%s\" \"%s\"\n", export_label(call), name,
                  export_form_suffixes[call->form], colours[colour][1]);
}

static void enter(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *sent, guint count)
{
    struct paje *paje = (struct paje *)sink;
    bool is_polling = call->form == CALL_POLLING;
    guint64 polls = 0;

    if (G_UNLIKELY(!paje->has_label[export_label(call)]))
        define_label(paje, call);

    guint8 *out = begin_line(paje, is_polling ? "18 " : "12 ", call->start, " S", thread);

    out = put_number(put_text(out, " v"), export_label(call));
    for (guint i = 0; is_polling && i < call->poll_count; i++)
        polls += call->polls[i].calls;
    end_line(paje, is_polling ? put_number(put_text(out, " "), polls) : out);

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
        output_patch(paje->output, *message_note(received[i], sink), '1');
        paje->latest_link = call->end;
    }
    end_line(paje, begin_line(paje, "13 ", call->end, " S", thread));
    paje->latest = MAX(paje->latest, call->end);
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
static void create_containers(const struct run *run, struct output *output)
{
    for (guint i = 0; i < run->nodes->len; i++) {
        g_autofree char *name = quotable(((const struct node *)run->nodes->pdata[i])->name);

        output_printf(output, "6 0.000000000 h%u H 0 \"%s\"\n", i, name);
    }
    for (guint i = 0; i < run->threads->len; i++) {
        const struct thread *thread = run->threads->pdata[i];
        const struct process *process = thread->process;

        output_printf(output, "6 0.000000000 r%u P h%u \"rank-%u", i, process->node->index,
                      process->rank);
        if (process->number)
            output_printf(output, ".process-%u", process->number);
        if (thread != process->main_thread)
            output_printf(output, ".thread-%u", thread->number);
        output_printf(output, "\"\n");
    }
}

static struct sink *begin(struct run *run, const struct export_options *options,
                          struct output *output)
{
    struct paje *paje = g_new(struct paje, 1);

    (void)options;
    *paje = (struct paje){
        .sink = {enter, leave, 0},
        .run = run,
        .output = output,
        .has_label = g_new0(bool, (gsize)run->regions->len *CALL_FORM_COUNT),
        .latest = run->elapsed,
    };
    write_header(output);
    create_containers(run, output);
    return &paje->sink;
}

static char *end(struct sink *sink)
{
    struct paje *paje = (struct paje *)sink;
    char *remark = paje->late_links ? g_strdup_printf("arrows left out: %s, for time order",
                                                      units_count(paje->late_links).text)
                                    : NULL;

    for (guint i = 0; i < paje->run->threads->len; i++)
        end_line(paje, begin_line(paje, "7 ", paje->latest, " P", paje->run->threads->pdata[i]));
    for (guint i = 0; i < paje->run->nodes->len; i++)
        output_printf(paje->output, "7 %" G_GINT64_FORMAT ".%09" G_GINT64_FORMAT " H h%u\n",
                      paje->latest / NS_PER_S, paje->latest % NS_PER_S, i);
    g_free(paje->has_label);
    g_free(paje);
    return remark;
}

const struct exporter exporter_paje = {"paje", "trace.paje", "ViTE or pj_dump", begin, end};
