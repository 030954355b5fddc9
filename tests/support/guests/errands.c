/* Does what its first argument says, for tests of a debugger's terminal and of its ways to end. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile long turns, result;

static long square(long number)
{
    long product = number * number;
    return product; /* squared */
}

static long sum_of_squares(void)
{
    long sum = 0;
    for (long number = 1; number <= 100; number++) {
        long addend = square(number); /* adding */
        sum += addend;
    }
    return sum;
}

static void show(int count, char **words)
{
    for (int i = 2; i < count; i++)
        printf("argument [%s]\n", words[i]);
    printf("variable [%s]\n", getenv("ERRAND") ? getenv("ERRAND") : "unset");
    printf("marker [%s]\n", open("marker", O_RDONLY) < 0 ? "absent" : "present");
}

static void repeat_line(void)
{
    char line[100] = "nothing\n";
    puts("reading");
    if (fgets(line, sizeof line, stdin) || feof(stdin))
        printf("got %s", line);
}

/* It goes on until the test makes a file. */
static void spin(void)
{
    puts("spinning");
    while (open("enough", O_RDONLY) < 0)
        turns += sum_of_squares() == 338350 ? 1 : -1000000000;
}

/* All of its time is on one line, so that a `next` does not end. */
static void linger(void)
{
    puts("lingering");
    /* clang-format off */
    for (turns = 0; turns >= 0; turns++) square(2); /* one line */
    /* clang-format on */
}

static void conclude(void)
{
    result = turns < 0 ? -1 : sum_of_squares();
    printf("result %ld\n", result);
}

int main(int count, char **words)
{
    const char *errand = count > 1 ? words[1] : "";
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (strcmp(errand, "show") == 0)
        show(count, words);
    if (strcmp(errand, "read") == 0)
        repeat_line();
    if (strcmp(errand, "spin") == 0)
        spin();
    if (strcmp(errand, "linger") == 0)
        linger();
    conclude();
    return 0;
}
