/* Planting page faults and processor time. */
#ifndef FAULTS_H
#define FAULTS_H

#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static inline char *fresh_pages(long count)
{
    size_t size = (size_t)(count * getpagesize());
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (pages == MAP_FAILED)
        abort();
    madvise(pages, size, MADV_NOHUGEPAGE);
    return pages;
}

static inline void fault(long count)
{
    char *pages = fresh_pages(count);

    for (long i = 0; i < count; i++)
        ((volatile char *)pages)[i * getpagesize()] = 1;
    munmap(pages, (size_t)(count * getpagesize()));
}

static inline long long thread_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static inline void spin(long long ns)
{
    for (long long end = thread_ns() + ns; thread_ns() < end;)
        continue;
}

#endif
