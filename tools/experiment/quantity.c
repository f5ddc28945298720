#include "tools/experiment/quantity.h"

#include <stdlib.h>
#include <string.h>

#include "tools/experiment/experiment.h"
#include "tools/experiment/names.h"

/* Leaves room to add two quantities, and to add one to a clock. */
#define LARGEST (G_GUINT64_CONSTANT(1) << 62)
#define SECOND G_GUINT64_CONSTANT(1000000000)

/* Keeps the regular expression from backtracking at length. */
enum { LONGEST_TEXT = 80 };

/* Tables of units ascend, and end with a factor of 0. The first spelling is the one shown. */
struct unit {
    guint64 factor;
    const char *spellings[6];
};

struct quantity {
    const struct unit *units;
    const char *example;
    const char *words[3]; /* "unlimited", "auto" */
    bool may_be_zero;
};

/* As in Slurm's --mem, every prefix is a power of 1024. */
static const struct unit size_units[] = {
    {1, {"B", "byte", "bytes"}},
    {1ULL << 10, {"KiB", "K", "KB", "Ki"}},
    {1ULL << 20, {"MiB", "M", "MB", "Mi"}},
    {1ULL << 30, {"GiB", "G", "GB", "Gi"}},
    {1ULL << 40, {"TiB", "T", "TB", "Ti"}},
    {0},
};

static const struct unit count_units[] = {
    {1, {""}},
    {1000, {"thousand", "k"}},
    {1000000, {"million", "M"}},
    {1000000000, {"billion", "G"}},
    {0},
};

static const struct unit time_units[] = {
    {1, {"ns"}},
    {1000, {"us", "\u03bcs", "usec"}},
    {1000000, {"ms", "msec", "millisecond", "milliseconds"}},
    {SECOND, {"s", "sec", "secs", "second", "seconds"}},
    {60 * SECOND, {"min", "m", "mins", "minute", "minutes"}},
    {3600 * SECOND, {"h", "hr", "hrs", "hour", "hours"}},
    {86400 * SECOND, {"d", "day", "days"}},
    {0},
};

const struct quantity quantity_size = {size_units, "512 MiB", {"unlimited"}, false};
const struct quantity quantity_count = {count_units, "2 million", {"unlimited"}, false};
const struct quantity quantity_time = {time_units, "90 s", {"unlimited"}, false};
const struct quantity quantity_time_or_auto = {time_units, "90 s", {"unlimited", "auto"}, false};
const struct quantity quantity_delay = {time_units, "90 s", {NULL}, true};

static bool parse_word(const struct quantity *quantity, const char *text, guint64 *value,
                       GError **error)
{
    int word = names_choose(text, quantity->words, "word", error);

    if (word < 0)
        return false;
    *value = g_str_equal(quantity->words[word], "auto") ? 0 : EXPERIMENT_UNLIMITED;
    return true;
}

/* 0 if there is no such unit. */
static guint64 unit_factor(const struct unit *units, const char *typed, GError **error)
{
    g_autoptr(GPtrArray) shown = g_ptr_array_new();

    for (const struct unit *unit = units; unit->factor; unit++) {
        if (*unit->spellings[0])
            g_ptr_array_add(shown, (char *)unit->spellings[0]);
        for (const char *const *spelling = unit->spellings; *spelling; spelling++)
            if (g_ascii_strcasecmp(typed, *spelling) == 0)
                return unit->factor;
    }
    g_ptr_array_add(shown, NULL);
    names_choose(typed, (const char *const *)shown->pdata, "unit", error);
    return 0;
}

static long double read_number(const char *digits)
{
    g_auto(GStrv) groups = g_strsplit_set(digits, "_, ", -1);
    g_autofree char *joined = g_strjoinv("", groups);

    /* A long double holds every 64-bit integer. The tools leave LC_NUMERIC alone. */
    return strtold(joined, NULL);
}

static bool parse_number(const struct quantity *quantity, const char *text, guint64 *value,
                         GError **error)
{
    /* Commas group digits only where no unit follows: "1,500 s" is 1.5 s to many people. */
    g_autoptr(GRegex) form = g_regex_new("^\\+?([0-9]{1,3}(?:[, ][0-9]{3})+$|"
                                         "(?:[0-9][0-9_]*\\.?[0-9]*|\\.[0-9]+)(?:e[-+]?[0-9]+)?)"
                                         "\\s*(\\pL*)$",
                                         G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    if (strlen(text) > LONGEST_TEXT || !g_regex_match(form, text, 0, &match))
        return fail(error, "cannot read '%.80s'; write one number, as in '%s'%s", text,
                    quantity->example, strchr(text, ',') ? ", with a point for decimals" : "");

    g_autofree char *digits = g_match_info_fetch(match, 1);
    g_autofree char *unit = g_match_info_fetch(match, 2);
    long double number = read_number(digits);
    bool needs_unit = *quantity->units[0].spellings[0];

    if (!*unit && needs_unit && number != 0)
        return fail(error, "'%.80s' needs a unit, as in '%s'", text, quantity->example);
    if (!*unit && g_regex_match_simple("\\.([0-9]{3}|[0-9]*[1-9][0-9]*)$", digits, 0, 0))
        return fail(error, "'%.80s' is not a whole number; leave out the point", text);

    guint64 factor = *unit ? unit_factor(quantity->units, unit, error) : 1;

    if (!factor)
        return false;
    number *= factor;
    if (number > LARGEST)
        return fail(error, "'%.80s' is too large", text);

    guint64 rounded = (guint64)(number + 0.5L);

    if (rounded == 0 && !quantity->may_be_zero)
        return fail(error, "'%.80s' leaves nothing; write more than 0, or 'unlimited'", text);
    *value = rounded;
    return true;
}

bool quantity_parse(const struct quantity *quantity, const char *text, guint64 *value,
                    GError **error)
{
    if (g_ascii_isalpha(*text) && quantity->words[0])
        return parse_word(quantity, text, value, error);
    return parse_number(quantity, text, value, error);
}

char *quantity_show(const struct quantity *quantity, guint64 value)
{
    const struct unit *largest = quantity->units;

    if (value == EXPERIMENT_UNLIMITED)
        return g_strdup("unlimited");
    if (value == 0)
        return g_strdup(g_strv_contains(quantity->words, "auto") ? "auto" : "0");
    for (const struct unit *unit = largest + 1; unit->factor; unit++)
        if (value % unit->factor == 0)
            largest = unit;
    return g_strchomp(g_strdup_printf("%" G_GUINT64_FORMAT " %s", value / largest->factor,
                                      largest->spellings[0]));
}
