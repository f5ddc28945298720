/* A set of numbers that lie close together, in little more than a bit for each. */
#ifndef TAUT_EXPORT_OTF2_NUMBER_SET_H
#define TAUT_EXPORT_OTF2_NUMBER_SET_H

#include "tools/error.h"

struct number_set *number_set_new(void);
void number_set_free(struct number_set *set);

void number_set_add(struct number_set *set, guint64 number);
bool number_set_has(struct number_set *set, guint64 number);
bool number_set_is_empty(const struct number_set *set);

/* For another process of the same build. */
GByteArray *number_set_to_bytes(const struct number_set *set);
void number_set_add_bytes(struct number_set *set, const guint8 *bytes, gsize size);

#endif
