/* Calls that arrive while the thread is in another: MPI's own, a callback's, or after an escape. */
#include <dlfcn.h>

#include "runtime/core/guest.h"
#include "runtime/probes/mpi/backend/call.h"

/* The library itself, or one of Open MPI's components, such as its MPI-IO or its OpenSHMEM. */
static bool is_in_mpi(uint64_t address)
{
    static __thread struct taut_address_range component;
    const struct taut_address_range *own = &taut_mpi_backend.addresses;
    Dl_info info;

    if (taut_range_holds(*own, address) || taut_range_holds(component, address))
        return true;
    if (!dladdr((void *)address, &info) ||
        !(strstr(info.dli_fname, "/mca_") || strstr(info.dli_fname, "/libmca_") ||
          strstr(info.dli_fname, "/liboshmem")))
        return false;
    component = taut_modules_range_of((void *)address);
    return true;
}

struct taut_thread *call_claim_nested(const uint64_t *return_slot)
{
    static _Atomic bool has_noted;
    struct taut_thread *thread = taut_thread_reclaim(return_slot);

    if (thread || taut_thread.mode != TAUT_THREAD_BUSY)
        return thread;

    TAUT_AS_GUEST;

    if (!has_noted && !is_in_mpi(*return_slot)) {
        has_noted = true;
        taut_process_note("MPI calls made by callbacks are not counted: their time is that of the "
                          "call that ran the callback");
    }
    return NULL;
}

/* MPI's own messages are part of the call that is measured, or on communicators of its own. */
void unseen_message(const uint64_t *return_slot, MPI_Comm comm)
{
    struct taut_thread *thread = &taut_thread;

    if (taut_process.order_is_lost || is_in_mpi(*return_slot) || !communicator_is_known(comm))
        return;
    taut_lose_order(thread, "a message was sent or received where it could not be recorded");
    /* With no trace of its own to say when, the thread puts all the process's messages in doubt. */
    if (thread->mode != TAUT_THREAD_BUSY) {
        taut_process.block.flags |= TAUT_PROCESS_UNORDERED;
        taut_process_save();
    }
}
