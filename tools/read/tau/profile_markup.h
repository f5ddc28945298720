/* What the readers of TAU's XML share, for tauprofile.xml and for the metadata in text files. */
#ifndef TAUT_READ_TAU_PROFILE_MARKUP_H
#define TAUT_READ_TAU_PROFILE_MARKUP_H

#include "tools/read/tau/profile_sheet.h"

/* The first member of a parser's state. */
struct tau_markup {
    GMarkupParseContext *context;
    GString *text;           /* since the latest start tag */
    GString *name, *data;    /* the latest <name>, and the <value> or <group> beside it */
    struct tau_sheet *sheet; /* takes the attributes, unless it is NULL */

    /* Either may be NULL. */
    void (*start)(struct tau_markup *markup, const char *element, const char **keys,
                  const char **values, GError **error);
    void (*end)(struct tau_markup *markup, const char *element, GError **error);
};

void tau_markup_begin(struct tau_markup *markup);
void tau_markup_clear(struct tau_markup *markup);

/* Bytes that are not UTF-8 are replaced, so a piece must not end inside a character. */
bool tau_markup_feed(struct tau_markup *markup, char *bytes, gsize length, GError **error);

#endif
