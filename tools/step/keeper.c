#include "tools/step/keeper.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "runtime/record/environment.h"
#include "runtime/record/place.h"
#include "spank/protocol.h"
#include "tools/installation.h"
#include "tools/slurm.h"
#include "tools/step/phases.h"
#include "tools/step/probe.h"
#include "tools/step/sweep.h"
#include "tools/tree.h"

#define PROLOG_PATH "libexec/taut/srun-prolog"
#define ENV_OFFER "TAUT_KEEPERS" /* "HOST KEY LIFELINE FAREWELL", the last two as paths */
#define CLAIM_PREFIX "keeper-"   /* in record/, for each job that has them */

enum { DISMISSAL_S = 60, POLL_US = 20000 };

/* Returns one end of a new pipe. The other is opened through /proc by whoever needs it. */
static int make_pipe(int end)
{
    int ends[2];

    if (!g_unix_open_pipe(ends, FD_CLOEXEC, NULL))
        return -1;
    close(ends[!end]);
    return ends[end];
}

struct keepers keepers_offer(const char *key, GStrv *environment)
{
    struct keepers keepers = {make_pipe(STDOUT_FILENO), make_pipe(STDIN_FILENO)};
    const char *users_prolog = g_getenv("SLURM_PROLOG");
    g_autofree char *prolog = installation_path(PROLOG_PATH);
    g_autofree char *offer =
        g_strdup_printf("%s %s /proc/%d/fd/%d /proc/%d/fd/%d", g_get_host_name(), key, getpid(),
                        keepers.lifeline, getpid(), keepers.farewell);

    /*
     * MPICH gives its ranks mpirun's variables. With the pseudo-number of a batch script or of
     * salloc's shell they would seem to be in no step, and no keeper would save them.
     */
    if (taut_number_of(g_getenv("SLURM_STEP_ID")) < 0)
        *environment = g_environ_unsetenv(*environment, "SLURM_STEP_ID");
    if (users_prolog && !g_str_has_suffix(users_prolog, PROLOG_PATH))
        *environment = g_environ_setenv(*environment, "TAUT_USER_PROLOG", users_prolog, TRUE);
    *environment = g_environ_setenv(*environment, "SLURM_PROLOG", prolog, TRUE);
    *environment = g_environ_setenv(*environment, ENV_OFFER, offer, TRUE);
    return keepers;
}

/* The next byte, or -1 at the end or the deadline. */
static int read_byte(int fd, gint64 deadline)
{
    gint64 left_ms = (deadline - g_get_monotonic_time()) / 1000;
    guint8 byte;

    if (left_ms <= 0 || poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, (int)left_ms) <= 0)
        return -1;
    return read(fd, &byte, 1) == 1 ? byte : -1;
}

void keepers_dismiss(struct keepers keepers)
{
    gint64 deadline = g_get_monotonic_time() + DISMISSAL_S * G_USEC_PER_SEC;

    close(keepers.lifeline);
    while (keepers.farewell >= 0 && read_byte(keepers.farewell, deadline) >= 0)
        continue;
    close(keepers.farewell);
}

void keepers_forget(const char *dir)
{
    g_autofree char *record = g_build_filename(dir, "record", NULL);
    g_autoptr(GPtrArray) files = tree_list(record);

    for (guint i = 0; i < files->len; i++)
        if (g_str_has_prefix(strrchr(files->pdata[i], '/') + 1, CLAIM_PREFIX))
            unlink(files->pdata[i]);
}

static bool claim(const char *dir, const char *job)
{
    g_autofree char *path = g_strdup_printf("%s/record/" CLAIM_PREFIX "%s", dir, job);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

    return fd >= 0 && close(fd) == 0;
}

/* A key stroke that is meant for the user's srun must not reach ours. */
static void leave_terminal(G_GNUC_UNUSED gpointer unused)
{
    setsid();
}

/* Each keeper prints the number of keepers, on a line. */
static void await_roll_call(int fd, gint64 deadline)
{
    guint expected = 0, present = 0;

    for (int byte; (byte = read_byte(fd, deadline)) >= 0;) {
        if (present == 0 && g_ascii_isdigit(byte))
            expected = 10 * expected + (guint)g_ascii_digit_value((char)byte);
        if (byte == '\n' && ++present >= expected)
            break;
    }
}

/* MPICH starts srun without a stdin, and a pipe that took its number would be closed by the exec.
 */
static void fill_standard_descriptors(void)
{
    int fd;

    do
        fd = open("/dev/null", O_RDWR);
    while (fd >= 0 && fd <= STDERR_FILENO);
    close(fd);
}

void keepers_enlist(gint64 deadline)
{
    g_auto(GStrv) offer = g_strsplit(phase_getenv(ENV_OFFER), " ", -1);
    const char *dir = phase_getenv(TAUT_ENV_DIR), *job = phase_getenv("SLURM_JOB_ID");

    /* With --tau, the step is the plugin's. */
    if (!g_getenv(TAUT_ENV_OUTER_STEP) || g_strv_length(offer) != 4 ||
        strcmp(offer[0], g_get_host_name()) != 0 || !claim(dir, job))
        return;
    fill_standard_descriptors();

    g_autoptr(GSubprocessLauncher) launcher = slurm_launcher();
    g_autofree char *job_option = g_strconcat("--jobid=", job, NULL);
    g_autofree char *nodes = slurm_all_nodes(job);
    g_autofree char *taut = installation_path("bin/taut");
    int lifeline = open(offer[2], O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    int farewell = open(offer[3], O_WRONLY | O_NONBLOCK | O_CLOEXEC);

    if (lifeline < 0 || farewell < 0)
        return;
    g_subprocess_launcher_take_stdin_fd(launcher, lifeline);
    g_subprocess_launcher_take_stderr_fd(launcher, farewell);
    g_subprocess_launcher_set_child_setup(launcher, leave_terminal, NULL, NULL);

    g_autoptr(GSubprocess) srun = g_subprocess_launcher_spawn(
        launcher, NULL, "srun", job_option, nodes, SLURM_SIDE_STEP, "--no-kill",
        "--kill-on-bad-exit=0", "--wait=0", "--job-name=taut-keeper", taut, "hook", "keep", "0",
        dir, offer[1], phase_getenv(STEP_ENV_CLOCK), NULL);
    int roll = -1;

    if (srun)
        g_object_get(g_subprocess_get_stdout_pipe(srun), "fd", &roll, NULL);
    if (roll >= 0)
        await_roll_call(roll, deadline);
}

bool keeper_keep(const char *dir, const char *key, const char *clock, GError **error)
{
    const char *host = phase_getenv("SLURM_SRUN_COMM_HOST");
    struct taut_clock_sample probes[2] = {probe_clock(host, clock)};
    sigset_t signals;

    /* Signals for the job's programs come here too. */
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);

    struct pollfd ends[] = {{.fd = STDIN_FILENO, .events = POLLIN},
                            {.fd = signalfd(-1, &signals, 0), .events = POLLIN}};

    puts(phase_getenv("SLURM_STEP_NUM_TASKS"));
    fflush(stdout);
    while (poll(ends, G_N_ELEMENTS(ends), -1) < 0)
        continue;
    while (sweep_steps_run(key))
        g_usleep(POLL_US);
    probes[1] = probe_clock(host, clock);
    return sweep_steps(dir, key, probes, G_N_ELEMENTS(probes), error);
}
