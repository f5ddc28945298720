#include "runtime/core/process.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/core/guest.h"
#include "runtime/core/hidden_thread.h"
#include "runtime/core/launch.h"
#include "runtime/core/listeners.h"
#include "runtime/core/modules.h"
#include "runtime/core/names.h"
#include "runtime/core/thread.h"
#include "runtime/record/apart.h"
#include "runtime/record/clock.h"
#include "runtime/record/environment.h"
#include "runtime/record/place.h"
#include "runtime/record/presence.h"

enum { MAX_ATTRIBUTES = 1000, MAX_ATTRIBUTE_BYTES = 4096 };

/* In the era of every process that knows its place, and is no mere copy of another. */
#define ERA_IS_OWN (1u << 31)

/* All zeros, since the kernel clears only anonymous memory in a child. */
struct taut_process taut_process;

static struct {
    pthread_mutex_t lock;
    /* A bystander has no live file and keeps nothing open, unless it comes to call a probe. */
    _Atomic enum { NOT_STARTED, BYSTANDER, MEASURED, UNMEASURED } phase;
    _Atomic bool has_place; /* and the hooks; a forked child inherits both */
    struct taut_place place;
    struct taut_presence *presence; /* or NULL */
    _Atomic bool has_ended, has_withdrawn, has_trouble[TAUT_TROUBLE_KINDS];
    _Atomic int
        untold[TAUT_TROUBLE_KINDS]; /* causes that Taut's thread, which has no stderr, met */
    _Atomic uint32_t saves, era_at_fork;
} life = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void say(const char *text)
{
    char line[PATH_MAX + 256];
    int length = snprintf(line, sizeof line, "taut: %s\n", text);
    ssize_t written = write(STDERR_FILENO, line, strnlen(line, (size_t)length));

    (void)written;
}

static bool is_new_note(const char *format)
{
    static const char *_Atomic said[32];

    for (size_t i = 0; i < sizeof said / sizeof *said; i++) {
        const char *found = NULL;

        if (atomic_compare_exchange_strong(&said[i], &found, format) || found == format)
            return !found;
    }
    return false;
}

__attribute__((format(printf, 1, 0))) static void put_note(const char *format, va_list *arguments)
{
    TAUT_AS_GUEST;
    char text[PATH_MAX + 200];

    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): the caller has begun it */
    vsnprintf(text, sizeof text, format, *arguments);
    if (life.phase == MEASURED)
        taut_process_define(TAUT_BLOCK_NOTE, text, strlen(text), NULL, 0);
    else if (taut_process.block.rank <= 0)
        say(text);
}

void taut_process_note(const char *format, ...)
{
    va_list arguments;

    if (!is_new_note(format))
        return;
    va_start(arguments, format);
    TAUT_ON_OWN_STACK(put_note, format, &arguments);
    va_end(arguments);
}

static void say_trouble(enum taut_trouble kind)
{
    char text[PATH_MAX + 200];

    snprintf(text, sizeof text,
             "cannot write %s: %m; the program runs on, but data will be missing",
             kind == TAUT_TROUBLE_LIVE ? life.place.live : taut_process.file.path);
    say(text);
}

void taut_process_note_trouble(enum taut_trouble kind)
{
    if (life.has_trouble[kind] || taut_node_file_has_ended(&taut_process.file) ||
        atomic_exchange(&life.has_trouble[kind], true) ||
        taut_trouble_leave(life.place.dir, life.place.live, kind))
        return;
    if (taut_is_hidden)
        life.untold[kind] = errno;
    else
        say_trouble(kind);
}

void taut_process_check_write(int result)
{
    if (result == 0)
        return;
    if (errno == ENOSPC || errno == EDQUOT)
        taut_process.is_out_of_room = true;
    taut_process_note_trouble(TAUT_TROUBLE_RECORD);
}

static void write_block(const struct taut_block *block, const struct iovec *payload, int parts)
{
    TAUT_AS_GUEST;

    taut_process_check_write(
        taut_node_file_write(&taut_process.file, NULL, *block, payload, parts));
}

void taut_process_write(struct taut_block block, const struct iovec *payload, int parts)
{
    block.process = taut_process.id;
    if (!taut_process_is_copy())
        TAUT_ON_OWN_STACK(write_block, &block, payload, parts);
}

void taut_process_define(enum taut_block_type type, const void *fixed, size_t size,
                         const char *text, size_t text_size)
{
    struct iovec payload[] = {{(void *)fixed, size}, {(void *)text, text_size}};

    taut_process_write((struct taut_block){.type = type}, payload, text ? 2 : 1);
}

void taut_process_attribute(const char *key, const char *value)
{
    static _Atomic unsigned count;

    if (life.phase != MEASURED)
        return;
    if (count++ < MAX_ATTRIBUTES)
        taut_process_define(TAUT_BLOCK_METADATA, key, strlen(key) + 1, value,
                            strnlen(value, MAX_ATTRIBUTE_BYTES));
    else
        taut_process_note("metadata past the first %d items of a process is left out",
                          MAX_ATTRIBUTES);
}

void taut_process_name_regions(uint32_t first, const char *names, size_t size)
{
    taut_process_define(TAUT_BLOCK_REGIONS, &first, sizeof first, names, size);
}

void taut_process_save(void)
{
    struct taut_process_block block = taut_process.block;
    uint32_t sequence = life.saves++;

    block.latest = taut_clock_sample();
    if (life.presence)
        taut_presence_set(life.presence, taut_process.id, sequence, &block);
    taut_process_write((struct taut_block){.type = TAUT_BLOCK_PROCESS, .sequence = sequence},
                       &(struct iovec){&block, sizeof block}, 1);
}

static void describe(void)
{
    struct taut_process_block *block = &taut_process.block;

    *block = (struct taut_process_block){.started = taut_clock_sample(), .pid = getpid()};
    taut_launch_describe(block);
    taut_node_file_path(taut_process.file.path, life.place.dir, life.place.part);
    taut_process.id = taut_hash(
        block, sizeof *block, taut_hash(taut_process.file.path, strlen(taut_process.file.path), 0));
}

/* A keeper packs at any SIGTERM, which its steps may survive. */
static bool open_file(void)
{
    const struct taut_place *place = &life.place;

    if ((place->has_keeper ? taut_node_file_open : taut_node_file_join)(
            &taut_process.file, place->dir, place->live, place->part) == 0)
        return true;
    taut_process_note_trouble(taut_process.file.trouble);
    return false;
}

/* A bystander whose file is gone has outlived its step, and maybe the results. */
static bool prepare_end(void)
{
    if (life.phase == MEASURED) {
        taut_thread_conclude();
        TAUT_TELL(process_ends);
        taut_threads_rescue_all();
    }
    return life.phase == MEASURED ||
           (life.phase == BYSTANDER && access(taut_process.file.path, F_OK) == 0 && open_file());
}

static void end_record(int status)
{
    TAUT_AS_GUEST;

    if (atomic_exchange(&life.has_ended, true) || !prepare_end())
        return;
    taut_process.block.flags |= TAUT_PROCESS_EXITED;
    taut_process.block.exit_status = status & 0xff;
    taut_process_save();
    for (int kind = 0; kind < TAUT_TROUBLE_KINDS; kind++)
        if ((errno = life.untold[kind]))
            say_trouble(kind);
    /* The epilog then needs the live files, and the counter, as the file's size is short of it. */
    if (life.has_trouble[TAUT_TROUBLE_RECORD])
        return;
    if (life.presence)
        taut_presence_remove(life.place.live);
    /* Elsewhere the plugin made the directory, and sweeps it. */
    if (taut_node_file_leave(&taut_process.file, life.place.live) &&
        strncmp(life.place.live, "/dev/shm/", strlen("/dev/shm/")) == 0)
        rmdir(life.place.live);
}

void taut_process_end(int status)
{
    /* A handler has interrupted a slow path, which may hold any lock: the epilog must save. */
    if (taut_visits)
        return;
    /* A child of vfork shares this memory. */
    if (taut_process_is_copy() || taut_process.block.pid != getpid())
        return;
    TAUT_ON_OWN_STACK(end_record, status);
}

/* Registered before main's start-up code does its own, so it runs after every destructor. */
static void end_at_exit(int status, void *unused)
{
    (void)unused;
    taut_process_end(status);
}

static void note_child(pid_t pid, int wait_status)
{
    TAUT_AS_GUEST;

    if (life.has_place)
        taut_presence_note_end(life.place.live, pid, wait_status);
}

void taut_process_note_child(pid_t pid, int wait_status)
{
    if (!life.has_withdrawn)
        TAUT_ON_OWN_STACK(note_child, pid, wait_status);
}

static void remember_era(void)
{
    life.era_at_fork = taut_process.era;
}

/* A forked child is a new process. Most go on to exec, so nothing is written for it yet. */
static void become_child(void)
{
    TAUT_AS_GUEST;
    bool is_worker = life.phase != NOT_STARTED && life.phase != UNMEASURED &&
                     !(taut_process.block.flags & TAUT_PROCESS_HELPER);

    taut_process.era = life.era_at_fork | ERA_IS_OWN;
    life.lock = taut_process.lock = (pthread_mutex_t)TAUT_LOCK_INITIALIZER;
    taut_has_threads = false;
    taut_threads_forget();
    taut_modules_forget();
    taut_names_unlock();
    TAUT_TELL(forked);
    if (life.presence)
        munmap(life.presence, sizeof *life.presence);
    life.presence = NULL;
    if (is_worker)
        describe();
    life.phase = is_worker && taut_process.block.rank >= 0 ? BYSTANDER : NOT_STARTED;
    taut_process.is_program &= life.phase == BYSTANDER;
}

static void forget_parent(void)
{
    if (!life.has_withdrawn)
        TAUT_RUN_ON_OWN_STACK(become_child);
}

static bool find_place(void)
{
    if (!life.has_place && taut_place_find(&life.place, environ)) {
        taut_process.lock = (pthread_mutex_t)TAUT_LOCK_INITIALIZER;
        taut_process.era |= ERA_IS_OWN;
        madvise((void *)&taut_process.era, TAUT_LARGEST_PAGE, MADV_WIPEONFORK);
        life.has_place = true;
        taut_process.live = life.place.live;
        on_exit(end_at_exit, NULL);
        pthread_atfork(remember_era, NULL, forget_parent);
    }
    return life.has_place;
}

static bool begin_record(void)
{
    static const char *flat;

    flat = getenv(TAUT_ENV_SETTINGS);
    /* Copied, since a program that sets its title overwrites its environment. */
    if (!flat || !find_place() || !(flat = strdup(flat)))
        return false;
    taut_clock_init();
    describe();
    taut_process.block.flags = 0; /* whatever its name, it is no helper */
    taut_process.settings = taut_settings_parse(flat);
    if (!open_file())
        return false;
    life.presence = taut_presence_make(life.place.live);
    taut_process_save();
    return true;
}

static bool start_once(void)
{
    TAUT_AS_GUEST;

    pthread_mutex_lock(&life.lock);
    bool is_first = life.phase == NOT_STARTED || life.phase == BYSTANDER;

    if (is_first) {
        life.phase = begin_record() ? MEASURED : UNMEASURED;
        taut_process.is_program = life.phase == MEASURED;
    }
    pthread_mutex_unlock(&life.lock);
    if (is_first && life.phase == MEASURED) {
        taut_names_store_all();
        TAUT_TELL(process_begins);
    }
    return life.phase == MEASURED;
}

bool taut_process_start(void)
{
    if (taut_process_is_copy() || life.phase == UNMEASURED)
        return false;
    if (life.phase == MEASURED)
        return true;
    return TAUT_RUN_ON_OWN_STACK(start_once);
}

bool taut_process_has_begun(void)
{
    return life.phase == MEASURED;
}

uint64_t taut_process_setting(const char *key)
{
    return taut_setting_number(taut_process.settings.flat ?: getenv(TAUT_ENV_SETTINGS), key);
}

bool taut_process_is_copy(void)
{
    return life.has_place && !(taut_process.era & ERA_IS_OWN);
}

void taut_process_withdraw(void)
{
    /* A child of vfork shares this memory. */
    if (taut_process_is_copy() || (taut_process.block.pid && taut_process.block.pid != getpid()))
        return;
    life.has_withdrawn = true;
    taut_process.era &= ~ERA_IS_OWN;
}

/* That a helper ran tells a task with nothing to measure from one that could not be measured. */
static void record_helper(void)
{
    taut_clock_init();
    describe();
    if (!open_file())
        return;
    taut_process_save();
    taut_node_file_close(&taut_process.file);
    life.phase = BYSTANDER;
}

/* A task's programs are recorded even if they never call a probe; anything else only if it does. */
__attribute__((constructor)) static void start_if_task(void)
{
    struct taut_process_block launch = {.rank = -1};
    TAUT_AS_GUEST;

    if (life.phase == NOT_STARTED && find_place())
        taut_launch_describe(&launch);
    if (launch.rank >= 0 && launch.flags & TAUT_PROCESS_HELPER)
        record_helper();
    else if (launch.rank >= 0)
        taut_process_start();
}
