/* Each build for dynamic_main.c has its own STEP, a function's name, and its own AMOUNT. */
#ifndef STEP
#define STEP step
#define AMOUNT 1
#endif

int work(int value);

__thread int total = AMOUNT;

static int STEP(int value)
{
    total += value * AMOUNT;
    return total; /* steps */
}

int work(int value)
{
    return STEP(value);
}
