#include "tools/finish/job_size.h"

#include "tools/export/export.h"

/*
 * All nodes but one idle during the analysis, so a further one must have much to write. The times
 * are several times what is measured, for slow processors and busy file systems.
 */
enum {
    EVENTS_FOR_NODE = 250 * 1000 * 1000,
    MOST_NODES = 8,
    LEAST_MINUTES = 10,
    EVENTS_IN_MINUTE = 60 * 1000 * 1000, /* of the analysis, and of each format */
    LINES_IN_MINUTE = 5000,
    MOST_MINUTES = 365 * 24 * 60,
};

struct job_size job_size_for(const struct run *run, const struct experiment *experiment)
{
    struct export_options options = export_options_of(experiment);
    guint64 passes = 1, divisible = 0;

    for (char **format = experiment->formats; *format; format++, passes++) {
        const struct exporter *exporter = export_find(*format, NULL);

        divisible += exporter && export_is_divisible(exporter, run, &options);
    }

    guint64 nodes = MIN(1 + divisible * (run->event_count / EVENTS_FOR_NODE), MOST_NODES);
    guint64 minutes = LEAST_MINUTES + passes * (run->event_count / EVENTS_IN_MINUTE +
                                                run->lines->len / LINES_IN_MINUTE);

    return (struct job_size){(guint)MIN(nodes, MAX(run->nodes->len, 1)),
                             (guint)MIN(minutes, MOST_MINUTES)};
}

guint job_size_read_limit(const char *text)
{
    static const guint64 seconds_in[] = {1, 60, 60 * 60, 24 * 60 * 60};

    if (!g_regex_match_simple("^((\\d{1,5}-)?\\d\\d?:)?\\d\\d?:\\d\\d$", text, 0, 0))
        return G_MAXUINT;

    g_auto(GStrv) fields = g_strsplit_set(text, "-:", G_N_ELEMENTS(seconds_in));
    guint count = g_strv_length(fields);
    guint64 seconds = 0;

    for (guint i = 0; i < count; i++)
        seconds += g_ascii_strtoull(fields[i], NULL, 10) * seconds_in[count - 1 - i];
    return (guint)(seconds / 60);
}
