#include "runtime/probes/io/module/call.h"

#include <dlfcn.h>
#include <signal.h>
#include <unistd.h>

#include "runtime/core/names.h"
#include "runtime/probes/io/module/files.h"
#include "runtime/probes/symbols.h"

/* Three quarters of what a thread's profile holds. Files leave the rest to exact totals. */
enum { MAX_ENTRIES_WITH_FILES = 96 * 1024 };

static bool is_wanted;
static pid_t loading_process;

static __thread struct {
    uintptr_t signal_stack;
    size_t signal_stack_size;
    uint32_t unread_file, unread_bytes;
} own __attribute__((tls_model("initial-exec")));

static void process_begins(void)
{
    is_wanted = taut_setting_number(taut_process.settings.flat, "io");
    if (is_wanted)
        taut_runtimes_skip();
}

__attribute__((constructor)) static void start(void)
{
    static struct taut_listener listener = {.process_begins = process_begins};

    loading_process = getpid();
    taut_listen(&listener);
}

void *io_find(struct io_function *function)
{
    TAUT_AS_GUEST;
    static const char *const versions[] = {"GLIBC_2.2.5", "GLIBC_2.4", "GLIBC_2.17"};
    void *real = taut_dlsym(RTLD_NEXT, function->symbol);

    /* What libc keeps only for old programs has no default version. */
    for (size_t i = 0; !real && i < sizeof versions / sizeof *versions; i++)
        real = dlvsym(RTLD_NEXT, function->symbol, versions[i]);
    if (!real)
        dlerror();
    function->real = real;
    return real;
}

/* A handler's own stack may be too small for the slow paths, so calls on it are not measured. */
IO_WRAPPER(int, sigaltstack, sigaltstack, const stack_t *stack, stack_t *old)
{
    __auto_type real = IO_REAL(sigaltstack);
    int result = real ? real(stack, old) : -1;
    stack_t now;

    if (result == 0 && stack && real(NULL, &now) == 0) {
        own.signal_stack = (uintptr_t)now.ss_sp;
        own.signal_stack_size = now.ss_size;
    }
    return result;
}

/* A child of vfork has its parent's memory, but descriptors of its own. */
static bool is_borrowing_memory(void)
{
    return getpid() != taut_process.block.pid;
}

int io_closing(int descriptor)
{
    if (!is_wanted || !taut_thread_is_watched() || is_borrowing_memory())
        return IO_IN_MEMORY;

    /* Most children close a few descriptors and then exec, which is not worth a record. */
    bool is_new_child =
        taut_process.block.pid != loading_process && taut_thread.mode == TAUT_THREAD_NEW;

    return is_new_child ? IO_IN_MEMORY : descriptor;
}

static uint64_t shape_of(const struct taut_leaf *leaf)
{
    return taut_shape(leaf->region, leaf->file ? TAUT_KIND_FILE : TAUT_KIND_PLAIN, TAUT_NO_PEER,
                      leaf->size);
}

/* NULL if the thread has yet to make such a call. */
TAUT_INLINE struct taut_point *known_point(struct taut_thread *thread, const struct taut_leaf *leaf)
{
    struct taut_point *point =
        taut_point_place(thread, (struct taut_key){leaf->site, leaf->file, shape_of(leaf)});

    return taut_likely(point->key.shape) ? point : NULL;
}

static struct taut_point *new_point(struct taut_thread *thread, struct taut_leaf *leaf)
{
    if (leaf->file && thread->live->entry_count >= MAX_ENTRIES_WITH_FILES)
        leaf->file = files_beyond_limit();
    return taut_leaf_point(thread, *leaf);
}

bool io_begin(struct io_call *io, struct io_function *function, int descriptor, uint64_t size)
{
    if (!is_wanted || !taut_thread_is_watched() || descriptor == IO_IN_MEMORY ||
        (uintptr_t)io->stack - own.signal_stack < own.signal_stack_size)
        return false;

    uint32_t file = files_known(descriptor);
    uint64_t return_address = io->leaf.site;

    if (taut_unlikely(!file) && is_borrowing_memory())
        return false;

    struct taut_thread *thread = taut_thread_claim() ?: taut_thread_reclaim(io->return_slot);

    if (!thread)
        return false;
    taut_thread_mark(thread, io->return_slot);
    if (taut_unlikely(!function->region))
        function->region = taut_name("io", function->name);
    if (taut_unlikely(!file) && descriptor != IO_BY_PATH)
        file = files_look_up(descriptor);
    io->leaf = (struct taut_leaf){.region = function->region,
                                  .site = taut_caller(return_address, io->stack),
                                  .size = size,
                                  .file = file};

    struct taut_point *point = known_point(thread, &io->leaf);

    if (taut_unlikely(!point)) {
        taut_runtimes_skip();
        io->leaf.site = taut_caller(return_address, io->stack);
        point = new_point(thread, &io->leaf);
    }
    io->call = (struct taut_call){.thread = thread, .point = point};
    taut_call_enter(&io->call);
    return true;
}

/* False if the call was given up meanwhile. */
TAUT_INLINE bool stop(struct io_call *io)
{
    taut_call_stop(&io->call);
    return taut_likely(io->call.thread->return_slot == io->return_slot);
}

/* The file and the size may differ from those that the call began with. */
TAUT_INLINE void finish(struct io_call *io, uint32_t file, uint64_t written, uint64_t read)
{
    struct taut_call *call = &io->call;
    struct taut_thread *thread = call->thread;

    io->leaf.size = written + read;
    if (file != io->leaf.file || shape_of(&io->leaf) != call->point->key.shape) {
        io->leaf.file = file;
        taut_call_move(call, known_point(thread, &io->leaf) ?: new_point(thread, &io->leaf));
    }
    call->bytes = written;
    call->detail = (int64_t)read;
    taut_call_close(call, written, read);
    taut_thread_release(thread);
}

void io_unread(int descriptor)
{
    uint32_t file = files_known(descriptor);

    own.unread_bytes = file == own.unread_file ? own.unread_bytes + 1 : 1;
    own.unread_file = file;
}

void io_end(struct io_call *io, int64_t written, int64_t read)
{
    if (!stop(io))
        return;
    if (taut_unlikely(own.unread_bytes) && own.unread_file == io->leaf.file)
        for (; own.unread_bytes && read > 0; read--)
            own.unread_bytes--;
    finish(io, io->leaf.file, written > 0 ? (uint64_t)written : 0, read > 0 ? (uint64_t)read : 0);
}

/* The call and its time are the target's; the source has only the bytes. */
void io_end_copying(struct io_call *io, int source, int64_t bytes)
{
    struct taut_leaf leaf = io->leaf;

    io_end(io, bytes, 0);

    struct taut_thread *thread = bytes > 0 ? taut_thread_hold() : NULL;

    if (!thread)
        return;
    leaf.file = files_known(source) ?: files_look_up(source);
    if (thread->live->entry_count >= MAX_ENTRIES_WITH_FILES)
        leaf.file = files_beyond_limit();

    uint64_t shape =
        taut_shape(leaf.region, TAUT_KIND_FILE | TAUT_KIND_PART, TAUT_NO_PEER, (uint64_t)bytes);

    taut_count(thread, taut_point_get(thread, leaf.site, leaf.file, shape), 0, 0, (uint64_t)bytes);
    taut_thread_release(thread);
}

void io_end_opening(struct io_call *io, int descriptor)
{
    if (stop(io))
        finish(io, files_look_up(descriptor), 0, 0);
}

void io_end_at(struct io_call *io, bool has_succeeded, int directory, const char *path)
{
    if (stop(io))
        finish(io, has_succeeded ? files_at(directory, path) : files_of_failure(), 0, 0);
}
