/* Runs one loop for seconds, and leaves it once, to write beside the loop's own word. */
#ifdef __mips__ /* the console is slower */
#define TURNS 1000000000
#else
#define TURNS 2000000000
#endif

volatile unsigned sink, rare;

__attribute__((noinline)) void rarely(void)
{
    rare++;
}

int main(void)
{
    for (unsigned turn = 0; turn < TURNS; turn++) {
        sink += turn;
        if (turn == TURNS / 2)
            rarely();
    }
    return 0;
}
