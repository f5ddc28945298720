/*
 * usage [--files] COMMAND...: runs COMMAND, then prints its CPU seconds and peak KiB as the last
 * line. With --files, they follow the most descriptors that it was seen to have open.
 *
 * A child's peak starts from its parent's resident size, so the driver cannot measure a small
 * command itself.
 */
#include <dirent.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static int count_files(pid_t pid)
{
    char path[64];
    int count = 0;

    snprintf(path, sizeof path, "/proc/%d/fd", (int)pid);

    DIR *listing = opendir(path);

    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        count += entry->d_name[0] != '.';
    if (listing)
        closedir(listing);
    return count;
}

/* Returns once the child has ended, and leaves it to be waited for. */
static int watch_files(pid_t child)
{
    siginfo_t end = {0};
    int most = 0;

    while (waitid(P_PID, (id_t)child, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && !end.si_pid) {
        int count = count_files(child);

        most = count > most ? count : most;
        usleep(5000);
    }
    return most;
}

int main(int argc, char **argv)
{
    bool counts_files = argc > 1 && strcmp(argv[1], "--files") == 0;

    argv += counts_files;
    if (argc - counts_files < 2) {
        fputs("usage: usage [--files] COMMAND...\n", stderr);
        return 2;
    }
    pid_t child = fork();
    if (child == 0) {
        execvp(argv[1], argv + 1);
        perror(argv[1]);
        _exit(127);
    }
    if (counts_files && child > 0)
        printf("\n%d", watch_files(child));
    int status;
    struct rusage used;
    if (child < 0 || wait4(child, &status, 0, &used) < 0) {
        perror("usage");
        return 1;
    }
    printf("\n%f %ld\n", seconds(used.ru_utime) + seconds(used.ru_stime), used.ru_maxrss);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
