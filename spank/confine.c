#include "spank/confine.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "spank/config.h"

/* Every process of a PID namespace dies with the first, which stays root's and only waits. */
static _Noreturn void be_first_process(unsigned seconds)
{
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    signal(SIGCHLD, SIG_IGN);
    for (struct timespec left = {.tv_sec = seconds + 1}; nanosleep(&left, &left) != 0;)
        continue;
    _exit(0);
}

static bool enter_pid_namespace(unsigned seconds)
{
    pid_t pid = unshare(CLONE_NEWPID) == 0 ? fork() : -1;
    int status;

    if (pid == 0)
        be_first_process(seconds);
    if (pid > 0)
        pid = fork();
    if (pid == 0)
        return setsid() >= 0;
    if (pid < 0 || TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) != pid)
        return false;
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : CONFINE_EXIT_SIGNAL + WTERMSIG(status));
}

/*
 * The look-up is made here so that the deadline covers a stuck name service. It may find nothing:
 * nss_slurm knows a user only inside a step.
 */
static bool set_groups(const struct identity *user)
{
    const struct passwd *entry = user->groups ? NULL : getpwuid(user->uid);

    return (entry ? initgroups(entry->pw_name, entry->pw_gid)
                  : setgroups(user->group_count, user->groups)) == 0 &&
           setresgid(user->gid, user->gid, user->gid) == 0;
}

/*
 * The kernel lets no process debug one that has a capability which it lacks. Unlike
 * PR_SET_DUMPABLE that lasts through exec. This one only lets a process keep a machine from
 * sleeping. If slurmd was not given it, the exec leaves none at all.
 */
static void refuse_debuggers(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};

    sets[CAP_TO_INDEX(CAP_BLOCK_SUSPEND)].permitted = CAP_TO_MASK(CAP_BLOCK_SUSPEND);
    sets[CAP_TO_INDEX(CAP_BLOCK_SUSPEND)].inheritable = CAP_TO_MASK(CAP_BLOCK_SUSPEND);
    if (syscall(SYS_capset, &header, sets) == 0)
        prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_BLOCK_SUSPEND, 0, 0);
}

static bool become(const struct identity *user)
{
    if (!set_groups(user) || prctl(PR_SET_KEEPCAPS, 1, 0, 0, 0) != 0 ||
        setresuid(user->uid, user->uid, user->uid) != 0)
        return false;
    if (user->uid != 0)
        refuse_debuggers();
    return true;
}

/* Slurm's daemons are exempt from the out-of-memory killer, and children inherit that. */
static bool accept_oom_killer(void)
{
    int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);

    return fd >= 0 && write(fd, "1000", 4) == 4;
}

static bool lower_limit(int resource, rlim_t most)
{
    struct rlimit limit;

    if (getrlimit(resource, &limit) != 0)
        return false;
    limit.rlim_cur = limit.rlim_max = limit.rlim_max < most ? limit.rlim_max : most;
    return setrlimit(resource, &limit) == 0;
}

/* A slurmd that is not root runs its own user's jobs only. */
bool confine(const struct identity *user, unsigned seconds)
{
    bool is_root = geteuid() == 0;

    umask(022); /* the results directory's own mode keeps its files private */
    return setsid() >= 0 && chdir("/") == 0 && (!is_root || enter_pid_namespace(seconds)) &&
           accept_oom_killer() && lower_limit(RLIMIT_CORE, 0) &&
           lower_limit(RLIMIT_DATA, (rlim_t)config.memory_mib << 20) &&
           (is_root ? become(user) : setresuid(user->uid, user->uid, user->uid) == 0) &&
           prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
}
