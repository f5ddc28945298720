/* The receives that were posted after a line had sent their messages, and that it may wait for. */
#ifndef TAUT_ANALYSE_LATE_POSTS_H
#define TAUT_ANALYSE_LATE_POSTS_H

#include "tools/read/replay.h"

struct late_post {
    struct post post;
    gint64 sent_at;
    guint64 request; /* the sender's */
};

/* Zeroed, it is empty. Free `items`. */
struct late_posts {
    struct late_post *items;
    guint count, room;
};

static inline void late_posts_add(struct late_posts *posts, const struct post *post,
                                  const struct message *message)
{
    if (G_UNLIKELY(posts->count == posts->room)) {
        posts->room = 2 * posts->room + 2;
        posts->items = g_renew(struct late_post, posts->items, posts->room);
    }
    posts->items[posts->count++] = (struct late_post){*post, message->sent_at, message->request};
}

/*
 * For a call of that line's which is ending: finds the latest post inside it, of a message that it
 * sends or completes. Those that no later call can wait for are dropped.
 */
bool late_posts_take(struct late_posts *posts, const struct call *call, struct post *latest);

#endif
