/* heap [killed|alone]: allocations with known counts, bytes and leaks, a function for each scene.
 */
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the leaks are planted */
enum { MANY = 20000, THREADS = 4 };

static void *volatile kept;
static void *blocks[THREADS][MANY];
static pthread_key_t key;
static _Atomic int has_forked;

SCENE void leak(void)
{
    for (int i = 0; i < 10; i++) {
        CHECK((kept = malloc(1000)) && malloc_usable_size(kept) >= 1000);
        if (i < 7)
            free(kept);
    }
}

SCENE void use_each_function(void)
{
    void *block;
    char *text;

    free(kept = calloc(10, 10));
    free(kept = aligned_alloc(64, 128));
    free(kept = memalign(64, 200));
    CHECK(posix_memalign(&block, 256, 300) == 0 && (uintptr_t)block % 256 == 0);
    free(block);
    free(kept = strdup("seven.."));
    CHECK(asprintf(&text, "%d", 123) == 3);
    free(text);
}

SCENE void grow(void)
{
    volatile size_t too_much = SIZE_MAX / 2;
    void *block = NULL;

    for (size_t size = 100; size <= 10000; size *= 10)
        CHECK((block = realloc(block, size)));
    kept = block;
    CHECK(!realloc(kept, too_much));
    free(kept);
}

SCENE void let_libc_grow(void)
{
    FILE *stream = fopen("/proc/self/status", "r");
    size_t size = 2;
    char *line = malloc(size);

    CHECK(stream && getline(&line, &size, stream) > 2);
    free(line);
}

SCENE void reach_peak(void)
{
    CHECK((kept = malloc(50000000)));
    usleep(100000);
    free(kept);
}

SCENE void *produce(void *data)
{
    void **own = data;

    for (int i = 0; i < MANY; i++)
        own[i] = malloc(24);
    CHECK(pthread_setspecific(key, malloc(24)) == 0);
    return NULL;
}

SCENE void *churn(void *unused)
{
    while (!has_forked) {
        void *volatile block = malloc(16);

        free(block);
    }
    return unused;
}

SCENE void leak_in_child(void)
{
    free(kept);
    kept = malloc(77);
    _exit(0);
}

static void use_threads(void)
{
    pthread_t threads[THREADS];

    CHECK(pthread_key_create(&key, free) == 0);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, produce, blocks[i]) == 0);
    for (int i = 0; i < THREADS; i++) {
        CHECK(pthread_join(threads[i], NULL) == 0);
        for (int k = 0; k < MANY; k++)
            free(blocks[i][k * 7 % MANY]);
    }
}

static void fork_beside_thread(void)
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, churn, NULL) == 0);
    for (int i = 0; i < 3; i++) {
        pid_t child = fork();

        if (child == 0)
            leak_in_child();
        await(child);
    }
    has_forked = 1;
    CHECK(pthread_join(thread, NULL) == 0);
}

int main(int count, char **words)
{
    use_each_function();
    grow();
    let_libc_grow();
    reach_peak();
    use_threads();
    leak();
    if (count > 1 && strcmp(words[1], "killed") == 0)
        raise(SIGKILL);
    if (count == 1)
        fork_beside_thread();
    return 0;
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */
