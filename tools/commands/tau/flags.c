#include "tools/commands/tau/flags.h"

#include <string.h>

#include "tools/texts.h"

enum { EXEC = DIALECT_EXEC | DIALECT_PYTHON, TAUEX = DIALECT_TAUEX, ALL = EXEC | TAUEX };

#define UNSUPPORTED "is not supported, and is ignored"

struct parser {
    struct flags *flags;
    enum dialect dialect;
    const char *interpreter, *interpreter_arguments;
    GHashTable *lists; /* the variables that extend_list has begun */
};

struct flag {
    /* Apart by '|'. One that ends in '=' or '-' has its value attached; in ' ', in the next word.
     */
    const char *spellings;
    unsigned dialects;

    /* key=value or VARIABLE=value; += adds to a variable's list. The flag's value is appended. */
    const char *setting;
    const char *help;   /* or NULL to leave it out of the help */
    const char *remark; /* or NULL */
    void (*act)(struct parser *parser, const char *value);
};

static void take_tags(struct parser *parser, const char *list);

static void take_library(struct parser *parser, const char *name)
{
    g_autofree char *tags = g_strdelimit(g_strdup(name), "-", ',');

    take_tags(parser, tags);
}

static void preload(G_GNUC_UNUSED struct parser *parser, const char *library)
{
    g_autofree char *list = g_strjoin(":", library, g_getenv("LD_PRELOAD"), NULL);

    g_setenv("LD_PRELOAD", list, TRUE);
}

static void be_verbose(struct parser *parser, G_GNUC_UNUSED const char *value)
{
    parser->flags->is_verbose = true;
}

static void be_dry(struct parser *parser, G_GNUC_UNUSED const char *value)
{
    parser->flags->is_dry = true;
}

static void want_help(struct parser *parser, G_GNUC_UNUSED const char *value)
{
    parser->flags->wants_help = true;
}

static void take_interpreter(struct parser *parser, const char *name)
{
    parser->interpreter = name;
}

static void take_interpreter_arguments(struct parser *parser, const char *text)
{
    parser->interpreter_arguments = text;
}

static const struct flag all_flags[] = {
    {"-T |-tau:", ALL, .help = "TAU's tags, such as mpi,openmp", .act = take_tags},
    {"-XrunTAUsh-|-XrunTAU-", ALL, .help = "the same, as in mpi-papi", .act = take_library},
    {"-io", EXEC, "io=true", .help = "record POSIX and stdio calls"},
    {"-memory", EXEC, "heap=true", .help = "record heap use and leaks"},
    {"-memory_debug", EXEC, "heap=true", .remark = "is taken as -memory: there are no guard pages"},
    {"-ebs", EXEC, "TAU_SAMPLING=1", .help = "sample each thread"},
    {"-ebs_period=", EXEC, "TAU_EBS_PERIOD=", .help = "microseconds between samples"},
    {"-ebs_unwind", EXEC, "TAU_EBS_UNWIND=1", .help = "take each sample's call stack"},
    {"-ebs_source=", EXEC, .setting = "TAU_EBS_SOURCE="},
    {"-ebs_resolution=", EXEC, .setting = "TAU_EBS_RESOLUTION="},
    {"-ompt|-gomp", EXEC, "openmp=true", .help = "record OpenMP (the default)"},
    {"-shmem", EXEC, "shmem=true", .help = "record OpenSHMEM calls (the default)"},
    {"-power", EXEC, "TAU_TRACK_POWER=1", .help = "count ENERGY"},
    {"-loadlib=", EXEC, .help = "preload this library too", .act = preload},
    {"-cupti|-cuda|-opencl|-openacc", EXEC, "gpu=true",
     .help = "record GPU calls, kernels and copies"},
    {"-um", EXEC, "gpu=true", .remark = "is taken as -cupti: page faults are not recorded"},
    {"-rocm|-rocm_pc|-rocm_pc_host|-rocm_pc_stoc", EXEC,
     .remark = "is not supported: Taut does not measure AMD GPUs"},
    {"-l0|-L0|-l0_pc|-oneapi|-level_zero|-levelzero", EXEC,
     .remark = "is not supported: Taut does not measure Intel GPUs"},
    {"-cupti_pc|-nccl|-sass=|-csv|-env|-numa|-armci|-syscall|-monitoring|-sqlite3|-skel|-adios2|"
     "-adios2_trace|-sos|-pin|-gdb|-disable-kokkos|-pthread-stopper|-ugni|-gni|-chapel|-ittnotify|"
     "-gptl|-zerosum|-apex|-tau-python-filter=",
     EXEC, .remark = UNSUPPORTED},
    {"-tau-python-interpreter=", DIALECT_PYTHON, .help = "in place of python3",
     .act = take_interpreter},
    {"-tau-python-args=", DIALECT_PYTHON, .help = "the interpreter's own arguments",
     .act = take_interpreter_arguments},

    {"-e ", TAUEX, "TAU_METRICS+=", .help = "counters, apart by commas"},
    {"-u|-U", TAUEX, "TAU_PAPI_DOMAIN+=PAPI_DOM_USER", .help = "count in user mode (the default)"},
    {"-k|-K", TAUEX, "TAU_PAPI_DOMAIN+=PAPI_DOM_KERNEL", .help = "count in the kernel"},
    {"-S", TAUEX, "TAU_PAPI_DOMAIN+=PAPI_DOM_SUPERVISOR", .help = "count in the hypervisor"},
    {"-I", TAUEX, "TAU_PAPI_DOMAIN+=PAPI_DOM_OTHER", .help = "count in interrupts"},
    {"-m|-a", TAUEX, .remark = UNSUPPORTED},

    {"-v|-d|-verbose|--verbose", ALL, .help = "show the settings", .act = be_verbose},
    {"-vv", EXEC, "TAU_VERBOSE=1", .act = be_verbose},
    {"-s", ALL, .help = "show the settings, and run nothing", .act = be_dry},
    {"-h|-help|--help", ALL, .help = "show this", .act = want_help},
};

/* A tag chooses a build of TAU. Taut has one, so most ask for nothing. */
static const struct flag all_tags[] = {
    {"trace", ALL, .setting = "TAU_TRACE=1"},
    {"profile", ALL, .setting = "TAU_PROFILE=1"},
    {"callpath", ALL, .setting = "TAU_CALLPATH=1"},
    {"python", ALL, .setting = "python=true"},
    {"starpu", ALL, .setting = "starpu=true"},
    {"shmem", ALL, .setting = "shmem=true"},
    {"openmp|ompt|opari|tr4|tr6|v5", ALL, .setting = "openmp=true"},
    {"pthread", ALL, .setting = "threads=true"},
    {"mpi|serial|papi|pdt|phase|param|shared|gnu|gcc|clang|llvm|intel|icpc|icpx|pgi|nvhpc|cray",
     .dialects = ALL},
    {"cupti|cuda|opencl|openacc|acc", ALL, .setting = "gpu=true"},
    {"-", ALL, .remark = UNSUPPORTED},
};

/* The length of the spelling that `word` has, or 0. Sets `is_apart` if its value is the next word.
 */
static gsize match(const struct flag *flag, const char *word, bool *is_apart)
{
    g_auto(GStrv) spellings = g_strsplit(flag->spellings, "|", -1);

    for (char **spelling = spellings; *spelling; spelling++) {
        char last = (*spelling)[strlen(*spelling) - 1];

        *is_apart = last == ' ';
        if (strchr("=-:", last) ? g_str_has_prefix(word, *spelling)
                                : g_str_equal(word, g_strchomp(*spelling)))
            return strlen(*spelling);
    }
    return 0;
}

/* A list that flags make replaces the environment's. Its commas keep a name's colons whole. */
static void extend_list(struct parser *parser, const char *name, const char *items)
{
    const char *earlier = g_hash_table_add(parser->lists, g_strdup(name)) ? "" : g_getenv(name);
    g_autofree char *list = g_strconcat(earlier, items, ",", NULL);

    g_setenv(name, list, TRUE);
}

static void apply(struct parser *parser, const struct flag *flag, const char *word,
                  const char *value)
{
    if (flag->setting) {
        g_autofree char *name = g_strndup(flag->setting, strcspn(flag->setting, "+="));
        g_autofree char *text = g_strconcat(strchr(flag->setting, '=') + 1, value, NULL);

        if (flag->setting[strlen(name)] == '+')
            extend_list(parser, name, text);
        else if (g_ascii_isupper(*name))
            g_setenv(name, text, TRUE);
        else
            g_hash_table_insert(parser->flags->items, g_strdup(name), g_strdup(text));
    }
    if (flag->remark)
        g_ptr_array_add(parser->flags->remarks, g_strconcat(word, " ", flag->remark, NULL));
    if (flag->act)
        flag->act(parser, value);
}

static void take_tags(struct parser *parser, const char *list)
{
    g_autofree char *lower = g_ascii_strdown(list, -1);
    g_auto(GStrv) tags = g_strsplit_set(lower, ", ", -1);

    for (char **tag = tags; *tag; tag++) {
        g_autofree char *shown = g_strconcat("the tag ", *tag, NULL);
        gsize row = 0;

        while (row + 1 < G_N_ELEMENTS(all_tags) && !match(&all_tags[row], *tag, &(bool){0}))
            row++;
        if (**tag)
            apply(parser, &all_tags[row], shown, "");
    }
}

/* Returns the number of words that it took, or 0. */
static int take_flag(struct parser *parser, char **words, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(all_flags); i++) {
        bool is_apart = false;
        gsize length =
            all_flags[i].dialects & parser->dialect ? match(&all_flags[i], *words, &is_apart) : 0;

        if (!length)
            continue;
        if (is_apart && !words[1])
            return fail(error, "%s needs a value", *words);
        apply(parser, &all_flags[i], *words, is_apart ? words[1] : *words + length);
        return 1 + is_apart;
    }
    /* Such as -m and -c, which begin the interpreter's part. */
    return parser->dialect != DIALECT_PYTHON &&
           fail(error, "there is no option %s; -h lists them", *words);
}

static bool add_interpreter(struct parser *parser, GError **error)
{
    const char *text = parser->interpreter_arguments;
    g_auto(GStrv) arguments = NULL;

    g_hash_table_insert(parser->flags->items, g_strdup("python"), g_strdup("true"));
    g_ptr_array_add(parser->flags->command, g_strdup(parser->interpreter));
    if (*text && !g_shell_parse_argv(text, NULL, &arguments, error))
        return false;
    texts_add_all(parser->flags->command, (const char *const *)arguments);
    return true;
}

bool flags_parse(struct flags *flags, enum dialect dialect, char **words, GError **error)
{
    g_autoptr(GHashTable) lists = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct parser parser = {flags, dialect, "python3", "", lists};

    *flags = (struct flags){
        .items = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .remarks = g_ptr_array_new_with_free_func(g_free),
        .command = g_ptr_array_new_with_free_func(g_free),
    };
    for (int taken = 1; taken && *words && **words == '-' && !g_str_equal(*words, "--");
         words += taken)
        taken = take_flag(&parser, words, error);
    if (*error || (dialect == DIALECT_PYTHON && !add_interpreter(&parser, error)))
        return false;
    texts_add_all(flags->command, (const char *const *)words + (g_strcmp0(*words, "--") == 0));
    g_ptr_array_add(flags->command, NULL);
    return flags->command->len > 1 || flags->wants_help ||
           fail(error, "name a program to run; -h lists the options");
}

void flags_clear(struct flags *flags)
{
    g_hash_table_unref(flags->items);
    g_ptr_array_unref(flags->remarks);
    g_ptr_array_unref(flags->command);
}

char *flags_spec(const struct flags *flags)
{
    GString *spec = g_string_new(NULL);
    GHashTableIter items;
    gpointer key, value;

    g_hash_table_iter_init(&items, flags->items);
    while (g_hash_table_iter_next(&items, &key, &value))
        g_string_append_printf(spec, "%s=%s,", (char *)key, (char *)value);
    return g_string_free(spec, FALSE);
}

char *flags_help(enum dialect dialect)
{
    GString *text = g_string_new(NULL);

    g_string_printf(text, "Usage: [mpirun ...] %s [OPTION]... [--] %s [ARGUMENT]...\n\n",
                    g_get_prgname(), dialect == DIALECT_PYTHON ? "SCRIPT" : "PROGRAM");
    for (gsize i = 0; i < G_N_ELEMENTS(all_flags); i++) {
        const struct flag *flag = &all_flags[i];
        int length = (int)strcspn(flag->spellings, "|");
        g_autofree char *shown =
            g_strdup_printf("%.*s%s", length, flag->spellings,
                            strchr("=- ", flag->spellings[length - 1]) ? "VALUE" : "");

        if (flag->help && flag->dialects & dialect)
            g_string_append_printf(text, "  %-30s %s\n", shown, flag->help);
    }
    g_string_append(text,
                    "\nWrites TAU's profiles in PROFILEDIR, or with TAU_TRACE=1 its traces in "
                    "TRACEDIR.\nThis is Taut's command; its manual's tau.md lists the TAU_* "
                    "variables.\n");
    return g_string_free(text, FALSE);
}
