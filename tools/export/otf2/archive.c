#include "tools/export/otf2/archive.h"

#include <string.h>
#include <unistd.h>

#include "tools/tree.h"

#define ENDING ".otf2"

/* A reader holds a chunk for every location, so they are as small as can be. */
#define EVENT_CHUNK OTF2_CHUNK_SIZE_MIN

/* Some failures, such as that of a file's last write, are reported only in this way. */
static OTF2_ErrorCode on_error(void *data, G_GNUC_UNUSED const char *file,
                               G_GNUC_UNUSED uint64_t line, G_GNUC_UNUSED const char *function,
                               OTF2_ErrorCode code, G_GNUC_UNUSED const char *format,
                               G_GNUC_UNUSED va_list arguments)
{
    struct archive *archive = data;

    if (code > OTF2_SUCCESS && !archive->cause)
        archive->cause = code;
    return code;
}

static OTF2_FlushType always_flush(G_GNUC_UNUSED void *data, G_GNUC_UNUSED OTF2_FileType type,
                                   G_GNUC_UNUSED OTF2_LocationRef location,
                                   G_GNUC_UNUSED void *writer, G_GNUC_UNUSED bool is_last)
{
    return OTF2_FLUSH;
}

/* A writer that is refused a second chunk writes out its first. */
static void *lend_chunk(void *data, G_GNUC_UNUSED OTF2_FileType type,
                        G_GNUC_UNUSED OTF2_LocationRef location, void **lent,
                        G_GNUC_UNUSED uint64_t size)
{
    struct archive *archive = data;

    if (*lent)
        return NULL;
    *lent = g_steal_pointer(&archive->spare_chunk) ?: g_malloc(archive->chunk_size);
    return *lent;
}

static void take_chunk_back(void *data, G_GNUC_UNUSED OTF2_FileType type,
                            G_GNUC_UNUSED OTF2_LocationRef location, void **lent,
                            G_GNUC_UNUSED bool is_last)
{
    struct archive *archive = data;

    g_free(archive->spare_chunk);
    archive->spare_chunk = g_steal_pointer(lent);
}

void archive_open(struct archive *archive, const char *anchor, gsize largest_definition)
{
    static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
    static const OTF2_MemoryCallbacks memory = {lend_chunk, take_chunk_back};
    gsize stem_length = strlen(anchor) - (g_str_has_suffix(anchor, ENDING) ? strlen(ENDING) : 0);
    char *stem = g_strndup(anchor, stem_length);
    g_autofree char *dir = g_path_get_dirname(stem), *name = g_path_get_basename(stem);

    *archive = (struct archive){
        .anchor = g_strconcat(stem, ENDING, NULL),
        .stem = stem,
        .chunk_size = EVENT_CHUNK,
        .former_callback = OTF2_Error_RegisterCallback(on_error, archive),
    };
    while (archive->chunk_size < MIN(largest_definition + 1024, OTF2_CHUNK_SIZE_MAX))
        archive->chunk_size *= 2;
    archive->handle =
        OTF2_Archive_Open(dir, name, OTF2_FILEMODE_WRITE, EVENT_CHUNK, archive->chunk_size,
                          OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (!archive->handle) {
        archive->cause = archive->cause ?: OTF2_ERROR_INVALID;
        return;
    }
    OTF2_Archive_SetFlushCallbacks(archive->handle, &flushing, NULL);
    OTF2_Archive_SetMemoryCallbacks(archive->handle, &memory, archive);
    OTF2_Archive_SetCreator(archive->handle, "Taut " PACKAGE_VERSION);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive->handle);
}

/* The writer that failed keeps its file open, so removing that would not free its space. */
static void empty_files(const struct archive *archive)
{
    g_autoptr(GPtrArray) paths = tree_list(archive->stem);

    g_ptr_array_add(paths, g_strconcat(archive->stem, ".def", NULL));
    for (guint i = 0; i < paths->len; i++)
        if (truncate(paths->pdata[i], 0) == 0)
            unlink(paths->pdata[i]);
}

bool archive_close(struct archive *archive, GError **error)
{
    if (!archive->cause)
        OTF2_Archive_Close(archive->handle);
    if (archive->cause) {
        empty_files(archive);
        fail(error, "cannot write %s: %s", archive->anchor,
             OTF2_Error_GetDescription(archive->cause));
    }
    OTF2_Error_RegisterCallback(archive->former_callback, NULL);
    g_free(archive->spare_chunk);
    g_free(archive->anchor);
    g_free(archive->stem);
    return !archive->cause;
}
