/* mishaps MODE [FILE]...: does something awkward but valid, and then ten barriers. */
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { NO_SUCH_RANK = 99, COMMUNICATORS = 3000 };

static jmp_buf escape;
static atomic_bool is_cancelled;
static int word, rank;

static void jump(MPI_Comm *comm, int *error, ...)
{
    (void)comm, (void)error;
    longjmp(escape, 1);
}

static void jump_out(void)
{
    MPI_Errhandler handler;

    MPI_Comm_create_errhandler(jump, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    if (!setjmp(escape))
        MPI_Send(&word, 1, MPI_INT, NO_SUCH_RANK, 0, MPI_COMM_WORLD);
}

static void *probe_once_cancelled(void *unused)
{
    while (!is_cancelled)
        sched_yield();
    MPI_Dims_create(1, 1, &(int){0});
    pthread_testcancel();
    return unused;
}

static void cancel_a_thread(void)
{
    pthread_t thread;

    for (int i = 0; i < 2; i++) {
        pthread_create(&thread, NULL, probe_once_cancelled, NULL);
        if (i == 0)
            pthread_cancel(thread);
        is_cancelled = 1;
        pthread_join(thread, NULL);
    }
}

/* Neither a bad argument nor an unusual way to finish a wildcard costs the two arrows. */
static void fail_and_free(void)
{
    MPI_Request request;
    int in[2], done = 0;

    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Recv(in, 1, MPI_INT, NO_SUCH_RANK, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(in, 2, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &request);
    MPI_Send(&word, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD);
    while (!done)
        MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    MPI_Request_free(&request); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
}

static void free_communicators_in_use(void)
{
    for (int i = 0; i < COMMUNICATORS; i++) {
        MPI_Request request;
        MPI_Comm comm;

        MPI_Comm_dup(MPI_COMM_SELF, &comm);
        MPI_Recv_init(&word, 1, MPI_INT, 0, 0, comm, &request);
        MPI_Barrier(comm);
        MPI_Comm_free(&comm);
    }
}

static void *receive_from_self(void *unused)
{
    MPI_Recv(&word, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return unused;
}

static void work_beside_a_blocked_thread(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, receive_from_self, NULL);
    for (int i = 0; i < 1000; i++)
        MPI_Barrier(MPI_COMM_SELF);
    MPI_Ssend(&rank, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
    pthread_join(thread, NULL);
}

static void spawn_once(char **argv)
{
    MPI_Comm other;

    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL)
        MPI_Comm_spawn(argv[0], argv + 1, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
                       MPI_ERRCODES_IGNORE);
    MPI_Comm_disconnect(&other);
}

static void run_plug_ins(char **paths)
{
    for (; *paths; paths++) {
        void *plug_in = dlopen(*paths, RTLD_NOW);

        ((void (*)(void))dlsym(plug_in, "synchronise"))();
        dlclose(plug_in);
    }
}

int main(int argc, char **argv)
{
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &word);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(argv[1], "jump") == 0)
        jump_out();
    else if (strcmp(argv[1], "cancel") == 0)
        cancel_a_thread();
    else if (strcmp(argv[1], "fail") == 0)
        fail_and_free();
    else if (strcmp(argv[1], "communicators") == 0)
        free_communicators_in_use();
    else if (strcmp(argv[1], "plug-ins") == 0)
        run_plug_ins(argv + 2);
    else if (strcmp(argv[1], "blocked") == 0)
        work_beside_a_blocked_thread();
    else if (strcmp(argv[1], "spawn") == 0)
        spawn_once(argv);
    else if (strcmp(argv[1], "name") == 0)
        MPI_Pcontrol(1, "solve");
    for (int i = 0; i < 10; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
