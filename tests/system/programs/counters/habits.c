/* habits NAME [ARGUMENT]...: things that programs do while they are counted. */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <taut.h>

#include "faults.h"

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : (fprintf(stderr, "not so: %s\n", #condition), exit(1)))

enum { IN_TURN = 5000, AT_ONCE = 100, FILES = 20 };

static void faults_in(const char *region, long count)
{
    taut_begin(region);
    fault(count);
    taut_end(region);
}

/* Every number that Taut may have had becomes a file of the program's. */
static void close_all(void)
{
    int top = (int)sysconf(_SC_OPEN_MAX);

    faults_in("before", 100);
    for (int fd = 3; fd < top; fd++)
        close(fd);
    CHECK(open("/proc/self/exe", O_RDONLY) == 3);
    while (dup(3) >= 0)
        continue;
    close(4); /* for the record to be written through */
    faults_in("crowded", 1);
    CHECK(lseek(3, 0, SEEK_CUR) == 0);
    for (int fd = 5; fd < top; fd++)
        CHECK(close(fd) == 0);
    for (int i = 0; i < 100; i++)
        faults_in("warming", 1);
    faults_in("after", 200);
}

/* Else, at some of the stack's random addresses, a region would be first to reach one of its pages.
 */
__attribute__((noinline)) static void touch_stack(void)
{
    volatile char below[1 << 16];

    for (size_t at = 0; at < sizeof below; at += 512)
        below[at] = 1;
}

static void fork_child(void)
{
    int status;

    faults_in("parent", 1000);
    if (fork() == 0) {
        touch_stack();
        faults_in("child", 3000);
        exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);
    faults_in("parent", 1000);
}

static void *work(void *barrier)
{
    faults_in("short", 3);
    for (int i = 0; barrier && i < 2; i++)
        pthread_barrier_wait(barrier);
    return NULL;
}

static void many_threads(int in_turn)
{
    pthread_t threads[AT_ONCE];
    pthread_barrier_t barrier;

    for (int i = 0; i < in_turn; i++)
        CHECK(pthread_create(threads, NULL, work, NULL) == 0 && pthread_join(*threads, NULL) == 0);
    pthread_barrier_init(&barrier, NULL, AT_ONCE + 1);
    for (int i = 0; i < AT_ONCE; i++)
        CHECK(pthread_create(&threads[i], NULL, work, &barrier) == 0);
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < FILES; i++)
        CHECK(dup(0) >= 0);
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < AT_ONCE; i++)
        pthread_join(threads[i], NULL);
}

/* Spends about as long on each of the first two processors. */
static void wander(void)
{
    taut_begin("wandering");
    for (int turn = 0; turn < 40; turn++) {
        cpu_set_t cpus;

        CPU_ZERO(&cpus);
        CPU_SET(turn % 2, &cpus);
        CHECK(sched_setaffinity(0, sizeof cpus, &cpus) == 0);
        fault(500);
    }
    taut_end("wandering");
}

/* The planted time is many of Taut's readings long. */
static void die(void)
{
    faults_in("finished", 500);
    taut_begin("unfinished");
    fault(2000);
    nanosleep(&(struct timespec){0, 500000000}, NULL);
    raise(SIGKILL);
}

/* After each tenth of a second, stores the next of the `values` in `path`. */
static void draw_power(const char *path, char **values)
{
    char next[4096];

    snprintf(next, sizeof next, "%s.%d", path, getpid());
    for (; *values; values++) {
        FILE *file = fopen(next, "w");

        nanosleep(&(struct timespec){0, 100000000}, NULL);
        CHECK(file && fprintf(file, "%s\n", *values) > 0 && fclose(file) == 0);
        CHECK(rename(next, path) == 0);
    }
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    touch_stack();
    faults_in("warming", 1);
    if (strcmp(argv[1], "close") == 0)
        close_all();
    else if (strcmp(argv[1], "fork") == 0)
        fork_child();
    else if (strcmp(argv[1], "threads") == 0)
        many_threads(argc > 2 ? 0 : IN_TURN);
    else if (strcmp(argv[1], "die") == 0)
        die();
    else if (strcmp(argv[1], "wander") == 0)
        wander();
    else
        draw_power(argv[2], argv + 3);
    return 0;
}
