/* Built twice, with NAME as two names of one length, so that one library can take the other's
 * place. */
#include "burn.h"

#ifndef NAME
#define NAME run
#endif

void NAME(double seconds);
void enter(double seconds);

void NAME(double seconds)
{
    BURN(seconds);
}

OWN_FRAME static void hidden(double seconds)
{
    BURN(seconds);
}

void enter(double seconds)
{
    NAME(seconds);
    hidden(seconds);
}
