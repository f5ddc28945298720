#include "spank/responder.h"

#include <errno.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

#include "spank/now.h"
#include "spank/protocol.h"

static int listener;
static uint64_t token;

/* The reference reads like the wall clock but, unlike it, never jumps. */
static void *respond(void *unused)
{
    uint64_t epoch = now_ns(CLOCK_REALTIME) - now_ns(CLOCK_MONOTONIC);

    for (;;) {
        struct clock_probe probe;
        struct sockaddr_in node;
        socklen_t node_size = sizeof node;
        ssize_t size = recvfrom(listener, &probe, sizeof probe, MSG_TRUNC, (struct sockaddr *)&node,
                                &node_size);

        if (size < 0 && errno != EINTR)
            return unused;
        if (size != sizeof probe || probe.token != token)
            continue;
        probe.reference_ns = epoch + now_ns(CLOCK_MONOTONIC);
        sendto(listener, &probe, sizeof probe, MSG_DONTWAIT, (struct sockaddr *)&node, node_size);
    }
}

/* srun's signals must go to srun's own threads. */
static bool start_thread(void)
{
    sigset_t all, previous;
    pthread_t thread;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int failure = pthread_create(&thread, NULL, respond, NULL);

    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    errno = failure ? failure : pthread_detach(thread);
    return !failure;
}

bool responder_start(char address[RESPONDER_ADDRESS_SIZE])
{
    struct sockaddr_in local = {.sin_family = AF_INET};
    socklen_t local_size = sizeof local;

    listener = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (listener < 0)
        return false;
    if (getrandom(&token, sizeof token, 0) != sizeof token ||
        bind(listener, (struct sockaddr *)&local, local_size) != 0 ||
        getsockname(listener, (struct sockaddr *)&local, &local_size) != 0 || !start_thread()) {
        close(listener);
        return false;
    }
    snprintf(address, RESPONDER_ADDRESS_SIZE, "%u:%" PRIu64, ntohs(local.sin_port), token);
    return true;
}
