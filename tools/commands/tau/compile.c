/* tau_cc.sh and its kin: the compiler, with its instrumentation and Taut's marks added. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/record/select_file.h"
#include "tools/commands/command.h"
#include "tools/commands/tau/compile_options.h"
#include "tools/installation.h"
#include "tools/tree.h"

/* Set for the compiler: an MPI wrapper that has been told to use this one calls it again. */
#define NESTING_VARIABLE "TAUT_COMPILING"

/* clang cannot leave out a header's functions, so they are dropped as the program runs. */
#define STANDARD_LIBRARY "\nBEGIN_EXCLUDE_LIST\nstd::#\n__gnu_cxx::#\nEND_EXCLUDE_LIST\n"

struct language {
    const char *option, *mpi_wrappers[4], *compiler;
    bool has_exceptions;
};

enum family { FAMILY_GNU, FAMILY_CLANG, FAMILY_OTHER };

static const char help[] =
    "Usage: %s [-tau_options=OPTIONS] [-tau:show] COMPILER-ARGUMENT...\n\n"
    "Compiles and links with function instrumentation, TAU.h and taut.h. The program is measured\n"
    "under `srun --tau`, `taut run` or tau_exec; a plain run records nothing.\n\n"
    "TAU_OPTIONS, or OPTIONS:\n"
    "  -optTauSelectFile=FILE  the functions and files to record; give it when linking too\n"
    "  -optAppCC=, -optAppCXX=, -optAppF90=COMPILER\n"
    "                          by default MPI's wrapper, or else cc, c++ or gfortran\n"
    "  -optNoMpi               do not use MPI's wrapper\n"
    "  -optLinkOnly            marks only: instrument no function\n"
    "  -optCompile=, -optLinking=WORDS\n"
    "                          more arguments for compiling, or for linking\n"
    "  -optVerbose             print the command\n";

static void add(GPtrArray *command, const char *word)
{
    g_ptr_array_add(command, g_strdup(word));
}

static void add_all(GPtrArray *command, const GPtrArray *words)
{
    for (guint i = 0; i < words->len; i++)
        add(command, words->pdata[i]);
}

static void add_installed(GPtrArray *command, const char *flag, const char *folder)
{
    g_autofree char *path = installation_path(folder);

    g_ptr_array_add(command, g_strconcat(flag, path, NULL));
}

static const char *choose_compiler(const struct language *language, const CompileOptions *options)
{
    if (options->compiler)
        return options->compiler;
    for (const char *const *name = language->mpi_wrappers; *name && !options->without_mpi; name++) {
        g_autofree char *path = g_find_program_in_path(*name);

        if (path)
            return *name;
    }
    return language->compiler;
}

static enum family family_of(const char *compiler)
{
    g_autofree char *version = NULL;

    if (!g_spawn_sync(NULL, (char *[]){(char *)compiler, "--version", NULL}, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &version, NULL,
                      NULL, NULL))
        return FAMILY_OTHER;
    if (strstr(version, "Free Software Foundation"))
        return FAMILY_GNU;
    return strstr(version, "clang") || strstr(version, "oneAPI") ? FAMILY_CLANG : FAMILY_OTHER;
}

static bool keeps_any_source(const struct taut_selection *selection, const GPtrArray *sources)
{

    for (guint i = 0; i < sources->len; i++) {
        g_autofree char *path = tree_absolute(sources->pdata[i]);

        if (taut_selection_keeps_file(selection, path))
            return true;
    }
    return false;
}

static void add_instrumentation(GPtrArray *command, enum family family)
{
    add(command, "-g");
    add(command, family == FAMILY_CLANG ? "-finstrument-functions-after-inlining"
                                        : "-finstrument-functions");
    if (family == FAMILY_GNU)
        add(command, "-finstrument-functions-exclude-file-list=/usr/include/,/include/c++/,"
                     "/lib/gcc/,/lib64/gcc/,/ompi/mpi/cxx/,/include/mpicxx.h");
}

static char *note_source(const char *text)
{
    GString *source = g_string_new(NULL);

    g_string_append_printf(source,
                           ".section .note.GNU-stack,\"\",%%progbits\n"
                           ".section .note.taut.select,\"a\",%%note\n.balign 4\n"
                           ".long %zu, %zu, %d\n.asciz \"%s\"\n.balign 4\n",
                           sizeof TAUT_SELECT_NOTE_OWNER, strlen(text) + 1, TAUT_SELECT_NOTE_TYPE,
                           TAUT_SELECT_NOTE_OWNER);
    for (const char *at = text; *at; at++)
        g_string_append_printf(source, ".byte %d\n", (unsigned char)*at);
    return g_string_free(g_string_append(source, ".byte 0\n.balign 4\n"), FALSE);
}

/* The object has no name, only a descriptor that the linker inherits, so nothing is left behind. */
static bool add_select_note(GPtrArray *command, const char *text, GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("taut-XXXXXX", error);

    if (!folder)
        return false;

    g_autofree char *source = note_source(text);
    g_autofree char *input = g_build_filename(folder, "select.s", NULL);
    g_autofree char *object = g_build_filename(folder, "select.o", NULL);
    int status = 0, fd = -1;

    if (g_file_set_contents(input, source, -1, error) &&
        g_spawn_sync(NULL, (char *[]){"as", "-o", object, input, NULL}, NULL, G_SPAWN_SEARCH_PATH,
                     NULL, NULL, NULL, NULL, &status, error) &&
        (status != 0 || (fd = open(object, O_RDONLY)) < 0))
        fail(error, "`as` could not make an object of the select file");
    tree_remove(folder);
    g_ptr_array_add(command, g_strdup_printf("-Wl,/proc/%d/fd/%d", getpid(), fd));
    return fd >= 0;
}

static bool add_linking(GPtrArray *command, const CompileOptions *options, const char *select_text,
                        bool is_clang_cxx, GError **error)
{
    g_autofree char *text = g_strconcat(select_text, is_clang_cxx ? STANDARD_LIBRARY : "", NULL);

    if (is_clang_cxx)
        add(command, "-Wl,--wrap=__cxa_begin_catch");
    add_all(command, options->link_words);
    add_installed(command, "-Wl,", "lib/libtaut_marks.a");
    add(command, "-ldl");
    return !*text || options->shows || add_select_note(command, text, error);
}

static bool add_arguments(GPtrArray *command, const struct language *language,
                          const CompileOptions *options, GError **error)
{
    struct taut_select_problem problem;
    g_autofree char *text =
        options->select_file ? taut_select_file_read(options->select_file, &problem) : g_strdup("");
    struct taut_selection *selection = text ? taut_selection_parse(text, &problem) : NULL;

    if (!selection)
        return fail(error, "cannot use the select file %s: %s", options->select_file, problem.text);

    enum family family = options->is_plain ? FAMILY_OTHER : family_of(command->pdata[0]);

    if (!options->is_plain && !options->only_preprocesses &&
        keeps_any_source(selection, options->sources))
        add_instrumentation(command, family);
    taut_selection_free(selection);
    add_all(command, options->words);
    if (options->sources->len > 0 || options->only_preprocesses) {
        add_all(command, options->compile_words);
        add(command, "-DPROFILING_ON");
        add_installed(command, "-I", "include");
        add_installed(command, "-I", "include/taut");
    }
    return options->only_compiles || options->only_preprocesses ||
           add_linking(command, options, text, language->has_exceptions && family == FAMILY_CLANG,
                       error);
}

static void print_command(const GPtrArray *command, FILE *out)
{
    for (guint i = 0; i < command->len; i++) {
        const char *word = command->pdata[i];
        g_autofree char *quoted = g_shell_quote(word);
        bool is_plain =
            *word && !word[strspn(word, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+,-./:=@_")];

        fprintf(out, "%s%c", is_plain ? word : quoted, i + 1 < command->len ? ' ' : '\n');
    }
}

static int compile(const struct language *language, char **arguments, GError **error)
{
    g_autoptr(CompileOptions) options = compile_options_parse(arguments, language->option, error);
    g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
    bool is_nested = g_getenv(NESTING_VARIABLE);

    if (!options)
        return 1;
    if (options->shows_help) {
        printf(help, g_get_prgname());
        return !*arguments;
    }
    for (guint i = 0; i < options->unknown->len && !is_nested; i++)
        fprintf(stderr, "%s: ignoring the unknown option %s; -tau:help lists the known ones\n",
                g_get_prgname(), (const char *)options->unknown->pdata[i]);
    g_setenv(NESTING_VARIABLE, "1", TRUE);
    add(command, is_nested ? language->compiler : choose_compiler(language, options));
    if (is_nested || !options->has_inputs)
        add_all(command, options->words);
    else if (!add_arguments(command, language, options, error))
        return 1;
    if (options->shows || options->shows_compiler) {
        g_ptr_array_set_size(command, options->shows ? (int)command->len : 1);
        print_command(command, stdout);
        return 0;
    }
    if (options->is_verbose && !is_nested)
        print_command(command, stderr);
    g_ptr_array_add(command, NULL);
    execvp(command->pdata[0], (char **)command->pdata);
    fail_errno(error, "cannot run the compiler %s; %s=COMPILER in TAU_OPTIONS names another",
               (const char *)command->pdata[0], language->option);
    return 127;
}

static int compile_c(char **arguments, GError **error)
{
    return compile(&(struct language){"-optAppCC", {"mpicc"}, "cc", false}, arguments, error);
}

static int compile_cxx(char **arguments, GError **error)
{
    return compile(&(struct language){"-optAppCXX", {"mpicxx", "mpic++"}, "c++", true}, arguments,
                   error);
}

static int compile_fortran(char **arguments, GError **error)
{
    return compile(&(struct language){"-optAppF90", {"mpifort", "mpif90"}, "gfortran", false},
                   arguments, error);
}

const struct command command_tau_cc = {
    .name = "tau_cc.sh",
    .details = "Examples:\n"
               "  tau_cc.sh -O2 -o app app.c\n"
               "  make CC=tau_cc.sh\n",
    .run = compile_c,
};
const struct command command_tau_cxx = {
    .name = "tau_cxx.sh",
    .details = "Examples:\n"
               "  tau_cxx.sh -O2 -o app app.cpp\n"
               "  make CXX=tau_cxx.sh\n",
    .run = compile_cxx,
};
const struct command command_tau_f90 = {
    .name = "tau_f90.sh",
    .details = "Example:\n"
               "  tau_f90.sh -O2 -o app app.f90\n",
    .run = compile_fortran,
};
const struct command command_tau_f77 = {
    .name = "tau_f77.sh",
    .details = "Example:\n"
               "  tau_f77.sh -O2 -o app app.f\n",
    .run = compile_fortran,
};
