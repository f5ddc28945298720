/* The names, numbers and colours that things have in every format. */
#ifndef TAUT_EXPORT_LABELS_H
#define TAUT_EXPORT_LABELS_H

#include "tools/read/call.h"

/* A call's name is its region's with one of these, by enum call_form. */
extern const char *const export_form_suffixes[CALL_FORM_COUNT];

/* A dense number for that name, from 0. A scope's is the one that it has when it opens. */
static inline guint export_label(const struct call *call)
{
    return call->region * CALL_FORM_COUNT + call->form;
}

static inline guint export_label_count(const struct run *run)
{
    return run->regions->len * CALL_FORM_COUNT;
}

static inline const struct region *export_label_region(const struct run *run, guint label)
{
    return run_region(run, label / CALL_FORM_COUNT);
}

/* Free these. A counter's has its unit. */
char *export_label_name(const struct run *run, guint label);
char *export_counter_name(const struct counter *counter);

/*
 * Java's widgets render a text that begins with "<html>" as a page, and fetch its images. This puts
 * a blank into that tag. It takes `text`; free the result.
 */
char *export_not_as_page(char *text);

/*
 * For formats that know only ranks and threads, each line's number in its rank: a rank's later
 * processes go on from its first. Free it.
 */
guint32 *export_number_lines(const struct run *run);

/* As 0xRRGGBB. Colour-blind people can tell the groups apart. */
guint32 export_colour(const struct region *region);

/* How much of `length` bytes of UTF-8 fits into `room`, in whole characters. */
static inline gsize fitting_length(const char *text, gsize length, gsize room)
{
    return length <= room ? length : (gsize)(g_utf8_prev_char(text + room + 1) - text);
}

#endif
