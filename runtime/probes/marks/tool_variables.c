/*
 * Kokkos, NVTX and CUDA load the tool that a variable names. getenv answers for those that are not
 * set, so that the user's choice always wins, and the job's environment stays as it was.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/core/modules.h"
#include "runtime/probes/cuda/front.h"
#include "runtime/probes/marks/marks.h"
#include "runtime/probes/symbols.h"

#define KOKKOS_VARIABLE "KOKKOS_TOOLS_LIBS"
#define OLD_KOKKOS_VARIABLE "KOKKOS_PROFILE_LIBRARY"

static char module[PATH_MAX];

static void find_module(void)
{
    taut_path_beside("marks.so", module);
    if (access(module, R_OK) != 0)
        *module = '\0';
}

struct search {
    uint64_t caller;
    const char *text;
    bool is_found;
};

static int search_object(struct dl_phdr_info *object, size_t size, void *data)
{
    struct search *search = data;
    struct taut_address_range range = taut_modules_range(object);

    (void)size;
    if (search->caller < range.start || search->caller >= range.end)
        return 0;
    for (int i = 0; i < object->dlpi_phnum && !search->is_found; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];

        search->is_found = segment->p_type == PT_LOAD &&
                           (segment->p_flags & (PF_R | PF_W)) == PF_R &&
                           memmem((void *)(object->dlpi_addr + segment->p_vaddr), segment->p_filesz,
                                  search->text, strlen(search->text));
    }
    return 1;
}

static bool mentions(const void *caller, const char *text)
{
    struct search search = {(uintptr_t)caller, text, false};

    dl_iterate_phdr(search_object, &search);
    return search.is_found;
}

static bool has_option(const char *option)
{
    FILE *words = fopen("/proc/self/cmdline", "re");
    bool is_found = false;
    char *word = NULL;
    size_t room = 0;

    while (words && !is_found && getdelim(&word, &room, '\0', words) > 0)
        is_found = strncmp(word, option, strlen(option)) == 0;
    free(word);
    if (words)
        fclose(words);
    return is_found;
}

/*
 * Kokkos aborts if two ways of naming a tool disagree. From 3.7 on it warns of the old variable,
 * and up to 3.1 it announces the tool on stdout.
 */
static bool suits_kokkos(const char *name, const void *caller)
{
    if (secure_getenv(KOKKOS_VARIABLE) || secure_getenv(OLD_KOKKOS_VARIABLE) ||
        has_option("--kokkos-tools-") || !mentions(caller, "Unable to load KokkosP library"))
        return false;
    if (strcmp(name, OLD_KOKKOS_VARIABLE) == 0 && mentions(caller, KOKKOS_VARIABLE))
        return false;
    if (!mentions(caller, "KokkosP: Library Loaded"))
        return true;
    taut_process_note("Kokkos is not recorded, since this build of it would say so on stdout");
    return false;
}

static char *answer(const char *name, const void *caller)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    TAUT_AS_GUEST;

    if (!taut_marks_connect() || (*name == 'K' && !suits_kokkos(name, caller)))
        return NULL;
    pthread_once(&once, find_module);
    return *module ? module : NULL;
}

/*
 * Allocators call this as they start, so it cannot look for the real one. secure_getenv differs
 * only in set-user-ID programs, which take no preloaded library.
 */
TAUT_EXPORT char *getenv(const char *name)
{
    char *value = secure_getenv(name);

    if (!value && strcmp(name, TAUT_CUDA_VARIABLE) == 0)
        return taut_cuda_offer(__builtin_return_address(0));
    if (value || (strcmp(name, KOKKOS_VARIABLE) != 0 && strcmp(name, OLD_KOKKOS_VARIABLE) != 0 &&
                  strcmp(name, "NVTX_INJECTION64_PATH") != 0))
        return value;
    return answer(name, __builtin_return_address(0));
}
