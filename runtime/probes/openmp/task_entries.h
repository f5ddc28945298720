/*
 * libgomp reads and writes the data of a task, so nothing can be added to them. Instead each task
 * function gets an entry of its own, which announces the task and calls it.
 */
#ifndef TAUT_PROBES_OPENMP_TASK_ENTRIES_H
#define TAUT_PROBES_OPENMP_TASK_ENTRIES_H

typedef void (*taut_outlined)(void *data);

/* The function itself, if no entry is left. */
taut_outlined taut_task_entry(taut_outlined function);

#endif
