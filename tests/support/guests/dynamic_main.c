/*
 * Uses a library that it is linked with, and then opens and closes each plug-in that its arguments
 * name. The plug-ins have one size, so each takes the address of the one before.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

int scale(int value);

__thread int own_counter = 5;

static int compare(const void *left, const void *right)
{
    own_counter++;
    return scale(*(const int *)left) - *(const int *)right * 3; /* compares */
}

static void *use_plugin(const char *path)
{
    void *plugin = dlopen(path, RTLD_NOW);
    if (!plugin) {
        puts(dlerror());
        exit(1);
    }
    int (*work)(int) = (int (*)(int))dlsym(plugin, "work");
    for (int i = 0; i < 3; i++)
        printf("%s: %d\n", path, work(i));
    dlclose(plugin);
    return (void *)work; /* closed */
}

int main(int argc, char **argv)
{
    int numbers[] = {3, 1, 2};
    qsort(numbers, 3, sizeof *numbers, compare);
    strtol("99999999999999999999", NULL, 10);
    printf("own_counter=%d\nerrno=%d\n", own_counter, errno); /* sorted */
    printf("%d %d %d\n", numbers[0], numbers[1], numbers[2]);
    void *last = NULL;
    for (int i = 1; i < argc; i++) {
        void *work = use_plugin(argv[i]);
        if (last)
            puts(work == last ? "the same address" : "another address");
        last = work;
    }
    return 7;
}
