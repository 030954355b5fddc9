// What needs the C and C++ libraries: exceptions, containers, thread-local variables and abort().
#include <atomic>
#include <cstdlib>
#include <stdexcept>
#include <unistd.h>
#include <vector>

thread_local int per_thread = 41, beside_it = 7;
std::atomic<int> by_atomics;

int checked(int n)
{
    if (n < 0)
        throw std::invalid_argument("negative");
    return n * 2;
}

int guarded(int n)
{
    try {
        return checked(n);
    } catch (const std::exception &) {
        return -1;
    }
}

void give_up()
{
    abort();
}

int main(int argc, char **)
{
    std::vector<int> primes = {2, 3, 5};
    per_thread++;
    by_atomics += 5;          /* atomic */
    int result = guarded(-1); /* ready */
    if (argc > 1)
        give_up();
    return write(STDOUT_FILENO, "done\n", 5) + result + per_thread;
}
