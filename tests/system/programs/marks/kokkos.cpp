// A Kokkos program that knows nothing of Taut.
#include <Kokkos_Core.hpp>
#include <cstdio>

struct Fill {
    Kokkos::View<int *> cells;

    void operator()(int i) const
    {
        cells(i) = i;
    }
};

int main(int argc, char **argv)
{
    Kokkos::ScopeGuard guard(argc, argv);
    Kokkos::View<int *> cells("cells", 100), copy("copy", 100);
    int sum = 0;
    uint32_t section;

    Kokkos::Profiling::createProfileSection("section", &section);
    Kokkos::Profiling::startSection(section);
    Kokkos::Profiling::pushRegion("solve");
    Kokkos::parallel_for(100, Fill{cells});
    for (int step = 0; step < 3; step++)
        Kokkos::parallel_reduce(
            "sum", 100, [=](int i, int &part) { part += cells(i); }, sum);
    Kokkos::Profiling::stopSection(section);
    Kokkos::deep_copy(copy, cells);
    Kokkos::Profiling::popRegion();
    std::printf("%d\n", sum);
}
