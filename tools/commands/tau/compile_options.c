#include "tools/commands/tau/compile_options.h"

#include <string.h>

#include "tools/texts.h"

#define IS_AMONG(word, ...) g_strv_contains((const char *[]){__VA_ARGS__, NULL}, word)

/* How those start that concern source instrumentation or TAU's libraries, and so do nothing. */
static const char *const idle_options[] = {
    "-optApp",           "-optCompInst", "-optContinue", "-optCPP",    "-optDefault", "-optDetect",
    "-optDisableHeader", "-optFix",      "-optFPP",      "-optHeader", "-optKeep",    "-optLLVM",
    "-optMemDbg",        "-optMpi",      "-optNo",       "-optOpari",  "-optPDB",     "-optPdt",
    "-optPreProcess",    "-optQuiet",    "-optReuse",    "-optRevert", "-optSalt",    "-optShared",
    "-optTauCC",         "-optTauDefs",  "-optTauIn",    "-optTauUse", "-optTrack",   "-optUse",
};

static bool add_words(GPtrArray *words, const char *text, GError **error)
{
    g_auto(GStrv) parts = NULL;

    if (!text || !text[strspn(text, " \t\r\n")])
        return true;
    if (!g_shell_parse_argv(text, NULL, &parts, error))
        return false;
    texts_add_all(words, (const char *const *)parts);
    return true;
}

static bool is_idle(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(idle_options); i++)
        if (g_ascii_strncasecmp(name, idle_options[i], strlen(idle_options[i])) == 0)
            return true;
    return false;
}

static bool is(const char *name, const char *known)
{
    return g_ascii_strcasecmp(name, known) == 0;
}

static void replace(char **field, const char *value)
{
    g_free(*field);
    *field = *value ? g_strdup(value) : NULL;
}

static bool take_option(CompileOptions *options, char *word, const char *compiler_option,
                        GError **error)
{
    g_strstrip(word);

    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : "";

    if (is(name, "-optTauSelectFile") && !strchr(word, '='))
        return fail(error, "write -optTauSelectFile=FILE");
    if (is(name, "-optCompile") || is(name, "-optLinking"))
        return add_words(is(name, "-optCompile") ? options->compile_words : options->link_words,
                         value, error);
    if (is(name, "-optTauSelectFile"))
        replace(&options->select_file, value);
    else if (is(name, "-optTau") && g_str_has_prefix(value, "-f "))
        replace(&options->select_file, value + strlen("-f "));
    else if (is(name, compiler_option) ||
             (is(name, "-optTauCC") && is(compiler_option, "-optAppCC")))
        replace(&options->compiler, value);
    else if (is(name, "-optVerbose"))
        options->is_verbose = true;
    else if (is(name, "-optLinkOnly") || is(name, "-optDisable"))
        options->is_plain = true;
    else if (is(name, "-optNoMpi"))
        options->without_mpi = true;
    else if (*name && !is_idle(name))
        g_ptr_array_add(options->unknown, g_strdup(word));
    return true;
}

/* A header is compiled to a precompiled one, and not linked. */
enum input { INPUT_OTHER, INPUT_SOURCE, INPUT_HEADER };

static enum input input_by_ending(const char *path)
{
    const char *dot = strrchr(path, '.');
    g_autofree char *ending = g_ascii_strdown(dot ? dot + 1 : "", -1);

    if (IS_AMONG(ending, "c", "i", "cc", "cp", "cpp", "cxx", "c++", "ii", "f", "for", "ftn", "fpp",
                 "f77", "f90", "f95", "f03", "f08"))
        return INPUT_SOURCE;
    return IS_AMONG(ending, "h", "hh", "hp", "hpp", "hxx", "h++") ? INPUT_HEADER : INPUT_OTHER;
}

static enum input input_by_language(const char *language)
{
    if (IS_AMONG(language, "c", "c++", "f77", "f95", "f77-cpp-input", "f95-cpp-input"))
        return INPUT_SOURCE;
    return IS_AMONG(language, "c-header", "c++-header") ? INPUT_HEADER : INPUT_OTHER;
}

static void classify(CompileOptions *options, const GPtrArray *words)
{
    enum input declared = INPUT_OTHER;
    bool has_only_headers = true;

    for (guint i = 0; i < words->len; i++) {
        const char *word = words->pdata[i], *next = i + 1 < words->len ? words->pdata[i + 1] : "";

        if (g_str_has_prefix(word, "-x"))
            declared = input_by_language(word[2] ? word + 2 : next);
        if (IS_AMONG(word, "-o", "-x", "-I", "-L", "-D", "-U", "-J", "-B", "-T", "-u", "-z", "-MF",
                     "-MT", "-MQ", "-include", "-imacros", "-isystem", "-iquote", "-idirafter",
                     "-isysroot", "--sysroot", "--param", "-target", "-module", "-Xlinker",
                     "-Xassembler", "-Xpreprocessor", "-Xclang")) {
            i++;
        } else if (*word != '-' || !word[1]) {
            enum input input = declared == INPUT_OTHER ? input_by_ending(word) : declared;

            options->has_inputs = true;
            has_only_headers &= input == INPUT_HEADER;
            if (input != INPUT_OTHER)
                g_ptr_array_add(options->sources, g_strdup(word));
        }
        options->only_compiles |= IS_AMONG(word, "-c", "-S", "-r", "-fsyntax-only");
        options->only_preprocesses |= IS_AMONG(word, "-E", "-M", "-MM");
    }
    /* Without -c, an MPI wrapper would add its libraries, and so ask for a link. */
    if (options->has_inputs && has_only_headers && !options->only_compiles &&
        !options->only_preprocesses) {
        g_ptr_array_add(options->words, g_strdup("-c"));
        options->only_compiles = true;
    }
}

/* "@FILE" stands for the words in the file. */
static void classify_words(CompileOptions *options)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < options->words->len; i++) {
        const char *word = options->words->pdata[i];
        g_autofree char *text = NULL;

        if (*word != '@' || !g_file_get_contents(word + 1, &text, NULL, NULL) ||
            !add_words(words, text, NULL))
            g_ptr_array_add(words, g_strdup(word));
    }
    classify(options, words);
}

static bool sort_arguments(CompileOptions *options, char **arguments, GPtrArray *taus,
                           GError **error)
{
    for (char **at = arguments; *at; at++) {
        const char *word = *at, *more = NULL;

        if (g_str_has_prefix(word, "-tau_options="))
            more = strchr(word, '=') + 1;
        else if (at[1] && IS_AMONG(word, "-tau:options"))
            more = *++at;
        else if (at[1] && IS_AMONG(word, "-tau:makefile"))
            at++;
        else if (g_str_has_prefix(word, "-opt") && g_ascii_isupper(word[strlen("-opt")]))
            g_ptr_array_add(taus, g_strdup(word));
        else if (!g_str_has_prefix(word, "-tau:") && !g_str_has_prefix(word, "-tau_makefile="))
            g_ptr_array_add(options->words, g_strdup(word));
        if (!add_words(taus, more, error))
            return false;
        options->is_verbose |= IS_AMONG(word, "-tau:verbose");
        options->shows |= IS_AMONG(word, "-tau:show");
        options->shows_compiler |= IS_AMONG(word, "-tau:showcompiler");
        options->shows_help |= IS_AMONG(word, "-tau:help");
    }
    return true;
}

CompileOptions *compile_options_parse(char **arguments, const char *compiler_option, GError **error)
{
    CompileOptions *options = g_new0(CompileOptions, 1);
    g_autoptr(GPtrArray) taus = g_ptr_array_new_with_free_func(g_free);

    options->words = g_ptr_array_new_with_free_func(g_free);
    options->sources = g_ptr_array_new_with_free_func(g_free);
    options->compile_words = g_ptr_array_new_with_free_func(g_free);
    options->link_words = g_ptr_array_new_with_free_func(g_free);
    options->unknown = g_ptr_array_new_with_free_func(g_free);
    options->shows_help = !*arguments || (!arguments[1] && IS_AMONG(*arguments, "-h", "--help"));

    bool is_good = add_words(taus, g_getenv("TAU_OPTIONS"), error) &&
                   sort_arguments(options, arguments, taus, error);

    for (guint i = 0; is_good && i < taus->len; i++)
        is_good = take_option(options, taus->pdata[i], compiler_option, error);
    if (!is_good) {
        g_prefix_error(error, "in TAU_OPTIONS: ");
        compile_options_free(options);
        return NULL;
    }
    classify_words(options);
    return options;
}

void compile_options_free(CompileOptions *options)
{
    g_ptr_array_unref(options->words);
    g_ptr_array_unref(options->sources);
    g_ptr_array_unref(options->compile_words);
    g_ptr_array_unref(options->link_words);
    g_ptr_array_unref(options->unknown);
    g_free(options->compiler);
    g_free(options->select_file);
    g_free(options);
}
