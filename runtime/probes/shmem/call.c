#include "runtime/probes/shmem/call.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/core/names.h"
#include "runtime/probes/symbols.h"
#include "runtime/probes/weak_references.h"

/* Above every frame, so that a call that is marked with it never seems to have been left. */
extern void *__libc_stack_end; /* NOLINT(bugprone-reserved-identifier,cert-*) */

static struct {
    pid_t pid; /* that began OpenSHMEM */
    bool is_needless;
    struct taut_shmem_call call;
} ending;

static long refuse(void)
{
    taut_process_note("the program called an OpenSHMEM function that no library of its own "
                      "provides");
    return 0;
}

static bool begin_collective(struct taut_shmem_call *call, const uint64_t *return_slot,
                             struct taut_leaf leaf)
{
    const struct taut_shmem_transfer *transfer = &call->transfer;
    struct taut_thread *thread = taut_thread_claim() ?: taut_thread_reclaim(return_slot);

    if (!thread)
        return false;
    taut_thread_mark(thread, return_slot);
    call->call = (struct taut_call){.thread = thread};
    call->set = taut_active_set(transfer->members);
    if (call->set) {
        uint64_t size = transfer->sent > transfer->received ? transfer->sent : transfer->received;
        struct taut_key key = {leaf.site, call->set->id,
                               taut_shape(leaf.region, TAUT_KIND_COLLECTIVE, leaf.peer, size)};

        call->call.point = taut_point_place(thread, key);
        if (!call->call.point->key.shape)
            call->call.point = taut_point_add(thread, key.site, key.communicator, key.shape,
                                              leaf.peer, &call->set->collectives);
    } else {
        leaf.has_peer = false;
        call->call.point = taut_leaf_point(thread, leaf);
    }
    taut_call_enter(&call->call);
    return true;
}

/* The efficiencies are those of the time from here to end_work, as from MPI_Init to MPI_Finalize.
 */
static void begin_work(const struct taut_call *init)
{
    int (*my_pe)(void) = taut_symbol_elsewhere("shmem_my_pe");
    int (*n_pes)(void) = taut_symbol_elsewhere("shmem_n_pes");
    struct taut_process_block *process = &taut_process.block;

    dlerror();
    if (!my_pe || !n_pes || my_pe() < 0 || my_pe() >= n_pes())
        return;
    taut_active_sets_begin(my_pe(), n_pes());
    if (process->flags & TAUT_PROCESS_MPI)
        return;
    process->rank = my_pe();
    process->ranks = n_pes();
    taut_work_begins(init, taut_clock_ticks());
}

/* Open MPI's shmem_finalize ends MPI too. A later MPI_Finalize moves the end. */
static void end_work(const struct taut_call *finalize)
{
    TAUT_AS_GUEST;

    if (!(taut_process.block.flags & TAUT_PROCESS_MPI) || taut_process.block.finalize_start)
        return;
    taut_process.block.finalize_start = finalize->start;
    taut_process_save();
}

/* With the probe off, the thread is still claimed, which keeps out the library's own MPI calls. */
static void begin(struct taut_shmem_call *call, const uint64_t *return_slot, uint64_t site)
{
    const struct taut_shmem_transfer *transfer = &call->transfer;
    struct taut_leaf leaf = {.region = call->function->region,
                             .site = site,
                             .size = transfer->sent ?: transfer->received,
                             .has_peer = transfer->peer >= 0,
                             .peer = transfer->peer};

    call->return_slot = NULL;
    call->set = NULL;
    if (leaf.region) {
        if (transfer->members.pes ? begin_collective(call, return_slot, leaf)
                                  : taut_leaf_enter(&call->call, return_slot, leaf))
            call->return_slot = return_slot;
        if (taut_unlikely(call->function->is_end) && call->return_slot)
            end_work(&call->call);
    } else if (call->function->is_shmem && (call->call.thread = taut_thread_claim())) {
        taut_thread_mark(call->call.thread, return_slot);
        call->return_slot = return_slot;
    }
}

static void describe(struct taut_shmem_function *function, const char *name)
{
    function->is_shmem = true;
    function->is_init = strstr(name, "shmem_init") || strcmp(name, "start_pes") == 0;
    function->is_end =
        strcmp(name, "shmem_finalize") == 0 || strcmp(name, "shmem_global_exit") == 0;
    if (taut_setting_number(taut_process.settings.flat, "shmem"))
        function->region = taut_name("shmem", name);
}

/* A library that was not finalised does it in an exit handler, which these two enclose. */
static void begin_ending(void)
{
    static struct taut_shmem_function function;

    if (ending.is_needless || ending.pid != getpid() || taut_thread.mode == TAUT_THREAD_BUSY)
        return;
    describe(&function, "shmem_finalize");
    ending.call = (struct taut_shmem_call){.function = &function, .transfer.peer = TAUT_NO_PEER};
    begin(&ending.call, __libc_stack_end, 0);
}

static void end_ending(void)
{
    taut_shmem_leave(&ending.call);
}

/* Names such as shmem_init are also found in libraries that have nothing to do with OpenSHMEM. */
static void *bind(struct taut_shmem_function *function, const char *name)
{
    TAUT_AS_GUEST;
    void *real = taut_symbol_elsewhere(name);

    if (real && taut_symbol_elsewhere("shmem_n_pes") && taut_process_start())
        describe(function, name);
    ending.is_needless |= strcmp(name, "shmem_finalize") == 0;
    if (function->is_init && !ending.pid)
        atexit(end_ending);
    dlerror();
    function->real = real;
    return real ?: (void *)refuse;
}

void *taut_shmem_enter(struct taut_shmem_call *call, struct taut_shmem_function *function,
                       const char *name, const uint64_t *return_slot)
{
    void *real = function->real ?: bind(function, name);

    call->function = function;
    begin(call, return_slot, *return_slot);
    return real;
}

void taut_shmem_leave(struct taut_shmem_call *call)
{
    if (!call->return_slot)
        return;
    if (taut_unlikely(call->function->is_init) && !ending.pid) {
        TAUT_AS_GUEST;

        ending.pid = getpid();
        atexit(begin_ending);
        if (call->function->region)
            begin_work(&call->call);
    }
    if (call->function->region)
        taut_leaf_leave(&call->call, call->return_slot, call->transfer.sent,
                        call->transfer.received);
    else
        taut_thread_release(call->call.thread);
    if (call->set)
        call->set->collectives.value++;
}

static bool is_ours_alone(const char *name)
{
    return (strncmp(name, "shmem_", strlen("shmem_")) == 0 || strcmp(name, "start_pes") == 0) &&
           !taut_symbol_elsewhere(name);
}

/* A program tests such a reference before it makes any call that we would see. */
__attribute__((constructor)) static void hide_from_weak_references(void)
{
    TAUT_AS_GUEST;

    taut_weak_references_clear(is_ours_alone);
    dlerror();
}
