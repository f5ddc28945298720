/* A thread's PAPI events, kept from harming a program that closes descriptors or runs out of them.
 */
#ifndef TAUT_COUNTERS_PAPI_THREAD_H
#define TAUT_COUNTERS_PAPI_THREAD_H

#include <sys/stat.h>

#include "runtime/probes/papi/module/papi_calls.h"

/* Zeroed at first. Only its own thread may use it. */
struct papi_thread {
    bool is_open;
    int canary; /* a descriptor beside PAPI's: while it is ours, they are taken to be PAPI's */
    ino_t canary_inode;
    dev_t canary_device;
    struct papi_events events;
};

/* Those that return text return NULL, or else the reason why they failed. */
const char *papi_load(unsigned domains);
const char *papi_thread_add(struct papi_thread *papi, const struct counter_event *event,
                            unsigned counter);
const char *papi_thread_start(struct papi_thread *papi);

/* For `needs_check`, see vigil.h. */
void papi_thread_read(struct papi_thread *papi, bool needs_check, uint64_t *totals);
void papi_thread_close(struct papi_thread *papi);

#endif
