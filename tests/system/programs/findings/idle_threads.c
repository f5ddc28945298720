/* One of two threads works for 0.4 s: inside a parallel region, or with "serial_section" before it.
 */
#include <string.h>
#include <time.h>

static void work(long milliseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, NULL);
}

int main(int argc, char **argv)
{
    int is_serial = argc > 1 && strcmp(argv[1], "serial_section") == 0;

    work(is_serial ? 400 : 0);
#pragma omp parallel for num_threads(2) schedule(static)
    for (int i = 0; i < 2; i++)
        work(i == 1 && !is_serial ? 420 : 20);
    return 0;
}
