/* The program of tools/step/witness.h. It ends when its parent's socket closes. */
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "spank/now.h"
#include "tools/step/witness.h"

enum {
    ROUND_MS = 200,    /* for a sender to get round to every process */
    MEMORY_MS = 10000, /* for the parent to ask, on a busy machine */
};

static struct {
    pid_t sender;
    int64_t until_ms;
} seen[NSIG];

static int64_t now_ms(void)
{
    return (int64_t)(now_ns(CLOCK_MONOTONIC) / 1000000);
}

static void take_signals(int signals)
{
    struct signalfd_siginfo sent;

    while (read(signals, &sent, sizeof sent) == sizeof sent) {
        seen[sent.ssi_signo].sender = (pid_t)sent.ssi_pid;
        seen[sent.ssi_signo].until_ms = now_ms() + MEMORY_MS;
    }
}

static bool await_signal(int signals, struct witness_question question)
{
    int64_t asked = now_ms();

    for (int64_t left = ROUND_MS;; left = asked + ROUND_MS - now_ms()) {
        take_signals(signals);
        if (seen[question.number].sender == question.sender &&
            seen[question.number].until_ms > asked) {
            /* The parent may get two in one round: timeout(1) signals it, and then its group. */
            seen[question.number].until_ms = now_ms() + ROUND_MS;
            return true;
        }
        if (left <= 0)
            return false;
        poll(&(struct pollfd){.fd = signals, .events = POLLIN}, 1, (int)left);
    }
}

int main(void)
{
    sigset_t blocked;

    sigprocmask(SIG_BLOCK, NULL, &blocked);

    int signals = signalfd(-1, &blocked, SFD_NONBLOCK);
    struct pollfd inputs[] = {{.fd = STDIN_FILENO, .events = POLLIN},
                              {.fd = signals, .events = POLLIN}};

    while (signals >= 0 && poll(inputs, 2, -1) > 0) {
        struct witness_question question;

        take_signals(signals);
        if (!inputs[0].revents)
            continue;
        if (read(STDIN_FILENO, &question, sizeof question) != sizeof question ||
            (unsigned)question.number >= NSIG)
            break;

        bool answer = question.number && await_signal(signals, question);

        if (!question.number)
            memset(seen, 0, sizeof seen);
        if (write(STDIN_FILENO, &answer, sizeof answer) < 0)
            break;
    }
    return 0;
}
