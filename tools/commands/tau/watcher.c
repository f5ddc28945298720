#include "tools/commands/tau/watcher.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/record/place.h"
#include "tools/commands/tau/pending.h"
#include "tools/tree.h"

/* A launcher takes a rank to be alive while its pipes and its PMI socket are open. */
static void keep_only(int lifeline)
{
    g_autoptr(GPtrArray) open_files = tree_list("/proc/self/fd");

    dup2(lifeline, STDIN_FILENO);
    for (guint i = 0; i < open_files->len; i++) {
        int fd = taut_number_of(strrchr(open_files->pdata[i], '/') + 1);

        if (fd != STDIN_FILENO)
            close(fd);
    }
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
}

/* Slurm signals every process of a step, whatever its group. */
static void G_GNUC_NORETURN watch(int lifeline, const char *rank_dir,
                                  const struct launched_rank *rank)
{
    sigset_t all;
    char nothing;

    setsid();
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    keep_only(lifeline);
    if (read(STDIN_FILENO, &nothing, 1) == 0)
        pending_take_over(rank_dir, rank);
    _exit(0);
}

pid_t watcher_start(const char *rank_dir, const struct launched_rank *rank)
{
    int lifeline[2];

    if (pipe2(lifeline, O_CLOEXEC) != 0)
        return -1;

    pid_t watcher = fork();

    if (watcher == 0)
        watch(lifeline[0], rank_dir, rank);
    close(lifeline[0]);
    return watcher;
}

void watcher_dismiss(pid_t watcher)
{
    if (watcher > 0 && kill(watcher, SIGKILL) == 0)
        waitpid(watcher, NULL, 0);
}
