/* files [many|killed|heir]: I/O whose calls and bytes are known, with a file for each scene. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <unistd.h>

#include "check.h"

static char buffer[1000];
static volatile size_t hundred = 100; /* unknown to the compiler, which then fortifies */

static int create(const char *path)
{
    int file = open(path, O_RDWR | O_CREAT | O_TRUNC, 0640);

    CHECK(file >= 0);
    return file;
}

SCENE void put(int file, int times)
{
    while (times-- > 0)
        CHECK(write(file, buffer, 100) == 100);
}

SCENE void use_descriptors(void)
{
    struct iovec parts[] = {{buffer, 3}, {buffer, 4}};
    int file = create("posix"), copy = create("copy");
    struct stat status;

    put(file, 10);
    CHECK(pwrite(file, buffer, 50, 1000) == 50 && writev(file, parts, 2) == 7);
    CHECK(fsync(file) == 0 && lseek(file, 1000, SEEK_SET) == 1000);
    CHECK(read(file, buffer, hundred) == 50);
    CHECK(read(file, buffer, hundred) == 0);
    CHECK(pread(file, buffer, hundred, 0) == 100 && preadv(file, parts, 2, 0) == 7);
    CHECK(sendfile(copy, file, &(off_t){0}, 5000) == 1050);
    CHECK(fstat(file, &status) == 0 && (status.st_mode & 0700) == 0600);
    CHECK(close(file) == 0 && close(copy) == 0);
    CHECK(symlink(".", "here") == 0 && stat("here/./posix", &status) == 0);
    CHECK(rename("posix", "moved") == 0 && unlink("copy") == 0);
    CHECK(open("absent", O_RDONLY) == -1 && errno == ENOENT);
    CHECK(write(file, buffer, 1) == -1 && errno == EBADF);
}

SCENE void use_streams(void)
{
    FILE *stream = fopen("stdio", "w+"), *memory = fmemopen(buffer, sizeof buffer, "w");
    char line[200], word[8];

    CHECK(stream && memory && fprintf(memory, "%zu", hundred) == 3 && fclose(memory) == 0);
    CHECK(fprintf(stream, "%zu %s\n", hundred, "abc") == 8 && fputc('\n', stream) == '\n');
    CHECK(fwrite(buffer, 4, 25, stream) == 25 && fflush(stream) == 0 && fflush(NULL) == 0);
    CHECK(puts("announced") >= 0 && fflush(stdout) == 0);
    rewind(stream);
    CHECK(fscanf(stream, "%7s", word) == 1 && fgets(line, (int)hundred, stream));
    CHECK(ungetc(fgetc(stream), stream) == '\n');
    CHECK(fread(buffer, 1, 2 * hundred, stream) == 101 && fclose(stream) == 0);
}

SCENE void reuse_numbers(void)
{
    int file = create("first"), copy = dup(file), other = create("second"), ends[2];

    put(copy, 1);
    CHECK(dup2(other, copy) == copy && close(other) == 0);
    put(copy, 2);
    CHECK(close(copy) == 0 && close(file) == 0 && pipe(ends) == 0);
    put(ends[1], 3);
    CHECK(close(ends[0]) == 0 && close(ends[1]) == 0);
    CHECK(closedir(fdopendir(open(".", O_RDONLY))) == 0);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    put(ends[0], 4);
    for (int number = 3; number < 256; number++)
        close(number);
    put(create("after_closing_all"), 5);
}

SCENE void have_children(const char *program)
{
    int file = create("forked"), other = create("inherited");
    pid_t child;

    put(file, 3);
    if ((child = fork()) == 0) {
        put(file, 5);
        _exit(0);
    }
    await(child);
    /* NOLINTBEGIN(clang-analyzer-*): what programs really do after vfork */
    if ((child = vfork()) == 0) {
        dup2(other, file);
        dup2(other, 99);
        close(other);
        if (write(file, "", 0) == 0)
            execl(program, program, "heir", NULL);
        _exit(1);
    }
    /* NOLINTEND(clang-analyzer-*) */
    await(child);
    put(file, 2);

    FILE *shell = popen("echo one | tr a-z A-Z", "r");

    CHECK(shell && fgets(buffer, 9, shell) && !strcmp(buffer, "ONE\n") && pclose(shell) == 0);
    CHECK(system("echo two >by_shell") == 0);
}

static int handlers_file, silent[2];
static sigjmp_buf escape;

static void write_in_handler(int number)
{
    if (write(handlers_file, "!", 1) != 1)
        _exit(number);
}

static void jump_away(int number)
{
    siglongjmp(escape, number);
}

static void *read_for_ever(void *unused)
{
    CHECK(read(silent[0], buffer, 1) < 0);
    return unused;
}

SCENE void be_interrupted(void)
{
    enum { PAGE = 4096, SMALL_STACK = 4 * PAGE };
    char *pages =
        mmap(NULL, PAGE + SMALL_STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_t thread;

    handlers_file = create("in_handler");
    CHECK(mprotect(pages, PAGE, PROT_NONE) == 0 && pipe(silent) == 0);
    CHECK(sigaltstack(&(stack_t){.ss_sp = pages + PAGE, .ss_size = SMALL_STACK}, NULL) == 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = write_in_handler, .sa_flags = SA_ONSTACK},
              NULL);
    signal(SIGUSR2, write_in_handler);
    raise(SIGUSR1);
    raise(SIGUSR2);

    signal(SIGALRM, jump_away);
    if (!sigsetjmp(escape, 1)) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20000}, NULL);
        read_for_ever(NULL);
    }
    put(create("after_jump"), 1);
    CHECK(pthread_create(&thread, NULL, read_for_ever, NULL) == 0);
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, NULL) == 0);
}

SCENE void use_many_files(void)
{
    for (int i = 0; i < 10500; i++) {
        snprintf(buffer, sizeof buffer, "many-%d", i);

        int file = create(buffer);

        put(file, 1);
        CHECK(close(file) == 0 && unlink(buffer) == 0);
    }
}

int main(int count, char **words)
{
    const char *mode = count > 1 ? words[1] : "";

    if (strcmp(mode, "heir") == 0) {
        put(99, 7);
    } else if (strcmp(mode, "many") == 0) {
        use_many_files();
    } else if (strcmp(mode, "killed") == 0) {
        put(create("killed"), 9);
        raise(SIGKILL);
    } else {
        use_descriptors();
        use_streams();
        reuse_numbers();
        have_children(words[0]);
        be_interrupted();
    }
    return 0;
}
