/*
 * A signal does not tell whether it was sent to us alone, or also to our process group or to every
 * process of the job. A witness tells: an idle child in our group, which gets it only in the latter
 * cases. It is a program of its own, so that nobody who looks for `taut` by name finds it too.
 */
#ifndef TAUT_STEP_WITNESS_H
#define TAUT_STEP_WITNESS_H

#include <stdbool.h>
#include <sys/types.h>

/* What it reads on its standard input, a socket. It answers with one bool there. */
struct witness_question {
    int number; /* of a signal; or 0, to have it forget all so far */
    pid_t sender;
};

struct witness {
    pid_t pid; /* 0 if there is none, which has then seen nothing */
    int socket;
};

/* It sees the signals that the caller has blocked. */
struct witness witness_start(void);

/* Whether it got that signal too. Saying no takes a moment, since the sender may be on its way. */
bool witness_saw(struct witness *witness, int number, pid_t sender);

/* Safe between fork and exec. */
void witness_forget(const struct witness *witness);

void witness_dismiss(struct witness *witness);

#endif
