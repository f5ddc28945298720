#include "tools/analyse/coverage.h"

#include <signal.h>
#include <string.h>

#include "tools/analyse/rank_groups.h"
#include "tools/read/sites.h"
#include "tools/read/troubles.h"

enum { MAX_GROUPS = 12, EXIT_NOT_STARTED = 127 /* as the dynamic loader exits */ };

struct survey {
    const struct run *run;
    struct rank_groups *groups;
    bool expects_mpi;
    enum linkage linkage;
    const char *linked_program;
};

static char *sentence(const struct rank_group *group)
{
    g_autofree char *name = rank_group_name(group);

    return g_strconcat(name, ": ", group->saying, NULL);
}

static void describe_open_call(GString *text, const struct run *run, const struct open_call *call)
{
    g_autofree char *site = sites_describe(run->sites, call->site);

    g_string_append_printf(text, " in %s", run_region(run, call->region)->name);
    if (*site)
        g_string_append_printf(text, " at %s", site);
}

static bool has_crashed(const struct process *process)
{
    int code = process->ending_code;

    return process->ending == ENDING_SIGNAL &&
           (code == SIGSEGV || code == SIGBUS || code == SIGABRT || code == SIGFPE ||
            code == SIGILL);
}

static bool ended_well(const struct process *process)
{
    /* Another thread may call exit while the main one waits for it. */
    if (process->main_thread->has_open_call && process->main_thread->open_call.is_mpi)
        return false;
    if (process->is_incidental)
        return !has_crashed(process);
    if (process->ending == ENDING_SIGNAL)
        return false;
    return process->uses_mpi ? process->finalized : process->ending == ENDING_EXIT;
}

static void describe_ending(GString *text, const struct run *run, const struct process *process)
{
    if (process->ending == ENDING_EXIT)
        g_string_append_printf(text, "exited with status %d", process->ending_code);
    else if (process->ending == ENDING_SIGNAL)
        g_string_append_printf(text, "killed by signal %d (%s)", process->ending_code,
                               strsignal(process->ending_code));
    else
        g_string_append(text, "killed (only its launcher saw the signal)");
    if (process->main_thread->has_open_call)
        describe_open_call(text, run, &process->main_thread->open_call);
    else if (process->uses_mpi && !process->finalized)
        g_string_append(text, " outside MPI, before MPI_Finalize");
}

static void describe_static(GString *text, const struct survey *survey)
{
    g_autofree char *program = run_clean_text(survey->linked_program, G_MAXSIZE);

    g_string_printf(text,
                    survey->linkage == LINKAGE_STATIC
                        ? "not measured: %s is linked statically"
                        : "MPI calls not measured: %s has its MPI library linked statically",
                    program);
}

/* Returns whether the rank ran a program that went unmeasured, and then says why. */
static bool explain_unmeasured(GString *text, const struct survey *survey,
                               const struct process *process)
{
    bool hides_program =
        process->is_helper && process->lost_sight && process->ending == ENDING_EXIT;

    if (process->uses_mpi)
        return false;
    if (process->starts_container)
        g_string_printf(text,
                        "not measured: the root that %s entered lacks Taut's installation, its "
                        "directories or LD_PRELOAD",
                        process->program);
    else if (process->number > 0)
        return false;
    else if (survey->linkage == LINKAGE_STATIC_MPI ||
             (survey->linkage == LINKAGE_STATIC && process->is_helper))
        describe_static(text, survey);
    else if (hides_program && process->ending_code == EXIT_NOT_STARTED)
        g_string_printf(text,
                        "exited with status %d: %s ran a program that could not start, as when a "
                        "library is missing",
                        EXIT_NOT_STARTED, process->program);
    else if (process->is_helper && process->ending == ENDING_UNKNOWN)
        g_string_printf(text,
                        "not seen to end: %s was killed, or ran a program that could not start or "
                        "did not load Taut",
                        process->program);
    else if (hides_program)
        g_string_printf(text,
                        "not measured: %s ran a program that did not load Taut (LD_PRELOAD was "
                        "cleared, or it is static)",
                        process->program);
    else if (survey->expects_mpi && ended_well(process))
        g_string_assign(text, "no call of MPI_Init was seen");
    return text->len > 0;
}

/* A device reports its work only afterwards, so a process that does not exit takes some with it. */
static bool may_lack_device_work(const struct run *run, const struct process *process)
{
    if (process->ending == ENDING_EXIT || run->is_imported)
        return false;
    for (guint i = 0; i < process->lanes->len; i++)
        if (((const struct thread *)process->lanes->pdata[i])->lane == TAUT_LANE_DEVICE)
            return true;
    return false;
}

/* Returns whether its record is whole and it ran to its end. */
static bool assess_process(const struct survey *survey, const struct process *process)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_whole = process->ending != ENDING_UNKNOWN || process->node->is_saved ||
                    process->finalized || process->is_incidental;
    bool has_gaps = false, is_unmeasured = false;

    for (guint i = 0; i < process->threads->len; i++) {
        const struct thread *thread = process->threads->pdata[i];

        is_whole &= thread->is_whole;
        has_gaps |= thread->gap_count > 0;
    }
    if (!is_whole && survey->run->is_imported)
        g_string_append(text, "TAU's data stops short");
    else if (!is_whole)
        g_string_printf(text, "the record stops short, since %s did not save its end",
                        process->node->name);
    else if (explain_unmeasured(text, survey, process))
        is_unmeasured = true;
    else if (!ended_well(process) ||
             (process->ending == ENDING_EXIT && process->ending_code && !process->is_incidental))
        describe_ending(text, survey->run, process);
    else if (process->is_helper)
        g_string_printf(text, "only %s was seen, a shell or utility with nothing to measure",
                        process->program);
    if (text->len)
        rank_groups_add(survey->groups, process->rank, process->rank, text->str);
    if (may_lack_device_work(survey->run, process))
        rank_groups_add(
            survey->groups, process->rank, process->rank,
            "the GPU's last kernels and copies may be missing, so their counts are lower bounds");
    if (is_whole && has_gaps)
        rank_groups_add(survey->groups, process->rank, process->rank,
                        "the trace has gaps, marked \"(not traced)\"; the profile is whole");
    return is_whole && ended_well(process) && !is_unmeasured;
}

static bool assess_ranks(const struct survey *survey, guint ranks, bool has_troubles)
{
    const GPtrArray *processes = survey->run->processes;
    g_autoptr(GString) missing = g_string_new("no record");
    bool is_complete = true;
    guint next_rank = 0;

    if (survey->linkage == LINKAGE_STATIC)
        describe_static(missing, survey);
    else if (!has_troubles)
        g_string_append(missing,
                        " (a command that did not start, a lost node or file, a container "
                        "without Taut's installation, a cleared LD_PRELOAD, or a static program)");
    for (guint i = 0; i <= processes->len; i++) {
        const struct process *process = i < processes->len ? processes->pdata[i] : NULL;
        guint rank = process ? process->rank : ranks;

        if (rank > next_rank) {
            rank_groups_add(survey->groups, next_rank, rank - 1, missing->str);
            is_complete = false;
        }
        next_rank = rank + 1;
        if (process)
            is_complete &= assess_process(survey, process);
    }
    return is_complete;
}

static bool has_group(const struct run *run, const char *group)
{
    for (guint32 region = 0; region < run->regions->len; region++)
        if (strcmp(run_region(run, region)->group, group) == 0)
            return true;
    return false;
}

struct coverage *coverage_assess(const struct run *run, const struct plan *plan)
{
    g_autoptr(RankGroups) groups = rank_groups_new();
    const GPtrArray *list = groups->list;
    struct coverage *coverage = g_new(struct coverage, 1);
    struct survey survey = {run, groups, false, plan ? plan->linkage : LINKAGE_DYNAMIC,
                            plan ? plan->linked_program : NULL};
    GPtrArray *remarks = coverage->remarks = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < run->processes->len; i++)
        survey.expects_mpi |= ((const struct process *)run->processes->pdata[i])->uses_mpi;
    troubles_describe(run->dir, remarks);
    coverage->ranks = MAX(MAX(run->rank_count, plan ? plan->tasks : 0), 1);
    coverage->is_complete = assess_ranks(&survey, coverage->ranks, remarks->len > 0) &&
                            !run->is_damaged && remarks->len == 0;
    for (guint i = 0; i < MIN(list->len, MAX_GROUPS); i++)
        g_ptr_array_add(remarks, sentence(list->pdata[i]));
    if (list->len > MAX_GROUPS)
        g_ptr_array_add(remarks,
                        g_strdup_printf("and %u more such remarks", list->len - MAX_GROUPS));
    if (remarks->len == 0 && !survey.expects_mpi && run->rank_count > 1 &&
        !has_group(run, "shmem") && run->notes->len == 0)
        g_ptr_array_add(remarks, g_strdup("no call of MPI_Init was seen: the program makes none, "
                                          "or has its MPI library linked statically"));
    return coverage;
}

void coverage_free(struct coverage *coverage)
{
    g_ptr_array_unref(coverage->remarks);
    g_free(coverage);
}
