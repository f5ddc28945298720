/* The check `plugin`. It never loads the plugin itself. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "spank/config.h"
#include "tools/doctor/attempt.h"
#include "tools/doctor/cluster.h"
#include "tools/doctor/object.h"
#include "tools/doctor/ownership.h"

#define AFTERWARDS "on every node, then restart slurmd."
#define SEE_MANUAL "Correct the line " AFTERWARDS " `man spank-taut` lists the options."

static const char *const started_files[] = {"bin/taut", "libexec/taut/epilog",
                                            "lib/taut/libtaut.so"};

static void check_release(struct examination *exam, const char *plugin)
{
    guint slurms = exam->cluster->release;
    g_autoptr(GError) error = NULL;
    guint32 version;

    if (!object_read(plugin, "plugin_version", &version, sizeof version, &error)) {
        say(exam, LEVEL_FAILURE,
            "Correct the path, or install Taut there, on login and compute nodes alike.",
            "Slurm cannot load the plugin: %s", error->message);
        return;
    }

    guint ours = version >> 8 & 0xffff;

    if (ours == slurms)
        say_ok(exam, "%s is built for this Slurm, %u.%02u", plugin, ours >> 8, ours & 0xff);
    else
        say(exam, LEVEL_FAILURE,
            "Rebuild Taut with this Slurm's headers (./configure --with-slurm=PREFIX), and install "
            "it " AFTERWARDS,
            "%s is built for Slurm %u.%02u, and this is %u.%02u", plugin, ours >> 8, ours & 0xff,
            slurms >> 8, slurms & 0xff);
}

static void explain_absence(struct examination *exam)
{
    const struct cluster *cluster = exam->cluster;
    g_autofree char *plugin = g_build_filename(exam->prefix, "lib/slurm/taut.so", NULL);
    g_autofree char *remedy =
        g_strdup_printf("Add the line `include %s/share/taut/plugstack.conf` " AFTERWARDS
                        " Until then, use `taut run -- srun ...`.",
                        exam->prefix);

    if (access(plugin, F_OK) != 0) {
        say(exam, LEVEL_WARNING,
            "Use `taut run -- srun ...`; or install Taut's plugin, which needs Slurm's headers to "
            "build.",
            "this installation has no plugin, so there is no --tau");
        return;
    }
    say(exam, LEVEL_FAILURE, remedy, "%s %s, so there is no --tau", cluster->stack_path,
        cluster->stack->files->len ? "does not name Taut's plugin" : "does not exist");
    for (guint i = 0; i < cluster->stack->slips->len; i++)
        say(exam, LEVEL_WARNING,
            "If that line is Taut's, correct it. Slurm takes only lower-case keywords and Unix "
            "line ends.",
            "Slurm passes over %s", (const char *)cluster->stack->slips->pdata[i]);
    check_release(exam, plugin);
}

static bool check_line(struct examination *exam, const struct plugstack_line *line)
{
    const GPtrArray *lines = exam->cluster->stack->lines;

    for (guint i = 1; i < lines->len; i++)
        say(exam, LEVEL_FAILURE, "Keep one line. A file may also be included twice, by a pattern.",
            "%s loads Taut a second time, after %s",
            ((const struct plugstack_line *)lines->pdata[i])->place, line->place);
    if (g_str_equal(line->words[0], "required"))
        say(exam, LEVEL_WARNING, "Write `optional`: a stale plugin then costs only --tau.",
            "%s: the plugin is `required`, so an upgrade of Slurm would stop every job",
            line->place);
    if (strchr(line->words[g_strv_length(line->words) - 1], '\r'))
        say(exam, LEVEL_FAILURE, "Save the file with Unix line ends.",
            "%s ends in a carriage return, which Slurm takes for a part of the last word",
            line->place);
    else if (config.fault[0])
        say(exam, LEVEL_FAILURE, SEE_MANUAL, "%s: %s", line->place,
            strchr(config.fault, ' ') + 1); /* past the file's name */
    else
        return true;
    return false;
}

static bool check_owner(struct examination *exam, const char *path)
{
    g_autoptr(GError) error = NULL;

    if (ownership_is_roots(path, &error))
        return true;
    say(exam, LEVEL_FAILURE,
        "Give it to root and remove the others' right to write (chown root; chmod go-w), or "
        "install Taut elsewhere.",
        "%s, and so decides what Slurm runs as root or in other people's jobs", error->message);
    return false;
}

static bool check_owners(struct examination *exam)
{
    const struct cluster *cluster = exam->cluster;

    if (cluster->slurmd_user != 0)
        return true;

    bool is_safe = check_owner(exam, cluster->line->plugin);

    for (guint i = 0; i < cluster->stack->files->len; i++)
        is_safe &= check_owner(exam, cluster->stack->files->pdata[i]);
    for (gsize i = 0; i < G_N_ELEMENTS(started_files); i++) {
        g_autofree char *path = g_build_filename(config.prefix, started_files[i], NULL);

        is_safe &= check_owner(exam, path);
    }
    if (is_safe)
        say_ok(exam, "only root may change the plugin, its line and the programs that it starts");
    return is_safe;
}

static bool holds_taut(struct examination *exam)
{
    for (gsize i = 0; i < G_N_ELEMENTS(started_files); i++) {
        g_autofree char *path = g_build_filename(config.prefix, started_files[i], NULL);
        g_autoptr(GError) error = NULL;

        if (access(path, g_str_has_suffix(path, ".so") ? R_OK : X_OK) == 0)
            continue;
        fail_errno(&error, "%s", path);
        say(exam, LEVEL_FAILURE,
            "Set prefix= to the installation, which every user must reach by that path on every "
            "node.",
            "%s: prefix= is wrong: %s", exam->cluster->line->place, error->message);
        return false;
    }
    return true;
}

static void check_command(struct examination *exam)
{
    g_autofree char *command = g_build_filename(config.prefix, "bin/taut", NULL);
    g_autofree char *theirs = realpath(config.prefix, NULL);
    g_auto(Attempt) bare = attempt_run(
        NULL, (const char *[]){"env", "-i", command, "--version", NULL}, exam->request->timeout_s);

    if (!bare.succeeded)
        say(exam, LEVEL_FAILURE,
            "Install its libraries on this node, or rebuild with LDFLAGS=-Wl,-rpath,DIR.",
            "%s does not start in an empty environment, as the plugin starts it: %s", command,
            bare.complaint);
    else if (g_strcmp0(theirs, exam->prefix) != 0)
        say(exam, LEVEL_WARNING, "Load that installation's module, or correct prefix=.",
            "--tau uses %s in %s, and this command is from %s", g_strchomp(bare.output),
            config.prefix, exam->prefix);
    else
        say_ok(exam, "%s names the plugin and this installation", exam->cluster->line->place);
}

/* A setting that this release lacks, or that is no number, is no limit. */
static void check_deadline(struct examination *exam, const char *option, guint seconds,
                           const char *setting)
{
    g_autofree char *text = cluster_setting(exam->cluster, setting);
    guint64 limit = g_ascii_strtoull(text, NULL, 10);

    if (limit && seconds >= limit)
        say(exam, LEVEL_WARNING, "Lower that option in plugstack.conf, " AFTERWARDS,
            "%s=%u is not under Slurm's %s of %s, so a slow file system could drain a node", option,
            seconds, setting, text);
}

static void check_options(struct examination *exam)
{
    /* The programs of a prefix that others may change are not run: we may be root. */
    if (holds_taut(exam) && check_owners(exam))
        check_command(exam);
    check_deadline(exam, "timeout", config.timeout, "UnkillableStepTimeout");
    if (!config.rescue)
        return;
    check_deadline(exam, "rescue_timeout", config.rescue_timeout, "PrologEpilogTimeout");
    check_deadline(exam, "rescue_timeout", config.rescue_timeout, "EpilogTimeout");
}

void check_plugin(struct examination *exam)
{
    if (!cluster_answers(exam))
        return;

    const struct cluster *cluster = exam->cluster;

    if (!cluster->stack) {
        say(exam, LEVEL_WARNING,
            "The check `job` reads the nodes' copies; or run this on the controller.",
            "Slurm is configless, and this machine has no copy of plugstack.conf to examine");
    } else if (cluster->stack->fault) {
        say(exam, LEVEL_FAILURE, "Correct that file. Every user must be able to read it.",
            "Slurm cannot read its plugins' list, which stops every srun: %s",
            cluster->stack->fault->message);
    } else if (!cluster->line) {
        explain_absence(exam);
    } else {
        check_release(exam, cluster->line->plugin);
        if (check_line(exam, cluster->line))
            check_options(exam);
    }
}
