/* OTF2. The sink makes a draft of each line's events, which otf2/ then writes through libotf2. */
#include <string.h>

#include "tools/export/arguments.h"
#include "tools/export/cues.h"
#include "tools/export/otf2/shares.h"
#include "tools/export/otf2/traffic.h"

struct otf2 {
    struct sink sink;
    struct export *export;
    struct otf2_draft draft;
    struct traffic traffic;
    struct sink *cues; /* if parts make the draft */
};

static void numbering_init(struct numbering *numbering, gsize thing_count)
{
    numbering->numbers = g_new0(guint32, thing_count);
    numbering->thing_count = thing_count;
    numbering->things = g_array_new(FALSE, FALSE, sizeof(guint32));
}

static void numbering_clear(struct numbering *numbering)
{
    g_free(numbering->numbers);
    g_array_unref(numbering->things);
}

static inline void put_enter(struct otf2_draft *draft, struct track *track, const struct call *call)
{
    guint32 region = number_of(&draft->labels, export_label(call));

    if (G_UNLIKELY(call->form == CALL_POLLING)) {
        TRACK_PUT(track, RECORD_POLLING, call->start, region, count_polls(call));
    } else if (G_UNLIKELY(call->kind == TAUT_KIND_FILE && call->file)) {
        guint32 file = number_of(&draft->files, call->file);

        TRACK_PUT(track, RECORD_FILE, call->start, region, file);
    } else {
        TRACK_PUT(track, RECORD_ENTER, call->start, region);
    }
}

static void put_io(struct otf2_draft *draft, struct track *track, const struct call *call)
{
    guint32 file = number_of(&draft->files, call->file);
    const guint64 bytes[] = {[OTF2_IO_OPERATION_MODE_READ] = (guint64)call->detail,
                             [OTF2_IO_OPERATION_MODE_WRITE] = call->bytes};

    for (guint mode = 0; mode < G_N_ELEMENTS(bytes); mode++)
        if (bytes[mode])
            TRACK_PUT(track, RECORD_IO_BEGIN, call->start, file, mode);
    for (guint mode = 0; mode < G_N_ELEMENTS(bytes); mode++)
        if (bytes[mode])
            TRACK_PUT(track, RECORD_IO_END, call->end, file, mode, bytes[mode]);
}

static void enter(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *sent, guint count)
{
    struct otf2 *otf2 = (struct otf2 *)sink;

    if (call->type == CALL_OPENS)
        put_enter(&otf2->draft, &otf2->draft.lines[thread->index].calls, call);
    else if (count)
        traffic_enter(&otf2->traffic, thread, call, sent, count);
}

/* A leaf is put as a whole, once its end is settled. */
static void leave(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *received, guint count)
{
    struct otf2 *otf2 = (struct otf2 *)sink;
    struct track *track = &otf2->draft.lines[thread->index].calls;

    if (call->type == CALL_LEAF) {
        put_enter(&otf2->draft, track, call);
        if ((call->operation_count || kind_is_collective(call->kind)) &&
            !otf2->export->options->omits_messages)
            traffic_leave(&otf2->traffic, thread, call, received, count);
        else if (call->kind == TAUT_KIND_FILE && call->file)
            put_io(&otf2->draft, track, call);
        else if (G_UNLIKELY(call->region == REGION_NOT_TRACED))
            traffic_gap(&otf2->traffic, thread, call);
    }
    track_put(track, RECORD_LEAVE, call->end, NULL, 0);
}

static void value(struct sink *sink, const struct thread *thread, const struct call *call)
{
    struct otf2_draft *draft = &((struct otf2 *)sink)->draft;
    struct draft_line *line = &draft->lines[thread->index];
    guint32 metric = number_of(&draft->counters, call->counter);
    guint64 bits;

    /* Only a thread's own value can be late, and that is in order with its calls. */
    memcpy(&bits, &call->value, sizeof bits);
    TRACK_PUT(call->start < line->readings.time ? &line->calls : &line->readings, RECORD_VALUE,
              call->start, metric, bits);
}

/* With parts, the replay gives things their numbers as above, and tells receivers of the sends. */
static void cue_enter(struct sink *sink, const struct thread *thread, const struct call *call,
                      struct message *const *sent, guint count)
{
    struct otf2 *otf2 = (struct otf2 *)sink;

    if (call->type == CALL_OPENS)
        number_of(&otf2->draft.labels, export_label(call));
    else if (count)
        traffic_enter(&otf2->traffic, thread, call, sent, count);
    otf2->cues->enter(otf2->cues, thread, call, NULL, 0);
}

static void cue_leave(struct sink *sink, const struct thread *thread, const struct call *call,
                      struct message *const *received, guint count)
{
    struct otf2 *otf2 = (struct otf2 *)sink;

    if (call->type == CALL_LEAF) {
        number_of(&otf2->draft.labels, export_label(call));
        if (call->kind == TAUT_KIND_FILE && call->file)
            number_of(&otf2->draft.files, call->file);
        traffic_pass(&otf2->traffic, thread, call);
    }
    otf2->cues->number = sink->number;
    otf2->cues->leave(otf2->cues, thread, call, received, count);
}

static void cue_value(struct sink *sink, const struct thread *thread, const struct call *call)
{
    struct otf2 *otf2 = (struct otf2 *)sink;

    number_of(&otf2->draft.counters, call->counter);
    otf2->cues->value(otf2->cues, thread, call);
}

static struct otf2 *otf2_new(struct export *export)
{
    const struct run *run = export->run;
    struct otf2 *otf2 = g_new(struct otf2, 1);
    struct otf2_draft *draft = &otf2->draft;

    *otf2 = (struct otf2){
        .sink = {enter, leave, export->options->omits_values ? NULL : value, sink_allows_any, 0},
        .export = export,
        .draft.run = run,
        .draft.spill = spill_new(export->stage, 2 * run->lines->len),
    };
    draft->lines = g_new0(struct draft_line, run->lines->len);
    layout_init(&draft->layout, run);
    numbering_init(&draft->labels, export_label_count(run));
    numbering_init(&draft->counters, run->counters->len);
    numbering_init(&draft->files, run->files->len);
    for (guint i = 0; i < run->lines->len; i++) {
        draft->lines[i].calls.stream = spill_stream(draft->spill, 2 * i);
        draft->lines[i].readings.stream = spill_stream(draft->spill, 2 * i + 1);
    }
    export_prefetch_lines(export, draft->lines, sizeof *draft->lines);
    export_prefetch_lines(export, spill_stream(draft->spill, 0), 2 * sizeof(struct spill_stream));
    traffic_init(&otf2->traffic, draft, &otf2->sink, export->options);
    return otf2;
}

static void otf2_free(struct otf2 *otf2)
{
    struct otf2_draft *draft = &otf2->draft;

    traffic_clear(&otf2->traffic);
    numbering_clear(&draft->labels);
    numbering_clear(&draft->counters);
    numbering_clear(&draft->files);
    layout_clear(&draft->layout);
    spill_free(draft->spill);
    g_free(draft->lines);
    g_free(otf2);
}

static struct sink *begin(struct export *export, GError **error)
{
    struct sink *cues = export->parts ? cues_begin(export, CUES_WITH_SENDERS, error) : NULL;

    if (export->parts && !cues)
        return NULL;

    struct otf2 *otf2 = otf2_new(export);

    otf2->cues = cues;
    if (cues)
        otf2->sink = (struct sink){cue_enter, cue_leave, cue_value, otf2->sink.allows_early, 0};
    return &otf2->sink;
}

static bool write_part(const struct export_part *part, GError **error)
{
    if (part->round == ROUND_OF_EVENTS)
        return shares_write_events(part, error);

    g_autoptr(Run) run = run_open(part->results, error);

    if (!run)
        return false;

    struct export export = {run, &(struct export_options){0}, .stage = part->folder};
    struct otf2 *otf2 = otf2_new(&export);
    bool is_drafted = shares_take_numbers(&otf2->draft, part, error) &&
                      cues_play(run, part, &otf2->sink, error) &&
                      shares_leave_draft(&otf2->traffic, part, error);

    otf2_free(otf2);
    return is_drafted;
}

static void remark_on_losses(const struct otf2 *otf2)
{
    const GArray *labels = otf2->draft.labels.things;
    const struct traffic *traffic = &otf2->traffic;
    struct export *export = otf2->export;
    bool has_one_sided = false, has_persistent = false;

    for (guint i = 0; i < labels->len; i++) {
        guint32 region = g_array_index(labels, guint32, i) / CALL_FORM_COUNT;
        OTF2_RegionRole role = traffic->meanings[region].role;

        has_one_sided |= role == OTF2_REGION_ROLE_RMA;
        has_persistent |= role == OTF2_REGION_ROLE_COLL_OTHER &&
                          strstr(run_region(export->run, region)->name, "_init");
    }
    if (has_one_sided)
        export_remark(export, "one-sided calls are shown without their transfers");
    if (has_persistent)
        export_remark(export, "persistent collectives are shown only as calls");
    if (otf2->draft.layout.is_renumbered)
        export_remark(export, "ranks in communicators count only the processes that are shown");
    export_remark_count(export, "sends and receives left out for want of their other end",
                        traffic->tally[TALLY_ENDS] - 2 * traffic->tally[TALLY_PAIRS]);
    export_remark_count(export, "collectives shown only as calls, since earlier ones are missing",
                        traffic->tally[TALLY_UNSURE_COLLECTIVES]);
    export_remark_count(export, "collectives shown only as calls, since OTF2 lacks their operation",
                        traffic->tally[TALLY_UNNAMED_COLLECTIVES]);
    export_remark_count(export, "tags left undefined, as they exceed 32 bits",
                        traffic->tally[TALLY_WIDE_TAGS]);
}

static bool write_archive(struct otf2 *otf2, GError **error)
{
    g_autofree char *anchor = g_build_filename(otf2->export->stage, otf2->export->name, NULL);
    const struct parts *parts = otf2->export->parts;
    struct archive archive;

    if (!spill_check(otf2->draft.spill, error) ||
        (parts && !shares_write(&otf2->traffic, parts, error)))
        return false;
    archive_open(&archive, anchor, draft_largest_definition(&otf2->draft));

    g_autofree char *stem = g_strdup(archive.stem);

    if (!parts)
        draft_write_events(&otf2->draft, &archive, otf2->export);
    if (!otf2->export->has_given_up)
        export_remark_count(otf2->export, "names cut short",
                            draft_write_definitions(&otf2->draft, &archive));
    remark_on_losses(otf2);
    return archive_close(&archive, error) && spill_check(otf2->draft.spill, error) &&
           (!parts || shares_deliver(parts, stem, error));
}

static bool end(struct sink *sink, bool is_abandoned, GError **error)
{
    struct otf2 *otf2 = (struct otf2 *)sink;
    bool is_good = (!otf2->cues || cues_end(otf2->cues, error)) &&
                   (is_abandoned || write_archive(otf2, error));

    otf2_free(otf2);
    return is_good;
}

const struct exporter exporter_otf2 = {
    .name = "otf2",
    .file = "otf2/traces.otf2",
    .viewer = "Vampir or ViTE",
    .stale = "otf2/traces/+([0-9]).@(evt|def)",
    .begin = begin,
    .end = end,
    .write_part = write_part,
};
