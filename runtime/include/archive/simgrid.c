/* Functions and not macros, since under SimGrid mpi.h declares them and code includes no more. */
#include "runtime/include/taut/simgrid/instr.h"

void TRACE_smpi_set_category(const char *category)
{
    taut_set_category(category);
}

void TRACE_category(const char *category)
{
    (void)category;
}

void TRACE_category_with_color(const char *category, const char *color)
{
    (void)category;
    (void)color;
}
