#include "tools/finish/queue.h"

#include <unistd.h>

#include "tools/experiment/files.h"
#include "tools/output.h"

#define QUEUE_FILE "queue"

enum { QUEUE_SIZE_MAX = 4096 };

void queue_keep(const char *dir)
{
    g_autofree char *record = g_build_filename(dir, "record", NULL);
    g_autofree char *path = g_build_filename(record, QUEUE_FILE, NULL);
    const char *partition = g_getenv("SLURM_JOB_PARTITION") ?: "";
    g_autofree char *text = g_strjoin("\n", partition, g_getenv("SLURM_JOB_ACCOUNT") ?: "",
                                      g_getenv("SLURM_JOB_QOS") ?: "", "", NULL);

    if (*partition && access(path, F_OK) != 0)
        output_text(record, QUEUE_FILE, text, NULL);
}

static GStrv split(const char *text)
{
    g_autofree char *padded = g_strconcat(text, "\n\n\n", NULL);

    return g_strsplit(padded, "\n", QUEUE_FIELDS + 1);
}

GStrv queue_unknown(void)
{
    return split("");
}

GStrv queue_recall(const char *dir)
{
    g_autofree char *path = g_build_filename(dir, "record", QUEUE_FILE, NULL);
    size_t length;
    g_autofree char *text = files_read(path, QUEUE_SIZE_MAX, &length, NULL);

    return split(text ? text : "");
}
