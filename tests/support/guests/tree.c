/* A guest with callers and variables. Its argument says what happens at the bottom of the tree. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct node {
    struct node *left;
    int key;
    const char *label;
};

struct pair {
    int low, high;
};

int visits;
char *cache = "the guest's"; /* the emulator has one too */
static const char *mode = "";
static volatile double sink = 2;

/* It may be in another file. */
__attribute__((weak)) int relay(int (*callee)(int), int value);

static int bottom(int s1) /* also a register's name */
{
    if (*mode == 'a')
        assert(s1 == 0);
    if (*mode == 'c')
        *(volatile int *)(long)(s1 | 1) = 0; /* crash */
    if (*mode == 'w')
        getchar();
    while (*mode == 'l')
        visits++; /* loop */
    if (*mode == '1' || *mode == '2')
        syscall(4000);
    sink = sink / s1; /* divide */
    return s1;
}

static int depth(struct node *node, int n)
{
    visits++; /* visit */
    if (!node->left)
        return relay ? relay(bottom, node->key) : bottom(node->key);
    int below = depth(node->left, n + 1); /* recurse */
    return below + 1;                     /* add */
}

static struct pair split(int value)
{
    return (struct pair){value % 10, value / 10};
}

static double half(int value)
{
    return value / 2.0;
}

int main(int argc, char **argv)
{
    mode = argc > 1 ? argv[1] : mode;
    int count = argc > 2 ? atoi(argv[2]) : 5 + (*mode == '2');
    struct node *nodes = calloc(count, sizeof *nodes);
    for (int i = 0; i < count; i++)
        nodes[i] = (struct node){i + 1 < count ? &nodes[i + 1] : NULL, 10 + i, "inner"};
    int total = depth(nodes, 0); /* start */
    struct pair digits = split(total);
    printf("total=%d %d %g\n", total, digits.low, half(total)); /* print */
    free(nodes);
    return 0;
}
