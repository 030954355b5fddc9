/* Code for a JIT to load as an object. It is C and C++ alike. */
#ifdef __cplusplus
extern "C" {
#endif
void print_callers(void);
long entry(long count), busy(long count), crash(long count), traced(long count);
#ifdef __cplusplus
}
#endif

#define SEPARATE __attribute__((noinline))

struct tally {
    long sum, calls;
};

static volatile long sink, work;

static inline __attribute__((always_inline)) long square(long side)
{
    sink = side;                    /* in square */
    work++, work++, work++, work++; /* takes the time */
    return side * side;
}

SEPARATE long leaf(long number)
{
    return number * 3 + 1; /* in leaf */
}

/* With -ffunction-sections, its section's name is like that of a debug section. */
SEPARATE __attribute__((cold)) void debug_value(long value)
{
    work = leaf(value);
}

SEPARATE long middle(struct tally *tally, long number)
{
    tally->sum += square(leaf(number)); /* calls square */
    if (tally->sum < 0) {
        debug_value(tally->sum);
        debug_value(number);
    }
    return ++tally->calls;
}

long entry(long count)
{
    struct tally tally = {0, 0};
    for (long i = 0; i < count; i++)
        middle(&tally, i); /* calls middle */
    return tally.sum;
}

long busy(long count)
{
    return entry(count * 2000000) != 0;
}

long crash(long count)
{
    return middle((struct tally *)sink, count) + 1;
}

#ifndef WITH_MAIN
SEPARATE long inner(long count)
{
    volatile char room[200];
    room[count] = 1;
    print_callers();
    return room[count];
}

long traced(long count)
{
    return inner(count) + count;
}
#else
int main(int argc, char **argv)
{
    (void)argv;
    return argc > 1 ? !busy(5) : entry(argc + 4) != 335;
}
#endif
