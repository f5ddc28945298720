#include "runtime/record/presence.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/record/clock.h"
#include "runtime/record/mapping.h"

enum { PATH_SIZE = 512 }; /* a signal handler's stack may have no room for PATH_MAX */

static bool path_of(char path[PATH_SIZE], const char *live, pid_t pid)
{
    return snprintf(path, PATH_SIZE, "%s/" TAUT_PRESENCE_PREFIX "%d", live, pid) < PATH_SIZE;
}

struct taut_presence *taut_presence_make(const char *live)
{
    char path[PATH_SIZE];

    if (!path_of(path, live, getpid()) || taut_file_is_mapped(path))
        return NULL;
    return taut_map_file(path, sizeof(struct taut_presence));
}

void taut_presence_remove(const char *live)
{
    char path[PATH_SIZE];

    if (path_of(path, live, getpid()))
        unlink(path);
}

void taut_presence_set(struct taut_presence *presence, uint64_t process, uint32_t sequence,
                       const struct taut_process_block *block)
{
    presence->magic = 0;
    atomic_signal_fence(memory_order_seq_cst);
    *presence = (struct taut_presence){.process = process, .sequence = sequence, .block = *block};
    atomic_signal_fence(memory_order_seq_cst);
    presence->magic = TAUT_MAGIC;
}

void taut_presence_note_end(const char *live, pid_t pid, int wait_status)
{
    char path[PATH_SIZE];

    if (!path_of(path, live, pid) || access(path, F_OK) != 0 || taut_file_is_mapped(path))
        return;

    struct taut_presence *presence = taut_map_file(path, sizeof *presence);

    if (!presence)
        return;

    struct taut_process_block block = presence->block;

    if (presence->magic && !(block.flags & (TAUT_PROCESS_EXITED | TAUT_PROCESS_KILLED))) {
        taut_clock_init();
        block.latest = taut_clock_sample();
        block.flags |= WIFEXITED(wait_status) ? TAUT_PROCESS_EXITED : TAUT_PROCESS_KILLED;
        block.exit_status =
            WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : WTERMSIG(wait_status);
        taut_presence_set(presence, presence->process, presence->sequence + 1, &block);
    }
    munmap(presence, sizeof *presence);
}

int taut_presence_rescue(const struct taut_presence *presence, size_t size,
                         struct taut_node_file *file)
{
    if (size != sizeof *presence || presence->magic != TAUT_MAGIC) {
        errno = EINVAL;
        return -1;
    }

    /* A process that was left behind may still change the original. */
    struct taut_presence copy = *presence;
    struct taut_block header = {
        .type = TAUT_BLOCK_PROCESS, .process = copy.process, .sequence = copy.sequence};

    return taut_node_file_write(file, NULL, header, &(struct iovec){&copy.block, sizeof copy.block},
                                1);
}
