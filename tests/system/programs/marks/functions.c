/* For tau_cc.sh: known counts, a planted time, jumps, and a region that functions begin and end. */
#include <TAU.h>
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

int helper(int number);

static jmp_buf recovery;
static volatile int sum;

static void tiny(int number)
{
    sum += number & 1;
}

static int fibonacci(int number)
{
    return number < 2 ? number : fibonacci(number - 1) + fibonacci(number - 2);
}

static void nap(void)
{
    usleep(20000);
}

__attribute__((noinline)) static void give_up(void)
{
    longjmp(recovery, 1);
}

static void attempt(void)
{
    give_up();
}

static void recover(void)
{
    for (volatile int i = 0; i < 1000; i++)
        if (!setjmp(recovery))
            attempt();
    nap();
}

static void start_timer(void)
{
    TAU_START("wrapped");
}

static void stop_timer(void)
{
    TAU_STOP("wrapped");
}

static void on_timer(int signal_number)
{
    (void)signal_number;
}

static void sort_items(int count)
{
    TAU_PROFILE_PARAM1L(count, "count");
    sum += helper(count);
}

int main(void)
{
    for (int i = 0; i < 150000; i++)
        tiny(i);
    recover();
    start_timer();
    nap();
    stop_timer();
    sort_items(8);
    signal(SIGALRM, on_timer);
    raise(SIGALRM);
    printf("%d %d\n", fibonacci(10), sum);
    return 0;
}
