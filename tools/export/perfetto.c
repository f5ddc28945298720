/*
 * Perfetto's TrackEvent format: a process for each of the run's, a track for each thread, a flow
 * for each message and each launch. All packets form one sequence, so names are interned once and
 * times are deltas. Each part is a sequence of its own, so the parts only have to be strung
 * together: tracks and flows are named alike in all sequences.
 */
#include "tools/export/arguments.h"
#include "tools/export/cues.h"
#include "tools/export/export.h"
#include "tools/export/protobuf.h"

#include "tools/pair_keys.h"
#include "tools/read/sites.h"

#define PART_ENDING "packets"

enum { TRACE_PACKET = 1 };
enum {
    PACKET_CLOCKS = 6,
    PACKET_TIME = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT = 11,
    PACKET_INTERNED = 12,
    PACKET_FLAGS = 13,
    PACKET_CLOCK_ID = 58,
    PACKET_DEFAULTS = 59,
    PACKET_TRACK = 60,
};
enum {
    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_THREAD = 4,
    TRACK_PARENT = 5,
    TRACK_COUNTER = 8
};
enum { OWNER_PID = 1, THREAD_TID = 2, THREAD_NAME = 5, PROCESS_NAME = 6 };
enum {
    EVENT_ANNOTATION = 4,
    EVENT_TYPE = 9,
    EVENT_NAME_ID = 10,
    EVENT_TRACK = 11,
    EVENT_NAME = 23,
    EVENT_LOCATION_ID = 34,
    EVENT_VALUE = 44,
    EVENT_FLOW = 47,
};
enum { TYPE_BEGIN = 1, TYPE_END = 2, TYPE_COUNTER = 4 };
enum { ANNOTATION_NAME_ID = 1, ANNOTATION_SIGNED = 4, ANNOTATION_TEXT = 6, ANNOTATION_NAME = 10 };
enum { INTERNED_NAME = 2, INTERNED_ANNOTATION = 3, INTERNED_LOCATION = 4 };
enum { INTERNED_ID = 1, INTERNED_TEXT = 2, LOCATION_FUNCTION = 3, LOCATION_LINE = 4 };
enum { SNAPSHOT_CLOCK = 1, CLOCK_ID = 1, CLOCK_TIME = 2, CLOCK_IS_INCREMENTAL = 3 };
enum { ABSOLUTE_CLOCK = 6, DELTA_CLOCK = 64, FIRST_SEQUENCE = 1, STATE_CLEARED = 1 };

enum { POLLING_NS = ARGUMENT_END, PATH }; /* further names of annotations */

enum {
    PACKET_ROOM = 256, /* for all of a packet but its texts and flows */
    FLOW_ROOM = 10,
    PID_STEP = 10 * 1000 * 1000, /* above any real pid */
};

struct perfetto {
    struct sink sink;
    struct export *export; /* NULL in a part */
    struct run *run;
    struct output *output;
    guint sequence, sequence_count;
    gint64 time;
    GHashTable *counter_tracks; /* by thread and counter */
    bool *has_label;
    GArray *has_site;
};

static inline guint8 *open_packet(struct perfetto *perfetto, gsize extra_room)
{
    return pb_open(output_room(perfetto->output, PACKET_ROOM + extra_room), TRACE_PACKET);
}

static inline void close_packet(struct perfetto *perfetto, guint8 *packet, guint8 *out)
{
    perfetto->output->at = pb_close(packet, pb_number(out, PACKET_SEQUENCE, perfetto->sequence));
}

static inline guint8 *put_time(struct perfetto *perfetto, guint8 *out, gint64 time)
{
    if (G_UNLIKELY(time < perfetto->time))
        return pb_number(pb_number(out, PACKET_CLOCK_ID, ABSOLUTE_CLOCK), PACKET_TIME,
                         (guint64)time);
    out = pb_number(out, PACKET_TIME, (guint64)(time - perfetto->time));
    perfetto->time = time;
    return out;
}

static void intern(struct perfetto *perfetto, guint kind, guint64 id, const char *text,
                   const struct site_name *site)
{
    guint8 *packet = open_packet(perfetto, strlen(text) + (site ? strlen(site->function) : 0));
    guint8 *data = pb_open(packet, PACKET_INTERNED), *item = pb_open(data, kind);
    guint8 *out = pb_text(pb_number(item, INTERNED_ID, id), INTERNED_TEXT, text);

    if (site)
        out = pb_number(pb_text(out, LOCATION_FUNCTION, site->function), LOCATION_LINE,
                        (guint64)site->line);
    close_packet(perfetto, packet, pb_close(data, pb_close(item, out)));
}

static inline void intern_names(struct perfetto *perfetto, const struct call *call)
{
    if (G_UNLIKELY(!perfetto->has_label[export_label(call)])) {
        g_autofree char *name = export_label_name(perfetto->run, export_label(call));

        perfetto->has_label[export_label(call)] = true;
        intern(perfetto, INTERNED_NAME, export_label(call) + 1, name, NULL);
    }
    if (G_UNLIKELY(call->site >= perfetto->has_site->len))
        g_array_set_size(perfetto->has_site, call->site + 1);
    if (G_UNLIKELY(!g_array_index(perfetto->has_site, bool, call->site)) && call->site) {
        const struct site_name *site = sites_name(perfetto->run->sites, call->site);

        g_array_index(perfetto->has_site, bool, call->site) = true;
        intern(perfetto, INTERNED_LOCATION, call->site, site->file, site);
    }
}

static inline guint8 *put_argument(guint8 *out, enum argument name, guint64 value)
{
    guint8 *body = pb_open(out, EVENT_ANNOTATION);

    out = pb_number(pb_number(body, ANNOTATION_NAME_ID, name), ANNOTATION_SIGNED, value);
    body[-1] = (guint8)(out - body);
    return out;
}

static gsize polls_room(const struct perfetto *perfetto, const struct call *call)
{
    gsize room = 0;

    for (guint i = 0; i < call->poll_count; i++)
        room += 32 + strlen(run_region(perfetto->run, call->polls[i].region)->name);
    return room;
}

static guint8 *put_polls(const struct perfetto *perfetto, guint8 *out, const struct call *call)
{
    for (guint i = 0; i < call->poll_count; i++) {
        guint8 *body = pb_open(out, EVENT_ANNOTATION);

        out =
            pb_text(body, ANNOTATION_NAME, run_region(perfetto->run, call->polls[i].region)->name);
        out = pb_close(body, pb_number(out, ANNOTATION_SIGNED, call->polls[i].calls));
    }
    return put_argument(out, (enum argument)POLLING_NS, (guint64)call->polling_time);
}

static inline guint64 track_of(const struct thread *thread)
{
    return thread->index + 1;
}

static void enter(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *sent, guint count)
{
    struct perfetto *perfetto = (struct perfetto *)sink;
    const char *path = call->file ? perfetto->run->files->pdata[call->file] : NULL;
    bool is_polling = call->form == CALL_POLLING;

    intern_names(perfetto, call);

    guint8 *packet =
        open_packet(perfetto, ((gsize)count + 1) * FLOW_ROOM + (path ? strlen(path) : 0) +
                                  (is_polling ? polls_room(perfetto, call) : 0));
    guint8 *event = pb_open(put_time(perfetto, packet, call->start), PACKET_EVENT);
    guint8 *out =
        pb_number(pb_number(event, EVENT_TYPE, TYPE_BEGIN), EVENT_TRACK, track_of(thread));

    out = pb_number(out, EVENT_NAME_ID, export_label(call) + 1);
    if (call->site)
        out = pb_number(out, EVENT_LOCATION_ID, call->site);
    out = G_UNLIKELY(is_polling) ? put_polls(perfetto, out, call)
                                 : put_arguments(out, call, put_argument);
    if (G_UNLIKELY(path)) {
        guint8 *body = pb_open(out, EVENT_ANNOTATION);

        out = pb_close(body,
                       pb_text(pb_number(body, ANNOTATION_NAME_ID, PATH), ANNOTATION_TEXT, path));
    }
    for (guint i = 0; i < count; i++)
        out = pb_fixed(out, EVENT_FLOW, sent[i]->id);
    if (G_UNLIKELY(call_is_linked(call)))
        out = pb_fixed(out, EVENT_FLOW, link_id(thread, call));
    close_packet(perfetto, packet, pb_close(event, out));
}

/*
 * A receive may begin before its send, so the flow ends on its end. It is not marked as terminating
 * there: with that, the trace processor takes minutes over a million messages of 1,000 ranks.
 */
static void leave(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *received, guint count)
{
    struct perfetto *perfetto = (struct perfetto *)sink;

    guint8 *packet = open_packet(perfetto, (gsize)count * FLOW_ROOM);
    guint8 *event = pb_open(put_time(perfetto, packet, call->end), PACKET_EVENT);
    guint8 *out = pb_number(pb_number(event, EVENT_TYPE, TYPE_END), EVENT_TRACK, track_of(thread));

    for (guint i = 0; i < count; i++)
        out = pb_fixed(out, EVENT_FLOW, received[i]->id);
    close_packet(perfetto, packet, pb_close(event, out));
}

/* Tracks are numbered: the lines, the processes, the mark of thinning, then the counters, for
 * which the sequences take turns. */
static guint64 process_track(const struct run *run, guint index)
{
    return run->lines->len + 1 + index;
}

static guint64 add_counter_track(struct perfetto *perfetto, const struct thread *thread,
                                 const struct counter *counter)
{
    const struct run *run = perfetto->run;
    guint64 track = process_track(run, run->processes->len) + perfetto->sequence +
                    (guint64)perfetto->sequence_count * g_hash_table_size(perfetto->counter_tracks);
    g_autofree char *plain = export_counter_name(counter);
    g_autoptr(GString) name = g_string_new(plain);

    if (thread != thread->process->main_thread)
        g_string_append_printf(name, ", %s", thread->name);

    guint8 *packet = open_packet(perfetto, name->len), *body = pb_open(packet, PACKET_TRACK);
    guint8 *out = pb_text(pb_number(body, TRACK_UUID, track), TRACK_NAME, name->str);

    out = pb_open(pb_number(out, TRACK_PARENT, process_track(run, thread->process->index)),
                  TRACK_COUNTER);
    close_packet(perfetto, packet, pb_close(body, pb_close(out, out)));
    return track;
}

static void value(struct sink *sink, const struct thread *thread, const struct call *call)
{
    struct perfetto *perfetto = (struct perfetto *)sink;
    gpointer key = pair_key(thread->index, call->counter);
    guint64 track = GPOINTER_TO_SIZE(g_hash_table_lookup(perfetto->counter_tracks, key)), bits;

    if (!track) {
        track = add_counter_track(perfetto, thread, run_counter(perfetto->run, call->counter));
        g_hash_table_insert(perfetto->counter_tracks, key, GSIZE_TO_POINTER(track));
    }
    memcpy(&bits, &call->value, sizeof bits);

    guint8 *packet = open_packet(perfetto, 0);
    guint8 *event = pb_open(put_time(perfetto, packet, call->start), PACKET_EVENT);
    guint8 *out = pb_number(pb_number(event, EVENT_TYPE, TYPE_COUNTER), EVENT_TRACK, track);

    close_packet(perfetto, packet, pb_close(event, pb_fixed(out, EVENT_VALUE, bits)));
}

static guint8 *put_clock(guint8 *out, guint id)
{
    guint8 *clock = pb_open(out, SNAPSHOT_CLOCK);

    out = pb_number(pb_number(clock, CLOCK_ID, id), CLOCK_TIME, 0);
    return pb_close(clock, pb_number(out, CLOCK_IS_INCREMENTAL, id == DELTA_CLOCK));
}

static void begin_sequence(struct perfetto *perfetto)
{
    guint8 *packet = open_packet(perfetto, 0);
    guint8 *defaults = pb_open(pb_number(packet, PACKET_FLAGS, STATE_CLEARED), PACKET_DEFAULTS);
    guint8 *clocks = pb_open(pb_close(defaults, pb_number(defaults, PACKET_CLOCK_ID, DELTA_CLOCK)),
                             PACKET_CLOCKS);

    close_packet(perfetto, packet,
                 pb_close(clocks, put_clock(put_clock(clocks, ABSOLUTE_CLOCK), DELTA_CLOCK)));
    for (guint name = PEER; name < ARGUMENT_END; name++)
        intern(perfetto, INTERNED_ANNOTATION, name, argument_names[name], NULL);
    intern(perfetto, INTERNED_ANNOTATION, POLLING_NS, "ns inside the polls", NULL);
    intern(perfetto, INTERNED_ANNOTATION, PATH, "file", NULL);
}

/* `tid` is 0 for the process itself. */
static void describe_owner(struct perfetto *perfetto, guint64 track, guint pid, guint tid,
                           const char *name)
{
    guint8 *packet = open_packet(perfetto, strlen(name)), *body = pb_open(packet, PACKET_TRACK);
    guint8 *owner = pb_open(pb_number(body, TRACK_UUID, track), tid ? TRACK_THREAD : TRACK_PROCESS);
    guint8 *out = pb_text(pb_number(owner, OWNER_PID, pid), tid ? THREAD_NAME : PROCESS_NAME, name);

    if (tid)
        out = pb_number(out, THREAD_TID, tid);
    close_packet(perfetto, packet, pb_close(body, pb_close(owner, out)));
}

/* The viewer tells processes apart by pid, and prints it; real ones repeat from node to node. */
static guint unique_pid(GHashTable *taken, const struct process *process)
{
    guint pid = (guint)process->pid % PID_STEP;

    for (guint next = PID_STEP + process->index;
         !pid || !g_hash_table_add(taken, GUINT_TO_POINTER(pid));)
        pid = next++;
    return pid;
}

static void describe_tracks(struct perfetto *perfetto)
{
    const struct run *run = perfetto->run;
    g_autoptr(GHashTable) pids = g_hash_table_new(NULL, NULL);
    g_autofree char *last_rank = g_strdup_printf("%u", MAX(run->rank_count, 1) - 1);

    guint pid = 0;

    for (guint i = 0; i < run->lines->len; i++) {
        const struct thread *thread = run->lines->pdata[i];
        const struct process *process = thread->process;
        bool is_first = thread == process->threads->pdata[0];

        if (is_first) {
            /* The viewer sorts by name. */
            g_autofree char *name = g_strdup_printf("rank %0*u on %s", (int)strlen(last_rank),
                                                    process->rank, process->node->name);

            pid = unique_pid(pids, process);
            describe_owner(perfetto, process_track(run, process->index), pid, 0, name);
        }
        describe_owner(perfetto, track_of(thread), pid, is_first ? pid : 2 * PID_STEP + i,
                       is_first ? process->program : thread->name);
    }
}

static struct perfetto *perfetto_new(struct run *run, struct output *output, guint sequence,
                                     guint sequence_count)
{
    struct perfetto *perfetto = g_new(struct perfetto, 1);

    *perfetto = (struct perfetto){
        .sink = {enter, leave, value, NULL, 0},
        .run = run,
        .output = output,
        .sequence = sequence,
        .sequence_count = sequence_count,
        .counter_tracks = g_hash_table_new(pair_hash, NULL),
        .has_label = g_new0(bool, export_label_count(run)),
        .has_site = g_array_new(FALSE, TRUE, sizeof(bool)),
    };
    begin_sequence(perfetto);
    return perfetto;
}

static void perfetto_free(struct perfetto *perfetto)
{
    g_hash_table_unref(perfetto->counter_tracks);
    g_free(perfetto->has_label);
    g_array_unref(perfetto->has_site);
    g_free(perfetto);
}

/* With parts, the first sequence has only the tracks. */
static struct sink *begin(struct export *export, GError **error)
{
    struct output *output = export_open(export, export->name, error);

    if (!output)
        return NULL;

    struct perfetto *perfetto = perfetto_new(export->run, output, FIRST_SEQUENCE, 1);

    perfetto->export = export;
    describe_tracks(perfetto);
    if (!export->parts)
        return &perfetto->sink;

    struct sink *cues = cues_begin(export, CUES_WITH_IDS, error);

    if (cues)
        cues->allows_early = perfetto->sink.allows_early;
    perfetto_free(perfetto);
    return cues;
}

static bool write_part(const struct export_part *part, GError **error)
{
    g_autofree char *path = parts_path(part, part->number, PART_ENDING);
    g_autoptr(Run) run = run_open(part->results, error);
    struct output output;

    if (!run || !output_create(&output, path, error))
        return false;

    struct perfetto *perfetto =
        perfetto_new(run, &output, FIRST_SEQUENCE + 1 + part->number, 1 + part->count);
    bool is_played = cues_play(run, part, &perfetto->sink, error);

    perfetto_free(perfetto);
    return output_close(&output, is_played ? error : NULL) && is_played;
}

static bool join_parts(const struct export *export, GError **error)
{
    const struct parts *parts = export->parts;

    if (!parts_write(parts, 0, error))
        return false;
    for (guint i = 0; i < parts->all.count; i++) {
        g_autofree char *path = parts_path(&parts->all, i, PART_ENDING);

        output_absorb(export->outputs->pdata[0], path);
    }
    return true;
}

/* A bar on a track of its own, over the part that is thinned. */
static void mark_thinning(struct perfetto *perfetto, const char *remark)
{
    guint64 track = process_track(perfetto->run, perfetto->run->processes->len);
    guint8 *packet = open_packet(perfetto, 0), *body = pb_open(packet, PACKET_TRACK);

    close_packet(perfetto, packet,
                 pb_close(body, pb_text(pb_number(body, TRACK_UUID, track), TRACK_NAME, "Taut")));
    for (guint type = TYPE_BEGIN; type <= TYPE_END; type++) {
        gint64 time = type == TYPE_BEGIN ? perfetto->export->thinned_from
                                         : MAX(perfetto->time, perfetto->run->elapsed);

        packet = open_packet(perfetto, strlen(remark));
        body = pb_open(put_time(perfetto, packet, time), PACKET_EVENT);

        guint8 *out = pb_number(pb_number(body, EVENT_TYPE, type), EVENT_TRACK, track);

        close_packet(perfetto, packet,
                     pb_close(body, type == TYPE_BEGIN ? pb_text(out, EVENT_NAME, remark) : out));
    }
}

static bool end(struct sink *sink, bool is_abandoned, GError **error)
{
    struct perfetto *perfetto = (struct perfetto *)sink;
    const struct export *cued = cues_export(sink);

    if (cued)
        return cues_end(sink, error) && (is_abandoned || join_parts(cued, error));
    if (perfetto->export->thinning)
        mark_thinning(perfetto, perfetto->export->thinning);
    perfetto_free(perfetto);
    return true;
}

const struct exporter exporter_perfetto = {
    .name = "perfetto",
    .file = "trace.pftrace",
    .viewer = "https://ui.perfetto.dev",
    .is_thinned = true,
    .begin = begin,
    .end = end,
    .write_part = write_part,
};
