/* Pairs sends with receives as the replay passes them. What is in doubt is left unpaired. */
#ifndef TAUT_READ_PAIRING_H
#define TAUT_READ_PAIRING_H

#include "tools/read/burst.h"
#include "tools/read/replay.h"

/* The messages of the current call; they are valid until the next function here is called. */
struct message_list {
    struct message **items;
    guint count, room;
};

struct pairing *pairing_new(const struct run *run, guint note_count, struct replay *replay,
                            GError **error);
void pairing_free(struct pairing *pairing);

/* Fetches what the line's coming pairing_enter will need, or else its pairing_leave. */
void pairing_prefetch(struct pairing *pairing, guint line, const struct call *call,
                      bool has_entered);
void pairing_prefetch_burst(struct pairing *pairing, guint line, const struct burst *burst);

/* Whether no other thread of the line's process uses MPI. */
bool pairing_is_only_thread(const struct pairing *pairing, guint line);

/* A thread that pairing_is_ready turned away, and whose send has now come; or NULL. */
const struct thread *pairing_take_woken(struct pairing *pairing);

/* At the start of the call. Returns the sends that may yet be paired. */
const struct message_list *pairing_enter(struct pairing *pairing, const struct thread *thread,
                                         const struct call *call, gint64 time);

/* After pairing_enter: calls the replay's `posted`. */
void pairing_tell_posts(struct pairing *pairing, const struct thread *thread,
                        const struct replay *replay);

/*
 * Whether every message that the call receives has been sent, or will never be seen to be.
 * If so, `sent_at` is raised to the time of the latest send.
 */
bool pairing_is_ready(struct pairing *pairing, const struct thread *thread, const struct call *call,
                      gint64 *sent_at);

/* At its end. Returns the messages that it received and that were paired. */
const struct message_list *pairing_leave(struct pairing *pairing, const struct thread *thread,
                                         const struct call *call, gint64 time);

/* The trace of a thread that uses MPI goes into a gap, comes out of it, or ends. */
void pairing_gap_begins(struct pairing *pairing, const struct thread *thread);
void pairing_gap_ends(struct pairing *pairing, const struct thread *thread);
void pairing_thread_ends(struct pairing *pairing, const struct thread *thread);

#endif
