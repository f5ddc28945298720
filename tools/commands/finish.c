/* `taut finish`: does whatever the epilog did not, here or as a Slurm job. */
#include "tools/commands/finish.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tools/commands/command.h"
#include "tools/commands/tau/pending.h"
#include "tools/experiment/plan.h"
#include "tools/experiment/site.h"
#include "tools/finish/crew.h"
#include "tools/finish/finishing.h"
#include "tools/finish/foreign.h"
#include "tools/installation.h"
#include "tools/pack/node.h"
#include "tools/step/child.h"
#include "tools/step/keeper.h"
#include "tools/step/owner.h"
#include "tools/step/phases.h"
#include "tools/step/sweep.h"

/* A node's file may come in while the job works. */
enum { MOST_ROUNDS = 3 };

static gboolean submits;

static bool is_running(const char *dir, const char *key)
{
    return step_is_running(dir) || (key && sweep_must_wait(key));
}

/* Not by `dir` itself: `taut run -o` takes any empty directory that it may write in. */
static bool is_anothers_run(const char *dir)
{
    g_autofree char *record = g_build_filename(dir, "record", NULL);

    return foreign_is(record);
}

/*
 * Those of a `taut run` that was killed, or of ranks that ssh started on this node. Another user's
 * are out of our reach, so the key in their plan could only name ours.
 */
static bool save_live_files(const char *dir, const char *key, GError **error)
{
    if (!key || !(step_is_unfinished(dir) || sweep_has_live_files(key)))
        return true;
    if (!is_anothers_run(dir))
        return sweep_node(dir, key, NULL, error);
    fputs("taut: these results are another user's, whose own `taut finish` may add what a killed "
          "run left on its nodes\n",
          stderr);
    return true;
}

static bool finish(const char *dir, const struct finishing *how, GError **error)
{
    g_autoptr(Plan) plan = plan_read(dir, NULL);
    const char *key = plan ? plan->live_key : NULL;

    if (is_running(dir, key)) {
        /* A job may begin just before the srun that submitted it has left. */
        if (!how->crew)
            fputs("taut: the step is still running; this is what it has saved so far\n", stderr);
        return finish_results(dir, how, error);
    }
    if (!save_live_files(dir, key, error))
        return false;
    /* Raw files serve as well, and those of a step that may be running elsewhere must stay. */
    if (!key || (!is_anothers_run(dir) && sweep_other_nodes(dir, key, step_is_unfinished(dir))))
        node_pack_ended(dir, NULL);
    if (!finish_results(dir, how, error))
        return false;
    keepers_forget(dir);
    step_mark_finished(dir, -1);
    return true;
}

static gint64 login_deadline(void)
{
    g_auto(SiteFinishing) site;
    g_autoptr(GError) trouble = NULL;

    if (!site_read_finishing(&site, &trouble))
        fprintf(stderr, "taut: %s\n", trouble->message);
    if (g_getenv("SLURMD_NODENAME") || site.login_time == EXPERIMENT_UNLIMITED)
        return 0;
    return g_get_monotonic_time() + (gint64)(site.login_time / 1000);
}

static bool submit(const char *dir, char **options, GError **error)
{
    g_autoptr(Plan) plan = plan_read(dir, error);

    if (!plan)
        return false;
    if (is_running(dir, plan->live_key))
        return fail(error, "the step is still running; submit the job once it has ended");

    g_autoptr(Submission) submission = submission_claim(dir, error);

    if (!submission || !save_live_files(dir, plan->live_key, error))
        return false;
    if (finish_is_whole(dir)) {
        fprintf(stderr, "taut: %s is finished already, so no job is needed\n", dir);
        return true;
    }
    if (submission_is_queued(submission))
        fprintf(stderr, "taut: Slurm job %s is already doing the rest\n", submission->job);
    else if (!finish_results(dir, &(struct finishing){.submission = submission, .options = options},
                             error))
        return false;
    if (submission->job)
        puts(submission->job);
    return true;
}

bool finish_as_job(const char *dir, GError **error)
{
    const struct crew crew = crew_of_job();
    struct submission *submission =
        foreign_check_links(dir, error) ? submission_claim(dir, error) : NULL;

    if (!submission)
        return false;
    submission_free(submission);
    for (int round = 1; round <= MOST_ROUNDS && !finish_is_whole(dir); round++) {
        g_autofree char *before = finish_describe_inputs(dir, NULL);

        if (finish(dir, &(struct finishing){.crew = &crew}, error))
            continue;

        g_autofree char *after = finish_describe_inputs(dir, NULL);

        if (round == MOST_ROUNDS || g_strcmp0(before, after) == 0)
            return false;
        g_clear_error(error);
    }
    fprintf(stderr, "taut: done; all but the parts took %.2f s of CPU time on %s\n",
            (double)clock() / CLOCKS_PER_SEC, g_get_host_name());
    return true;
}

static void carry_on(G_GNUC_UNUSED int signal_number)
{
}

bool finish_supervise(const char *dir, GError **error)
{
    g_autofree char *taut = installation_path("bin/taut");
    const char *job = phase_getenv("SLURM_JOB_ID");
    g_autofree char *path = submission_prepare_log(dir);
    int log = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
    int status = 0;

    /* Slurm has done the same, unless it could not be told the path. */
    if (log >= 0) {
        dup2(log, STDERR_FILENO);
        close(log);
    }
    fprintf(stderr, "taut: job %s is finishing %s, on %s\n", job, dir,
            phase_getenv("SLURM_JOB_NODELIST"));
    /* Slurm signals the child too, and ours may come only after the child has ended. */
    signal(SIGTERM, carry_on);
    if (child_run((char *[]){taut, "hook", "finish", "0", (char *)dir, NULL}, environ, &status,
                  error) == 0)
        return true;

    g_autofree char *ending = WIFSIGNALED(status)
                                  ? g_strdup_printf("was stopped (%s)", strsignal(WTERMSIG(status)))
                                  : g_strdup("failed");

    finish_note_lost_job(dir, job, ending);
    return false;
}

static int run(char **arguments, GError **error)
{
    const char *dir = arguments[0];
    char **options = arguments + 1 + (g_strcmp0(arguments[1], "--") == 0);

    if (*options && (!submits || **options != '-')) {
        fail(error, "usage: taut finish DIR, or taut finish --submit DIR [-- SBATCH_OPTION...]");
        return EXIT_USAGE;
    }
    if (pending_recover_launch(dir))
        return 0;
    if (!foreign_check_links(dir, error))
        return 1;
    return submits ? !submit(dir, options, error)
                   : !finish(dir, &(struct finishing){.deadline = login_deadline()}, error);
}

const struct command command_finish = {
    .name = "finish",
    .arguments = "DIR [-- SBATCH_OPTION...]",
    .summary = "Write the summary and viewer files that an epilog had no time for",
    .details =
        "With --submit, the summary is written at once and a Slurm job does the rest. Its id\n"
        "is printed. It follows the measured job's partition and account, and its size\n"
        "follows the trace's, unless options for sbatch say otherwise.\n\n"
        "Examples:\n"
        "  taut finish tau-4711.0\n"
        "  taut finish --submit tau-4711.0\n"
        "  taut finish --submit tau-4711.0 -- --partition=short --nodes=2 --ntasks=16\n",
    .options =
        (const GOptionEntry[]){
            {"submit", 0, 0, G_OPTION_ARG_NONE, &submits, "Leave the trace to a Slurm job", NULL},
            {0},
        },
    .min_arguments = 1,
    .max_arguments = G_MAXINT,
    .run = run,
};
