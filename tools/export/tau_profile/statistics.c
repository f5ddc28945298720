#include "tools/export/tau_profile/statistics.h"

#include <math.h>

#include "tools/export/tau_profile/spelling.h"

/* Of the threads that have the timer. `spread` is the sum of squared distances from their mean. */
struct tally {
    double count, sum, spread, least, most;
};

/* Those that end in "no_null" leave out the threads that do not have the timer. */
static const char *const entities[] = {"total",      "mean_all",       "mean_no_null",
                                       "stddev_all", "stddev_no_null", "min_no_null",
                                       "max_no_null"};

struct tau_statistics tau_statistics_new(guint metric_count)
{
    return (struct tau_statistics){metric_count, 0, g_array_new(FALSE, TRUE, sizeof(struct tally))};
}

void tau_statistics_add(struct tau_statistics *statistics, guint timer, const double *row)
{
    guint width = tau_row_width(statistics->metric_count);

    if (statistics->tallies->len <= timer * width)
        g_array_set_size(statistics->tallies, (timer + 1) * width);
    for (guint i = 0; i < width; i++) {
        struct tally *tally = &g_array_index(statistics->tallies, struct tally, timer * width + i);
        double step = tally->count ? row[i] - tally->sum / tally->count : 0;

        tally->spread += step * step * tally->count / (tally->count + 1);
        tally->least = tally->count ? MIN(tally->least, row[i]) : row[i];
        tally->most = tally->count ? MAX(tally->most, row[i]) : row[i];
        tally->sum += row[i];
        tally->count++;
    }
}

static double value_of(const struct tally *tally, gsize entity, double threads)
{
    double mean = tally->sum / tally->count, absent = MAX(threads - tally->count, 0);
    const double values[G_N_ELEMENTS(entities)] = {
        tally->sum,
        tally->sum / threads,
        mean,
        sqrt((tally->spread + mean * mean * tally->count * absent / threads) / threads),
        sqrt(tally->spread / tally->count),
        tally->least,
        tally->most,
    };

    return values[entity];
}

void tau_put_rows_start(struct output *output, const char *element, guint metric_count)
{
    output_printf(output, "<%s metrics=\"", element);
    for (guint metric = 0; metric < metric_count; metric++)
        output_printf(output, "%u ", metric);
    tau_put_text(output, "\">\n");
}

void tau_statistics_put(const struct tau_statistics *statistics, struct output *output)
{
    guint width = tau_row_width(statistics->metric_count);

    for (gsize entity = 0; entity < G_N_ELEMENTS(entities); entity++) {
        output_printf(output,
                      "<profile_xml>\n<derivedentity id=\"%s\">\n</derivedentity>\n"
                      "<derivedprofile derivedentity=\"%s\">\n",
                      entities[entity], entities[entity]);
        tau_put_rows_start(output, "derivedinterval_data", statistics->metric_count);
        for (guint i = 0; i < statistics->tallies->len; i++) {
            if (i % width == 0)
                output_printf(output, "%u", i / width);
            tau_put_number(output, value_of(&g_array_index(statistics->tallies, struct tally, i),
                                            entity, statistics->threads));
            if ((i + 1) % width == 0)
                tau_put_text(output, "\n");
        }
        tau_put_text(output, "</derivedinterval_data>\n</derivedprofile>\n</profile_xml>\n");
    }
}
