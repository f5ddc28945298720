/*
 * One of two threads works for 0.4 s: inside a parallel region, or with "serial_section" before it.
 * Prints the threads' efficiency and the wait at the region's end, by its own clock.
 */
#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

/* Returns the seconds that it took. */
static double work(long milliseconds)
{
    double start = omp_get_wtime();

    nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, NULL);
    return omp_get_wtime() - start;
}

int main(int argc, char **argv)
{
    int is_serial = argc > 1 && strcmp(argv[1], "serial_section") == 0;
    double start = omp_get_wtime(), useful = work(is_serial ? 400 : 0), ends[2];

#pragma omp parallel for num_threads(2) schedule(static) reduction(+ : useful)
    for (int i = 0; i < 2; i++) {
        useful += work(i == 1 && !is_serial ? 420 : 20);
        ends[i] = omp_get_wtime();
    }
    printf("{\"efficiency\": %f, \"barrier_s\": %f}\n", useful / 2 / (omp_get_wtime() - start),
           ends[1] - ends[0]);
    return 0;
}
