/* rights CASE: programs that care which threads they have. Fails if Taut's is in the way. */
#include <assert.h>
#include <glob.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

enum { OTHER = 54321 };

static size_t count_of(const char *pattern)
{
    glob_t found = {0};

    glob(pattern, 0, NULL, &found);
    return found.gl_pathc;
}

/* As Python does, to warn of threads. */
static void counts_after_fork(void)
{
    for (int i = 0; i < 20; i++) {
        int threads = 0;

        if (fork() == 0)
            _exit(0);

        FILE *file = fopen64("/proc/self/stat", "r");

        for (int field = 1; field < 20; field++)
            assert(fscanf(file, "%*s") == 0);
        assert(fscanf(file, "%d", &threads) == 1 && threads == 1);
        assert(fclose(file) == 0 && wait(NULL) > 0);
    }
    assert(count_of("/proc/self/task/*") > 1);
}

static void gives_up_root(void)
{
    glob_t threads;
    struct stat status;

    assert(setgid(OTHER) == 0 && setuid(OTHER) == 0);
    assert(glob("/proc/self/task/*", 0, NULL, &threads) == 0);
    for (size_t i = 0; i < threads.gl_pathc; i++)
        assert(stat(threads.gl_pathv[i], &status) != 0 ||
               (status.st_uid == OTHER && status.st_gid == OTHER));
}

static void *rest(void *unused)
{
    return unused;
}

#define ALLOW(call)                                                                                \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

static void confines_itself(void)
{
    struct sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), ALLOW(SYS_clock_gettime),
                                  ALLOW(SYS_futex), ALLOW(SYS_exit_group),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP)};
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    pthread_barrier_t barrier;
    pthread_t thread;

    assert(pthread_create(&thread, NULL, rest, NULL) == 0 && pthread_join(thread, NULL) == 0);
    pthread_barrier_init(&barrier, NULL, 1);
    assert(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    assert(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
    BURN(0.03);
    pthread_barrier_wait(&barrier);
}

static void is_alone(void)
{
    assert(count_of("/proc/self/task/*") == 1);
}

static void shares_no_descriptor(void)
{
    assert(count_of("/proc/self/task/*") == 2);
    while (count_of("/proc/self/task/*/fd/2") > 1)
        sched_yield();
}

int main(int argc, char **argv)
{
#define CASE(name) (strcmp(argv[1], #name) == 0 && (name(), 1))
    return !(argc == 2 && (CASE(counts_after_fork) || CASE(gives_up_root) ||
                           CASE(confines_itself) || CASE(is_alone) || CASE(shares_no_descriptor)));
}
