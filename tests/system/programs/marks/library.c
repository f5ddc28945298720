/* A shared library with marks, some of them before main. */
#include <taut.h>

__attribute__((constructor)) static void prepare(void)
{
    TAUT_SCOPE("library start");
}

void library_work(void)
{
    TAUT_SCOPE("library work");
}
