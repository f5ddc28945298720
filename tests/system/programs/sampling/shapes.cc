// A member of a template, with the standard library inlined into it, and a Fortran module's
// procedure.
#include <numeric>
#include <vector>

#include "burn.h"

extern "C" void fortran_work();

namespace mesh
{
template <int dimensions> struct Grid {
    std::vector<double> cells = std::vector<double>(1 << 16, 1.0);

    OWN_FRAME double total(double start) const
    {
        return std::accumulate(cells.begin(), cells.end(), start); // the summing line
    }
};
} // namespace mesh

int main()
{
    mesh::Grid<3> grid;
    double sum = 0;
    timespec now;

    while (used_seconds() < 0.1)
        sum = grid.total(sum);
    fortran_work();
    for (int i = 0; i < 2000000; i++)
        clock_gettime(CLOCK_MONOTONIC, &now);
    return sum < 0;
}
