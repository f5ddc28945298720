/* Sampling listens to the core; this is all that another probe needs of it. */
#ifndef TAUT_SAMPLING_SAMPLER_H
#define TAUT_SAMPLING_SAMPLER_H

/* Records every thread's waiting samples, while their addresses still mean what they did. */
void taut_sampling_drain(void);

#endif
