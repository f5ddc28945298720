// C++ threads, with an exception on each, and a wait that cancellation unwinds through.
#include <condition_variable>
#include <stdexcept>
#include <thread>

#include "planted.h"

struct Thrower {
    void operator()() const
    {
        try {
            throw std::runtime_error("caught");
        } catch (const std::runtime_error &) {
        }
    }
};

static std::mutex mutex;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;

static void *wait_unwound(void *)
{
    std::lock_guard<std::mutex> guard(mutex);

    for (;;)
        pthread_cond_wait(&never, mutex.native_handle());
}

int main()
{
    pthread_t waiter;

    std::thread(Thrower()).join();
    pthread_create(&waiter, nullptr, wait_unwound, nullptr);
    pthread_cancel(waiter);
    pthread_join(waiter, nullptr);

    std::unique_lock<std::mutex> lock(mutex, std::try_to_lock);

    CHECK(lock.owns_lock());
    std::condition_variable().wait_for(lock, std::chrono::milliseconds(1));
    puts("done");
}
