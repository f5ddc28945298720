#include "tools/doctor/attempt.h"

#include <signal.h>
#include <string.h>

#include "tools/slurm.h"

enum { GRACE_S = 5, LOOK_EVERY_MS = 100, LONGEST_COMPLAINT = 500 };

struct watch {
    GSubprocess *child;
    GCancellable *reading;
    GBytes *output, *errors;
    gint64 deadline;
    bool is_late, is_done;
};

static volatile sig_atomic_t interruption;

static void note_interruption(int number)
{
    interruption = number;
}

void attempt_defer_interruptions(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM};
    const struct sigaction once = {.sa_handler = note_interruption,
                                   .sa_flags = SA_RESTART | SA_RESETHAND};
    struct sigaction before;

    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &once, NULL);
}

int attempt_interruption(void)
{
    return interruption;
}

GSubprocessLauncher *attempt_launcher(void)
{
    GSubprocessLauncher *launcher = slurm_launcher();

    slurm_hide_variables(launcher, "^(TAU|PMIX?)_");
    return launcher;
}

/* A command that does not end may be stuck on a file system, or have left a process on its pipes.
 */
static gboolean enforce_deadline(gpointer data)
{
    struct watch *watch = data;
    gint64 now = g_get_monotonic_time();

    if (!watch->is_late && (interruption || now >= watch->deadline)) {
        watch->is_late = true;
        watch->deadline = now + GRACE_S * G_TIME_SPAN_SECOND;
        g_subprocess_send_signal(watch->child, SIGTERM);
    } else if (now >= watch->deadline) {
        g_subprocess_force_exit(watch->child);
        g_cancellable_cancel(watch->reading);
    }
    return G_SOURCE_CONTINUE;
}

static void take_output(G_GNUC_UNUSED GObject *child, GAsyncResult *result, gpointer data)
{
    struct watch *watch = data;

    g_subprocess_communicate_finish(watch->child, result, &watch->output, &watch->errors, NULL);
    watch->is_done = true;
}

static void await(struct watch *watch, guint seconds)
{
    guint timer = g_timeout_add(LOOK_EVERY_MS, enforce_deadline, watch);

    watch->deadline = g_get_monotonic_time() + seconds * G_TIME_SPAN_SECOND;
    g_subprocess_communicate_async(watch->child, NULL, watch->reading, take_output, watch);
    while (!watch->is_done)
        g_main_context_iteration(NULL, TRUE);
    g_source_remove(timer);
}

static char *take_text(GBytes *taken)
{
    g_autoptr(GBytes) bytes = taken;
    gsize size = bytes ? g_bytes_get_size(bytes) : 0;

    return size ? g_utf8_make_valid(g_bytes_get_data(bytes, NULL), (gssize)size) : g_strdup("");
}

static char *on_one_line(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GString) line = g_string_new(NULL);

    for (char **at = lines; *at; at++)
        if (g_strstrip(*at)[strspn(*at, "-=*")] && !strstr(line->str, *at))
            g_string_append_printf(line, "%s%s", line->len ? " | " : "", *at);
    return g_utf8_substring(line->str, 0, MIN(g_utf8_strlen(line->str, -1), LONGEST_COMPLAINT));
}

static char *complain(const struct watch *watch, const char *program, guint seconds,
                      const char *errors)
{
    g_autofree char *line = on_one_line(errors);

    if (watch->is_late)
        return g_strdup_printf("%s did not end within %u s%s%s", program, seconds,
                               *line ? ": " : "", line);
    if (*line || g_subprocess_get_successful(watch->child))
        return g_steal_pointer(&line);
    if (g_subprocess_get_if_signaled(watch->child))
        return g_strdup_printf("%s: %s", program,
                               g_strsignal(g_subprocess_get_term_sig(watch->child)));
    return g_strdup_printf("%s ended with status %d", program,
                           g_subprocess_get_exit_status(watch->child));
}

Attempt attempt_run(GSubprocessLauncher *launcher, const char *const *command, guint seconds)
{
    if (interruption)
        return (Attempt){false, g_strdup(""), g_strdup("interrupted")};

    g_autoptr(GSubprocessLauncher) used = launcher ? g_object_ref(launcher) : attempt_launcher();
    g_autoptr(GCancellable) reading = g_cancellable_new();
    g_autoptr(GError) error = NULL;

    g_subprocess_launcher_set_flags(used, G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                                              G_SUBPROCESS_FLAGS_STDERR_PIPE);

    g_autoptr(GSubprocess) child = g_subprocess_launcher_spawnv(used, command, &error);
    struct watch watch = {child, .reading = reading};

    if (!child)
        return (Attempt){false, g_strdup(""), g_strdup(error->message)};
    await(&watch, seconds);

    g_autofree char *errors = take_text(watch.errors);

    return (Attempt){!watch.is_late && g_subprocess_get_successful(child), take_text(watch.output),
                     complain(&watch, command[0], seconds, errors)};
}

void attempt_clear(Attempt *attempt)
{
    g_free(attempt->output);
    g_free(attempt->complaint);
}
