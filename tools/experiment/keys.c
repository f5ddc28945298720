#include "tools/experiment/keys.h"

#include "tools/experiment/names.h"

enum {
    IN_EVERY_LAYER = KEY_IN_SITE_DEFAULTS | KEY_IN_TEMPLATE | KEY_IN_SPEC,
    SETTING = IN_EVERY_LAYER | KEY_IN_SETTINGS,
    CAPPED_SETTING = SETTING | KEY_IN_SITE_LIMITS,
};

#define FIELD(field, value)                                                                        \
    .name = #field, .offset = offsetof(struct experiment, field), .built_in = (value)

static const struct key keys[] = {
    {.name = "description",
     .type = &value_text,
     .scopes = KEY_IN_TEMPLATE,
     .meaning = "What the template is for, shown by `taut templates`."},
    {.name = "extends",
     .type = &value_text,
     .scopes = KEY_IN_TEMPLATE,
     .meaning = "The template, by name or as a file, whose settings this one starts from."},
    {FIELD(name, "default"), .type = &value_text,
     .scopes = KEY_IN_TEMPLATE | KEY_IN_SPEC | KEY_IN_SETTINGS,
     .meaning = "What the results call the experiment; the template's name unless set."},
    {FIELD(trace, "true"), .type = &value_boolean, .scopes = SETTING,
     .meaning = "Keep a timeline of the calls, besides the profile."},
    {FIELD(fold_polls, "true"), .type = &value_boolean, .scopes = SETTING,
     .meaning = "Trace a run of fruitless polls, such as MPI_Test, as one event with a count."},
    {FIELD(mpi_queries, "false"), .type = &value_boolean, .scopes = SETTING,
     .meaning = "Also record local queries such as MPI_Comm_rank."},
    {FIELD(sampling, "true"), .type = &value_boolean, .scopes = SETTING,
     .meaning = "Find the hot functions and lines by sampling each thread."},
    {FIELD(sample_period, "10 ms"), .type = &value_time, .scopes = SETTING,
     .meaning = "The processor time between a thread's samples."},
    {FIELD(sample_stacks, "false"), .type = &value_boolean, .scopes = SETTING,
     .meaning = "Take each sample's whole call stack."},
    {FIELD(sample_timer, "false"), .type = &value_boolean, .scopes = SETTING,
     .meaning = "Where perf events are forbidden, sample by a CPU timer and a signal."},
    {FIELD(threads, "true"), .type = &value_boolean, .scopes = SETTING,
     .meaning = "Record each thread, and its waits in pthread calls."},
    {FIELD(openmp, "true"), .type = &value_boolean, .scopes = SETTING,
     .meaning = "Record OpenMP's parallel regions, and each thread's work and waiting."},
    {FIELD(openmp_tasks, "true"), .type = &value_boolean, .scopes = SETTING,
     .meaning = "Record OpenMP's tasks and locks too."},
    {FIELD(starpu, "true"), .type = &value_boolean, .scopes = SETTING,
     .meaning = "Record StarPU's tasks."},
    {FIELD(shmem, "true"), .type = &value_boolean, .scopes = SETTING,
     .meaning = "Record OpenSHMEM calls."},
    {FIELD(gpu, "auto"), .type = &value_choice, .scopes = SETTING,
     .meaning = "Record OpenCL, CUDA and OpenACC; auto is OpenCL and OpenACC, in a GPU step."},
    {FIELD(marks, "true"), .type = &value_boolean, .scopes = SETTING,
     .meaning = "Record the program's own regions, and Kokkos, PerfStubs and NVTX annotations."},
    {FIELD(functions, "true"), .type = &value_boolean, .scopes = SETTING,
     .meaning = "Record the functions of a program that was built with instrumentation."},
    {FIELD(select_file, ""), .type = &value_path, .scopes = SETTING,
     .meaning = "A select file of TAU's: the functions to record."},
    {FIELD(throttle_calls, "100000"), .type = &value_count, .scopes = SETTING,
     .meaning = "A function is only counted after this many calls, if they were short."},
    {FIELD(throttle_time, "10 us"), .type = &value_time, .scopes = SETTING,
     .meaning = "The mean time of a call that is short for throttle_calls."},
    {FIELD(python, "false"), .type = &value_boolean, .scopes = SETTING,
     .meaning = "Record Python's functions."},
    {FIELD(io, "false"), .type = &value_boolean, .scopes = SETTING,
     .meaning = "Record POSIX and stdio calls, by file."},
    {FIELD(footprint, "true"), .type = &value_boolean, .scopes = SETTING,
     .meaning = "Record each process's resident memory over time, and its peak."},
    {FIELD(heap, "false"), .type = &value_boolean, .scopes = SETTING,
     .meaning = "Record heap use and leaks by call site."},
    {FIELD(counters, "none"), .type = &value_names, .scopes = SETTING,
     .meaning = "Counters for each region and over time: perf or PAPI events, or ENERGY."},
    {FIELD(counter_domains, "user"), .type = &value_domains, .scopes = SETTING,
     .meaning = "Where counters count: user, kernel, supervisor, interrupt."},
    {FIELD(tau_callpath, "unlimited"), .type = &value_count, .scopes = SETTING,
     .meaning = "The longest call path in TAU's profile formats; 1 is a flat profile."},
    {FIELD(tau_matrix, "true"), .type = &value_boolean, .scopes = SETTING,
     .meaning = "Put the communication matrix in TAU's profile formats."},
    {FIELD(rank_budget, "64 MiB"), .type = &value_size, .scopes = CAPPED_SETTING,
     .meaning = "The most trace that one rank writes. The profile is always complete."},
    {FIELD(step_budget, "4 GiB"), .type = &value_size, .scopes = CAPPED_SETTING,
     .meaning = "The most trace that all the ranks of a step write together."},
    {FIELD(ranks, "all"), .type = &value_ranks, .scopes = SETTING,
     .meaning = "The ranks to trace. Every rank is profiled."},
    {FIELD(start, "0"), .type = &value_delay, .scopes = SETTING,
     .meaning = "How long after its start a process begins to trace."},
    {FIELD(duration, "unlimited"), .type = &value_time, .scopes = SETTING,
     .meaning = "How long a process traces."},
    {FIELD(formats, "perfetto"), .type = &value_formats, .scopes = SETTING,
     .meaning = "The viewer files to write when the step ends."},
    {FIELD(viewer_calls, "2 million"), .type = &value_count, .scopes = CAPPED_SETTING,
     .meaning = "The most calls that the Perfetto file shows; a longer trace is thinned."},
    {FIELD(finish_time, "auto"), .type = &value_time_or_auto, .scopes = CAPPED_SETTING,
     .meaning = "The time allowed for the viewer files; auto is 20 s, or 2% of the step if more."},
    {FIELD(finish_limit, "unlimited"), .type = &value_time, .scopes = KEY_IN_SETTINGS,
     .meaning = "The site's limit on finish_time, which holds for auto too."},
    {FIELD(output, ""), .type = &value_directory, .scopes = SETTING,
     .meaning = "Where results directories are made; if empty, beside the job's output."},
    {FIELD(finish_job, "true"), .type = &value_boolean, .scopes = SETTING,
     .meaning = "Where the site allows it, submit what does not fit in finish_time as a job."},
    {.name = "env",
     .type = &value_map,
     .scopes = IN_EVERY_LAYER,
     .meaning = "Variables for the tasks; in a SPEC, env.NAME=value."},
    {.name = "defaults",
     .type = &value_map,
     .scopes = KEY_IN_SITE_FILE,
     .meaning = "Settings that replace the built-in values."},
    {.name = "limits",
     .type = &value_map,
     .scopes = KEY_IN_SITE_FILE,
     .meaning = "Caps on every experiment."},
    {.name = "finishing",
     .type = &value_map,
     .scopes = KEY_IN_SITE_FILE,
     .meaning = "Where long finishing may run."},
};

const struct key *keys_next(const struct key *previous, unsigned scopes)
{
    const struct key *end = keys + G_N_ELEMENTS(keys);

    for (const struct key *key = previous ? previous + 1 : keys; key < end; key++)
        if ((key->scopes & scopes) == scopes)
            return key;
    return NULL;
}

const struct key *keys_choose(const char *typed, enum key_scope scope, GError **error)
{
    const struct key *candidates[G_N_ELEMENTS(keys)] = {NULL};
    const char *names[G_N_ELEMENTS(keys) + 1] = {NULL};
    size_t count = 0;

    for (const struct key *key = NULL; (key = keys_next(key, scope));) {
        candidates[count] = key;
        names[count++] = key->name;
    }

    int index = names_choose(typed, names, scope == KEY_IN_SITE_LIMITS ? "limit" : "key", error);

    return index < 0 ? NULL : candidates[index];
}

void *key_field(const struct key *key, const struct experiment *experiment)
{
    return (char *)experiment + key->offset;
}
