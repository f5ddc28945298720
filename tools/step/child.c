#include "tools/step/child.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/step/witness.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL_BASE = 128 };

/* What the command would have inherited without us. GLib resets what nohup, say, has ignored. */
struct inheritance {
    sigset_t blocked, ignored;
    struct witness witness;
};

static void find_ignored(sigset_t *ignored)
{
    struct sigaction action;

    sigemptyset(ignored);
    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(ignored, number);
}

static void prepare_child(gpointer data)
{
    const struct inheritance *inheritance = data;

    /* SIGKILL cannot be passed on, and was meant for the command. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* What came before this process existed has not reached it. */
    witness_forget(&inheritance->witness);
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&inheritance->ignored, number) == 1)
            signal(number, SIG_IGN);
    sigprocmask(SIG_SETMASK, &inheritance->blocked, NULL);
}

/* All but those of job control, which must stop us as they stop the command. */
static void choose_watched(sigset_t *watched)
{
    sigfillset(watched);
    sigdelset(watched, SIGTSTP);
    sigdelset(watched, SIGTTIN);
    sigdelset(watched, SIGTTOU);
    sigdelset(watched, SIGCONT);
}

static bool is_to_pass_on(const siginfo_t *sent, GPid pid, struct witness *witness)
{
    if (sent->si_signo == SIGCHLD || sent->si_pid == pid)
        return false;
    if (getpgid(pid) != getpgrp())
        return true;
    /* Keys go to the whole group, which holds even where no witness could be started. */
    if (sent->si_code == SI_KERNEL && (sent->si_signo == SIGINT || sent->si_signo == SIGQUIT))
        return false;
    return !witness_saw(witness, sent->si_signo, sent->si_pid);
}

static int await(GPid pid, const sigset_t *watched, struct witness *witness)
{
    int status = 0;

    while (waitpid(pid, &status, WNOHANG) == 0) {
        siginfo_t sent;

        if (sigwaitinfo(watched, &sent) > 0 && is_to_pass_on(&sent, pid, witness))
            kill(pid, sent.si_signo);
    }
    return status;
}

int child_run(char **command, char **environment, int *wait_status, GError **error)
{
    const GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
                              G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_SEARCH_PATH_FROM_ENVP;
    g_autoptr(GError) failure = NULL;
    struct inheritance before;
    sigset_t watched;
    GPid pid;

    choose_watched(&watched);
    find_ignored(&before.ignored);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &watched, &before.blocked);
    before.witness = witness_start();
    if (g_spawn_async(NULL, command, environment, flags, prepare_child, &before, &pid, &failure))
        *wait_status = await(pid, &watched, &before.witness);
    witness_dismiss(&before.witness);

    /* The signal that ended the command must not also end the saving of its results. */
    while (sigtimedwait(&watched, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &before.blocked, NULL);
    /* Nor must a reader of stderr that has left, such as head. */
    signal(SIGPIPE, SIG_IGN);

    if (failure) {
        bool is_missing = g_error_matches(failure, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT);

        fail(error, "cannot run %s: %s", command[0],
             is_missing ? "command not found" : failure->message);
        return is_missing ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    }
    return WIFSIGNALED(*wait_status) ? EXIT_SIGNAL_BASE + WTERMSIG(*wait_status)
                                     : WEXITSTATUS(*wait_status);
}
