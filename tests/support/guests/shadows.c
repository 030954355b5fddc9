/* Functions with the names of the host's. */
#include "runtime.h"

void *malloc(unsigned long size);
int atoi(const char *text);
int memory_fetch(void);

static char heap[64];

void *malloc(unsigned long size)
{
    return heap + size;
}

int atoi(const char *text)
{
    return -*text;
}

int memory_fetch(void)
{
    return 1;
}

int main(void)
{
    report("sum", (char *)malloc(2) - (char *)malloc(1) + atoi("") + memory_fetch());
    return 0;
}
