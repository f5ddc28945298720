/* Correct programs that go where a preloaded library seldom looks. Each ends by printing "done". */
#include <assert.h>
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static void *nothing(void *unused)
{
    return unused;
}

static void run_thread(void *(*function)(void *), const pthread_attr_t *attributes)
{
    pthread_t thread;

    assert(pthread_create(&thread, attributes, function, NULL) == 0);
    assert(pthread_join(thread, NULL) == 0);
}

static void await(pid_t child)
{
    int status;

    assert(waitpid(child, &status, 0) == child && status == 0);
}

static void meet_alone(void)
{
    pthread_barrier_t barrier;

    pthread_barrier_init(&barrier, NULL, 1);
    pthread_barrier_wait(&barrier);
}

/* No handler of pthread_atfork runs. */
static void clone_raw(void)
{
    for (int first = 0; first < 3; first++) {
        meet_alone();

        pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);

        if (child == 0 && first == 0)
            meet_alone();
        if (child == 0 && first == 1)
            dlclose(dlopen(NULL, RTLD_LAZY));
        if (child == 0)
            pthread_exit(NULL);
        await(child);
    }
}

static void print_loader_error(void)
{
    assert(!dlopen("/no/such/library.so", RTLD_LAZY));
    puts(dlerror());
    fflush(stdout);
}

static sigjmp_buf before_wait;

static void jump(int signal)
{
    siglongjmp(before_wait, signal);
}

static void alarm_in(long microseconds, void (*handler)(int))
{
    signal(SIGALRM, handler);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
}

static void mask_alarm(int how)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGALRM);
    pthread_sigmask(how, &set, NULL);
}

static void *jump_and_exit(void *unused)
{
    sem_t never;

    sem_init(&never, 0, 0);
    mask_alarm(SIG_UNBLOCK);
    if (!sigsetjmp(before_wait, 1)) {
        alarm_in(50000, jump);
        sem_wait(&never);
    }
    pthread_exit(unused);
}

static void jump_from_wait(void)
{
    mask_alarm(SIG_BLOCK);
    run_thread(jump_and_exit, NULL);
    mask_alarm(SIG_UNBLOCK);
}

static pthread_key_t key;

static void destroy_again(void *value)
{
    pthread_setspecific(key, value);
}

static void *set_key(void *unused)
{
    pthread_setspecific(key, &key);
    return unused;
}

/* Built with -finstrument-functions, it makes events in the last round of destructors. */
static void keep_key(void)
{
    pthread_key_create(&key, destroy_again);
    for (int i = 0; i < 4; i++)
        run_thread(set_key, NULL);
}

static void *say_and_exit(void *unused)
{
    (void)unused;
    assert(write(STDOUT_FILENO, "done\n", 5) == 5);
    exit(0);
}

static void exit_on_small_stack(void)
{
    pthread_attr_t attributes;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 20;)
        for (volatile int i = 0; i < 100000; i++)
            continue;
    run_thread(say_and_exit, &attributes);
}

static void exit_well(int signal)
{
    (void)signal;
    _exit(0);
}

static void end_in_handler(void)
{
    for (int i = 0; i < 60; i++) {
        pid_t child = fork();

        if (child == 0) {
            alarm_in(20 + 20 * i, exit_well);
            for (;;)
                meet_alone();
        }
        await(child);
    }
}

static _Atomic int is_over;

static void *start_threads(void *unused)
{
    while (!is_over)
        run_thread(nothing, NULL);
    return unused;
}

static void fork_among_starts(void)
{
    pthread_t starters[2];

    for (int i = 0; i < 2; i++)
        assert(pthread_create(&starters[i], NULL, start_threads, NULL) == 0);
    for (int i = 0; i < 40; i++) {
        pid_t child = fork();

        if (child == 0) {
            run_thread(nothing, NULL);
            _exit(0);
        }
        await(child);
    }
    is_over = 1;
    for (int i = 0; i < 2; i++)
        assert(pthread_join(starters[i], NULL) == 0);
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } corners[] = {
        {"clone", clone_raw},
        {"dlerror", print_loader_error},
        {"jump", jump_from_wait},
        {"key", keep_key},
        {"small-stack", exit_on_small_stack},
        {"handler", end_in_handler},
        {"fork", fork_among_starts},
    };

    for (int word = 1; word < count; word++)
        for (size_t i = 0; i < sizeof corners / sizeof *corners; i++)
            if (strcmp(words[word], corners[i].name) == 0)
                corners[i].run();
    run_thread(nothing, NULL);
    puts("done");
}
