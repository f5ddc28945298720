/* The node phase: what must be done on the node that holds the live files. */
#ifndef TAUT_PACK_NODE_H
#define TAUT_PACK_NODE_H

#include "runtime/record/format.h"
#include "tools/error.h"

/* One step's share of this node: the values of TAUT_DIR, TAUT_LIVE and TAUT_PART (or NULL). */
struct node_place {
    const char *dir, *live, *part;
};

bool node_has_raw_file(const struct node_place *place);

/* Where a write fails, the next two leave its cause for the summary, and fail only if they cannot.
 */

/* Adds a clock sample to the node's file. Safe while tasks are running. */
bool node_note_clock(const struct node_place *place, const struct taut_clock_sample *sample,
                     GError **error);

/*
 * Once the tasks are gone: moves what their live files hold into the node's file, with how they
 * ended, and removes those live files. Other files in the live directory are left. Restartable.
 */
bool node_save(const struct node_place *place, const struct taut_task_end *ends, guint end_count,
               GError **error);

/* While they run: adds their profiles so far to the node's file. */
bool node_peek(const struct node_place *place, GError **error);

/*
 * Replaces record/NODE.raw by record/NODE.taut, whose presence marks the node as done. Only call
 * it once nothing writes to the raw file. Restartable; a node with no raw file is left alone.
 */
bool node_pack(const struct node_place *place, GError **error);

/* The same for every raw file of `dir`, whichever node wrote it. */
bool node_pack_all(const char *dir, GError **error);

/* Only for the nodes that have saved their end: where locks are per host, the others may run. */
bool node_pack_ended(const char *dir, GError **error);

#endif
