/* A chain of calls that builds for any architecture, with no library. */
struct record {
    struct record *next;
    long number;
    char letter;
    short small[2];
};

int entry(void);

static struct record second = {0, -22, 'b', {3, 4}};
struct record first = {&second, 11, 'a', {1, 2}};
static volatile long sink;

__attribute__((noinline)) static double innermost(const struct record *record, long sum,
                                                  double scale)
{
    sink = sum; /* innermost */
    return (double)record->number + scale * (double)sink + 0.5;
}

__attribute__((noinline)) static long walk(const struct record *record, long sum, double scale)
{
    long own = sum + record->number;
    float narrow = (float)scale + 0.25F;
    long result =
        record->next ? walk(record->next, own, scale * 2) : (long)innermost(record, own, scale);
    sink = own + (long)narrow + (long)scale;
    return result + record->letter;
}

int entry(void)
{
    int values[3] = {7, 8, (int)sink};
    long result = walk(&first, values[sink], 1.5 + (double)sink);
    return (int)result + values[sink & 1];
}
