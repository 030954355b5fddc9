/* Obeys its arguments in order: `scriptjit add 0-99 run 42 flush`. JITSYM picks the outputs. */
#include "cached.h"
#include "cores.h"
#include "jit.h"
#include "system.h"

#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static long shuffled;
static pthread_t runner;
static long runner_block;
static atomic_bool runner_stops, runner_started;

void checkpoint(void);

/* A place for a debugger to stop. */
__attribute__((noinline)) void checkpoint(void)
{
    __asm__ volatile("");
}

/* "N" or "FIRST-LAST", in order or shuffled. */
static void for_range(const char *range, void (*act)(long))
{
    char *rest;
    long first = strtol(range, &rest, 10);
    long count = *rest ? strtol(rest + 1, NULL, 10) - first + 1 : 1;
    long *order = calloc(count, sizeof *order);
    if (!order)
        err(1, "calloc");
    for (long i = 0; i < count; i++) {
        long other = shuffled ? random() % (i + 1) : i;
        order[i] = order[other];
        order[other] = first + i;
    }
    for (long i = 0; i < count; i++)
        act(order[i]);
    free(order);
}

static void add_and_run(long number)
{
    jit_add(number);
    jit_run(number);
}

static void replace(long number)
{
    jit_remove(number);
    jit_add(number);
}

static void print_runs(long number)
{
    printf("block_%ld ran %" PRIu64 " times\n", number, jit.runs[number]);
}

static void print_address(long number)
{
    printf("block_%ld is at %p\n", number, (void *)jit_address(number));
}

static void *run_until_stopped(void *unused)
{
    while (!runner_stops) {
        jit_run(runner_block);
        runner_started = true;
    }
    return unused;
}

static void start_runner(long number)
{
    runner_block = number;
    pthread_create(&runner, NULL, run_until_stopped, NULL);
    while (!runner_started)
        usleep(1000);
}

static void join_runner(void)
{
    runner_stops = true;
    pthread_join(runner, NULL);
}

static void flush(void)
{
    if (jitsym_flush(jit.js) != 0)
        errx(1, "jitsym_flush failed");
    jit.generation++;
}

static void load_guest(const char *path)
{
    char *at = strchr(path, '@');
    if (at)
        *at = '\0';
    if (jitsym_load_elf(jit.js, path, at ? strtoull(at + 1, NULL, 16) : 0) != 0)
        puts("the guest was refused");
}

static void load_list(const char *path)
{
    const struct jitsym_guest guest = {
        .struct_size = sizeof guest, .flags = JITSYM_GUEST_TEXT, .path = path};
    if (jitsym_load_guest(jit.js, &guest) != 0)
        puts("the list was refused");
}

static void set_name(const char *name)
{
    jit.name = name;
}

/* Its text becomes that of the blocks' source. */
static void add_source(const char *path)
{
    static char text[4096];
    FILE *file = fopen(path, "r");
    if (!file || jitsym_add_source(jit.js, jit.file, text, fread(text, 1, sizeof text, file)) != 0)
        errx(1, "%s cannot be added", path);
    fclose(file);
}

static void set_file(const char *file)
{
    jit.file = file;
}

static void wait_for_input(void)
{
    printf("waiting as %d\n", getpid());
    char byte;
    if (read(STDIN_FILENO, &byte, 1) < 0)
        err(1, "read");
}

/* The child goes on with the script, and then the parent does. */
static void fork_and_wait(void)
{
    pid_t child = fork();
    int status;
    if (child < 0 || (child > 0 && (waitpid(child, &status, 0) != child || status != 0)))
        errx(1, "the child failed");
}

static void fork_and_exit(void)
{
    if (fork() == 0)
        _exit(0);
    wait(NULL);
}

static void sync_files(void)
{
    if (jitsym_sync(jit.js) != 0)
        errx(1, "jitsym_sync failed");
}

static void close_context(void)
{
    jitsym_close(jit.js);
    jit.js = NULL;
}

static void kill_self(void)
{
    raise(SIGKILL);
}

static const struct word {
    const char *name;
    void (*plain)(void);
    void (*for_each)(long number);
    void (*with_text)(const char *text);
    void (*with_the_rest)(char **words);
    long *setting;
} words[] = {
    {"add", .for_each = jit_add},
    {"run", .for_each = jit_run},
    {"add-and-run", .for_each = add_and_run},
    {"remove", .for_each = jit_remove},
    {"replace", .for_each = replace},
    {"move", .for_each = jit_move},
    {"crash-in", .for_each = jit_crash_in},
    {"print-runs", .for_each = print_runs},
    {"print-address", .for_each = print_address},
    {"start-runner", .for_each = start_runner},
    {"join-runner", .plain = join_runner},
    {"flush", .plain = flush},
    {"checkpoint", .plain = checkpoint},
    {"mprotect", .plain = jit_flip_protection},
    {"wait", .plain = wait_for_input},
    {"fork", .plain = fork_and_wait},
    {"fork-and-exit", .plain = fork_and_exit},
    {"sync", .plain = sync_files},
    {"close", .plain = close_context},
    {"kill", .plain = kill_self},
    {"run-guest-blocks", .plain = jit_run_guest_blocks},
    {"begin-cores", .plain = cores_begin},
    {"end-cores", .plain = cores_end},
    {"syscall", .plain = system_call},
    {"vfork", .plain = system_vfork},
    {"signal", .plain = system_signal},
    {"exec", .with_the_rest = system_exec},
    {"timer", .for_each = system_start_timer},
    {"overflow-in", .for_each = system_overflow_in},
    {"name", .with_text = set_name},
    {"file", .with_text = set_file},
    {"source", .with_text = add_source},
    {"memory", .with_text = jit_map},
    {"guest", .with_text = load_guest},
    {"list", .with_text = load_list},
    {"guest-blocks", .with_text = jit_add_guest_blocks},
    {"open-with-a0", .plain = cached_open},
    {"add-cached", .with_text = cached_add},
    {"add-cached-carefully", .with_text = cached_add_carefully},
    {"run-cached", .for_each = cached_run},
    {"stride", .setting = &jit.stride},
    {"regions", .setting = &jit.regions},
    {"shift", .setting = &jit.shift},
    {"wrap", .setting = &jit.wrap},
    {"spin", .setting = &jit.spin},
    {"generation", .setting = &jit.generation},
    {"renamed", .setting = &jit.renamed},
    {"shuffled", .setting = &shuffled},
};

/* Returns how many arguments it used. */
static int obey(char **argv)
{
    const struct word *word = words;
    while (strcmp(word->name, argv[0]) != 0) {
        if (++word == words + COUNT_OF(words))
            errx(2, "unknown word: %s", argv[0]);
    }
    if (word->plain) {
        word->plain();
        return 1;
    }
    if (!argv[1])
        errx(2, "%s needs an argument", argv[0]);
    if (word->for_each)
        for_range(argv[1], word->for_each);
    else if (word->with_the_rest)
        word->with_the_rest(argv);
    else if (word->with_text)
        word->with_text(argv[1]);
    else
        *word->setting = strtol(argv[1], NULL, 0);
    return 2;
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    jit.file = "blocks.src";
    jit.stride = 32;
    jit.regions = 1;
    jit.spin = 1;
    if (jitsym_open(NULL, &jit.js) != 0)
        errx(1, "jitsym_open failed");
    jit_map("private");
    for (int i = 1; i < argc;)
        i += obey(argv + i);
    puts("script done");
    return 0;
}
