/* The second file of tree.c. */
int relay(int (*callee)(int), int value);

int relay(int (*callee)(int), int value)
{
    int doubled = value * 2; /* relay first */
    return callee(value) + doubled - 2 * value;
}
