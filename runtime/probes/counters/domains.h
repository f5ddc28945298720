/* The processor's modes in which counters count. */
#ifndef TAUT_COUNTERS_DOMAINS_H
#define TAUT_COUNTERS_DOMAINS_H

enum counter_domain { DOMAIN_USER = 1, DOMAIN_KERNEL = 2, DOMAIN_SUPERVISOR = 4 };

#endif
