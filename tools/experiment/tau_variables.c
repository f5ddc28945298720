#include "tools/experiment/tau_variables.h"

#include <fnmatch.h>
#include <string.h>

/* Patterns of a value, in any letter case. */
#define ON "@(1|on|yes|true)"
#define OFF "@(0|off|no|false)"
#define NUMBER "+([0-9])?(.*([0-9]))"
#define ANY "*"

/* A variable's first row that fits its value applies. Later variables win. */
struct rule {
    const char *name, *pattern;

    /* Apart by spaces: key=value, or key+=name and key-=name for a list. $ is the value. */
    const char *changes;
    const char *if_on;              /* another variable, without which this one means nothing */
    const char *unless_unsupported; /* another, which would give this one another meaning */
    char *(*translate)(const char *value);
};

static char *translate_metrics(const char *value);
static char *translate_domains(const char *value);

static const struct rule rules[] = {
    {"TAU_TRACE", ON, .changes = "trace=true formats+=tau"},
    {"TAU_TRACE", OFF, .changes = "trace=false"},
    {"TAU_TRACE_FORMAT", "tau", .changes = ""},
    {"TAU_TRACE_FORMAT", "@(otf2|perfetto)", "formats-=tau formats+=$", .if_on = "TAU_TRACE"},
    {"TAU_PROFILE_FORMAT", "profile", .changes = "formats+=profile"},
    {"TAU_PROFILE_FORMAT", "merged", .changes = "formats-=profile formats+=tauxml"},
    {"TAU_PROFILE_FORMAT", "none", .changes = "formats-=profile formats-=tauxml"},
    {"TAU_PROFILE", ON, .changes = ""},
    {"TAU_PROFILE", OFF, .changes = "formats-=profile formats-=tauxml"},

    {"TAU_CALLPATH", ON, .changes = "tau_callpath=2"},
    {"TAU_CALLPATH", OFF, .changes = "tau_callpath=1"},
    {"TAU_CALLPATH_DEPTH", "[01]", .changes = ""},
    {"TAU_CALLPATH_DEPTH", NUMBER, "tau_callpath=$", .if_on = "TAU_CALLPATH"},
    {"TAU_COMM_MATRIX", ON, .changes = "tau_matrix=true"},
    {"TAU_COMM_MATRIX", OFF, .changes = "tau_matrix=false"},

    {"TAU_METRICS", ANY, "counters=$", .translate = translate_metrics},
    {"TAU_PAPI_DOMAIN", "+(PAPI_DOM_@(USER|KERNEL|SUPERVISOR|OTHER|ALL)|[:,])", "counter_domains=$",
     .translate = translate_domains},
    {"TAU_TRACK_POWER", ON, .changes = "counters+=ENERGY"},
    {"TAU_TRACK_HEAP", ON, .changes = "heap=true"},
    {"TAU_TRACK_MEMORY_LEAKS", ON, .changes = "heap=true"},
    {"TAU_TRACK_MEMORY_FOOTPRINT", ON, .changes = "footprint=true"},
    {"TAU_TRACK_MEMORY_FOOTPRINT", OFF, .changes = "footprint=false"},

    {"TAU_SAMPLING", ON, .changes = "sampling=true sample_timer=true"},
    {"TAU_SAMPLING", OFF, .changes = "sampling=false"},
    {"TAU_EBS_SOURCE", "@(itimer|TIME)", .changes = ""},
    {"TAU_EBS_PERIOD", NUMBER, "sample_period=$us", .unless_unsupported = "TAU_EBS_SOURCE"},
    {"TAU_EBS_RESOLUTION", "?(function_)line", .changes = ""},
    {"TAU_EBS_UNWIND", ON, .changes = "sample_stacks=true"},
    {"TAU_EBS_UNWIND", OFF, .changes = "sample_stacks=false"},

    {"TAU_THROTTLE_NUMCALLS", NUMBER, .changes = "throttle_calls=$"},
    {"TAU_THROTTLE_PERCALL", NUMBER, .changes = "throttle_time=$us"},
    {"TAU_THROTTLE", ON, .changes = ""},
    {"TAU_THROTTLE", OFF, .changes = "throttle_calls=unlimited"},
    {"TAU_SELECT_FILE", ANY, .changes = "select_file=$"},
    {"TAU_OMPT_SUPPORT_LEVEL", "full", .changes = "openmp=true openmp_tasks=true"},
    {"TAU_OMPT_SUPPORT_LEVEL", "@(basic|lowoverhead)", .changes = "openmp=true openmp_tasks=false"},
};

/* Those that are read elsewhere, that ask for what Taut always does, or that describe a build. */
static const char *const passed_over[] = {
    "TAU_@(VERBOSE|METADATA|CONF)",
    "TAU_@(TRACK_MESSAGE|TRACK_SIGNALS|MAX_RECORDS|SYNCHRONIZE_CLOCKS|BFD_LOOKUP)",
    "TAU_OMPT_RESOLVE_ADDRESS_EAGERLY",
    "TAU_@(MAKEFILE|OPTIONS|ROOT|HOME|PREFIX|INSTALL|VERSION|ARCH|BIN|LIB|INC|DOC|MAN|SRC)*",
    "TAU_@(CC|CXX|FC|F77|F90|?(*_)DIR|?(*_)PATH|*FLAGS)",
};

struct application {
    struct draft *draft;
    GStrv environment;
    GHashTable *unsupported; /* names */
    GPtrArray *remarks;
};

static bool fits(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

bool tau_variable_is_on(const char *value)
{
    g_autofree char *word = g_strstrip(g_strdup(value ? value : ""));

    return fits(ON, word);
}

/* Time is always measured. A colon also belongs to names such as PAPI_NATIVE_perf::CYCLES. */
static char *translate_metrics(const char *value)
{
    g_auto(GStrv) names = g_regex_split_simple(
        strpbrk(value, ",|") ? "\\s*[,|]\\s*" : "\\s*(?<!:):(?!:)\\s*", value, 0, 0);
    GString *list = g_string_new(NULL);

    for (char **name = names; *name; name++)
        if (!fits("@(?(P_WALL_CLOCK_|CLOCK_GET_|TAUGPU_)TIME|GET_TIME_OF_DAY|LINUX_TIMERS)", *name))
            g_string_append_printf(list, "%s+", *name);
    return g_string_free(list, FALSE);
}

static char *translate_domains(const char *value)
{
    static const char *const domains[][2] = {{"*_@(USER|ALL)*", "user"},
                                             {"*_@(KERNEL|ALL)*", "kernel"},
                                             {"*_@(SUPERVISOR|ALL)*", "supervisor"},
                                             {"*_@(OTHER|ALL)*", "interrupt"}};
    GString *list = g_string_new(NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(domains); i++)
        if (fits(domains[i][0], value))
            g_string_append_printf(list, "%s+", domains[i][1]);
    return g_string_free(list, FALSE);
}

static char *edit_list(char *const *names, const char *name, bool adds)
{
    GString *list = g_string_new(NULL);

    for (; *names; names++)
        if (adds || g_ascii_strcasecmp(*names, name) != 0)
            g_string_append_printf(list, "%s+", *names);
    return g_string_free(g_string_append(list, adds ? name : ""), FALSE);
}

static void remark(struct application *application, const char *setting, const char *saying)
{
    g_autofree char *valid = g_utf8_make_valid(setting, -1);

    g_ptr_array_add(application->remarks,
                    g_strdelimit(g_strdup_printf("%s %s", valid, saying), "\n\r\033", '?'));
}

/* A variable may have been set long ago, so one that takes something away is named. */
static void tell_of_change(struct application *application, const char *setting,
                           const struct key *key, const char *before)
{
    g_autofree char *after = value_show(key->type, key_field(key, application->draft->experiment));
    g_autofree char *saying = g_strdup_printf("sets %s=%s", key->name, after);

    if (!g_str_equal(before, after) &&
        (g_str_equal(after, "false") ||
         tau_variable_is_on(g_environ_getenv(application->environment, "TAU_VERBOSE"))))
        remark(application, setting, saying);
}

static bool apply_change(struct application *application, const char *change, const char *value,
                         const char *setting, GError **error)
{
    struct draft *draft = application->draft;
    g_autofree char *name = g_strndup(change, strcspn(change, "+-="));
    const struct key *key = keys_choose(name, KEY_IN_SETTINGS, NULL);
    void *field = key_field(key, draft->experiment);
    char operation = change[strlen(name)];

    if (g_strcmp0(draft_origin(draft, name), "SPEC") == 0)
        return true;

    g_auto(GStrv) pieces = g_strsplit(strchr(change, '=') + 1, "$", -1);
    g_autofree char *text = g_strjoinv(value, pieces), *before = value_show(key->type, field);
    g_autofree char *list =
        operation == '=' ? NULL : edit_list(*(GStrv *)field, text, operation == '+');

    if (!value_parse(key->type, list ? list : text, draft->formats, field, error))
        return false;
    draft_set_origin(draft, name, setting);
    tell_of_change(application, setting, key, before);
    return true;
}

static void apply_rule(struct application *application, const struct rule *rule, const char *value)
{
    g_autofree char *setting = g_strdup_printf("%s=%.200s", rule->name, value);
    g_autofree char *translated = rule->translate ? rule->translate(value) : g_strdup(value);
    g_auto(GStrv) changes = g_strsplit(rule->changes, " ", -1);
    g_autoptr(GError) trouble = NULL;

    if ((rule->if_on &&
         !tau_variable_is_on(g_environ_getenv(application->environment, rule->if_on))) ||
        (rule->unless_unsupported &&
         g_hash_table_contains(application->unsupported, rule->unless_unsupported)))
        return;
    for (char **change = changes; *change && !trouble; change++)
        apply_change(application, *change, translated, setting, &trouble);
    if (trouble) {
        g_prefix_error(&trouble, "is ignored: ");
        remark(application, setting, trouble->message);
    }
}

static const struct rule *find_rule(const char *name, const char *value)
{
    for (gsize i = 0; i < G_N_ELEMENTS(rules); i++)
        if (g_str_equal(rules[i].name, name) && fits(rules[i].pattern, value))
            return &rules[i];
    return NULL;
}

static bool needs_no_rule(const char *name, const char *value)
{
    for (gsize i = 0; i < G_N_ELEMENTS(passed_over); i++)
        if (fits(passed_over[i], name))
            return true;
    return fits(OFF, value);
}

/* Keeps a TAU_* variable that is not empty, without the blanks or CR around its value. */
static void take(struct application *application, const char *name, const char *raw)
{
    g_autofree char *value = g_strstrip(g_strdup(raw));

    if (g_str_has_prefix(name, "TAU_") && *value)
        application->environment = g_environ_setenv(application->environment, name, value, TRUE);
}

static void gather(struct application *application, char *const *environment)
{
    GHashTableIter own;
    gpointer name, value;

    for (; environment && *environment; environment++) {
        g_auto(GStrv) parts = g_strsplit(*environment, "=", 2);

        if (g_strv_length(parts) == 2)
            take(application, parts[0], parts[1]);
    }
    g_hash_table_iter_init(&own, application->draft->experiment->env);
    while (g_hash_table_iter_next(&own, &name, &value))
        take(application, name, value);
}

static void find_unsupported(struct application *application)
{
    for (char **setting = application->environment; *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        g_autofree char *shown = g_strdup_printf("%.200s", *setting);

        if (find_rule(parts[0], parts[1]) || needs_no_rule(parts[0], parts[1]))
            continue;
        remark(application, shown, "is not supported, and is ignored");
        g_hash_table_add(application->unsupported, g_strdup(parts[0]));
    }
}

/* Shells keep this from TAU's days, where it is the default, and --tau promises a timeline. */
static void keep_timeline(struct application *application)
{
    const char *value = g_environ_getenv(application->environment, "TAU_TRACE");

    if (!value || !fits(OFF, value))
        return;
    if (application->draft->experiment->trace && !draft_origin(application->draft, "trace"))
        remark(application, "TAU_TRACE",
               "is off, but the default experiment keeps its timeline; the template 'profile' has "
               "none");
    application->environment = g_environ_unsetenv(application->environment, "TAU_TRACE");
}

void tau_variables_apply(struct draft *draft, char *const *environment, bool is_bare,
                         GPtrArray *remarks)
{
    g_autoptr(GHashTable) unsupported =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct application application = {draft, g_strdupv((char *[]){NULL}), unsupported, remarks};

    gather(&application, environment);
    find_unsupported(&application);
    if (is_bare)
        keep_timeline(&application);
    for (gsize i = 0; i < G_N_ELEMENTS(rules); i++) {
        const char *value = g_environ_getenv(application.environment, rules[i].name);

        if (value && find_rule(rules[i].name, value) == &rules[i])
            apply_rule(&application, &rules[i], value);
    }
    g_strfreev(application.environment);
}
