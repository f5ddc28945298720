/* The check `mpi`. The runtime decides which backend a library needs, so it is simply tried. */
#include <dlfcn.h>
#include <glob.h>
#include <stdlib.h>

#include "tools/doctor/attempt.h"
#include "tools/doctor/object.h"
#include "tools/doctor/trial.h"

static void look_in(GPtrArray *libraries, const char *dir)
{
    g_autofree char *pattern = g_build_filename(dir, "libmpi*.so*", NULL);
    glob_t found = {0};

    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        g_autofree char *path = realpath(found.gl_pathv[i], NULL);

        if (path && !g_ptr_array_find_with_equal_func(libraries, path, g_str_equal, NULL) &&
            object_read(path, "PMPI_Init", NULL, 0, NULL))
            g_ptr_array_add(libraries, g_steal_pointer(&path));
    }
    globfree(&found);
}

/* LD_LIBRARY_PATH, then the system's directories. */
static void look_where_the_loader_does(GPtrArray *libraries)
{
    void *self = dlopen(NULL, RTLD_LAZY);
    Dl_serinfo size;

    if (!self || dlinfo(self, RTLD_DI_SERINFOSIZE, &size) != 0)
        return;

    Dl_serinfo *search = g_malloc(size.dls_size);

    if (dlinfo(self, RTLD_DI_SERINFOSIZE, search) == 0 &&
        dlinfo(self, RTLD_DI_SERINFO, search) == 0)
        for (guint i = 0; i < search->dls_cnt; i++)
            look_in(libraries, ((Dl_serpath *)search->dls_serpath)[i].dls_name);
    g_free(search);
}

/* An MPI whose programs have a run path is found only by its commands. */
static void look_beside(GPtrArray *libraries, const char *command)
{
    g_autofree char *found = g_find_program_in_path(command);
    g_autofree char *real = found ? realpath(found, NULL) : NULL;
    g_autofree char *bin = real ? g_path_get_dirname(real) : NULL;

    for (const char *const *name = (const char *[]){"lib", "lib64", NULL}; bin && *name; name++) {
        g_autofree char *dir = g_build_filename(bin, "..", *name, NULL);

        look_in(libraries, dir);
    }
}

static void explain_failure(struct examination *exam, const char *library, const char *cause)
{
    g_autofree char *program = g_build_filename(exam->prefix, TRIAL_PROGRAM, NULL);
    g_auto(Attempt) plain =
        attempt_run(NULL, (const char *[]){program, library, NULL}, exam->request->timeout_s);

    if (plain.succeeded)
        say(exam, LEVEL_FAILURE,
            "Mend any failure of `run`. Otherwise rebuild Taut with this MPI's headers.",
            "%s starts, but not when it is measured: %s", library, cause);
    else
        say(exam, LEVEL_WARNING,
            "If it is in use, load its module and try on a compute node: srun taut doctor mpi",
            "%s does not start by itself here, even unmeasured: %s", library, plain.complaint);
}

static void try_library(struct examination *exam, const char *library)
{
    g_auto(Trial) trial = trial_run(exam, "formats=none", library);

    if (!trial.summary) {
        explain_failure(exam, library, trial.error->message);
        return;
    }

    const struct run *run = trial.summary->run;
    g_autofree char *cause = trial_remarks(trial.summary, "", "the results lack MPI_Init");

    if (trial_calls(run, "MPI_Init") == 1 && trial_calls(run, "MPI_Finalize") == 1)
        say_ok(exam, "%s is measured", library);
    else
        say(exam, LEVEL_FAILURE,
            "Rebuild Taut with --with-openmpi=MPICC, or with --with-mpich=MPICC for MPICH, Intel "
            "MPI, MVAPICH and Cray's MPI. Other MPIs run unmeasured.",
            "%s is not measured: %s", library, cause);
}

void check_mpi(struct examination *exam)
{
    g_autoptr(GPtrArray) libraries = g_ptr_array_new_with_free_func(g_free);

    look_beside(libraries, "mpicc");
    look_beside(libraries, "mpiexec");
    look_where_the_loader_does(libraries);
    for (guint i = 0; i < libraries->len; i++)
        try_library(exam, libraries->pdata[i]);
    if (libraries->len == 0)
        say(exam, LEVEL_WARNING, "Load an MPI's module, and run `taut doctor mpi`.",
            "no MPI library is beside mpicc or mpiexec, or on the library path");
}
