#include "tools/experiment/names.h"

#include <string.h>

enum { COMPARED_LETTERS = 64, MOST_NAMES_LISTED = 8 };

static char *fold(const char *name)
{
    GString *folded = g_string_new(NULL);

    for (const char *letter = name; *letter; letter++)
        if (letter == name || !strchr("_- ", *letter))
            g_string_append_c(folded, g_ascii_tolower(*letter));
    return g_string_free(folded, FALSE);
}

bool names_match(const char *a, const char *b)
{
    g_autofree char *folded_a = fold(a);
    g_autofree char *folded_b = fold(b);

    return g_str_equal(folded_a, folded_b);
}

/* The number of letters to add, drop, replace or swap with their neighbour. */
static size_t edit_distance(const char *typed, const char *name)
{
    g_autofree char *a = fold(typed);
    g_autofree char *b = fold(name);
    size_t rows = strnlen(a, COMPARED_LETTERS), columns = strnlen(b, COMPARED_LETTERS);
    size_t cost[COMPARED_LETTERS + 1][COMPARED_LETTERS + 1] = {{0}};

    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;

            if (i > 0 && j > 0) {
                best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MIN(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

static const char *nearest_name(const char *typed, const char *const *names)
{
    const char *nearest = NULL;
    size_t least = G_MAXSIZE;

    for (; *names; names++) {
        /* A part of a name, such as "budget", is as near as one slip of the finger. */
        size_t distance =
            strlen(typed) > 2 && strcasestr(*names, typed) ? 1 : edit_distance(typed, *names);

        if (distance < least) {
            least = distance;
            nearest = *names;
        }
    }
    return nearest;
}

int names_choose(const char *typed, const char *const *names, const char *noun, GError **error)
{
    int count = 0, match = -1;

    for (; names[count]; count++) {
        if (g_str_equal(typed, names[count]))
            return count;
        if (match < 0 && names_match(typed, names[count]))
            match = count;
    }
    if (match >= 0)
        return match;

    g_autoptr(GString) message = g_string_new(NULL);

    g_string_printf(message, "unknown %s '%.80s'", noun, typed);
    if (count > 0)
        g_string_append_printf(message, "; the nearest is '%s'", nearest_name(typed, names));
    if (count > 1 && count <= MOST_NAMES_LISTED) {
        g_autofree char *all = g_strjoinv(", ", (char **)names);

        g_string_append_printf(message, " (of %s)", all);
    }
    fail(error, "%s", message->str);
    return -1;
}
