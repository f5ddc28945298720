/* The event definitions (.edf) that go with a TAU trace. */
#ifndef TAUT_READ_TAU_EDF_H
#define TAUT_READ_TAU_EDF_H

#include "tools/output.h"
#include "tools/read/tau/trace_records.h"

enum edf_type {
    EDF_TIMER,
    EDF_VALUE, /* written as three records: 0, the value, 0 */
    EDF_TOTAL, /* written as one */
    EDF_SEND,
    EDF_RECEIVE,
    EDF_INIT,
    EDF_CLOSE,
    EDF_WALL_CLOCK,
    EDF_OTHER,
};

/* The tracer's own events have these ids until they are merged. */
enum {
    EDF_ID_INIT = 60000,
    EDF_ID_FLUSH = 60001,
    EDF_ID_CLOSE = 60003,
    EDF_ID_WALL_CLOCK = 60005,
    EDF_ID_SEND = 60007,
    EDF_ID_RECEIVE = 60008,
};

#define EDF_VALUE_GROUP "TAUEVENT"

/* A user event with this in its name is an item of metadata: its key, then its value. */
#define EDF_METADATA_MARK " | "

struct edf_event {
    gint32 id, tag;
    enum edf_type type;
    const char *group, *name, *kind; /* the name keeps its blanks */
};

struct edf {
    GArray *events;
    bool is_missing; /* as a killed run may leave it */
    GStringChunk *texts;
    GHashTable *by_name;
    gint32 latest_id;
    guint guess_count;
};

struct edf *edf_new(void);
void edf_free(struct edf *edf);
typedef struct edf Edf;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Edf, edf_free)

static inline const struct edf_event *edf_at(const struct edf *edf, guint index)
{
    return &g_array_index(edf->events, struct edf_event, index);
}

/* A file that does not exist has no events. */
struct edf *edf_read(const char *path, GError **error);

/* Appends a stand-in for the event of this record, its first, which the file does not define. */
bool edf_guess(struct edf *edf, const struct trace_record *record, const char *trace_path,
               GError **error);

/* NULL if the id is none of the above. */
const struct edf_event *edf_tracer_event(gint32 id);

/* Returns the index of the event of that name and type. If new, it gets the next free id. */
guint edf_intern(struct edf *edf, const struct edf_event *event);

/* `events` holds struct edf_event, and is sorted here. */
void edf_write(GArray *events, struct output *output);

/* From ids, which are mostly small, to numbers other than 0. It starts as zeros. */
struct edf_map {
    guint32 *low;
    guint low_count, count;
    GHashTable *high;
};

void edf_map_set(struct edf_map *map, gint32 id, guint32 number);
void edf_map_clear(struct edf_map *map);

static inline guint32 edf_map_get(const struct edf_map *map, gint32 id)
{
    if (G_LIKELY((guint32)id < map->low_count && map->low[id]))
        return map->low[id];
    return map->high ? GPOINTER_TO_UINT(g_hash_table_lookup(map->high, GINT_TO_POINTER(id))) : 0;
}

#endif
