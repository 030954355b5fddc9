void run_twin(void);
static volatile unsigned long sink;

__attribute__((noinline)) static void twin(void)
{
    for (unsigned long i = 0; i < 40000000; i++)
        sink = i;
}

void run_twin(void)
{
    twin();
}
