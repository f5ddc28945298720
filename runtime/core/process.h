/* This process's part of the record: who it is, its definitions, and the node's file. */
#ifndef TAUT_CORE_PROCESS_H
#define TAUT_CORE_PROCESS_H

#include <pthread.h>
#include <sys/types.h>

#include "runtime/core/settings.h"
#include "runtime/record/node_file.h"

/*
 * When the process's `era` changes, threads drop their points. While it has TAUT_ERA_PAUSED, calls
 * are counted together, and not traced.
 */
#define TAUT_ERA_PAUSED 1u
#define TAUT_ERA_STEP 2u

#if defined(__x86_64__)
#define TAUT_LARGEST_PAGE 4096
#else
#define TAUT_LARGEST_PAGE 65536
#endif

struct taut_process { /* NOLINT(clang-analyzer-optin.performance.Padding): see `era` */
    uint64_t id;
    struct taut_settings settings;
    struct taut_process_block block;
    struct taut_node_file file;
    const char *live;
    bool is_program;             /* it is measured, or is a forked worker of one that is */
    _Atomic bool is_out_of_room; /* what room is made later is for profiles, not for the trace */
    bool order_is_lost;          /* see TAUT_TOKEN_LOST_ORDER */
    pthread_mutex_t lock; /* for definitions and the list of threads; never on the event path */

    /* Alone on its page, which the kernel clears in a child however that was made. */
    _Alignas(TAUT_LARGEST_PAGE) _Atomic uint32_t era;
};

extern TAUT_EXPORT struct taut_process taut_process;

/* Begins the record, once. Returns whether this process is being measured. */
TAUT_EXPORT bool taut_process_start(void);

bool taut_process_has_begun(void);

/* A template key's number, for a probe that may be asked before the record has begun. */
uint64_t taut_process_setting(const char *key);

/*
 * Whether this is a child that no handler of pthread_atfork has seen, as after _Fork or clone. It
 * shares its parent's live files and lacks its sample buffers, so it must touch neither.
 */
bool taut_process_is_copy(void);

/* From now on this process and its forks count as copies. The epilog saves what was measured. */
void taut_process_withdraw(void);

/* Ends the record, for a process that is about to exit. */
void taut_process_end(int status);

/* Records how a child ended, if it could not. Keeps errno, and is safe in a signal handler. */
void taut_process_note_child(pid_t pid, int wait_status);

/* Stores `taut_process.block` anew. */
TAUT_EXPORT void taut_process_save(void);

void taut_process_write(struct taut_block block, const struct iovec *payload, int parts);

/* A fact about the process, for its reports. The latest value of a key counts. */
TAUT_EXPORT void taut_process_attribute(const char *key, const char *value);

/* Stores a definition: `fixed`, then `text`, which may be NULL. */
TAUT_EXPORT void taut_process_define(enum taut_block_type type, const void *fixed, size_t size,
                                     const char *text, size_t text_size);

/* Names the regions from number `first` on; `names` holds "group\0name\0" for each. */
void taut_process_name_regions(uint32_t first, const char *names, size_t size);

/* Says, once for each format, why something is not measured: in the record, for the summary, or
 * else on stderr. */
TAUT_EXPORT void taut_process_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Reports that data is lost, with errno as the cause. */
void taut_process_note_trouble(enum taut_trouble kind);

/* The same for a write to the node's file, if its `result` is a failure. */
void taut_process_check_write(int result);

#endif
