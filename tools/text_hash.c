#include "tools/text_hash.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

guint text_hash(gconstpointer text)
{
    return (guint)XXH3_64bits(text, strlen(text));
}
