/* Compiled to a relocatable object, which the unit tests describe but never run. */
#line 3 "/sample/object_sample.c"
volatile int sample_counter;

static inline __attribute__((always_inline)) void sample_inlined(int step)
{
    sample_counter += step;
}

__attribute__((noinline)) void sample_first(int step)
{
    sample_inlined(step);
}

__attribute__((noinline)) void sample_second(int step)
{
    sample_first(step);
    sample_first(step);
    sample_counter = 0;
}

void sample_third(int step)
{
    sample_second(step);
    sample_counter = 1;
}
