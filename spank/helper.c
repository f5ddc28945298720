#include "spank/helper.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <slurm/spank.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spank/config.h"
#include "spank/now.h"

enum { EXIT_NOT_STARTED = 127, MAX_ATTEMPTS = 5 };
enum outcome { SUCCEEDED, FAILED, NOT_STARTED, KILLED, CRASHED, TIMED_OUT };

static bool set_descriptors(int output, bool silent)
{
    int null = open("/dev/null", O_RDWR);

    if (null < 0 || dup2(output, STDOUT_FILENO) < 0 || dup2(null, STDIN_FILENO) < 0 ||
        (silent && dup2(null, STDERR_FILENO) < 0))
        return false;

    DIR *open_files = opendir("/proc/self/fd");

    if (!open_files)
        return false;
    for (struct dirent *entry; (entry = readdir(open_files));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);

        if (fd > STDERR_FILENO && fd != dirfd(open_files))
            close(fd);
    }
    return closedir(open_files) == 0;
}

/* On a node, the signals meant for the step's tasks reach the helper too. */
static void set_signals(bool on_node)
{
    static const int for_tasks[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t none;

    for (size_t i = 0; i < sizeof for_tasks / sizeof *for_tasks; i++)
        signal(for_tasks[i], on_node ? SIG_IGN : SIG_DFL);
    signal(SIGPIPE, SIG_IGN); /* the reader of stderr may have left */
    signal(SIGCHLD, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* The user's preloaded libraries are for the user's program, and may print. */
static char **without_preload(char **environment)
{
    char **kept = environment;

    for (char **variable = environment; *variable; variable++)
        if (strncmp(*variable, "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0)
            *kept++ = *variable;
    *kept = NULL;
    return environment;
}

static _Noreturn void start(const struct helper *helper, const char *const *argv, int output)
{
    static char *fixed[] = {"PATH=/usr/bin:/bin", NULL};

    set_signals(helper->user != NULL);
    if (set_descriptors(output, helper->silent) &&
        (!helper->user || confine(helper->user, helper->seconds)))
        execve(argv[0], (char *const *)argv,
               helper->user ? fixed : without_preload(helper->environment));
    _exit(EXIT_NOT_STARTED);
}

static int milliseconds_until(uint64_t deadline)
{
    uint64_t now = now_ns(CLOCK_MONOTONIC);

    return now < deadline ? (int)((deadline - now) / 1000000) : 0;
}

/* Reads until the helper closes its stdout or the deadline comes; false if it did not fit. */
static bool collect(const struct helper *helper, int fd, uint64_t deadline)
{
    size_t length = 0;
    bool fits = true;

    for (int left; (left = milliseconds_until(deadline)) > 0;) {
        char piece[4096];

        if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, left) <= 0)
            continue;
        ssize_t count = read(fd, piece, sizeof piece);

        if (count <= 0)
            break;
        if (!helper->output)
            continue;
        fits = fits && length + count + 2 <= helper->output_size;
        if (fits) {
            memcpy(helper->output + length, piece, count);
            length += count;
        }
    }
    if (helper->output)
        helper->output[length] = helper->output[length + 1] = '\0';
    return fits;
}

static enum outcome await(pid_t pid, uint64_t deadline)
{
    siginfo_t end = {0};

    /* While it is not reaped, its id can name no other process or group. */
    for (;;) {
        if (waitid(P_PID, pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0)
            return SUCCEEDED; /* srun was started with SIGCHLD ignored: callers check the output */
        if (end.si_pid || !milliseconds_until(deadline))
            break;
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    }
    kill(-pid, SIGKILL);
    kill(pid, SIGKILL);
    waitpid(pid, NULL, WNOHANG);
    if (!end.si_pid)
        return TIMED_OUT;

    int status = end.si_status + (end.si_code == CLD_EXITED ? 0 : CONFINE_EXIT_SIGNAL);

    if (status > CONFINE_EXIT_SIGNAL)
        return status == CONFINE_EXIT_SIGNAL + SIGKILL ? KILLED : CRASHED;
    return status == 0 ? SUCCEEDED : status == EXIT_NOT_STARTED ? NOT_STARTED : FAILED;
}

static enum outcome attempt(const struct helper *helper, const char *const *argv, uint64_t deadline)
{
    int output[2];

    if (pipe2(output, O_CLOEXEC) != 0)
        return NOT_STARTED;
    pid_t pid = fork();

    if (pid == 0)
        start(helper, argv, output[1]);
    close(output[1]);
    bool fits = pid > 0 && collect(helper, output[0], deadline);

    close(output[0]);
    if (pid < 0)
        return NOT_STARTED;

    enum outcome outcome = await(pid, deadline);

    if (!fits)
        slurm_error("taut: the output of %s is too long", argv[0]);
    return fits ? outcome : FAILED;
}

static size_t list_length(const char *const *list)
{
    size_t length = 0;

    while (list && list[length])
        length++;
    return length;
}

/* `lists` are the arguments, in three parts; `what` names the work in messages. */
static bool run(const struct helper *helper, const char *program, const char *what,
                const char *const *const lists[3])
{
    uint64_t deadline = now_ns(CLOCK_MONOTONIC) + helper->seconds * 1000000000ull;
    size_t count = list_length(lists[0]) + list_length(lists[1]) + list_length(lists[2]);
    const char **argv = calloc(count + 2, sizeof *argv), **next = argv;
    enum outcome outcome = NOT_STARTED;
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/%s", config.prefix, program);
    if (argv) {
        *next++ = path;
        for (int part = 0; part < 3; part++)
            for (size_t i = 0; lists[part] && lists[part][i]; i++)
                *next++ = lists[part][i];

        /* Slurm repeats a cancelled step's SIGKILL, and work on the nodes is restartable. */
        int attempts = helper->user ? MAX_ATTEMPTS : 1;

        do
            outcome = attempt(helper, argv, deadline);
        while (outcome == KILLED && --attempts);
    }
    free(argv);

    if (outcome == NOT_STARTED)
        slurm_error("taut: cannot start %s", path);
    else if (outcome == KILLED || outcome == CRASHED)
        slurm_error("taut: the %s phase was ended by a signal", what);
    else if (outcome == TIMED_OUT)
        slurm_error("taut: the %s phase was ended at the site's limit of %u s", what,
                    helper->seconds);
    return outcome == SUCCEEDED;
}

bool helper_run(const struct helper *helper, const char *program, const char *const *arguments)
{
    return run(helper, program, arguments[0], (const char *const *[]){arguments, NULL, NULL});
}

bool helper_run_phase(const struct helper *helper, const char *phase, const char *const *arguments,
                      char *const *more)
{
    char seconds[16];
    const char *head[] = {phase, seconds, NULL};

    snprintf(seconds, sizeof seconds, "%u", helper->seconds);
    return run(helper, "libexec/taut/epilog", phase,
               (const char *const *[]){head, arguments, (const char *const *)more});
}
