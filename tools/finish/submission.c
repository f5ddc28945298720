#include "tools/finish/submission.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/experiment/site.h"
#include "tools/finish/foreign.h"
#include "tools/finish/job_size.h"
#include "tools/finish/queue.h"
#include "tools/installation.h"
#include "tools/slurm.h"
#include "tools/texts.h"

#define JOB_FILE "record/job"
#define PATIENCE_SECONDS "10"

/* The paths come in variables, so no shell ever reads them as commands. */
#define SCRIPT "exec \"$TAUT_PROGRAM\" hook job 0 \"$TAUT_RESULTS\""

enum { EXIT_TIMED_OUT = 124, ID_ROOM = 256 };

/* From sbatch's "ID" or "ID;CLUSTER", on a line of its own. */
static bool take_id(struct submission *submission, const char *text)
{
    g_autoptr(GRegex) pattern = g_regex_new("^(\\d{1,20})(?:;([-\\w.]{1,200}))?$",
                                            G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    if (!g_regex_match(pattern, text, 0, &match))
        return false;
    g_free(submission->job);
    g_free(submission->cluster);
    submission->job = g_match_info_fetch(match, 1);
    submission->cluster =
        g_match_info_get_match_count(match) > 2 ? g_match_info_fetch(match, 2) : NULL;
    return true;
}

struct submission *submission_claim(const char *dir, GError **error)
{
    const int flags = O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    g_autofree char *path = g_build_filename(dir, JOB_FILE, NULL);
    struct submission *submission = g_new0(struct submission, 1);
    char id[ID_ROOM] = "";

    submission->fd = open(path, flags | O_CREAT | O_EXCL, 0666);
    submission->is_first = submission->fd >= 0;
    if (submission->fd < 0 && errno == EEXIST)
        submission->fd = open(path, flags);
    if (submission->fd < 0 || !(submission->dir = realpath(dir, NULL))) {
        fail_errno(error, "cannot write %s", path);
        submission_free(submission);
        return NULL;
    }
    fcntl(submission->fd, F_SETLKW, &(struct flock){.l_type = F_WRLCK});
    if (pread(submission->fd, id, sizeof id - 1, 0) > 0)
        take_id(submission, id);
    return submission;
}

/*
 * Of the SBATCH_ variables, only those stay that say who pays and where. An epilog has neither the
 * user's PATH nor SLURM_CONF, and must not: they would let a user run anything outside the job.
 */
static GSubprocessLauncher *new_launcher(const struct site_finishing *site)
{
    GSubprocessLauncher *launcher = slurm_launcher();

    g_subprocess_launcher_set_flags(launcher, G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                                                  G_SUBPROCESS_FLAGS_STDERR_PIPE);
    slurm_hide_variables(launcher, "^(SBATCH_(?!(ACCOUNT|PARTITION|QOS)$)|SINFO_)");
    if (site->slurm_bin) {
        g_autofree char *path = g_strjoin(":", site->slurm_bin, g_getenv("PATH"), NULL);

        g_subprocess_launcher_setenv(launcher, "PATH", path, TRUE);
    }
    if (site->slurm_conf)
        g_subprocess_launcher_setenv(launcher, "SLURM_CONF", site->slurm_conf, FALSE);
    return launcher;
}

static GPtrArray *new_command(const char *program)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);

    texts_add_all(words, (const char *[]){"timeout", PATIENCE_SECONDS, program, NULL});
    return words;
}

static void add_option(GPtrArray *words, const char *name, const char *value)
{
    if (value && *value)
        g_ptr_array_add(words, g_strconcat("--", name, "=", value, NULL));
}

/* What the command prints; or NULL, with its complaint as the error. */
static char *ask(GSubprocessLauncher *launcher, GPtrArray *words, GError **error)
{
    g_autoptr(GBytes) output = NULL, complaint = NULL;

    g_ptr_array_add(words, NULL);

    g_autoptr(GSubprocess) child =
        g_subprocess_launcher_spawnv(launcher, (const char **)words->pdata, error);

    if (!child || !g_subprocess_communicate(child, NULL, NULL, &output, &complaint, error))
        return NULL;
    if (g_subprocess_get_successful(child))
        return texts_of_bytes(output);

    g_autofree char *cause = g_strstrip(texts_of_bytes(complaint));

    if (g_subprocess_get_if_exited(child) && g_subprocess_get_exit_status(child) == EXIT_TIMED_OUT)
        fail(error, "%s gave no answer in " PATIENCE_SECONDS " s", (char *)words->pdata[2]);
    else
        fail(error, "%s", *cause ? g_strdelimit(cause, "\n", ' ') : "it failed without a word");
    return NULL;
}

/* The name tells it from a job of another cluster's, or of the original of copied results. */
static void add_name(GPtrArray *words, const char *option, const char *dir)
{
    g_ptr_array_add(words, g_strdup_printf("--%s=taut-finish-%08x", option, g_str_hash(dir)));
}

bool submission_is_queued(const struct submission *submission)
{
    if (!submission->job)
        return false;

    g_auto(SiteFinishing) site;
    g_autoptr(GPtrArray) words = new_command("squeue");

    site_read_finishing(&site, NULL);

    g_autoptr(GSubprocessLauncher) launcher = new_launcher(&site);

    texts_add_all(words, (const char *[]){"--noheader", "--format=%i",
                                          "--states=PENDING,CONFIGURING,RUNNING,SUSPENDED", NULL});
    add_option(words, "jobs", submission->job);
    add_option(words, "clusters", submission->cluster);
    add_name(words, "name", submission->dir);

    g_autofree char *answer = ask(launcher, words, NULL);
    g_autofree char *line = g_strconcat(submission->job, "\n", NULL);

    return answer && g_str_has_suffix(answer, line);
}

/* A job that asks for more than its partition gives would wait for ever. */
static guint longest_minutes(const struct site_finishing *site, const char *partition)
{
    g_autoptr(GSubprocessLauncher) launcher = new_launcher(site);
    g_autoptr(GPtrArray) words = new_command("sinfo");

    texts_add_all(words, (const char *[]){"--noheader", "--format=%l", NULL});
    add_option(words, "partition", partition);

    g_autofree char *answer = *partition ? ask(launcher, words, NULL) : NULL;

    return answer ? MAX(job_size_read_limit(g_strchomp(answer)), 1) : G_MAXUINT;
}

/* Another user's results do not say where this user's job runs, or who pays. */
static void add_defaults(GPtrArray *words, const struct site_finishing *site, const char *dir,
                         struct job_size size)
{
    g_auto(GStrv) queue = foreign_is(dir) ? queue_unknown() : queue_recall(dir);
    const char *partition = site->partition ? site->partition : queue[QUEUE_PARTITION];
    guint longest = longest_minutes(site, partition);

    add_option(words, "partition", partition);
    add_option(words, "account", queue[QUEUE_ACCOUNT]);
    add_option(words, "qos", site->partition ? NULL : queue[QUEUE_QOS]);
    g_ptr_array_add(words, g_strdup_printf("--nodes=%u", size.nodes));
    g_ptr_array_add(words, g_strdup_printf("--time=%u", MIN(size.minutes, longest)));
}

char *submission_prepare_log(const char *dir)
{
    char *path = g_build_filename(dir, SUBMISSION_LOG, NULL);
    struct stat status;

    if (lstat(path, &status) == 0 &&
        (!S_ISREG(status.st_mode) || status.st_nlink > 1 || access(path, W_OK) != 0))
        unlink(path);
    return path;
}

/* Slurm would follow a link that the directory's owner has made since, and expand a pattern. */
static void add_output(GPtrArray *words, const char *dir)
{
    g_autofree char *log = submission_prepare_log(dir);

    add_option(words, "output", foreign_is(dir) || strpbrk(dir, "%\\") ? "/dev/null" : log);
}

static bool keep_id(const struct submission *submission, GError **error)
{
    g_autofree char *id = g_strjoin(";", submission->job, submission->cluster, NULL);
    gssize length = (gssize)strlen(id);

    return (pwrite(submission->fd, id, (gsize)length, 0) == length &&
            ftruncate(submission->fd, length) == 0) ||
           fail_errno(error, "job %s was submitted, but cannot write %s/" JOB_FILE, submission->job,
                      submission->dir);
}

bool submission_send(struct submission *submission, const struct run *run,
                     const struct experiment *experiment, char *const *options, GError **error)
{
    g_auto(SiteFinishing) site;
    g_autoptr(GPtrArray) words = new_command("sbatch");
    g_autofree char *taut = installation_path("bin/taut");

    if (!site_read_finishing(&site, error))
        return false;
    add_defaults(words, &site, submission->dir, job_size_for(run, experiment));
    texts_add_all(words, (const char *const *)options);
    add_name(words, "job-name", submission->dir);
    add_output(words, submission->dir);
    /* An empty item of PATH or LD_LIBRARY_PATH must not find what lies among the results. */
    add_option(words, "chdir", "/");
    /* The limits of a login node or an epilog are not the job's. */
    texts_add_all(words, (const char *[]){"--parsable", "--export=ALL", "--propagate=NONE",
                                          "--open-mode=append", "--wrap", SCRIPT, NULL});

    g_autoptr(GSubprocessLauncher) launcher = new_launcher(&site);

    g_subprocess_launcher_setenv(launcher, "TAUT_PROGRAM", taut, TRUE);
    g_subprocess_launcher_setenv(launcher, "TAUT_RESULTS", submission->dir, TRUE);

    g_autofree char *answer = ask(launcher, words, error);

    if (!answer)
        return false;
    if (!take_id(submission, answer))
        return fail(error, "sbatch named no job");
    return keep_id(submission, error);
}

void submission_free(struct submission *submission)
{
    if (submission->fd >= 0)
        close(submission->fd);
    free(submission->dir);
    g_free(submission->job);
    g_free(submission->cluster);
    g_free(submission);
}
