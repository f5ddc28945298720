/* The counter ENERGY: what the node uses while the step has a measured process on it. */
#ifndef TAUT_COUNTERS_ENERGY_H
#define TAUT_COUNTERS_ENERGY_H

/* As the process begins. Returns NULL, or else the reason why it cannot be measured. */
const char *energy_begin(void);

#endif
