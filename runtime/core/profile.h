/* A thread's profile: the entries in its live file, and a private index to them. */
#ifndef TAUT_CORE_PROFILE_H
#define TAUT_CORE_PROFILE_H

#include "runtime/core/thread.h"

int taut_profile_create(struct taut_thread *thread);
/* Once the live file is mapped: makes entry 0, that of flushes outside any scope. */
void taut_profile_begin(struct taut_thread *thread);
/* Empties the index for another thread, unless the profile has grown. */
bool taut_profile_reset(struct taut_thread *thread);
void taut_profile_release(struct taut_thread *thread);

/*
 * The index of the entry that has the identity of `wanted`, added if need be; this may move the
 * live file. Once the profile can grow no more, it is the entry for the region as a whole, so
 * that every call is still counted.
 */
uint32_t taut_profile_entry(struct taut_thread *thread, struct taut_entry wanted);

/* The same, but 0 in a full profile. A value's entry is followed by that for its extremes. */
uint32_t taut_profile_exact_entry(struct taut_thread *thread, struct taut_entry wanted);

/* An entry of `region` for all calls of that sort. It times no scope, as many may be open. */
struct taut_entry taut_profile_blur(struct taut_entry entry, uint16_t region);

#endif
