/* A function of four lines, which builds for any architecture. */
void work(void);

static int sum;

void work(void)
{
    sum += 1; /* first */
    sum += 2; /* second */
    sum += 3; /* third */
    sum += 4; /* fourth */
}
