/* Uses OpenSHMEM only if it is there, and a library whose function has one of its names. */
#include <dlfcn.h>
#include <stdio.h>

void shmem_init(void) __attribute__((weak));
const char *shmem_free(int skipped, const char *text);

int main(void)
{
    printf("%d %d %s\n", shmem_init != NULL, dlsym(NULL, "shmem_barrier_all") != NULL,
           shmem_free(2, "a namesake"));
    return 0;
}
