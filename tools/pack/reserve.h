/*
 * record/reserve holds some space while a step runs. If the trace fills the file system, giving it
 * up makes room for the final profiles and the summary. Nothing fails for want of it.
 */
#ifndef TAUT_PACK_RESERVE_H
#define TAUT_PACK_RESERVE_H

#include <stdbool.h>

void reserve_make(const char *dir);

/* Frees all but the summary's share, and tells the other nodes to use it for profiles alone. */
void reserve_spend(const char *dir);
bool reserve_is_spent(const char *dir);

void reserve_remove(const char *dir);

#endif
