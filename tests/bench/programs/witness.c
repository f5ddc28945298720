/*
 * Preloaded in front of a tool, counts an application's commonest MPI calls independently of it.
 * How often a program polls depends on timing, so only a count taken in the same run can check
 * the tool's. Each rank appends "FUNCTION COUNT" lines to witness.txt in its working directory.
 */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#define WITNESSED(X)                                                                               \
    X(MPI_Testany, (int n, MPI_Request *r, int *index, int *flag, MPI_Status *s),                  \
      (n, r, index, flag, s))                                                                      \
    X(MPI_Test, (MPI_Request * r, int *flag, MPI_Status *s), (r, flag, s))                         \
    X(MPI_Iprobe, (int peer, int tag, MPI_Comm c, int *flag, MPI_Status *s),                       \
      (peer, tag, c, flag, s))                                                                     \
    X(MPI_Wait, (MPI_Request * r, MPI_Status * s), (r, s))                                         \
    X(MPI_Send, (const void *b, int n, MPI_Datatype t, int peer, int tag, MPI_Comm c),             \
      (b, n, t, peer, tag, c))                                                                     \
    X(MPI_Isend,                                                                                   \
      (const void *b, int n, MPI_Datatype t, int peer, int tag, MPI_Comm c, MPI_Request *r),       \
      (b, n, t, peer, tag, c, r))                                                                  \
    X(MPI_Irecv, (void *b, int n, MPI_Datatype t, int peer, int tag, MPI_Comm c, MPI_Request *r),  \
      (b, n, t, peer, tag, c, r))                                                                  \
    X(MPI_Bcast, (void *b, int n, MPI_Datatype t, int root, MPI_Comm c), (b, n, t, root, c))       \
    X(MPI_Allreduce, (const void *in, void *out, int n, MPI_Datatype t, MPI_Op op, MPI_Comm c),    \
      (in, out, n, t, op, c))

#define DEFINE_WRAPPER(function, parameters, arguments)                                            \
    static long function##_calls;                                                                  \
    int function parameters                                                                        \
    {                                                                                              \
        static __typeof__(function) *next;                                                         \
        if (!next)                                                                                 \
            *(void **)&next = dlsym(RTLD_NEXT, #function);                                         \
        function##_calls++;                                                                        \
        return next arguments;                                                                     \
    }
WITNESSED(DEFINE_WRAPPER)

#define RESET_COUNT(function, parameters, arguments) function##_calls = 0;

/* Calls made inside MPI_Init are the tool's own. */
int MPI_Init(int *argc, char ***argv)
{
    __typeof__(MPI_Init) *next;
    *(void **)&next = dlsym(RTLD_NEXT, "MPI_Init");
    int status = next(argc, argv);
    WITNESSED(RESET_COUNT)
    return status;
}

#define PRINT_COUNT(function, parameters, arguments)                                               \
    fprintf(file, #function " %ld\n", function##_calls);

int MPI_Finalize(void)
{
    FILE *file = fopen("witness.txt", "a");
    if (file) {
        WITNESSED(PRINT_COUNT)
        fclose(file);
    }
    __typeof__(MPI_Finalize) *next;
    *(void **)&next = dlsym(RTLD_NEXT, "MPI_Finalize");
    return next();
}
