/* An MPI of an ABI that Taut does not know, with just enough for private_handle.c. */
#include <stdio.h>

static int barriers;

int PMPI_Init(void)
{
    return 0;
}

int MPI_Init(void)
{
    return PMPI_Init();
}

int MPI_Barrier(void)
{
    barriers++;
    return 0;
}

int MPI_Finalize(void)
{
    printf("%d barriers\n", barriers);
    return 0;
}
