#include "runtime/core/process.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/core/launch.h"
#include "runtime/core/modules.h"
#include "runtime/core/thread.h"
#include "runtime/record/clock.h"
#include "runtime/record/environment.h"

struct taut_process taut_process = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct {
    pthread_mutex_t lock;
    enum { NOT_STARTED, MEASURED, UNMEASURED } phase;
    bool has_hooks; /* a forked child inherits them */
    _Atomic bool write_failed;
    _Atomic uint32_t saves;
} life = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void say(const char *text)
{
    char line[PATH_MAX + 256];
    int length = snprintf(line, sizeof line, "taut: %s\n", text);
    ssize_t written = write(STDERR_FILENO, line, strnlen(line, (size_t)length));

    (void)written;
}

void taut_process_note(const char *format, ...)
{
    char text[PATH_MAX + 200];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (taut_process.block.rank <= 0)
        say(text);
    if (life.phase == MEASURED)
        taut_process_define(TAUT_BLOCK_NOTE, text, strlen(text), NULL, 0);
}

/* The first process of a node to meet the trouble speaks for the rest. */
void taut_process_check_write(int result)
{
    char text[PATH_MAX + 200];

    if (result == 0 || atomic_exchange(&life.write_failed, true))
        return;
    snprintf(text, sizeof text,
             "cannot write %s: %m; the program runs on, but data will be missing",
             taut_process.file.path);
    if (taut_node_file_first_to_fail(&taut_process.file))
        say(text);
}

static void write_block(struct taut_block block, const struct iovec *payload, int parts)
{
    int saved_errno = errno;

    block.process = taut_process.id;
    taut_process_check_write(taut_node_file_write(&taut_process.file, NULL, block, payload, parts));
    errno = saved_errno;
}

void taut_process_define(enum taut_block_type type, const void *fixed, size_t size,
                         const char *text, size_t text_size)
{
    struct iovec payload[] = {{(void *)fixed, size}, {(void *)text, text_size}};

    write_block((struct taut_block){.type = type}, payload, text ? 2 : 1);
}

void taut_process_name_regions(uint32_t first, const char *names, size_t size)
{
    taut_process_define(TAUT_BLOCK_REGIONS, &first, sizeof first, names, size);
}

void taut_process_save(void)
{
    struct taut_process_block block = taut_process.block;

    block.latest = taut_clock_sample();
    write_block((struct taut_block){.type = TAUT_BLOCK_PROCESS, .sequence = life.saves++},
                &(struct iovec){&block, sizeof block}, 1);
}

/* Registered before main's start-up code does its own, so it runs after every destructor. */
static void end_process(int status, void *unused)
{
    (void)unused;
    if (life.phase != MEASURED || taut_process.block.pid != getpid())
        return;
    taut_threads_rescue_all();
    taut_process.block.flags |= TAUT_PROCESS_EXITED;
    taut_process.block.exit_status = status & 0xff;
    taut_process_save();
    /* Elsewhere the plugin made the directory, and sweeps it. */
    if (taut_node_file_leave(&taut_process.file, taut_process.live) &&
        strncmp(taut_process.live, "/dev/shm/", strlen("/dev/shm/")) == 0)
        rmdir(taut_process.live);
}

/* A forked child is a new process, which is recorded only if it has something to record. */
static void forget_parent(void)
{
    life.lock = taut_process.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    life.phase = NOT_STARTED;
    taut_threads_forget();
    taut_modules_forget();
}

static bool begin_record(void)
{
    const char *dir = getenv(TAUT_ENV_DIR), *live = getenv(TAUT_ENV_LIVE);
    static const char *flat;
    struct taut_process_block *block = &taut_process.block;

    flat = getenv(TAUT_ENV_SETTINGS);
    /* Copied, since a program that sets its title overwrites its environment. */
    if (!dir || !flat || !live || !(flat = strdup(flat)) || !(taut_process.live = strdup(live)))
        return false;
    taut_clock_init();
    *block = (struct taut_process_block){.started = taut_clock_sample(), .pid = getpid()};
    taut_launch_describe(block);
    taut_process.settings = taut_settings_parse(flat);
    if (taut_node_file_open(&taut_process.file, dir, taut_process.live, getenv(TAUT_ENV_PART))) {
        taut_process_note("cannot write in %s/record or %s: %m; the program runs unmeasured", dir,
                          taut_process.live);
        return false;
    }
    taut_process.id = taut_hash(
        block, sizeof *block, taut_hash(taut_process.file.path, strlen(taut_process.file.path), 0));
    taut_process_save();
    return true;
}

static void install_hooks(void)
{
    if (life.has_hooks)
        return;
    life.has_hooks = true;
    on_exit(end_process, NULL);
    pthread_atfork(NULL, NULL, forget_parent);
}

bool taut_process_start(void)
{
    int saved_errno = errno;

    pthread_mutex_lock(&life.lock);
    if (life.phase == NOT_STARTED) {
        install_hooks();
        life.phase = begin_record() ? MEASURED : UNMEASURED;
    }
    pthread_mutex_unlock(&life.lock);
    errno = saved_errno;
    return life.phase == MEASURED;
}

/* A task's program is recorded even if it never calls a probe; anything else only if it does. */
__attribute__((constructor)) static void start_if_task(void)
{
    struct taut_process_block launch;
    int saved_errno = errno;

    if (!getenv(TAUT_ENV_DIR))
        return;
    install_hooks();
    taut_launch_describe(&launch);
    if (launch.rank >= 0 && !taut_launch_is_helper(launch.program))
        taut_process_start();
    errno = saved_errno;
}
