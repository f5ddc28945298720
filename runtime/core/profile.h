/* A thread's profile: the entries in its live file, and a private index to them. */
#ifndef TAUT_CORE_PROFILE_H
#define TAUT_CORE_PROFILE_H

#include "runtime/core/thread.h"

int taut_profile_create(struct taut_thread *thread);
void taut_profile_release(struct taut_thread *thread);

/*
 * The index of the entry that has the identity of `wanted`, added if need be; this may move the
 * live file. Once the profile can grow no more, it is the entry for the region as a whole, so
 * that every call is still counted.
 */
uint32_t taut_profile_entry(struct taut_thread *thread, struct taut_entry wanted);

#endif
