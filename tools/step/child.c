#include "tools/step/child.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL_BASE = 128 };

static void restore_mask(gpointer mask)
{
    sigprocmask(SIG_SETMASK, mask, NULL);
}

/* SIGKILL cannot be passed on, and was meant for the command. */
static void prepare_child(gpointer mask)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    restore_mask(mask);
}

static int await(GPid pid, const sigset_t *watched)
{
    int status = 0;

    while (waitpid(pid, &status, WNOHANG) == 0) {
        siginfo_t sent;

        /* The terminal's signals, which come from the kernel, reach the child by themselves. */
        if (sigwaitinfo(watched, &sent) > 0 && sent.si_signo != SIGCHLD &&
            sent.si_code != SI_KERNEL && sent.si_pid != pid)
            kill(pid, sent.si_signo);
    }
    return status;
}

int child_run(char **command, char **environment, int *wait_status, GError **error)
{
    static const int signals[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    const GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
                              G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_SEARCH_PATH_FROM_ENVP;
    g_autoptr(GError) failure = NULL;
    sigset_t watched, previous;
    GPid pid;

    sigemptyset(&watched);
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        sigaddset(&watched, signals[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &watched, &previous);
    if (g_spawn_async(NULL, command, environment, flags, prepare_child, &previous, &pid, &failure))
        *wait_status = await(pid, &watched);

    /* The signal that ended the command must not also end the saving of its results. */
    while (sigtimedwait(&watched, NULL, &(struct timespec){0}) > 0)
        continue;
    restore_mask(&previous);

    if (failure) {
        bool is_missing = g_error_matches(failure, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT);

        fail(error, "cannot run %s: %s", command[0],
             is_missing ? "command not found" : failure->message);
        return is_missing ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    }
    return WIFSIGNALED(*wait_status) ? EXIT_SIGNAL_BASE + WTERMSIG(*wait_status)
                                     : WEXITSTATUS(*wait_status);
}
