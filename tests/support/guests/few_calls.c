/* A few calls with integers, floats and pointers. It builds for any architecture, with no library.
 */
struct record {
    struct record *next;
    long number;
    char letter;
    short small[2];
};

#define OUT_OF_LINE __attribute__((noinline))
/* With this, an ARM guest changes its instruction set at each call. */
#ifdef MIXED
#define THUMB __attribute__((target("thumb")))
#else
#define THUMB
#endif

double innermost(const struct record *record, long sum, double scale);
long outer(const struct record *record, double scale);
void entry(void);
void the_end(void);

struct record second = {0, -22, 'b', {3, 4}};
struct record first = {&second, 11, 'a', {1, 2}};
volatile long sink;
volatile double factor = 1.5;

OUT_OF_LINE double innermost(const struct record *record, long sum, double scale)
{
    sink = sum;
    if (scale > 2)
        sink = record->number;
    sink = sum + 1;
    return scale * factor;
}

OUT_OF_LINE THUMB long outer(const struct record *record, double scale)
{
    long own = sink + record->number;
    double result = innermost(record->next, own, scale + scale);
    factor = result + scale;
    return own + record->letter;
}

OUT_OF_LINE void the_end(void)
{
    sink = 0;
}

void entry(void)
{
    sink = outer(&first, factor);
    for (;;)
        the_end();
}
