#include "tests/unit/comparing.h"

#include "tests/unit/mock_collectives.h"

static void run_job(int rank, void *data)
{
    const struct job *job = data;
    gint64 solved = job->serial + job->each;

    mock_world(rank, job->ranks);
    if (rank == 0) {
        mock_scope_enter(0, "user", "input");
        mock_scope_leave(job->serial);
    }
    mock_collective(rank ? 0 : job->serial, job->serial, "MPI_Bcast", 0, NULL);
    mock_scope_enter(job->serial, "user", "solve");
    mock_scope_enter(job->serial, "user", "kernel");
    mock_scope_leave(solved);
    mock_scope_leave(solved);
    if (job->extra_name) {
        mock_scope_enter(solved, "user", job->extra_name);
        mock_scope_leave(solved + job->extra);
    }
    if (!job->is_unfinished)
        mock_finalize(solved + job->extra);
}

struct digest *digest_of_path(const char *path)
{
    g_autoptr(GError) error = NULL;
    struct digest *digest = digest_open(path, &error);

    assert_no_error(error);
    return digest;
}

struct digest *digest_of_job(struct job job)
{
    assert_int_equal(record(&(struct recording){job.ranks, run_job, &job, .elapsed = 900 * SECOND}),
                     0);
    return digest_of_path(RESULTS);
}

struct entry *put_entry(struct digest *digest, enum entry_kind kind, const char *name, gint64 time,
                        guint64 calls)
{
    struct entry *entry = digest_entry(digest, kind, name);

    entry->inclusive = entry->exclusive = time;
    entry->calls = calls;
    entry_estimate_noise(entry);
    return entry;
}

struct digest *made_up(gint64 started, gint64 elapsed, gint64 solve)
{
    struct digest *digest = digest_new("made-up");

    digest->program = g_strdup("app");
    digest->command = g_strdup("./app");
    digest->ranks = digest->cores = 4;
    digest->started_unix = FAKE_EPOCH + started;
    digest->elapsed = elapsed;
    put_entry(digest, ENTRY_REGION, "solve", solve, 4);
    return digest;
}

GArray *limits_of(const char *texts)
{
    g_auto(GStrv) words = g_strsplit(texts, "|", -1);
    g_autoptr(GError) error = NULL;
    GArray *limits = gate_parse((const char *const *)words, &error);

    assert_no_error(error);
    return limits;
}
