/* Builds for any architecture, with no library. */
int entry(int count);
int unused(int count);
int alias(int count) __attribute__((weak, alias("entry")));

static volatile int sink;

static inline __attribute__((always_inline)) int inlined(int value)
{
    sink = value;
    return sink ^ 5;
}

#define TEN_TIMES(statement)                                                                       \
    statement statement statement statement statement statement statement statement statement      \
        statement

/* Under --gc-sections, its rows stay at address 0. */
int unused(int count)
{
    TEN_TIMES(sink += count;)
    TEN_TIMES(sink -= count;)
    TEN_TIMES(sink ^= count;)
    return sink;
}

__attribute__((noinline)) static int local(int value)
{
    if (value & 1)
        return inlined(value) + 1;
    return value * 3;
}

int entry(int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += local(i) + inlined(sum);
    return sum;
}
