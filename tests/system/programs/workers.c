/*
 * workers MODE: one task with several processes or threads, and no MPI_Init. Its work is calls of
 * MPI_Initialized, which mpi_queries=true counts.
 */
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { IN_TURN = 10000, AT_ONCE = 512, CHILDREN = 1000, MANY_CALLS = 50000 };

extern char **environ;

static char *as_worker[] = {"/proc/self/exe", "worker", NULL};
static pthread_barrier_t all_have_begun;

static void work(int calls)
{
    for (int flag; calls > 0; calls--)
        MPI_Initialized(&flag);
}

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void fork_worker(int calls, bool then_exec)
{
    pid_t pid = fork();
    int status;

    if (pid == 0) {
        work(calls);
        if (then_exec)
            execv(as_worker[0], as_worker);
        _exit(0);
    }
    require(waitpid(pid, &status, 0) == pid && status == 0);
}

/* The calls of its processes, in the order of their starts, are 5, 5, 6, 4, 4 and 4. */
static void run_pool(void)
{
    work(3);
    fork_worker(5, false);
    work(2);
    fork_worker(6, true);
    for (int i = 0; i < 2; i++)
        require(posix_spawn(NULL, as_worker[0], NULL, NULL, as_worker, environ) == 0 &&
                wait(NULL) > 0);
}

static void *run_thread(void *barrier)
{
    work(1);
    if (barrier)
        pthread_barrier_wait(barrier);
    return NULL;
}

static void run_crowd(void)
{
    static pthread_t threads[AT_ONCE];

    for (int i = 0; i < CHILDREN; i++)
        fork_worker(1, false);
    for (int i = 0; i < IN_TURN; i++)
        require(pthread_create(threads, NULL, run_thread, NULL) == 0 &&
                pthread_join(*threads, NULL) == 0);
    pthread_barrier_init(&all_have_begun, NULL, AT_ONCE);
    for (int i = 0; i < AT_ONCE; i++)
        require(pthread_create(&threads[i], NULL, run_thread, &all_have_begun) == 0);
    for (int i = 0; i < AT_ONCE; i++)
        pthread_join(threads[i], NULL);
}

/* Gives every low descriptor, Taut's among them, to the file "own". */
static void take_descriptors(void)
{
    int own = creat("own", 0666);

    work(MANY_CALLS);
    for (int fd = own + 1; fd < 512; fd++)
        dup2(own, fd);
    work(MANY_CALLS);
}

static void use_shells(void)
{
    char line[16] = "";
    FILE *output = popen("echo popen | cat", "r");

    require(output && fgets(line, sizeof line, output) && pclose(output) == 0);
    require(system("echo system | cat; exit 4") == 4 << 8);
    fputs(line, stdout);
    work(1);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";

    if (strcmp(mode, "pool") == 0)
        run_pool();
    else if (strcmp(mode, "crowd") == 0)
        run_crowd();
    else if (strcmp(mode, "descriptors") == 0)
        take_descriptors();
    else if (strcmp(mode, "shells") == 0)
        use_shells();
    else
        work(4);
    return 0;
}
