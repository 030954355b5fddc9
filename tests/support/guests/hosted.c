/* What an ordinary program asks of glibc. It prints nothing that differs from run to run. */
#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static _Thread_local int own_variable = 7;
static jmp_buf escape;

static void show(const char *call, long result)
{
    printf("%s: %ld %s\n", call, result, result < 0 ? strerror(errno) : "");
}

static void use_files(void)
{
    show("mkdir", mkdir("folder", S_IRWXU));
    FILE *file = fopen("folder/first", "w+");
    assert(file);
    fprintf(file, "%s %.3f\n", "text", 2.5);
    rewind(file);
    char text[4096] = "";
    show("fread", (long)fread(text, 1, sizeof text - 1, file));
    show("isatty", isatty(fileno(file)));
    show("fcntl", fcntl(fileno(file), F_GETFL) & O_ACCMODE);
    const char *mapped = mmap(NULL, 4, PROT_READ, MAP_PRIVATE, fileno(file), 0);
    printf("%s%.4s\n", text, mapped);
    fclose(file);

    struct stat status = {0};
    show("rename", rename("folder/first", "folder/second"));
    show("stat", stat("folder/second", &status));
    printf("%ld bytes, mode %o, %d link, recent %d\n", (long)status.st_size, status.st_mode,
           (int)status.st_nlink, labs(time(NULL) - status.st_mtime) < 3600);
    show("stat to nowhere", stat("folder", (struct stat *)16));
    struct dirent **entries;
    show("scandir", scandir("folder", &entries, NULL, alphasort));
    show("unlink", unlink("folder/second"));
    show("rmdir", rmdir("folder"));
    show("open", open("folder/second", O_RDONLY));
    printf("%.*s\n", (int)readlink("/proc/self/exe", text, sizeof text), text);
}

/* Far more than the guest's 4 GB in all, so freed addresses must be used again. */
static void use_memory(void)
{
    long total = 0;
    for (size_t round = 0; round < 200; round++) {
        volatile char *large = calloc((64 << 20) + round, 1);
        char *small = malloc(round * 500 + 1);
        assert(large && small);
        total += ++large[round << 18];
        *small = 1;
        char *grown = realloc(small, round * 2000 + 1);
        assert(grown);
        total += *grown;
        free(grown);
        free((void *)large);
    }
    show("memory", total);
}

static void use_time(void)
{
    struct timespec before;
    struct timespec after;
    clock_gettime(CLOCK_MONOTONIC, &before);
    show("usleep", usleep(2000));
    clock_gettime(CLOCK_MONOTONIC, &after);
    show("slept",
         (after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec >= 2000000);
    printf("%s", asctime(gmtime(&(time_t){1000000000})));
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        printf("argument %s\n", argv[i]);
    char line[64];
    printf("%s %d %s", getenv("GREETING"), own_variable, fgets(line, sizeof line, stdin));
    printf("%a %a %a %La %ld\n", sin(argc), pow(argc, 0.3), (double)expf((float)argc),
           sqrtl(argc + 0.5L), lround(argc + 0.5));
    if (!setjmp(escape))
        longjmp(escape, 1);
    use_files();
    use_memory();
    use_time();
    fflush(stdout);
    assert(argc > 1);
    return argc;
}
