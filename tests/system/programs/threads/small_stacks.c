/*
 * small_stacks KIB [STEP]...: takes each step, or else all, for the first time on a coroutine's
 * stack of that size, and says how much of it was used. Then it exits there.
 */
#include <assert.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum { PAINT = 0xa5, GUARD_BYTES = 64 << 10, WAITS = 20000, TREE_DEPTH = 11 };

static pthread_barrier_t barrier;
static void *library;

/* Enough to fill several chunks. */
static void waits(void)
{
    for (int i = 0; i < WAITS; i++)
        pthread_barrier_wait(&barrier);
}

static void samples(void)
{
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 20;) {
        for (volatile int i = 0; i < 100000; i++)
            continue;
        pthread_barrier_wait(&barrier);
    }
}

static void right(int depth);

/* Instrumented, these have enough call paths to make the profile grow. */
__attribute__((noinline)) static void left(int depth) /* NOLINT(misc-no-recursion) */
{
    if (depth > 0) {
        left(depth - 1);
        right(depth - 1);
    }
}

__attribute__((noinline)) static void right(int depth) /* NOLINT(misc-no-recursion) */
{
    if (depth > 0) {
        left(depth - 1);
        right(depth - 1);
    }
}

static void functions(void)
{
    left(TREE_DEPTH);
}

static void *wait_once(void *unused)
{
    pthread_barrier_wait(&barrier);
    return unused;
}

static void threads(void)
{
    pthread_t thread;

    assert(pthread_create(&thread, NULL, wait_once, NULL) == 0);
    assert(pthread_join(thread, NULL) == 0);
}

static void children(void)
{
    int status;
    pid_t child = fork();

    if (child == 0) {
        wait_once(NULL);
        _exit(0);
    }
    assert(waitpid(child, &status, 0) == child && status == 0);
}

static void unloading(void)
{
    dlclose(library);
}

static void files(void)
{
    int fd = open("/dev/null", O_WRONLY);

    assert(write(fd, "", 1) == 1 && write(dup(fd), "", 1) == 1 && close(fd) == 0);
}

static void heap(void)
{
    void *volatile block = malloc(100);

    free(block);
}

static void mpi(void)
{
    MPI_Barrier(MPI_COMM_SELF);
}

static void openmp(void)
{
#pragma omp parallel num_threads(1)
    {
#pragma omp barrier
    }
}

static void leave(void)
{
    assert(write(STDOUT_FILENO, "done\n", 5) == 5);
    _exit(0);
}

static uint8_t *painted_stack(size_t size)
{
    uint8_t *guard = mmap(NULL, GUARD_BYTES + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    assert(guard != MAP_FAILED && mprotect(guard + GUARD_BYTES, size, PROT_READ | PROT_WRITE) == 0);
    return memset(guard + GUARD_BYTES, PAINT, size);
}

static void take_step(const char *name, void (*step)(void), size_t size)
{
    static ucontext_t caller, coroutine;
    uint8_t *stack = painted_stack(size);
    size_t unused = 0;

    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, step, 0);
    swapcontext(&caller, &coroutine);
    while (stack[unused] == PAINT)
        unused++;
    printf("%s %zu\n", name, size - unused);
    fflush(stdout);
}

static void wait_in_handler(int signal)
{
    volatile int own = signal;

    waits();
    assert(own == signal);
}

static void do_nothing(int signal)
{
    (void)signal;
}

/* A second signal keeps coming, and must not be put over the first one's frames. */
static void handle_signals(size_t size)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR2};
    struct timespec period = {0, 200000};
    timer_t timer;

    size += 2 * (getauxval(AT_MINSIGSTKSZ) ?: 4096); /* for the kernel's two frames */
    assert(sigaltstack(&(stack_t){.ss_sp = painted_stack(size), .ss_size = size}, NULL) == 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = wait_in_handler, .sa_flags = SA_ONSTACK},
              NULL);
    sigaction(SIGUSR2,
              &(struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_ONSTACK | SA_RESTART},
              NULL);
    assert(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
    raise(SIGUSR1);
    timer_delete(timer);
}

static bool is_chosen(const char *name, char **words)
{
    bool is_found = !*words;

    for (; *words; words++)
        is_found |= strcmp(*words, name) == 0;
    return is_found;
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*take)(void);
    } steps[] = {
        {"waits", waits},     {"samples", samples},   {"functions", functions},
        {"threads", threads}, {"children", children}, {"unloading", unloading},
        {"files", files},     {"heap", heap},         {"openmp", openmp},
    };
    size_t size = count > 1 ? strtoul(words[1], NULL, 10) << 10 : 0;

    assert(size > 0);
    pthread_barrier_init(&barrier, NULL, 1);
    library = dlopen(NULL, RTLD_NOW);
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        if (is_chosen(steps[i].name, words + 2))
            take_step(steps[i].name, steps[i].take, size);
    if (is_chosen("signals", words + 2))
        handle_signals(size);
    if (is_chosen("mpi", words + 2)) {
        MPI_Init(NULL, NULL);
        take_step("mpi", mpi, size);
        MPI_Finalize();
    }
    take_step("leave", leave, size);
}
