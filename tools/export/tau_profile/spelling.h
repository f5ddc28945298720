/* Numbers and XML as both of TAU's profile formats spell them. */
#ifndef TAUT_EXPORT_TAU_PROFILE_SPELLING_H
#define TAUT_EXPORT_TAU_PROFILE_SPELLING_H

#include "tools/output.h"
#include "tools/read/tau/profile_sheet.h"

void tau_put_text(struct output *output, const char *text);

/* A blank, and then the number. */
void tau_put_number(struct output *output, double number);

/* An event's five numbers, and the end of the line. */
void tau_put_readings(struct output *output, const struct tau_event *event);

/* On one line. Bytes that XML cannot hold are replaced. */
void tau_put_element(struct output *output, const char *element, const char *text);

/* The <metadata> element, on one line. `metric` may be NULL. */
void tau_put_metadata(struct output *output, const struct tau_sheet *sheet, const char *metric);

#endif
