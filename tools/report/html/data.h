/* What the page is given: JSON, and lists of numbers beside it. types.d.ts describes both. */
#ifndef TAUT_REPORT_HTML_DATA_H
#define TAUT_REPORT_HTML_DATA_H

#include "tools/report/json.h"

struct page_data {
    const struct summary *summary;
    guint room; /* the most rows in a table, and bytes in a name */
    json_t *root;
    GByteArray *numbers; /* each in seven bits a byte, lowest first */

    /* Only the regions and sites that are used are listed. Each has its place there, plus one. */
    json_t *regions, *sites;
    guint32 *region_places;
    GHashTable *site_places;
};

void data_make(struct page_data *data, const struct summary *summary, guint room);
void data_clear(struct page_data *data);

/* Adds a number to the list that is being made. A negative one becomes 0. */
void data_put(struct page_data *data, gint64 number);

/* Refers to the numbers that were put since `numbers` had the length `start`. */
json_t *data_list_since(const struct page_data *data, guint start);

/* Cut to the room. */
json_t *data_name(const struct page_data *data, const char *name);

/* Places in the page's lists. */
guint data_region(struct page_data *data, guint32 index);
guint data_site(struct page_data *data, guint32 site);

void data_add_profile(struct page_data *data);
void data_add_trace(struct page_data *data);

#endif
