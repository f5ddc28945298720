/* The nodes' side of the clock probe; spank/responder.c is the other. */
#ifndef TAUT_STEP_PROBE_H
#define TAUT_STEP_PROBE_H

#include "runtime/record/format.h"

/*
 * Samples this node's clocks against the responder at the IPv4 address `host`, whose `address` is
 * the value of STEP_ENV_CLOCK. If they are empty or it does not answer, the sample has no
 * reference.
 */
struct taut_clock_sample probe_clock(const char *host, const char *address);

#endif
