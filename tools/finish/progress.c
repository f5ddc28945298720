#include "tools/finish/progress.h"

#include <stdio.h>
#include <unistd.h>

enum {
    QUIET_TIME = G_USEC_PER_SEC / 2, /* before anything is shown, or the pace is trusted */
    REDRAW_TIME = G_USEC_PER_SEC / 10,
    FASTEST_EVENTS_PER_US = 40,
};

bool progress_may_begin(const struct progress *progress, guint64 events, GError **error)
{
    gint64 earliest = g_get_monotonic_time() + (gint64)(events / FASTEST_EVENTS_PER_US);

    return !progress->deadline || earliest < progress->deadline || fail_out_of_time(error);
}

/* The whole allocation idles meanwhile, so work that is clearly too long is not begun in earnest.
 */
static bool is_hopeless(const struct progress *progress, gint64 now, double share)
{
    double spent = (double)(now - progress->first_time), done = share - progress->first_share;

    return now >= progress->deadline ||
           (spent > QUIET_TIME &&
            spent * (1 - share) > 2 * done * (double)(progress->deadline - now));
}

static bool advance(void *data, double share, GError **error)
{
    struct progress *progress = data;
    gint64 now = g_get_monotonic_time();

    if (!progress->first_time) {
        progress->first_time = now;
        progress->first_share = share;
        progress->shown_time = now + QUIET_TIME - REDRAW_TIME;
    }
    if (progress->deadline && is_hopeless(progress, now, share))
        return fail_out_of_time(error);
    if (now >= progress->shown_time + REDRAW_TIME && isatty(STDERR_FILENO)) {
        fprintf(stderr, "\rtaut: reading the trace: %3.0f%%", 100 * MIN(share, 1));
        progress->shown_time = now;
        progress->is_shown = true;
    }
    return true;
}

struct replay progress_follow(struct progress *progress)
{
    return (struct replay){.progress = advance, .data = progress};
}

void progress_end(struct progress *progress)
{
    if (progress->is_shown)
        fputs("\r\033[K", stderr);
}
