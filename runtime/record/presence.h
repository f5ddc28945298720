/*
 * A process's live file: its latest description, for when it cannot write that to the node's file
 * itself. A process that is killed cannot say how, so the parent that reaps it adds that here.
 */
#ifndef TAUT_RECORD_PRESENCE_H
#define TAUT_RECORD_PRESENCE_H

#include <sys/types.h>

#include "runtime/record/node_file.h"

#define TAUT_PRESENCE_PREFIX "process-"

struct taut_presence {
    uint64_t process;
    uint32_t sequence;
    uint32_t magic; /* 0 while the rest is changing */
    struct taut_process_block block;
};

/* NULL if there is no room, or a process of another pid namespace has the name. */
struct taut_presence *taut_presence_make(const char *live);
void taut_presence_remove(const char *live);

void taut_presence_set(struct taut_presence *presence, uint64_t process, uint32_t sequence,
                       const struct taut_process_block *block);

/* Adds its ending to the file of the child `pid`, if it left one. Safe in a signal handler. */
void taut_presence_note_end(const char *live, pid_t pid, int wait_status);

/* Writes the description. Fails with EINVAL if the `size` bytes are not such a file. */
int taut_presence_rescue(const struct taut_presence *presence, size_t size,
                         struct taut_node_file *file);

#endif
