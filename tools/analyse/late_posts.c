#include "tools/analyse/late_posts.h"

enum { SEARCHED_REQUESTS = 32 };

/* Of a long list, the requests between the first and the last are taken to be in it. */
static bool completes(const struct call *call, guint64 request)
{
    const struct operation *first = call->operations, *end = first + call->operation_count;

    if (call->operation_count > SEARCHED_REQUESTS && first->type == OPERATION_COMPLETE &&
        end[-1].type == OPERATION_COMPLETE)
        return request >= MIN(first->request, end[-1].request) &&
               request <= MAX(first->request, end[-1].request);
    for (; first < end; first++)
        if (first->type == OPERATION_COMPLETE && first->request == request)
            return true;
    return false;
}

bool late_posts_take(struct late_posts *posts, const struct call *call, struct post *latest)
{
    guint kept = 0;

    /* These wait for nothing, and come in long runs. */
    if (call->kind == TAUT_KIND_START_SEND || call->kind == TAUT_KIND_START_RECEIVE)
        return false;
    *latest = (struct post){call->start, .line = G_MAXUINT32};
    for (guint i = 0; i < posts->count; i++) {
        const struct late_post *late = &posts->items[i];

        if (late->post.time >= call->end)
            posts->items[kept++] = *late;
        else if ((COMPARE(late->post.time, latest->time)
                      ?: COMPARE(late->post.line, latest->line)) > 0 &&
                 (late->request ? completes(call, late->request) : late->sent_at == call->start))
            *latest = late->post;
    }
    posts->count = kept;
    return latest->time > call->start;
}
