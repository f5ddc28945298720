/* libotf2's archive, with little memory, one writer at a time, and errors that are not printed. */
#ifndef TAUT_EXPORT_OTF2_ARCHIVE_H
#define TAUT_EXPORT_OTF2_ARCHIVE_H

#include <otf2/otf2.h>

#include "tools/error.h"

struct archive {
    OTF2_Archive *handle;
    char *anchor, *stem; /* paths: with ".otf2", and without */
    gsize chunk_size;
    void *spare_chunk;
    OTF2_ErrorCallback former_callback;

    /*
     * The library's first error. No writer may be used or closed after it, since libotf2 3.0 then
     * frees a buffer twice.
     */
    OTF2_ErrorCode cause;
};

/* `largest_definition` is in bytes. Close the archive even if this sets its `cause`. */
void archive_open(struct archive *archive, const char *anchor, gsize largest_definition);
bool archive_close(struct archive *archive, GError **error);

#endif
