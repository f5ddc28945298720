#include "tools/compare/gate.h"

#include <string.h>

#include "tools/compare/cells.h"
#include "tools/experiment/quantity.h"

/* Unless a limit names it, a region must grow by 1/50 of the run, and by 10 ms. */
enum { LEAST_SHARE = 50, LEAST_GROWTH = 10 * 1000 * 1000 };

static void limit_clear(gpointer limit)
{
    g_free(((struct limit *)limit)->name);
}

static bool parse_amount(char *text, struct limit *limit, GError **error)
{
    guint64 time = 0;

    if (g_regex_match_simple("^\\+?([0-9]{1,9}(\\.[0-9]*)?|\\.[0-9]+)\\s*%$", text, 0, 0)) {
        limit->share = g_ascii_strtod(text, NULL) / 100;
        return true;
    }
    if (strchr(text, '%') || !text[strspn(text, "0123456789.")])
        return fail(error, "write a percentage or a time, as in 10%%, 2.5%%, 2s or solve=10%%");
    if (!quantity_parse(&quantity_delay, text, &time, error))
        return false;
    limit->time = (gint64)time;
    return true;
}

GArray *gate_parse(const char *const *texts, GError **error)
{
    g_autoptr(GArray) limits = g_array_new(FALSE, FALSE, sizeof(struct limit));

    g_array_set_clear_func(limits, limit_clear);
    for (; texts && *texts; texts++) {
        g_autofree char *text = run_clean_text(*texts, G_MAXSIZE);
        const char *equals = strrchr(text, '=');
        g_autofree char *amount = g_strstrip(g_strdup(equals ? equals + 1 : text));
        struct limit limit = {0};

        if (!parse_amount(amount, &limit, error)) {
            g_prefix_error(error, "--fail-above '%s': ", text);
            return NULL;
        }
        limit.name = equals ? g_strstrip(g_strndup(text, (gsize)(equals - text))) : NULL;
        g_array_append_val(limits, limit);
    }
    return g_steal_pointer(&limits);
}

bool limit_is_exceeded(const struct limit *limit, gint64 before, gint64 after, gint64 noise)
{
    /* The half keeps a growth of exactly the limit within it, however the share was rounded. */
    return after - before > MAX(limit->time, noise) &&
           (double)(after - before) > limit->share * (double)before + 0.5;
}

struct trial {
    const struct digest *before, *after;
    GPtrArray *reasons;
    GHashTable *named; /* what has a limit of its own, which holds instead of the general ones */
    bool is_slower, is_unknown;
};

static void compare(struct trial *trial, const struct limit *limit, const struct entry *before,
                    const struct entry *after, gint64 least)
{
    gint64 noise = MAX(before->noise, after->noise);

    if (!limit_is_exceeded(limit, before->inclusive, after->inclusive, MAX(noise, least)))
        return;

    g_autofree char *amount = limit->share > 0 ? g_strdup_printf("%g%%", 100 * limit->share)
                                               : quantity_show(&quantity_delay, limit->time);

    trial->is_slower = true;
    g_ptr_array_add(
        trial->reasons,
        g_strdup_printf("%s%s went from %s to %s (%s), and the limit is %s", after->name,
                        after->kind == ENTRY_FUNCTION ? ", by its samples," : "",
                        units_time(before->inclusive).text, units_time(after->inclusive).text,
                        limit->share > 0 && before->inclusive
                            ? cell_growth(before->inclusive, after->inclusive).text
                            : cell_change(before->inclusive, after->inclusive).text,
                        amount));
}

static void compare_elapsed(struct trial *trial, const struct limit *limit)
{
    compare(
        trial, limit,
        &(struct entry){.inclusive = trial->before->elapsed, .noise = trial->before->elapsed_noise},
        &(struct entry){.name = "the elapsed time", .inclusive = trial->after->elapsed}, 0);
}

/* The launch and the network decide how long these take, more than the program does. */
static bool is_start_or_end(const char *name)
{
    return g_strv_contains((const char *[]){"MPI_Init", "MPI_Init_thread", "MPI_Finalize", NULL},
                           name);
}

static void judge_all(struct trial *trial, const struct limit *limit)
{
    gint64 least = MAX(trial->before->elapsed / LEAST_SHARE, LEAST_GROWTH);

    if (!g_hash_table_contains(trial->named, GATE_ELAPSED))
        compare_elapsed(trial, limit);
    for (guint i = 0; i < trial->after->entries->len; i++) {
        const struct entry *after = trial->after->entries->pdata[i];
        const struct entry *before = digest_find(trial->before, after->kind, after->name);

        /* A new region's time was some other's before; if it adds any, those around it grow. */
        if (before && !before->is_throttled && !is_start_or_end(after->name) &&
            !g_hash_table_contains(trial->named, after->name))
            compare(trial, limit, before, after, (gint64)MIN((double)least * after->threads, 1e18));
    }
}

static void give_up(struct trial *trial, char *reason)
{
    trial->is_unknown = true;
    g_ptr_array_add(trial->reasons, reason);
}

static void judge_named(struct trial *trial, const struct limit *limit)
{
    const struct digest *lacking = NULL;

    for (int kind = 0; kind < ENTRY_KIND_COUNT; kind++) {
        const struct entry *before = digest_find(trial->before, kind, limit->name);
        const struct entry *after = digest_find(trial->after, kind, limit->name);

        if (before && after) {
            if (before->is_throttled || after->is_throttled)
                give_up(trial,
                        g_strdup_printf("'%s' was throttled, so not all its calls were timed",
                                        limit->name));
            else
                compare(trial, limit, before, after, 0);
            return;
        }
        if (before || after)
            lacking = before ? trial->after : trial->before;
    }
    give_up(trial,
            lacking ? g_strdup_printf("'%s' is not in %s", limit->name, lacking->name)
                    : g_strdup_printf("no region or sampled function is called '%s'", limit->name));
}

enum verdict gate_judge(const GArray *limits, const struct digest *before,
                        const struct digest *after, GPtrArray *reasons)
{
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    const struct digest *both[] = {before, after};
    const struct limit *all = (const struct limit *)limits->data;
    struct trial trial = {before, after, reasons, named, false, false};

    for (int i = 0; i < 2; i++)
        if (digest_flaw(both[i]))
            give_up(&trial, g_strdup_printf("%s %s", both[i]->name, digest_flaw(both[i])));
    if (trial.is_unknown)
        return VERDICT_UNKNOWN;
    for (guint i = 0; i < limits->len; i++)
        if (all[i].name)
            g_hash_table_add(named, all[i].name);
    for (guint i = 0; i < limits->len; i++) {
        if (!all[i].name)
            judge_all(&trial, &all[i]);
        else if (strcmp(all[i].name, GATE_ELAPSED) == 0)
            compare_elapsed(&trial, &all[i]);
        else
            judge_named(&trial, &all[i]);
    }
    return trial.is_slower ? VERDICT_SLOWER : trial.is_unknown ? VERDICT_UNKNOWN : VERDICT_PASSED;
}

void gate_append(GString *text, enum verdict verdict, const GPtrArray *reasons)
{
    g_string_append(text, verdict == VERDICT_PASSED   ? "Passed: no limit is exceeded.\n"
                          : verdict == VERDICT_SLOWER ? "Slower than allowed:\n"
                                                      : "Cannot be judged:\n");
    for (guint i = 0; i < reasons->len; i++)
        g_string_append_printf(text, "  %s\n", (const char *)reasons->pdata[i]);
}
