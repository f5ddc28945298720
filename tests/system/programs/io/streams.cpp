// C++'s streams and operators, as a program or as a plug-in.
#include <fstream>
#include <new>
#include <string>

struct alignas(128) Aligned {
    char bytes[256];
};

static int *volatile kept;
static Aligned *volatile aligned;

extern "C" __attribute__((noinline)) void use_operators()
{
    delete (kept = new int);
    delete[](kept = new (std::nothrow) int[10]);
    delete (aligned = new Aligned);
    kept = new int[25];
}

extern "C" __attribute__((noinline)) bool run_out()
{
    volatile size_t too_many = size_t{1} << 58;

    try {
        kept = new int[too_many];
    } catch (const std::bad_alloc &) {
        return true;
    }
    return false;
}

extern "C" __attribute__((noinline)) bool use_streams()
{
    std::string line;
    int lines = 0;

    {
        std::ofstream out("cxx");

        for (int i = 0; i < 5; i++)
            out << "123456789" << std::endl;
    }
    for (std::ifstream in("cxx"); std::getline(in, line);)
        lines++;
    return lines == 5;
}

int main()
{
    bool has_thrown = run_out();

    use_operators();
    return has_thrown && use_streams() ? 0 : 1;
}
