/* The clock responder: a thread in srun that gives every node of the step one time base. */
#ifndef TAUT_SPANK_RESPONDER_H
#define TAUT_SPANK_RESPONDER_H

#include <stdbool.h>

#define RESPONDER_ADDRESS_SIZE 32

/* Writes the value of STEP_ENV_CLOCK, or sets errno. The thread ends with the process. */
bool responder_start(char address[RESPONDER_ADDRESS_SIZE]);

#endif
