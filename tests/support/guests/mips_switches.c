/* For the console: a coroutine, and a caller without a frame. Each in_* has the same callers. */
#define FUNCTION __attribute__((noinline))
#define SPINNER(name)                                                                              \
    FUNCTION void name(void)                                                                       \
    {                                                                                              \
        for (int i = 0; i < 50000; i++)                                                            \
            sink += i;                                                                             \
    }

struct context {
    void *sp;
    void (*pc)(void);
    void *fp;
};

static volatile int sink;
static struct context scheduler, coroutine;

SPINNER(in_main)
SPINNER(in_first)
SPINNER(in_wrapper)

/* Its callers are built with -O0, so they keep nothing in other registers. */
void swap(struct context *from, struct context *to);
void outer(void);
__asm__(".text\n.ent swap\n"
        "swap: sw $sp, 0($a0)\nsw $ra, 4($a0)\nsw $fp, 8($a0)\n"
        "lw $fp, 8($a1)\nlw $sp, 0($a1)\nlw $ra, 4($a1)\njr $ra\n.end swap\n"
        ".ent outer\nouter: move $t9, $ra\njal in_wrapper\nmove $ra, $t9\njr $ra\n.end outer");

FUNCTION void task_loop(void)
{
    for (;;) {
        in_first();
        swap(&coroutine, &scheduler);
    }
}

FUNCTION void task(void)
{
    task_loop();
}

int main(void)
{
    static long long stack[512];
    coroutine = (struct context){stack + 500, task, 0};
    for (int i = 0; i < 300; i++) {
        swap(&scheduler, &coroutine);
        in_main();
        outer();
    }
    return 0;
}
