#include "routes.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct mpi route_through_tool(void)
{
    return (struct mpi){MPI_Allreduce, MPI_Irecv, MPI_Isend, MPI_Wait,
                        MPI_Waitall,   MPI_Send,  MPI_Recv};
}

static int keep_if_mpi(struct dl_phdr_info *object, size_t size, void *path)
{
    (void)size;
    if (!strstr(object->dlpi_name, "/libmpi.so") && !strstr(object->dlpi_name, "/libmpich.so"))
        return 0;
    *(const char **)path = object->dlpi_name;
    return 1;
}

static void *require(void *found, const char *name)
{
    if (!found) {
        fprintf(stderr, "workload: cannot find %s\n", name);
        exit(1);
    }
    return found;
}

/*
 * Calling the PMPI names would not do: a tool may wrap those too, for Fortran, and dlsym as well.
 * A library's handle reaches only itself and its dependencies, among them the real dlsym.
 */
struct mpi route_past_tool(void)
{
    const char *path = NULL;
    dl_iterate_phdr(keep_if_mpi, &path);
    void *library = require(path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL, "the MPI library");
    __typeof__(dlsym) *find;
    *(void **)&find = require(dlsym(library, "dlsym"), "dlsym");

    struct mpi mpi;
#define FIND(member, name) *(void **)&mpi.member = require(find(library, name), name)
    FIND(allreduce, "PMPI_Allreduce");
    FIND(irecv, "PMPI_Irecv");
    FIND(isend, "PMPI_Isend");
    FIND(wait, "PMPI_Wait");
    FIND(waitall, "PMPI_Waitall");
    FIND(send, "PMPI_Send");
    FIND(recv, "PMPI_Recv");
#undef FIND
    return mpi;
}
