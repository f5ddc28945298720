/* Another PMPI tool: it counts sends, and prints the count. */
#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>

static int sends;

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    int result = PMPI_Send(buf, count, datatype, dest, tag, comm);

    sends++;
    return result;
}

int MPI_Pcontrol(const int level, ...)
{
    va_list arguments;

    va_start(arguments, level);
    printf("the other tool begins %s\n", va_arg(arguments, const char *));
    va_end(arguments);
    return PMPI_Pcontrol(level);
}

int MPI_Finalize(void)
{
    printf("the other tool saw %d sends\n", sends);
    fflush(stdout);
    return PMPI_Finalize();
}
