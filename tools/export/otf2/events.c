/* Turns each line's records into the events of its location. */
#include "runtime/record/varint.h"
#include "tools/export/otf2/draft.h"

struct cursor {
    struct spill_reader reader;
    enum record_type type;
    guint64 time; /* G_MAXUINT64 at its end */
};

struct location {
    OTF2_EvtWriter *writer;
    OTF2_AttributeList *attributes;
    struct number_set *shown_sends;
    const struct draft_process *process;
    const struct archive *archive;
    OTF2_RegionRef open[TAUT_MAX_DEPTH + 1];
    guint depth;
    guint64 blocking_sends;
};

static inline guint64 get(struct cursor *cursor)
{
    return taut_get_varint(&cursor->reader.at);
}

static inline guint32 get32(struct cursor *cursor)
{
    return (guint32)get(cursor);
}

static inline void advance(struct cursor *cursor)
{
    if (G_UNLIKELY(cursor->reader.at == cursor->reader.end) &&
        !(cursor->reader.stream && spill_reader_refill(&cursor->reader))) {
        cursor->time = G_MAXUINT64;
        return;
    }
    cursor->type = *cursor->reader.at++;
    cursor->time += get(cursor);
}

static inline void write_enter(struct location *location, struct cursor *cursor)
{
    OTF2_RegionRef region = get32(cursor);

    if (cursor->type == RECORD_POLLING)
        OTF2_AttributeList_AddUint64(location->attributes, ATTRIBUTE_CALLS, get(cursor));
    else if (cursor->type == RECORD_FILE)
        OTF2_AttributeList_AddIoFileRef(location->attributes, ATTRIBUTE_FILE, get32(cursor));
    g_assert(location->depth < G_N_ELEMENTS(location->open));
    location->open[location->depth++] = region;
    OTF2_EvtWriter_Enter(location->writer,
                         cursor->type == RECORD_ENTER ? NULL : location->attributes, cursor->time,
                         region);
}

static void write_value(struct location *location, struct cursor *cursor)
{
    OTF2_MetricRef metric = get32(cursor);
    OTF2_MetricValue value = {.unsigned_int = get(cursor)};

    OTF2_EvtWriter_Metric(location->writer, NULL, cursor->time, metric, 1,
                          &(OTF2_Type){OTF2_TYPE_DOUBLE}, &value);
}

/* A call may both read and write. The record does not have how many bytes it asked for. */
static void write_io(struct location *location, struct cursor *cursor)
{
    OTF2_IoHandleRef file = get32(cursor);
    OTF2_IoOperationMode mode = (OTF2_IoOperationMode)get(cursor);

    if (cursor->type == RECORD_IO_BEGIN)
        OTF2_EvtWriter_IoOperationBegin(location->writer, NULL, cursor->time, file, mode,
                                        OTF2_IO_OPERATION_FLAG_NONE, OTF2_UNDEFINED_UINT64, mode);
    else
        OTF2_EvtWriter_IoOperationComplete(location->writer, NULL, cursor->time, file, get(cursor),
                                           mode);
}

static inline bool is_shown(const struct location *location, guint64 request)
{
    return number_set_has(location->process->shown_requests, request);
}

static inline void write_message(struct location *location, struct cursor *cursor)
{
    OTF2_EvtWriter *writer = location->writer;
    guint32 communicator = get32(cursor), peer = get32(cursor), tag = get32(cursor);
    guint64 bytes = get(cursor), request = get(cursor), time = cursor->time;

    if (cursor->type == RECORD_RECEIVE && request) {
        OTF2_EvtWriter_MpiIrecv(writer, NULL, time, peer, communicator, tag, bytes, request);
    } else if (cursor->type == RECORD_RECEIVE) {
        OTF2_EvtWriter_MpiRecv(writer, NULL, time, peer, communicator, tag, bytes);
    } else if (!request) {
        if (number_set_has(location->shown_sends, location->blocking_sends++))
            OTF2_EvtWriter_MpiSend(writer, NULL, time, peer, communicator, tag, bytes);
    } else if (is_shown(location, request)) {
        OTF2_EvtWriter_MpiIsend(writer, NULL, time, peer, communicator, tag, bytes, request);
        if ((gint64)time >= location->process->whole_from &&
            !number_set_has(location->process->ended_sends, request) && !location->archive->cause)
            OTF2_EvtWriter_MpiIsendComplete(writer, NULL, time, request);
    }
}

static inline void write_request(struct location *location, struct cursor *cursor)
{
    guint64 request = get(cursor);

    if (!request)
        OTF2_EvtWriter_MpiCollectiveBegin(location->writer, NULL, cursor->time);
    else if (!is_shown(location, request))
        return;
    else if (cursor->type == RECORD_SEND_DONE)
        OTF2_EvtWriter_MpiIsendComplete(location->writer, NULL, cursor->time, request);
    else if (cursor->type == RECORD_RECEIVE_BEGUN)
        OTF2_EvtWriter_MpiIrecvRequest(location->writer, NULL, cursor->time, request);
    else if (cursor->type == RECORD_CANCELLED)
        OTF2_EvtWriter_MpiRequestCancelled(location->writer, NULL, cursor->time, request);
    else
        OTF2_EvtWriter_NonBlockingCollectiveRequest(location->writer, NULL, cursor->time, request);
}

static void write_collective(struct location *location, struct cursor *cursor)
{
    guint32 communicator = get32(cursor), root = get32(cursor) - RECORD_ROOT_SHIFT;
    OTF2_CollectiveOp operation = (OTF2_CollectiveOp)get(cursor);
    guint64 sent = get(cursor), received = get(cursor), request = get(cursor);

    if (request)
        OTF2_EvtWriter_NonBlockingCollectiveComplete(location->writer, NULL, cursor->time,
                                                     operation, communicator, root, sent, received,
                                                     request);
    else
        OTF2_EvtWriter_MpiCollectiveEnd(location->writer, NULL, cursor->time, operation,
                                        communicator, root, sent, received);
}

static inline void write_record(struct location *location, struct cursor *cursor)
{
    OTF2_EvtWriter *writer = location->writer;

    switch (cursor->type) {
    case RECORD_ENTER:
    case RECORD_POLLING:
    case RECORD_FILE:
        write_enter(location, cursor);
        break;
    case RECORD_LEAVE:
        g_assert(location->depth > 0);
        OTF2_EvtWriter_Leave(writer, NULL, cursor->time, location->open[--location->depth]);
        break;
    case RECORD_VALUE:
        write_value(location, cursor);
        break;
    case RECORD_IO_BEGIN:
    case RECORD_IO_END:
        write_io(location, cursor);
        break;
    case RECORD_SEND:
    case RECORD_RECEIVE:
        write_message(location, cursor);
        break;
    case RECORD_SEND_DONE:
    case RECORD_RECEIVE_BEGUN:
    case RECORD_CANCELLED:
    case RECORD_COLLECTIVE_BEGUN:
        write_request(location, cursor);
        break;
    case RECORD_COLLECTIVE:
        write_collective(location, cursor);
        break;
    }
}

static void merge_tracks(struct location *location, const struct location_source *source)
{
    struct cursor calls = {.reader = source->calls}, readings = {.reader = source->readings};

    advance(&calls);
    advance(&readings);
    for (guint64 done = 0; !source->export || !export_gives_up_at(source->export, done); done++) {
        struct cursor *next = G_LIKELY(calls.time < readings.time) ? &calls : &readings;

        if (next->time == G_MAXUINT64 || location->archive->cause)
            break;
        write_record(location, next);
        advance(next);
    }
    spill_reader_clear(&calls.reader);
    spill_reader_clear(&readings.reader);
}

void events_begin(struct archive *archive)
{
    if (archive->cause)
        return;
    OTF2_Archive_OpenEvtFiles(archive->handle);
    OTF2_Archive_OpenDefFiles(archive->handle);
}

guint64 events_write(struct archive *archive, const struct location_source *source)
{
    guint64 count = 0;

    if (archive->cause)
        return 0;

    struct location location = {
        .writer = OTF2_Archive_GetEvtWriter(archive->handle, source->id),
        .attributes = OTF2_AttributeList_New(),
        .shown_sends = source->shown_sends,
        .process = source->process,
        .archive = archive,
    };

    merge_tracks(&location, source);
    OTF2_AttributeList_Delete(location.attributes);
    if (archive->cause)
        return 0;
    OTF2_EvtWriter_GetNumberOfEvents(location.writer, &count);
    OTF2_Archive_CloseEvtWriter(archive->handle, location.writer);

    /* Readers complain of a location that has no file of definitions, though it has none. */
    OTF2_Archive_CloseDefWriter(archive->handle,
                                OTF2_Archive_GetDefWriter(archive->handle, source->id));
    return count;
}

void events_end(struct archive *archive)
{
    if (archive->cause)
        return;
    OTF2_Archive_CloseDefFiles(archive->handle);
    OTF2_Archive_CloseEvtFiles(archive->handle);
}

void draft_write_events(struct otf2_draft *draft, struct archive *archive, struct export *export)
{
    events_begin(archive);
    for (guint i = 0; i < draft->run->lines->len && !export->has_given_up; i++) {
        const struct thread *thread = draft->run->lines->pdata[i];
        struct draft_line *line = &draft->lines[i];
        struct location_source source = {draft->layout.locations[i],
                                         &draft->processes[thread->process->index],
                                         .shown_sends = line->shown_sends, .export = export};

        spill_reader_init(&source.calls, line->calls.stream);
        spill_reader_init(&source.readings, line->readings.stream);
        line->event_count = events_write(archive, &source);
    }
    events_end(archive);
}
