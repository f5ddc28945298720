#include "tools/step/witness.h"

#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/installation.h"

#define WITNESS_NAME "signal-witness"

enum { PATIENCE_MS = 10000 };

struct witness witness_start(void)
{
    g_autofree char *path = installation_path("libexec/taut/" WITNESS_NAME);
    posix_spawn_file_actions_t actions;
    pid_t pid;
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct witness){0};
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    if (posix_spawn(&pid, path, &actions, NULL, (char *[]){WITNESS_NAME, NULL}, (char *[]){NULL})) {
        pid = 0;
        close(ends[0]);
    }
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    return (struct witness){pid, ends[0]};
}

/* False if no answer comes: somebody may have stopped or killed it. */
static bool ask(const struct witness *witness, struct witness_question question, bool *answer)
{
    struct pollfd reply = {.fd = witness->socket, .events = POLLIN};

    return witness->pid && send(reply.fd, &question, sizeof question, MSG_NOSIGNAL) > 0 &&
           TEMP_FAILURE_RETRY(poll(&reply, 1, PATIENCE_MS)) > 0 &&
           recv(reply.fd, answer, sizeof *answer, 0) > 0;
}

bool witness_saw(struct witness *witness, int number, pid_t sender)
{
    bool answer = false;

    if (!ask(witness, (struct witness_question){number, sender}, &answer))
        witness_dismiss(witness);
    return answer;
}

void witness_forget(const struct witness *witness)
{
    /* A late answer must not be taken for the next question's. */
    if (witness->pid && !ask(witness, (struct witness_question){0}, &(bool){false}))
        shutdown(witness->socket, SHUT_RDWR);
}

void witness_dismiss(struct witness *witness)
{
    if (!witness->pid)
        return;
    close(witness->socket);
    kill(witness->pid, SIGKILL);
    waitpid(witness->pid, NULL, 0);
    witness->pid = 0;
}
