#include "runtime/core/hidden_thread.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/guest.h"
#include "runtime/core/modules.h"
#include "runtime/record/apart.h"
#include "runtime/record/mapping.h"
#include "runtime/record/small_file.h"

enum {
    HEADER_WORDS = 8,     /* at the thread pointer, where the ABI has the stack's canary */
    MARGIN = 64 << 10,    /* more than libc's description of a thread, and than any alignment */
    EXIT_CODE_FIELD = 52, /* of /proc/self/stat */
};

__thread bool taut_is_hidden;

static struct {
    void (*run)(void);
    int exit_code;
    void *stack;
    char *memory;
    size_t size;
} hidden;

static char *thread_pointer(void)
{
    char *pointer;

#if defined(__x86_64__)
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
#else
    __asm__("mrs %0, tpidr_el0" : "=r"(pointer));
#endif
    return pointer;
}

static bool is_in_libc(const void *function)
{
    struct taut_address_range libc = taut_modules_range_of((void *)gnu_get_libc_version);
    Dl_info found;

    /* Before glibc 2.34, it has two files. */
    return taut_range_holds(libc, (uintptr_t)function) ||
           (dladdr(function, &found) && strstr(found.dli_fname, "/libpthread"));
}

/* The thread-local data of the library that has `variable`, which lie at a fixed offset. */
struct block {
    const char *variable;
    ptrdiff_t offset;
    const void *image;
    size_t image_size, size;
};

static int find_block(struct dl_phdr_info *object, size_t size, void *data)
{
    struct block *block = data;

    (void)size;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];

        if (segment->p_type == PT_TLS &&
            (uintptr_t)block->variable - (uintptr_t)object->dlpi_tls_data < segment->p_memsz) {
            block->offset = (char *)object->dlpi_tls_data - thread_pointer();
            block->image = (const void *)(object->dlpi_addr + segment->p_vaddr);
            block->image_size = segment->p_filesz;
            block->size = segment->p_memsz;
            return 1;
        }
    }
    return 0;
}

/* Returns the new thread pointer, or NULL. The data lie below it or above, by processor. */
static char *make_thread_data(void)
{
    struct block blocks[] = {{.variable = (char *)&errno}, {.variable = (char *)&taut_is_hidden}};
    char *own = thread_pointer();
    size_t reach = 0;

    for (int i = 0; i < 2; i++) {
        if (!taut_modules_visit(find_block, &blocks[i]))
            return NULL;
        reach += ((size_t)labs(blocks[i].offset) + blocks[i].size + MARGIN) / MARGIN * MARGIN;
    }
    if (hidden.memory)
        munmap(hidden.memory, hidden.size);
    hidden.size = 2 * reach + MARGIN;
    hidden.memory = taut_map_memory(hidden.size);
    if (!hidden.memory)
        return NULL;

    char *pointer = hidden.memory + reach + (uintptr_t)own % MARGIN;

    for (int i = 0; i < HEADER_WORDS; i++)
        ((char **)pointer)[i] = ((char **)own)[i] == own ? pointer : ((char **)own)[i];
    for (int i = 0; i < 2; i++) {
        memset(pointer + blocks[i].offset, 0, blocks[i].size);
        memcpy(pointer + blocks[i].offset, blocks[i].image, blocks[i].image_size);
    }
    return pointer;
}

static int begin(void *unused)
{
    (void)unused;
    taut_is_hidden = true;
    /* This fills in the tables of ctype.h. That locale is static. */
    uselocale(newlocale(LC_ALL_MASK, "C", NULL));
    hidden.exit_code = 0;
    hidden.run();
    return hidden.exit_code;
}

bool taut_hidden_thread_start(void (*run)(void), _Atomic pid_t *id)
{
    if (!is_in_libc((void *)snprintf) || !is_in_libc((void *)clock_gettime) ||
        !is_in_libc((void *)pthread_mutex_unlock))
        return false;

    char *pointer = make_thread_data();

    hidden.run = run;
    hidden.stack = hidden.stack ?: taut_stack_take();
    return pointer && hidden.stack && taut_clone_thread(begin, NULL, hidden.stack, pointer, id);
}

static bool differ_in(const char *status, const char *other, const char *label)
{
    const char *line = strstr(status, label), *other_line = strstr(other, label);

    return line && other_line && strncmp(line, other_line, strcspn(line + 1, "\n") + 2) != 0;
}

/* The process's status is that of its last thread to end. */
static int first_threads_exit_code(void)
{
    char fields[1024];

    taut_small_file_read("/proc/self/stat", fields, sizeof fields);

    const char *at = strrchr(fields, ')');

    for (int field = 2; at && field < EXIT_CODE_FIELD; field++)
        at = strchr(at + 1, ' ');
    return at ? (int)strtol(at, NULL, 10) >> 8 : 0;
}

static bool is_own_status(const char *status)
{
    const char *line = strstr(status, "\nPid:");

    return line && strtol(line + strlen("\nPid:"), NULL, 10) == syscall(SYS_gettid);
}

bool taut_hidden_thread_is_left_behind(void)
{
    char first[TAUT_STATUS_BYTES], own[TAUT_STATUS_BYTES];

    if (!taut_small_file_read("/proc/self/status", first, sizeof first) ||
        !taut_small_file_read("/proc/thread-self/status", own, sizeof own))
        return false;
    if (!strstr(first, "\nState:\tZ"))
        return differ_in(first, own, "\nUid:") || differ_in(first, own, "\nGid:") ||
               differ_in(first, own, "\nCapPrm:");
    hidden.exit_code = first_threads_exit_code();
    /* The first thread is counted to the last. So is one of taut_apart's, whose status `own` is. */
    return strstr(first, is_own_status(own) ? "\nThreads:\t2\n" : "\nThreads:\t3\n");
}
