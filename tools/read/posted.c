#include "tools/read/posted.h"

void posted_clear(struct posted *posted)
{
    if (posted->older)
        g_hash_table_unref(posted->older);
    *posted = (struct posted){0};
}

static void collect(gpointer request, gpointer receive, gpointer receives)
{
    (void)request;
    g_ptr_array_add(receives, receive);
}

GPtrArray *posted_take_all(struct posted *posted)
{
    GPtrArray *receives = g_ptr_array_new();

    for (int i = 0; i < POSTED_RECENT; i++)
        if (posted->recent[i].receive)
            g_ptr_array_add(receives, posted->recent[i].receive);
    if (posted->older)
        g_hash_table_foreach(posted->older, collect, receives);
    posted_clear(posted);
    return receives;
}

void posted_displace(struct posted *posted, const struct posted_cell *cell)
{
    if (!posted->older)
        posted->older = g_hash_table_new(NULL, NULL);
    posted->older_count +=
        g_hash_table_insert(posted->older, GSIZE_TO_POINTER(cell->request), cell->receive);
}

struct endpoint *posted_find_older(struct posted *posted, guint64 request, bool take)
{
    struct endpoint *receive = g_hash_table_lookup(posted->older, GSIZE_TO_POINTER(request));

    if (take)
        posted->older_count -= g_hash_table_remove(posted->older, GSIZE_TO_POINTER(request));
    return receive;
}
