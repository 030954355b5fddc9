/* The second file of tree.c. */
int relay(int (*callee)(int), int value);

static volatile int factor = 2;

int relay(int (*callee)(int), int value)
{
    int doubled = value * factor;
    return callee(value) + doubled - 2 * value;
}
