/* habits NAME...: things that programs do and samplers have broken. Fails if one goes wrong. */
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

#include "../habit.h"
#include "burn.h"

static atomic_int signals_seen, is_over;
static sigjmp_buf recovery;
static pthread_barrier_t crowd_barrier;

OWN_FRAME static void early(void)
{
    BURN(0.15);
}

OWN_FRAME static void late(void)
{
    BURN(0.3);
}

static void alone(void)
{
    early();
    late();
    __asm__ volatile(""); /* no tail call */
}

/* While libc believes that, malloc and getc take no lock. It says so from glibc 2.32 on. */
static void stays_serial(void)
{
    const char *is_single_threaded = dlsym(RTLD_DEFAULT, "__libc_single_threaded");

    assert(!is_single_threaded || *is_single_threaded);
}

/* Like CLONE_NEWUSER, this is refused to a process with threads; but it needs no privilege. */
static void unshares(void)
{
    for (int i = 0; i < 20; i++) {
        assert(unshare(CLONE_THREAD) == 0 || errno != EINVAL);
        BURN(0.001);
    }
}

static void grows(void)
{
    size_t size = (size_t)64 << 20;

    assert(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
                0) != MAP_FAILED);
}

static void dies(void)
{
    raise(SIGKILL);
}

static void ends_thread_only(void)
{
    syscall(SYS_exit, 7);
}

static void waits(void)
{
    int epoll = epoll_create1(0);

    for (int i = 0; i < 40; i++) {
        BURN(0.001);
        assert(poll(NULL, 0, 1) == 0);
        assert(select(0, NULL, NULL, NULL, &(struct timeval){0, 1000}) == 0);
        assert(epoll_wait(epoll, &(struct epoll_event){0}, 1, 1) == 0);
        assert(nanosleep(&(struct timespec){0, 1000000}, NULL) == 0);
    }
}

static void count_signal(int number)
{
    signals_seen++;
    if (number == SIGSEGV)
        siglongjmp(recovery, 1);
}

static void signals(void)
{
    static const int own[] = {SIGPROF, SIGURG, SIGUSR1, SIGTERM, SIGSEGV};
    static char small[16384];
    sigset_t every, kept;

    sigaltstack(&(stack_t){.ss_sp = small, .ss_size = sizeof small}, NULL);
    for (size_t i = 0; i < sizeof own / sizeof *own; i++) {
        sigaction(own[i], &(struct sigaction){.sa_handler = count_signal, .sa_flags = SA_ONSTACK},
                  NULL);
        if (!sigsetjmp(recovery, 1))
            raise(own[i]);
    }
    BURN(0.02);
    assert(signals_seen == sizeof own / sizeof *own);

    /* No thread of Taut's may take a signal that the program waits for. */
    sigfillset(&every);
    sigprocmask(SIG_BLOCK, &every, &kept);
    kill(getpid(), SIGUSR2);
    BURN(0.02);
    assert(sigtimedwait(&every, NULL, &(struct timespec){0}) == SIGUSR2);
    assert(sigtimedwait(&every, NULL, &(struct timespec){0}) == -1 && errno == EAGAIN);
    sigprocmask(SIG_SETMASK, &kept, NULL);
}

static void takes_sigurg(void)
{
    signal(SIGURG, count_signal);
    early();
}

static void descriptors(void)
{
    for (int fd = 3; fd < 1024; fd++)
        close(fd);
    early();
}

static void call_plug_in(const char *path, double seconds)
{
    void *library = dlopen(path, RTLD_NOW);

    assert(library);
    ((void (*)(double))dlsym(library, "enter"))(seconds);
    dlclose(library);
}

static void plug_ins(void)
{
    call_plug_in("./libone.so", 0.1);
    call_plug_in("./libtwo.so", 0.1);
}

static void keeps_plug_in(void)
{
    ((void (*)(double))dlsym(dlopen("./libone.so", RTLD_NOW), "enter"))(0.15);
}

static _Unwind_Reason_Code pass_frame(struct _Unwind_Context *context, void *unused)
{
    (void)context, (void)unused;
    return _URC_NO_REASON;
}

static void *load_and_unwind(void *path)
{
    while (!is_over) {
        call_plug_in(path, 0);
        _Unwind_Backtrace(pass_frame, NULL);
    }
    return NULL;
}

static void loader(void)
{
    pthread_t threads[2];

    pthread_create(&threads[0], NULL, load_and_unwind, "./libone.so");
    pthread_create(&threads[1], NULL, load_and_unwind, "./libtwo.so");
    BURN(0.15);
    is_over = 1;
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

static int burn_in_loader(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)object, (void)size, (void)unused;
    early();
    return 1;
}

/* No stack can be unwound meanwhile. */
static void holds_loader(void)
{
    dl_iterate_phdr(burn_in_loader, NULL);
}

static void forks(void)
{
    for (int i = 0; i < 50; i++) {
        int status;

        BURN(0.001);
        if (fork() == 0) {
            call_plug_in("./libone.so", 0);
            if (i % 10 == 0)
                execlp("true", "true", NULL);
            _exit(0);
        }
        assert(wait(&status) > 0 && status == 0);
    }
}

static void *join_crowd(void *unused)
{
    pthread_barrier_wait(&crowd_barrier);
    BURN(0.001);
    return unused;
}

static void crowd(void)
{
    enum { THREADS = 512 };
    pthread_t threads[THREADS];

    pthread_barrier_init(&crowd_barrier, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        assert(pthread_create(&threads[i], NULL, join_crowd, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void *outlive(void *unused)
{
    early();
    return unused;
}

static void *be_brief(void *unused)
{
    return unused;
}

static void run_thread(void *(*function)(void *))
{
    pthread_t thread;

    assert(pthread_create(&thread, NULL, function, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void brief_then_long(void)
{
    for (int i = 0; i < 200; i++)
        run_thread(be_brief);
    run_thread(outlive);
}

static void *burn_briefly(void *unused)
{
    BURN(0.004);
    return unused;
}

static void only_brief(void)
{
    for (int i = 0; i < 100; i++)
        run_thread(burn_briefly);
}

static void *keep_starting(void *unused)
{
    while (!is_over)
        run_thread(be_brief);
    return unused;
}

static void lowest_descriptor(void)
{
    pthread_t starter;

    pthread_create(&starter, NULL, keep_starting, NULL);
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 3;)
        for (int i = 0; i < 100; i++)
            assert(close(0) == 0 && open("/dev/null", O_RDONLY) == 0);
    is_over = 1;
    pthread_join(starter, NULL);
}

static void no_free_descriptor(void)
{
    pthread_barrier_t barrier;

    for (int fd = 3; fd < 1024; fd++)
        close(fd);
    assert(setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3}) == 0 && dup(0) < 0);
    pthread_barrier_init(&barrier, NULL, 1);
    pthread_barrier_wait(&barrier);
    if (fork() == 0) {
        pthread_barrier_wait(&barrier);
        late();
        exit(0);
    }
    wait(NULL);
    run_thread(outlive);
}

/* The epilog removes the raw file that it has packed. */
static void outlives_record(void)
{
    glob_t raw;

    assert(glob("results/record/*.raw", 0, NULL, &raw) == 0 && unlink(raw.gl_pathv[0]) == 0);
    early();
    assert(access(raw.gl_pathv[0], F_OK) != 0);
}

static void main_leaves(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, outlive, NULL);
    pthread_exit(NULL);
}

static void execs(void)
{
    execlp("uname", "uname", NULL);
    abort();
}

int main(int argc, char **argv)
{
    static const struct habit habits[] = {HABIT(alone),
                                          HABIT(stays_serial),
                                          HABIT(unshares),
                                          HABIT(grows),
                                          HABIT(dies),
                                          HABIT(ends_thread_only),
                                          HABIT(brief_then_long),
                                          HABIT(only_brief),
                                          HABIT(lowest_descriptor),
                                          HABIT(no_free_descriptor),
                                          HABIT(keeps_plug_in),
                                          HABIT(waits),
                                          HABIT(signals),
                                          HABIT(takes_sigurg),
                                          HABIT(descriptors),
                                          HABIT(plug_ins),
                                          HABIT(loader),
                                          HABIT(holds_loader),
                                          HABIT(forks),
                                          HABIT(crowd),
                                          HABIT(outlives_record),
                                          HABIT(main_leaves),
                                          HABIT(execs),
                                          {0}};

    for (int i = 1; i < argc; i++)
        habit_named(habits, argv[i])->run();
    return 0;
}
