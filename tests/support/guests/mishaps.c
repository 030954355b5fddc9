/* The debugger sets `mishap`, and the guest then has it, two calls below main(). */
#define CALLED __attribute__((noinline))

volatile enum {
    NONE,
    WILD_LOAD,
    WILD_STORE,
    WILD_UNALIGNED,
    JUMP_TO_ZERO,
    TRAP
} mishap;
volatile int sink;
int *volatile wild = (int *)0x70000000;
struct __attribute__((packed)) unaligned {
    int word;
};
void (*volatile nowhere)(void);

CALLED int triple(int n)
{
    return n * 3;
}

CALLED void inner(int depth)
{
    if (mishap == WILD_LOAD)
        sink = *wild; /* WILD_LOAD */
    if (mishap == WILD_STORE)
        *wild = depth; /* WILD_STORE */
    if (mishap == WILD_UNALIGNED)
        sink = ((struct unaligned *)wild)->word; /* WILD_UNALIGNED */
    if (mishap == JUMP_TO_ZERO)
        nowhere(); /* JUMP_TO_ZERO */
    if (mishap == TRAP)
        __builtin_trap(); /* TRAP */
    sink = depth;
}

CALLED void outer(int depth)
{
    inner(depth + 1);
    sink++;
}

int main(void)
{
    outer(1);
    return sink;
}
