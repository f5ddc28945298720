/* The part of NCCL's interface that the stand-in has. */
#ifndef NCCL_H
#define NCCL_H

#include <stddef.h>

enum { ncclSuccess = 0, ncclInvalidArgument = 4 };
enum { ncclSum = 0 };
enum { ncclFloat = 7, ncclDouble = 8, ncclBfloat16 = 9 };

int ncclAllReduce(const void *from, void *to, size_t count, int type, int operation, void *comm,
                  void *stream);
int ncclReduce(const void *from, void *to, size_t count, int type, int operation, int root,
               void *comm, void *stream);
int ncclSend(const void *from, size_t count, int type, int peer, void *comm, void *stream);
int ncclRecv(void *to, size_t count, int type, int peer, void *comm, void *stream);
int ncclGroupEnd(void);

#endif
