// For tau_cxx.sh: exceptions, overloads and the standard library.
#include <algorithm>
#include <unistd.h>
#include <vector>

namespace mesh
{
volatile int sum;

__attribute__((noinline)) void fail(int number)
{
    throw number;
}

__attribute__((noinline)) void check(int number)
{
    fail(number);
}

__attribute__((noinline)) void scale(const int &factor)
{
    sum += factor;
}

__attribute__((noinline)) void scale(double factor)
{
    sum += static_cast<int>(factor);
}
} // namespace mesh

int main()
{
    std::vector<int> numbers(100);

    for (int i = 0; i < 500; i++) {
        try {
            mesh::check(i);
        } catch (int number) {
            numbers[number % 100] = -number;
        }
    }
    usleep(20000);
    std::sort(numbers.begin(), numbers.end());
    mesh::scale(2);
    mesh::scale(2.0);
    mesh::scale(3.0);
}
