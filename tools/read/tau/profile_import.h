/* TAU's profiles in the model; see importer_tau_profile. */
#ifndef TAUT_READ_TAU_PROFILE_IMPORT_H
#define TAUT_READ_TAU_PROFILE_IMPORT_H

#include "tools/read/tau/profile_set.h"

/* The profiles that the run was read from, or NULL. */
struct tau_set *tau_imported_set(const struct run *run);

static inline struct tau_id tau_id_of(const struct thread *thread)
{
    return (struct tau_id){thread->process->rank, thread->process->number, thread->number};
}

#endif
