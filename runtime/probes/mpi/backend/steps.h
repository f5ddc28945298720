/* Every step that functions.txt names. Those of the rarer calls are declared here. */
#ifndef TAUT_MPI_STEPS_H
#define TAUT_MPI_STEPS_H

#include "runtime/probes/mpi/backend/collectives.h"
#include "runtime/probes/mpi/backend/completions.h"

void leave_init(const struct mpi_call *call);
void enter_finalize(struct mpi_call *call);

void leave_session_init(const struct mpi_call *call);

/* MPI_Pcontrol is itself counted, so it resumes before its call and pauses after. */
void control_resume(int level);
void leave_control(const struct mpi_call *call, int level);

void leave_joining(const struct mpi_call *call);
void leave_partitioned(const struct mpi_call *call);
void leave_naming(const struct mpi_call *call, MPI_Comm comm);
void leave_derive(const struct mpi_call *call, MPI_Comm parent, const MPI_Comm *made);
void leave_start_derive(const struct mpi_call *call, MPI_Comm parent, const MPI_Comm *made);
void leave_adopt(const struct mpi_call *call, uint64_t tag, const MPI_Comm *made);

static inline uint64_t label_hash(const char *label)
{
    return label ? taut_hash(label, strlen(label), 0) : 0;
}

void leave_fetch(const struct mpi_call *call, int peer, MPI_Op op, int64_t count, MPI_Datatype type,
                 int64_t result_count, MPI_Datatype result_type);

TAUT_INLINE void leave_transfer(const struct mpi_call *call, uint64_t sent, uint64_t received)
{
    close_plain(*call, sent, received);
}

TAUT_INLINE void leave_remote(const struct mpi_call *call, int peer, uint64_t sent,
                              uint64_t received)
{
    close_plain(*call, peer == MPI_PROC_NULL ? 0 : sent, peer == MPI_PROC_NULL ? 0 : received);
}

TAUT_INLINE void enter_read(struct mpi_call *call, MPI_Status **status)
{
    *call->own_status = (MPI_Status){0};
    call_keep_status(call, status);
    enter_plain(call);
}

TAUT_INLINE void leave_read(const struct mpi_call *call, const MPI_Status *status)
{
    close_plain(*call, 0, call_failed(call) ? 0 : status_bytes(status));
}

#endif
