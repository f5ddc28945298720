/* The phases that run on a step's nodes. */
#include <fcntl.h>
#include <sys/file.h>

#include "runtime/record/environment.h"
#include "runtime/record/trouble.h"
#include "spank/protocol.h"
#include "tools/finish/queue.h"
#include "tools/step/conclude.h"
#include "tools/step/launcher.h"
#include "tools/step/note.h"
#include "tools/step/owner.h"
#include "tools/step/phases.h"
#include "tools/step/probe.h"
#include "tools/tree.h"

#define RESCUE_FAILURE_FILE "rescue-failed.txt"

static bool note_clock(const struct note *note, GError **error)
{
    struct taut_clock_sample sample = probe_clock(note->clock_host, note->clock_address);
    struct node_place place = note_place(note);

    return node_note_clock(&place, &sample, error);
}

bool phase_start(gint32 task, const char *program, GError **error)
{
    const struct note note = {
        .live = (char *)phase_getenv(TAUT_ENV_LIVE),
        .dir = (char *)phase_getenv(TAUT_ENV_DIR),
        .part = (char *)phase_getenv(TAUT_ENV_PART),
        .clock_host = (char *)phase_getenv("SLURM_SRUN_COMM_HOST"),
        .clock_address = (char *)phase_getenv(STEP_ENV_CLOCK),
        .tasks_are_ranks = !launcher_is_daemon(program) &&
                           !g_str_has_suffix(phase_getenv(STEP_ENV_OWNER), STEP_BATCH),
        .task_offset = g_ascii_strtoll(phase_getenv("SLURM_PROCID"), NULL, 10) - task,
        .job_end = g_ascii_strtoll(phase_getenv(STEP_ENV_JOB_END), NULL, 10),
    };

    /* An srun that has made its own job learns these only after the results directory is made. */
    if (g_str_equal(phase_getenv("SLURM_PROCID"), "0"))
        queue_keep(note.dir);
    if (note_write(&note))
        return note_clock(&note, error);
    return taut_trouble_leave(note.dir, note.live, TAUT_TROUBLE_LIVE) ||
           fail_errno(error, "cannot write in %s on %s", note.live, g_get_host_name());
}

static bool save(const struct note *note, const GArray *task_ends, GError **error)
{
    guint count = task_ends && note->tasks_are_ranks ? task_ends->len : 0;
    struct taut_task_end *ends = g_new(struct taut_task_end, count);
    struct node_place place = note_place(note);

    for (guint i = 0; i < count; i++) {
        ends[i] = g_array_index(task_ends, struct taut_task_end, i);
        ends[i].task += note->task_offset;
    }

    bool is_saved = note_clock(note, error) && node_save(&place, ends, count, error);

    g_free(ends);
    return is_saved;
}

/* Goes on from wherever an earlier attempt was killed. */
static bool save_and_pack(struct note *note, const GArray *task_ends, GError **error)
{
    struct node_place place = note_place(note);

    if (note->stage == NOTE_STARTED && !(save(note, task_ends, error) && note_advance(note, error)))
        return false;
    /* A raw file serves as well, and what prevents packing will be named by the final phase. */
    return note->stage == NOTE_PACKED || !node_pack(&place, NULL) || note_advance(note, error);
}

static GPtrArray *read_notes(const char *job_live)
{
    g_autoptr(GPtrArray) steps = tree_list(job_live);
    GPtrArray *notes = g_ptr_array_new_with_free_func((GDestroyNotify)note_free);

    for (guint i = 0; i < steps->len; i++) {
        struct note *note = note_read(steps->pdata[i]);

        if (note)
            g_ptr_array_add(notes, note);
    }
    return notes;
}

static bool is_done(const struct note *note)
{
    return note->stage == NOTE_PACKED && !step_is_unfinished(note->dir);
}

/* A note outlives its step in case srun is killed; a job of many steps must not pile them up. */
static void forget_done_steps(const char *live)
{
    g_autofree char *job_live = g_path_get_dirname(live);
    g_autoptr(GPtrArray) notes = read_notes(job_live);

    for (guint i = 0; i < notes->len; i++) {
        const struct note *note = notes->pdata[i];

        if (is_done(note))
            tree_remove(note->live);
    }
}

/*
 * Under PrologFlags=RunInJob the rescue may begin beside a slow node phase, and one would pack the
 * file that the other writes. The lock lasts as long as the process.
 */
static void take_turn(const char *job_live, int kind)
{
    int fd = open(job_live, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (fd >= 0)
        flock(fd, kind);
}

static struct note *read_own_note(const char *live)
{
    g_autofree char *job_live = g_path_get_dirname(live);

    take_turn(job_live, LOCK_SH);
    return note_read(live);
}

/* A step with no note never started here, or its start phase has already told the user why. */
bool phase_node(const char *live, const GArray *task_ends, GError **error)
{
    g_autoptr(Note) note = read_own_note(live);

    forget_done_steps(live);
    return !note || save_and_pack(note, task_ends, error);
}

bool phase_batch(const char *live, gint64 deadline, GError **error)
{
    g_autoptr(Note) note = read_own_note(live);

    return !note || (save_and_pack(note, NULL, error) &&
                     conclude_as_owner(note->dir, note->job_end, deadline, error));
}

/* No stream leads from a job's epilog to the user. */
static void leave_failure(const struct note *note, GError *error)
{
    g_autofree char *path = g_build_filename(note->dir, RESCUE_FAILURE_FILE, NULL);
    g_autofree char *text = g_strdup_printf("%s: %s\n", g_get_host_name(), error->message);

    g_file_set_contents(path, text, -1, NULL);
    g_error_free(error);
}

void phase_rescue(const char *job_live, bool owners_finish, gint64 deadline)
{
    take_turn(job_live, LOCK_EX);

    g_autoptr(GPtrArray) notes = read_notes(job_live);
    g_autoptr(GPtrArray) undone = g_ptr_array_new();

    /* Live files go with the job, so all of them are saved before any time goes to finishing. */
    for (guint i = 0; i < notes->len; i++) {
        struct note *note = notes->pdata[i];
        GError *error = NULL;

        if (is_done(note))
            continue;
        g_ptr_array_add(undone, note);
        if (!save_and_pack(note, NULL, &error))
            leave_failure(note, error);
    }
    for (guint i = 0; i < undone->len; i++) {
        const struct note *note = undone->pdata[i];
        GError *error = NULL;

        if (owners_finish && step_is_running(note->dir))
            continue;
        if (!conclude_as_rescuer(note->dir, deadline, &error))
            leave_failure(note, error);
    }
}
