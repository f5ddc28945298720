#include "tools/doctor/plugstack.h"

#include <errno.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "tools/doctor/object.h"
#include "tools/experiment/files.h"

enum { LARGEST_FILE = 1024 * 1024, DEEPEST_INCLUDE = 32 };

struct reading {
    struct plugstack *stack;
    const char *plugin_dirs;
    guint depth;
};

static void read_file(struct reading reading, const char *path);

/* A carriage return is no separator for Slurm, and a `#` begins a comment even within a word. */
static GStrv split_words(char *line)
{
    GPtrArray *words = g_ptr_array_new();
    char *rest;

    line[strcspn(line, "#")] = '\0';
    for (char *word = strtok_r(line, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
        g_ptr_array_add(words, g_strdup(word));
    g_ptr_array_add(words, NULL);
    return (GStrv)g_ptr_array_free(words, FALSE);
}

static char *find_plugin(const char *plugin_dirs, const char *name)
{
    g_auto(GStrv) dirs = g_strsplit(*name == '/' ? "" : plugin_dirs, ":", -1);

    for (char **dir = dirs; *dir; dir++) {
        g_autofree char *path = g_build_filename(*dir, name, NULL);

        if (access(path, F_OK) == 0)
            return g_steal_pointer(&path);
    }
    return g_strdup(name);
}

static bool is_ours(const char *plugin)
{
    char name[sizeof "taut"];

    if (object_read(plugin, "plugin_name", name, sizeof name, NULL))
        return memcmp(name, "taut", sizeof name) == 0;
    return g_regex_match_simple("taut[^/]*$", plugin, G_REGEX_RAW, 0);
}

static void note_slip(struct plugstack *stack, const char *place, const char *word,
                      const char *cause)
{
    g_autofree char *shown = g_strescape(word, NULL);

    g_ptr_array_add(stack->slips, g_strdup_printf("%s: '%s' %s", place, shown, cause));
}

static void include(struct reading reading, const char *file, const char *place,
                    const char *pattern)
{
    g_autofree char *dir = g_path_get_dirname(file);
    g_autofree char *whole = g_build_filename(*pattern == '/' ? "" : dir, pattern, NULL);
    glob_t found = {0};

    if (++reading.depth > DEEPEST_INCLUDE)
        fail(&reading.stack->fault, "%s: the files include each other without end", place);
    else if (glob(whole, 0, NULL, &found) != 0)
        note_slip(reading.stack, place, pattern, "matches no file");
    for (size_t i = 0; i < found.gl_pathc && !reading.stack->fault; i++)
        read_file(reading, found.gl_pathv[i]);
    globfree(&found);
}

static void take_plugin(struct reading reading, const char *place, GStrv words)
{
    g_autofree char *plugin = find_plugin(reading.plugin_dirs, words[1]);

    if (!is_ours(plugin)) {
        if (g_str_equal(words[0], "required") && *plugin == '/' && access(plugin, R_OK) != 0)
            fail_errno(&reading.stack->fault, "%s: the required plugin %s", place, plugin);
        return;
    }

    struct plugstack_line *line = g_new(struct plugstack_line, 1);

    *line = (struct plugstack_line){g_strdup(place), g_steal_pointer(&plugin), g_strdupv(words)};
    g_ptr_array_add(reading.stack->lines, line);
}

static void read_line(struct reading reading, const char *file, guint number, char *text)
{
    g_autofree char *place = g_strdup_printf("%s:%u", file, number);
    g_auto(GStrv) words = split_words(text);

    if (!words[0])
        return;
    if (!g_strv_contains((const char *[]){"optional", "required", "include", NULL}, words[0]))
        note_slip(reading.stack, place, words[0], "is not optional, required or include");
    else if (!words[1])
        note_slip(reading.stack, place, words[0], "lacks a path");
    else if (g_str_equal(words[0], "include"))
        include(reading, file, place, words[1]);
    else
        take_plugin(reading, place, words);
}

static void read_file(struct reading reading, const char *path)
{
    struct plugstack *stack = reading.stack;

    /* A glob may also match a directory, in which Slurm finds no line. */
    if ((access(path, F_OK) != 0 && errno == ENOENT) || g_file_test(path, G_FILE_TEST_IS_DIR))
        return;

    g_autofree char *text = files_read(path, LARGEST_FILE, &(size_t){0}, &stack->fault);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);

    g_ptr_array_add(stack->files, g_strdup(path));
    for (guint i = 0; lines[i] && !stack->fault; i++)
        read_line(reading, path, i + 1, lines[i]);
}

static void line_free(gpointer data)
{
    struct plugstack_line *line = data;

    g_free(line->place);
    g_free(line->plugin);
    g_strfreev(line->words);
    g_free(line);
}

struct plugstack *plugstack_read(const char *path, const char *plugin_dirs)
{
    struct plugstack *stack = g_new0(struct plugstack, 1);

    stack->lines = g_ptr_array_new_with_free_func(line_free);
    stack->files = g_ptr_array_new_with_free_func(g_free);
    stack->slips = g_ptr_array_new_with_free_func(g_free);
    read_file((struct reading){stack, plugin_dirs, 0}, path);
    return stack;
}

void plugstack_free(struct plugstack *stack)
{
    if (!stack)
        return;
    g_ptr_array_unref(stack->lines);
    g_ptr_array_unref(stack->files);
    g_ptr_array_unref(stack->slips);
    g_clear_error(&stack->fault);
    g_free(stack);
}
