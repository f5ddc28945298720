/* Why nodes lost data: the files of runtime/record/trouble.h. */
#ifndef TAUT_READ_TROUBLES_H
#define TAUT_READ_TROUBLES_H

#include <glib.h>

/* Adds a sentence for each cause, naming the nodes that met it. */
void troubles_describe(const char *dir, GPtrArray *sentences);

#endif
