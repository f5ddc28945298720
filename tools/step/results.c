#include "tools/step/results.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/experiment/variables.h"
#include "tools/finish/queue.h"
#include "tools/output.h"
#include "tools/pack/reserve.h"
#include "tools/step/owner.h"
#include "tools/tree.h"

#define EXPERIMENT_FILE "experiment.yaml"

static char *make_unique(const char *parent, const char *name, mode_t mode, GError **error)
{
    g_autofree char *first = g_build_filename(parent, name, NULL);

    for (guint number = 1;; number++) {
        g_autofree char *dir =
            number == 1 ? g_strdup(first) : g_strdup_printf("%s-%u", first, number);

        if (mkdir(dir, mode) == 0)
            return g_steal_pointer(&dir);
        if (errno != EEXIST) {
            fail_errno(error, "cannot make %s", dir);
            return NULL;
        }
    }
}

/* The readers of `file` who can also pass its directories, leaving aside those that hold `dir`. */
static mode_t find_readers(const char *file, const struct stat *model, const char *dir)
{
    g_autofree char *path = realpath(file, NULL), *own = realpath(dir, NULL);
    mode_t readers = path && own ? model->st_mode & (S_IRGRP | S_IROTH) : 0;

    for (char *end; readers && (end = strrchr(path, '/')); *end = '\0') {
        struct stat above;

        end[1] = '\0';
        if (g_str_has_prefix(own, path))
            break;
        if (stat(path, &above) != 0)
            return 0;
        if (!(above.st_mode & S_IXOTH))
            readers &= ~S_IROTH;
        if (!(above.st_mode & (above.st_gid == model->st_gid ? S_IXGRP : S_IXOTH)))
            readers &= ~S_IRGRP;
    }
    return readers;
}

/* Opens a private directory to the readers of `file`. If any call fails, it stays private. */
static void admit_readers(const char *dir, const char *file)
{
    int fd = open(dir, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat model, own;

    if (fd < 0)
        return;
    if (stat(file, &model) == 0 && fstat(fd, &own) == 0) {
        bool same_group = own.st_gid == model.st_gid || fchown(fd, -1, model.st_gid) == 0;
        mode_t readers = same_group ? find_readers(file, &model, dir) : 0;

        fchmod(fd, (own.st_mode & S_ISGID) | S_IRWXU | readers | readers >> 2);
    }
    close(fd);
}

/* A variable's value may be a secret, so only its name is kept, in a comment. */
static bool write_plan(const char *dir, const struct plan *plan, GError **error)
{
    g_autoptr(GList) names = variables_names(plan->experiment);
    g_autoptr(GHashTable) no_variables = g_hash_table_new(g_str_hash, g_str_equal);
    struct experiment experiment = *plan->experiment;
    struct plan stored = *plan;

    experiment.env = no_variables;
    stored.experiment = &experiment;

    g_autofree char *template = experiment_to_yaml(&experiment);
    g_autoptr(GString) yaml = g_string_new(template);

    for (const GList *name = names; name; name = name->next)
        g_string_append_printf(yaml, "# env also set %s, whose value is not kept\n",
                               (const char *)name->data);
    return output_text(dir, EXPERIMENT_FILE, yaml->str, error) && plan_write(&stored, dir, error);
}

static bool write_files(const char *dir, const struct plan *plan, GError **error)
{
    g_autofree char *record = g_build_filename(dir, "record", NULL);
    int marker = -1;

    if (mkdir(record, 0777) != 0)
        fail_errno(error, "cannot make %s", record);
    else if (write_plan(dir, plan, error))
        marker = step_mark_unfinished(dir, error);
    if (marker < 0) {
        results_discard(dir);
        return false;
    }
    close(marker);
    queue_keep(dir);
    reserve_make(dir);
    return true;
}

/* Output that goes to /dev/null, a pipe or a terminal has no directory to speak of. */
static bool names_a_file(const char *path)
{
    struct stat status;

    return g_path_is_absolute(path) && (stat(path, &status) != 0 || S_ISREG(status.st_mode));
}

char *results_create(const char *name, const struct plan *plan, const char *output_file,
                     GError **error)
{
    const char *chosen = plan->experiment->output;
    bool has_file = names_a_file(output_file);
    g_autofree char *parent = *chosen    ? g_strdup(chosen)
                              : has_file ? g_path_get_dirname(output_file)
                                         : g_get_current_dir();

    if (*chosen && g_mkdir_with_parents(parent, 0777) != 0) {
        fail_errno(error, "cannot make %s", parent);
        return NULL;
    }

    g_autofree char *dir = make_unique(parent, name, has_file ? 0700 : 0777, error);

    if (dir && has_file)
        admit_readers(dir, output_file);
    return dir && write_files(dir, plan, error) ? g_steal_pointer(&dir) : NULL;
}

char *results_create_at(const char *dir, const struct plan *plan, GError **error)
{
    g_autofree char *path = tree_absolute(dir);
    g_autoptr(GPtrArray) entries = tree_list(path);

    if (entries->len > 0 || g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_set_error(error, TAUT_ERROR, TAUT_ERROR_USAGE,
                    "%s exists and is not an empty directory; results are never overwritten", dir);
        return NULL;
    }
    if (g_mkdir_with_parents(path, 0777) != 0) {
        fail_errno(error, "cannot make %s", path);
        return NULL;
    }
    return write_files(path, plan, error) ? g_steal_pointer(&path) : NULL;
}

void results_discard(const char *dir)
{
    g_autofree char *record = g_build_filename(dir, "record", NULL);
    g_autofree char *yaml_path = g_build_filename(dir, EXPERIMENT_FILE, NULL);

    tree_remove(record);
    unlink(yaml_path);
    rmdir(dir);
}

char *results_describe_command(char *const *words)
{
    GString *text = g_string_new(NULL);

    for (char *const *word = words; *word; word++) {
        bool is_plain = **word && !strpbrk(*word, " \t\n'\"\\$`*?;&|<>()");
        g_autofree char *shown = is_plain ? g_strdup(*word) : g_shell_quote(*word);

        g_string_append_printf(text, "%s%s", word == words ? "" : " ", shown);
    }
    return g_string_free(text, FALSE);
}
