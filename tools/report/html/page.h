/* report.html: the summary as one page that needs no network. */
#ifndef TAUT_REPORT_HTML_PAGE_H
#define TAUT_REPORT_HTML_PAGE_H

#include "tools/report/summary.h"

#define PAGE_NAME "report.html"

/* The summary must have been illustrated. */
bool page_write(const struct summary *summary, const char *dir, const char *name, GError **error);

#endif
