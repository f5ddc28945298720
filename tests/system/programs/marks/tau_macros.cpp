// Code as it is annotated for TAU, with and without semicolons.
#include <TAU.h>
#include <iostream>
#include <stdexcept>

template <class Number> struct Grid {
    void refine(int level)
    {
        TAU_PROFILE("Grid::refine", TAU_CT(*this), TAU_USER);
        TAU_PROFILE_PARAM1L(level, "level");
        if (level == 2)
            throw std::range_error("too fine");
    }
};

static void iterate()
{
    TAU_DYNAMIC_PHASE("iterate", " ", TAU_DEFAULT)
    TAU_START(std::string("io"));
    TAU_STOP("io");
}

int main(int argc, char **argv)
{
    TAU_PROFILE_TIMER(whole, "main()", "int (int, char **)", TAU_DEFAULT)
    TAU_PROFILE_INIT(argc, argv)
    TAU_PROFILE_SET_NODE(0);
    TAU_PROFILE_START(whole)
    for (int level = 0; level < 3; level++) {
        try {
            Grid<double>().refine(level);
        } catch (const std::range_error &error) {
            std::cout << error.what() << '\n';
        }
    }
    iterate();
    iterate();
    TAU_DISABLE_INSTRUMENTATION();
    TAU_START("io");
    TAU_STOP("io");
    TAU_ENABLE_INSTRUMENTATION();
    TAU_PROFILE_STOP(whole);
}
