/* Reads a tauprofile.xml: once to find where each thread's parts are, and then thread by thread. */
#ifndef TAUT_READ_TAU_PROFILE_XML_H
#define TAUT_READ_TAU_PROFILE_XML_H

#include "tools/read/tau/profile_set.h"

/* Adds the file's metrics, members and notes to an empty set, and sets its `xml`. */
bool tau_xml_open(struct tau_set *set, const char *path, GError **error);
void tau_xml_free(struct tau_xml *xml);

/* Adds to an empty sheet. */
bool tau_xml_read(const struct tau_xml *xml, const struct tau_member *member,
                  struct tau_sheet *sheet, GError **error);

#endif
