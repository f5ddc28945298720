/* The check `job`: one step, whose tasks run the trial and then the nodes' checks. */
#include <string.h>
#include <unistd.h>

#include "spank/config.h"
#include "tools/doctor/attempt.h"
#include "tools/doctor/cluster.h"
#include "tools/doctor/trial.h"
#include "tools/slurm.h"
#include "tools/texts.h"
#include "tools/tree.h"
#include "tools/units.h"

#define SPEC TRIAL_KEYS ",output=."
#define NOT_GRANTED "Unable to (allocate resources|create step|confirm allocation)"

enum { JOB_MINUTES = 3 };

struct job_trial {
    bool has_plugin;
    char *dir;
    guint nodes, wait_s;
};

G_GNUC_PRINTF(2, 3) static void add(GPtrArray *command, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_ptr_array_add(command, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static GPtrArray *compose(const struct examination *exam, const struct job_trial *trial)
{
    const struct doctor_request *request = exam->request;
    GPtrArray *command = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *taut = g_build_filename(exam->prefix, "bin/taut", NULL);
    const char *allocation = g_getenv("SLURM_JOB_ID");

    if (!trial->has_plugin)
        texts_add_all(command, (const char *[]){taut, "run", "-e", (SPEC), "--", NULL});
    add(command, "srun");
    if (trial->has_plugin)
        add(command, "--tau=" SPEC);
    texts_add_all(command, (const char *[]){SLURM_SIDE_STEP, "--job-name=taut-doctor", NULL});
    /* Never a range: within an allocation, that crashes the controller of Slurm 22.05. */
    add(command, "--nodes=%u", trial->nodes);
    add(command, "--time=%d", JOB_MINUTES);
    add(command, "--immediate=%u", trial->wait_s);
    if (allocation)
        add(command, "--jobid=%s", allocation);
    texts_add_all(command, (const char *const *)request->srun_options);
    texts_add_all(command,
                  (const char *[]){taut, "doctor", "--node", "--json", "--dir", exam->dir, NULL});
    add(command, "--timeout=%u", request->timeout_s);
    add(command, "job");
    for (guint i = 0; i < exam->node_checks->len; i++)
        add(command, "%s", (const char *)exam->node_checks->pdata[i]);
    g_ptr_array_add(command, NULL);
    return command;
}

static Attempt submit(const struct examination *exam, const struct job_trial *trial)
{
    static const char *const kept[] = {"SLURM_ACCOUNT", "SLURM_PARTITION", "SLURM_QOS",
                                       "SLURM_RESERVATION"};
    g_autoptr(GSubprocessLauncher) launcher = attempt_launcher();
    g_autoptr(GPtrArray) command = compose(exam, trial);

    for (gsize i = 0; i < G_N_ELEMENTS(kept); i++)
        if (g_getenv(kept[i]))
            g_subprocess_launcher_setenv(launcher, kept[i], g_getenv(kept[i]), TRUE);
    g_subprocess_launcher_set_cwd(launcher, trial->dir);
    return attempt_run(launcher, (const char *const *)command->pdata,
                       trial->wait_s + JOB_MINUTES * 60);
}

static bool was_refused(const Attempt *job)
{
    return !job->succeeded && !*job->output &&
           g_regex_match_simple(NOT_GRANTED, job->complaint, 0, 0);
}

/* Two nodes also try the shared directory and the clock probes, but one is better than none. */
static Attempt submit_what_fits(const struct examination *exam, struct job_trial *trial)
{
    const struct doctor_request *request = exam->request;
    bool tries_two = !request->nodes && g_strcmp0(g_getenv("SLURM_JOB_NUM_NODES"), "1") != 0;

    if (isatty(STDERR_FILENO))
        fprintf(stderr, "taut: waiting up to %u s for a job to start\n", request->wait_s);
    trial->nodes = tries_two ? 2 : MAX(request->nodes, 1);
    trial->wait_s = tries_two ? (request->wait_s + 1) / 2 : request->wait_s;

    Attempt job = submit(exam, trial);

    if (!tries_two || !was_refused(&job))
        return job;
    attempt_clear(&job);
    trial->nodes = 1;
    return submit(exam, trial);
}

/* Each task prints this once. Lines that are neither this nor a verdict are not ours. */
#define REPORTED "taut doctor has examined "

void job_do_task(struct examination *exam)
{
    g_autofree char *program = g_build_filename(exam->prefix, TRIAL_PROGRAM, NULL);
    g_autoptr(GSubprocessLauncher) inheriting = g_subprocess_launcher_new(0);
    g_auto(Attempt) trial =
        attempt_run(inheriting, (const char *[]){program, NULL}, exam->request->timeout_s);

    if (!trial.succeeded)
        say(exam, LEVEL_FAILURE, "Install Taut on this node as on the others.",
            "the trial program failed: %s", trial.complaint);
    printf(REPORTED "%s\n", g_get_host_name());
    fflush(stdout);
}

static guint take_reports(struct examination *exam, const char *output)
{
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    guint tasks = 0;

    for (char **line = lines; *line; line++)
        if (!verdicts_take_json(exam->verdicts, *line))
            tasks += g_str_has_prefix(*line, REPORTED);
    exam->has_seen_nodes = tasks > 0;
    return tasks;
}

static void check_probes(struct examination *exam, const struct run *run)
{
    for (guint i = 0; i < run->nodes->len; i++) {
        const struct node *node = run->nodes->pdata[i];

        if (!node->probed && config.clock && run->nodes->len > 1)
            verdicts_add(exam->verdicts, LEVEL_WARNING, exam->check, node->name,
                         "srun did not answer the clock probes, so nodes are aligned by their "
                         "wall clocks",
                         "Let UDP pass between the nodes and srun's machine; or keep the nodes on "
                         "NTP, and set clock=off in plugstack.conf.");
    }
}

static struct summary *open_results(const char *dir, GError **error)
{
    g_autoptr(GPtrArray) paths = tree_list(dir);

    if (paths->len > 0)
        return summary_open(paths->pdata[0], error);
    fail(error, "there are no results");
    return NULL;
}

/* login_finish=off leaves the results to the job's epilog, which may not have begun. */
static void finish_if_left(const struct examination *exam, const char *dir)
{
    g_autoptr(GPtrArray) paths = tree_list(dir);
    g_autofree char *taut = g_build_filename(exam->prefix, "bin/taut", NULL);

    if (config.login_finish || paths->len == 0)
        return;

    Attempt finishing = attempt_run(NULL, (const char *[]){taut, "finish", paths->pdata[0], NULL},
                                    exam->request->timeout_s);

    attempt_clear(&finishing);
}

/* Returns whether the results may help to find a fault. */
static bool judge(struct examination *exam, const struct job_trial *trial, const Attempt *job)
{
    const char *way = trial->has_plugin ? "srun --tau" : "taut run -- srun";
    guint tasks = take_reports(exam, job->output);
    g_autoptr(GError) error = NULL;

    if (was_refused(job)) {
        say(exam, LEVEL_UNCHECKED,
            "Give --partition, --account or a longer --wait; or run this within salloc.",
            "the job did not start, so no node was examined: %s", job->complaint);
        return false;
    }
    if (!job->succeeded) {
        say(exam, LEVEL_FAILURE,
            "Mend the other failures first. Taut must have the same path on every node, and "
            "--srun=OPTION gives srun what this site demands.",
            "`%s` failed: %s", way, job->complaint);
        return tasks > 0;
    }
    finish_if_left(exam, trial->dir);

    g_autoptr(Summary) summary = open_results(trial->dir, &error);

    if (!summary || !trial_verify(summary, tasks, &error)) {
        say(exam, LEVEL_FAILURE,
            "Mend the nodes' other failures first. slurmd's log has the plugin's messages.",
            "`%s` ran, but %s", way, error->message);
        return true;
    }
    say_ok(exam, "`%s` counted every call on %u node%s, and wrote the summary, report and timeline",
           way, tasks, units_plural(tasks));
    check_probes(exam, summary->run);
    return false;
}

void check_job(struct examination *exam)
{
    if (exam->request->is_local || !cluster_answers(exam))
        return;

    g_auto(Attempt) help =
        attempt_run(NULL, (const char *[]){"srun", "--help", NULL}, exam->request->timeout_s);
    g_autofree char *dir = g_build_filename(exam->dir, "taut-doctor-XXXXXX", NULL);
    struct job_trial trial = {.has_plugin = strstr(help.output, "--tau=") != NULL, .dir = dir};
    g_autoptr(GError) error = NULL;

    if (!trial.has_plugin && exam->cluster->line)
        say(exam, LEVEL_FAILURE,
            "Mend any failure of `plugin`. `srun -vv true` says why Slurm does not load it.",
            "srun has no --tau, though %s names the plugin", exam->cluster->line->place);
    if (!g_mkdtemp(dir)) {
        fail_errno(&error, "no job was run, since nothing can be made in %s", exam->dir);
        say(exam, LEVEL_UNCHECKED, "Name a directory that all nodes share, with --dir.", "%s",
            error->message);
        return;
    }

    g_auto(Attempt) job = submit_what_fits(exam, &trial);

    if (!attempt_interruption() && (judge(exam, &trial, &job) || exam->request->keeps))
        fprintf(stderr, "taut: the job's results are kept in %s\n", dir);
    else
        tree_remove(dir);
}
