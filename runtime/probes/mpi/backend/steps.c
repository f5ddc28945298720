#include "runtime/probes/mpi/backend/steps.h"

void leave_init(const struct mpi_call *call)
{
    struct taut_process_block *process = &taut_process.block;
    struct mpi_call init = *call;

    if (!call_failed(call)) {
        library_start();
        communicators_start();
        REAL(Comm_rank)(library.handles.world, &process->rank);
        REAL(Comm_size)(library.handles.world, &process->ranks);
        /* Our own start-up is part of MPI_Init, not of the program's work. */
        taut_call_stop(&init.event);
        taut_work_begins(&init.event, init.event.end);
    }
    leave_plain(&init);
}

void enter_finalize(struct mpi_call *call)
{
    enter_plain(call);
    if (!library.running)
        return;
    library.running = false;
    communicators_stop();
    taut_process.block.finalize_start = call->event.start;
    taut_process_save();
}

void leave_session_init(const struct mpi_call *call)
{
    if (!library.running) {
        library.concurrent = true;
        taut_process_note("without MPI_Init, the calls of an MPI session are counted and timed, "
                          "but have no bytes or peers");
    }
    leave_plain(call);
}

/* By the standard, 0 disables, 1 enables and 2 asks for a flush; other levels are each tool's. */
void control_resume(int level)
{
    if (level == 1)
        taut_process.era &= ~TAUT_ERA_PAUSED;
}

void leave_control(const struct mpi_call *call, int level)
{
    leave_plain(call);
    if (level != 0)
        return;
    taut_process.era |= TAUT_ERA_PAUSED;
    taut_process_note("the program paused the measurement: those calls are counted together as "
                      "\"(paused)\", and the efficiencies include the pause");
}

void leave_joining(const struct mpi_call *call)
{
    taut_process_note("the program spawned or joined another MPI_COMM_WORLD: ranks of the same "
                      "number are summed, and messages between worlds have no peers");
    leave_plain(call);
}

void leave_partitioned(const struct mpi_call *call)
{
    taut_process_note("partitioned messages are timed, but have no bytes or peers");
    leave_plain(call);
}

void leave_naming(const struct mpi_call *call, MPI_Comm comm)
{
    if (!call_failed(call))
        communicator_define(communicator_of(comm), comm);
    leave_plain(call);
}

void leave_derive(const struct mpi_call *call, MPI_Comm parent, const MPI_Comm *made)
{
    if (!call_failed(call))
        communicator_derive(parent, *made, *made, call->region);
    leave_collective(call, NULL);
}

void leave_start_derive(const struct mpi_call *call, MPI_Comm parent, const MPI_Comm *made)
{
    if (!call_failed(call))
        communicator_derive(parent, *made, parent, call->region);
    leave_collective(call, NULL);
}

void leave_adopt(const struct mpi_call *call, uint64_t tag, const MPI_Comm *made)
{
    if (!call_failed(call) && !communicator_adopt(*made, call->region, tag, call->event.start))
        taut_lose_order(call->event.thread,
                        "threads made communicators of the same ranks and tag at once");
    leave_plain(call);
}

/* With MPI_NO_OP, the origin's buffer is ignored. */
void leave_fetch(const struct mpi_call *call, int peer, MPI_Op op, int64_t count, MPI_Datatype type,
                 int64_t result_count, MPI_Datatype result_type)
{
    leave_remote(call, peer, op == library.handles.no_op ? 0 : bytes_of(count, type),
                 bytes_of(result_count, result_type));
}
