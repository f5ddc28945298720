/* 0.2 s alone, then 2 s shared among OpenMP's threads. With an argument, it fails at once. */
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc > 1 && *argv[1])
        return 1;
    usleep(200000);
#pragma omp parallel for
    for (int i = 0; i < 4; i++)
        usleep(500000);
    return 0;
}
