/*
 * A program may test a weak reference to learn whether its library has a function, as mpi4py does
 * for newer MPI calls. A probe's exports would make every such test succeed.
 */
#ifndef TAUT_PROBES_WEAK_REFERENCES_H
#define TAUT_PROBES_WEAK_REFERENCES_H

#include <stdbool.h>

/* Resets to NULL the loaded objects' weak references to our exports of which `is_absent` holds. */
void taut_weak_references_clear(bool (*is_absent)(const char *name));

#endif
