/* Two OpenACC constructs, run 3 times and once. */
#include <stdio.h>

enum { COUNT = 1000 };
static int numbers[COUNT];

static __attribute__((noinline)) void raise_all(void)
{
#pragma acc parallel loop present(numbers)
    for (int i = 0; i < COUNT; i++)
        numbers[i]++;
}

int main(void)
{
    int sum = 0;

#pragma acc data copy(numbers)
    {
        for (int step = 0; step < 3; step++)
            raise_all();
#pragma acc parallel loop reduction(+ : sum)
        for (int i = 0; i < COUNT; i++)
            sum += numbers[i];
    }
    printf("%d\n", sum);
    return 0;
}
