// A known call graph, with every way of leaving a function. The argument is a number of rounds.
#include <csetjmp>
#include <cstdlib>

#define FUNCTION extern "C" __attribute__((noinline))

namespace
{
volatile long sink;
volatile long size = 20000;
volatile double fraction = 1.5;
std::jmp_buf library_target;
void *builtin_target[5];
} // namespace

FUNCTION long work()
{
    long sum = 0;
    for (long i = size; i; i--)
        sum += sink ^ i;
    return sum;
}

FUNCTION void thrice()
{
    for (int i = 0; i < 3; i++)
        sink = work();
}

FUNCTION void once()
{
    sink = work();
}

FUNCTION void recurse(int depth)
{
    if (depth)
        recurse(depth - 1);
    sink = work();
}

FUNCTION long tail_caller()
{
    sink = 0;
    return work();
}

FUNCTION void above_tail_call()
{
    sink = tail_caller();
}

FUNCTION void dive(int depth, int way_out)
{
    if (depth)
        dive(depth - 1, way_out);
    else if (way_out == 0)
        std::longjmp(library_target, 1);
    else if (way_out == 1)
        __builtin_longjmp(builtin_target, 1);
    else if (way_out == 2)
        throw way_out;
    sink = 0;
}

FUNCTION void after_longjmp()
{
    if (!setjmp(library_target))
        dive(5, 0);
    sink = work();
}

FUNCTION void after_plain_jump()
{
    if (!__builtin_setjmp(builtin_target))
        dive(5, 1);
    sink = work();
}

FUNCTION void after_exception()
{
    try {
        dive(2, 2);
    } catch (int) {
        sink = work();
    }
}

FUNCTION void use_helper()
{
    for (long i = size / 5; i; i--)
        fraction = fraction * 0.5 + 1;
}

// NOLINTNEXTLINE(bugprone-exception-escape): only after_exception() has dive() throw.
int main(int, char **arguments)
{
    for (long round = std::strtol(arguments[1], nullptr, 10); round; round--) {
        for (int i = 0; i < 3; i++) {
            thrice();
            once();
        }
        recurse(2);
        above_tail_call();
        after_longjmp();
        after_plain_jump();
        after_exception();
        use_helper();
    }
}
