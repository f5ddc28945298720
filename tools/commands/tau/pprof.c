/* TAU's pprof: tables of its profiles. */
#include <string.h>
#include <unistd.h>

#include "tools/commands/command.h"
#include "tools/commands/tau/pending.h"
#include "tools/report/pprof.h"

#define USAGE                                                                                      \
    "usage: pprof [OPTION]... [NODE]...\n"                                                         \
    "Reads profile.N.C.T or tauprofile.xml, in $PROFILEDIR or else here.\n"                        \
    "  -t  sort by inclusive time (the default)    -m  by exclusive time\n"                        \
    "  -i  by inclusive time per call              -e  by exclusive time per call\n"               \
    "  -c  by calls                                -b  by calls made\n"                            \
    "  -v  by standard deviation                   -r  in reverse\n"                               \
    "  -s  only the summaries                      -x  also the least and the most\n"              \
    "  -a  names with their places in the source   -p  times in plain milliseconds\n"              \
    "  -l  only list the timers                    -d  dump for tau_reduce\n"                      \
    "  -n COUNT   only the first rows\n"                                                           \
    "  -f PREFIX  read PREFIX.N.C.T, or the one file of that name"

/* In the order of enum pprof_order. */
#define ORDER_LETTERS "tmcbvie"

static bool read_number(const char *text, const char *what, guint *number, GError **error)
{
    guint64 found = 0;
    bool is_good = g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, &found, NULL);

    *number = (guint)found;
    return is_good || fail(error, "'%s' is not %s", text, what);
}

/* Returns the words that are no options; or NULL. */
static char **read_options(char **arguments, struct pprof_options *options, const char **prefix,
                           GError **error)
{
    int count = (int)g_strv_length(arguments) + 1;

    for (int letter;
         (letter = getopt(count, arguments - 1, ":" ORDER_LETTERS "adlprsxf:n:")) > 0;) {
        if (letter == '?' || letter == ':') {
            fail(error, "-%c %s\n" USAGE, optopt, letter == '?' ? "is no option" : "needs a value");
            return NULL;
        }
        if (letter == 'n' && !read_number(optarg, "a count", &options->most_rows, error))
            return NULL;
        if (letter == 'f')
            *prefix = optarg;
        if (strchr(ORDER_LETTERS, letter))
            options->order = (enum pprof_order)strcspn(ORDER_LETTERS, (char[]){(char)letter, '\0'});
        options->shows_places |= letter == 'a';
        options->is_dump |= letter == 'd';
        options->is_list |= letter == 'l';
        options->has_plain_times |= letter == 'p';
        options->is_reversed |= letter == 'r';
        options->has_only_summary |= letter == 's';
        options->has_extremes |= letter == 'x';
    }
    return arguments - 1 + optind;
}

static struct tau_set *open_set(const char *prefix, struct pprof_options *options, GError **error)
{
    g_autofree char *dir = g_path_get_dirname(prefix), *name = g_path_get_basename(prefix);

    pending_recover(dir);

    struct tau_set *set = tau_set_of_files((const char *[]){prefix, NULL}, error);

    if (set && !set->xml)
        options->title = prefix;
    if (!set && !*error)
        set = tau_set_find(dir, name, error);
    if (!set && !*error)
        fail(error, "there is no %s.N.C.T, nor a " TAU_XML_NAME " in %s", prefix, dir);
    return set;
}

static bool add_node(GPtrArray *members, const struct tau_set *set, const char *word,
                     GError **error)
{
    guint node = 0, before = members->len;

    if (word && !read_number(word, "the number of a node", &node, error))
        return false;
    for (guint i = 0; i < set->members->len; i++) {
        struct tau_member *member = &g_array_index(set->members, struct tau_member, i);

        if (!word || member->id.node == node)
            g_ptr_array_add(members, member);
    }
    return members->len > before || fail(error, "there is no profile of node %u", node);
}

static void put_notes(const struct tau_set *set)
{
    for (guint i = 0; i < set->notes->len; i++)
        fprintf(stderr, "pprof: %s\n", (const char *)set->notes->pdata[i]);
    if (set->metrics->len > 1)
        fprintf(stderr, "pprof: of %u metrics, this is %s\n", set->metrics->len,
                (const char *)set->metrics->pdata[set->main_metric]);
}

static int run(char **arguments, GError **error)
{
    const char *dir = g_getenv("PROFILEDIR");
    g_autofree char *usual = dir && *dir ? g_strconcat(dir, "/profile", NULL) : g_strdup("profile");
    const char *prefix = usual;
    struct pprof_options options = {.most_rows = G_MAXUINT};

    if (command_is_help(arguments[0]))
        return puts(USAGE) < 0;

    char **nodes = read_options(arguments, &options, &prefix, error);
    g_autoptr(TauSet) set = nodes ? open_set(prefix, &options, error) : NULL;
    g_autoptr(GPtrArray) members = g_ptr_array_new();

    if (!set)
        return 1;
    do {
        if (!add_node(members, set, *nodes, error))
            return 1;
    } while (*nodes && *++nodes);
    if (!options.is_dump)
        printf("Reading Profile files in %s.*\n", prefix);

    bool is_good = report_pprof(set, members, &options, stdout, error);

    put_notes(set);
    return !is_good;
}

const struct command command_pprof = {
    .name = "pprof",
    .details = "Examples:\n"
               "  pprof\n"
               "  pprof -s -m -n 20\n"
               "  pprof -f results/profile 0 1\n",
    .run = run,
};
