/*
 * What a step's first task on a node leaves in the live directory for the later phases, which root
 * starts knowing that directory alone.
 */
#ifndef TAUT_STEP_NOTE_H
#define TAUT_STEP_NOTE_H

#include "tools/pack/node.h"

/* How far the node phase has come. */
enum note_stage { NOTE_STARTED, NOTE_SAVED, NOTE_PACKED, NOTE_STAGES };

struct note {
    char *live;
    enum note_stage stage;

    char *dir, *part;                 /* `part` may be "" */
    char *clock_host, *clock_address; /* for probe_clock */
    gboolean tasks_are_ranks;         /* and not a batch script or a launcher's daemons */
    gint32 task_offset;               /* SLURM_PROCID minus the number that Slurm tells plugins */
    gint64 job_end;                   /* as in struct job */
};

/* Makes the live directory if need be. A failure sets errno. */
bool note_write(const struct note *note);

/* NULL if `live` holds no readable note. */
struct note *note_read(const char *live);

bool note_advance(struct note *note, GError **error);

struct node_place note_place(const struct note *note);

void note_free(struct note *note);
typedef struct note Note;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Note, note_free)

#endif
