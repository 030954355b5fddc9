/* Runs for seconds in one loop, and leaves it once, for a call that writes beside the loop's word. */
volatile unsigned sink, rare;

__attribute__((noinline)) void rarely(void)
{
    rare++;
}

int main(void)
{
    for (unsigned turn = 0; turn < 2000000000; turn++) {
        sink += turn;
        if (turn == 1000000000)
            rarely();
    }
    return 0;
}
