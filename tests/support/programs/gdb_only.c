/*
 * A JIT that talks only to gdb, and obeys its arguments. It has slots for code, and fills one from
 * the .text of a relocatable object, as LLVM does. The table at the end lists the words.
 */
#include "gdb_hook.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (void)(puts("failed: " #condition), exit(99)))

enum {
    SLOT_COUNT = 64,
    SLOT_SIZE = 4096,
    LARGEST_OBJECT = 1 << 15,
    TURNS_IN_A_CALL = 100000
};

static struct slot {
    _Alignas(8) unsigned char object[LARGEST_OBJECT];
    struct entry entry;
} slots[SLOT_COUNT];

static unsigned char *cache;
static void *library;
static void (*tell)(uint32_t action, struct entry *entry) = tell_gdb;
static _Thread_local size_t current; /* the slot that the words act on */
static atomic_size_t next_thread;

static void *obey(void *words);

static size_t number(const char *word)
{
    return strtoul(word, NULL, 0);
}

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void choose_slot(char **words)
{
    current = number(*words);
}

static unsigned char *code_of_slot(void)
{
    return cache + current * SLOT_SIZE;
}

static void place_at(const char *path, unsigned char *code)
{
    struct slot *slot = &slots[current];
    FILE *file = fopen(path, "r");
    CHECK(file);
    slot->entry.object = slot->object;
    slot->entry.size = fread(slot->object, 1, sizeof slot->object, file);
    fclose(file);
    ElfW(Shdr) *text = (void *)(slot->object + ((ElfW(Ehdr) *)(void *)slot->object)->e_shoff);
    while (!(text->sh_flags & SHF_EXECINSTR))
        text++;
    text->sh_addr = (uintptr_t)memcpy(code, slot->object + text->sh_offset, text->sh_size);
    __builtin___clear_cache((char *)code, (char *)code + text->sh_size);
}

static void place(char **words)
{
    place_at(*words, code_of_slot());
}

static void place_over_previous(char **words)
{
    place_at(*words, code_of_slot() - SLOT_SIZE);
}

static void announce(char **words)
{
    (void)words;
    tell(REGISTER, &slots[current].entry);
}

static void withdraw(char **words)
{
    (void)words;
    tell(UNREGISTER, &slots[current].entry);
}

static void load(char **words)
{
    place(words);
    announce(words);
}

static void set_size(char **words)
{
    slots[current].entry.size = number(*words);
}

static void call(long turns)
{
    ((void (*)(long))(uintptr_t)code_of_slot())(turns);
}

static void run(char **words)
{
    double end = seconds(CLOCK_THREAD_CPUTIME_ID) + (double)number(*words) / 1000;
    while (seconds(CLOCK_THREAD_CPUTIME_ID) < end)
        call(TURNS_IN_A_CALL);
}

static void time_call(char **words)
{
    double start = seconds(CLOCK_MONOTONIC);
    call((long)number(*words));
    printf("seconds %f\n", seconds(CLOCK_MONOTONIC) - start);
}

static void churn(char **words)
{
    double start = seconds(CLOCK_MONOTONIC);
    for (size_t i = number(*words); i; i--) {
        withdraw(words);
        announce(words);
    }
    printf("seconds %f\n", seconds(CLOCK_MONOTONIC) - start);
}

static void churn_until_file(char **words)
{
    while (access(*words, F_OK) != 0) {
        withdraw(words);
        announce(words);
    }
}

static void call_hook(char **words)
{
    (void)words;
    void (*hook)(void) = (void (*)(void))dlsym(library, "__jit_debug_register_code");
    hook();
}

static void open_library(char **words)
{
    CHECK(library = dlopen(*words, RTLD_NOW));
    tell = (void (*)(uint32_t, struct entry *))dlsym(library, "tell_gdb");
}

static void close_library(char **words)
{
    (void)words;
    CHECK(dlclose(library) == 0);
}

static void fork_and_wait(char **words)
{
    (void)words;
    int status;
    pid_t child = fork();
    CHECK(!child || (waitpid(child, &status, 0) == child && status == 0));
}

static void leave_daemon(char **words)
{
    (void)words;
    CHECK(daemon(1, 1) == 0);
}

static void *obey_in_own_slot(void *words)
{
    current = next_thread++;
    return obey(words);
}

static void start_threads(char **words)
{
    pthread_t thread;
    for (size_t i = number(*words); i; i--)
        CHECK(pthread_create(&thread, NULL, obey_in_own_slot, words + 1) == 0);
    pthread_exit(NULL);
}

static void execute(char **words)
{
    CHECK(execvp(*words, words) == 0);
}

static void tell_of_signal(int unused)
{
    (void)unused;
    static const char line[] = "caught\n";
    if (write(STDOUT_FILENO, line, sizeof line - 1) < 0)
        _exit(EXIT_FAILURE);
}

static void catch_signal(char **words)
{
    signal((int)number(*words), tell_of_signal);
}

static void raise_signal(char **words)
{
    raise((int)number(*words));
}

static void block_signals(char **words)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(number(*words) ? SIG_BLOCK : SIG_UNBLOCK, &all, NULL);
}

static void show_signals(char **words)
{
    (void)words;
    FILE *status = fopen("/proc/thread-self/status", "r");
    for (char line[256]; fgets(line, sizeof line, status);) {
        if (strncmp(line, "Sig", 3) == 0 && line[3] != 'Q')
            fputs(line, stdout);
    }
    fclose(status);
}

static void show_pid(char **words)
{
    (void)words;
    printf("waiting as %d\n", getpid());
}

static void wait_for_line(char **words)
{
    show_pid(words);
    CHECK(getchar() == '\n');
}

static void say(char **words)
{
    puts(*words);
}

static const struct {
    const char *word;
    int argument_count;
    void (*act)(char **arguments);
} commands[] = {
    {"slot", 1, choose_slot},
    {"place", 1, place},                             /* FILE: its code, without a word to gdb */
    {"place-over-previous", 1, place_over_previous}, /* with this slot's entry */
    {"size", 1, set_size},                           /* that the entry claims */
    {"announce", 0, announce},
    {"withdraw", 0, withdraw},
    {"load", 1, load},      /* places and announces */
    {"run", 1, run},        /* for so many milliseconds of CPU time */
    {"time", 1, time_call}, /* of so many turns */
    {"churn", 1, churn},    /* withdraws and announces so many times */
    {"churn-until", 1, churn_until_file},
    {"open", 1, open_library},   /* LIBRARY: uses its hook from now on */
    {"call-hook", 0, call_hook}, /* that library's, with no news */
    {"close", 0, close_library},
    {"fork", 0, fork_and_wait},    /* the child obeys the rest, and then the parent */
    {"daemon", 0, leave_daemon},   /* only the child obeys the rest */
    {"threads", 1, start_threads}, /* each obeys the rest, and the first thread ends */
    {"exec", 1, execute},          /* the rest */
    {"catch", 1, catch_signal},
    {"raise", 1, raise_signal},
    {"block", 1, block_signals}, /* 1: all, 0: none */
    {"signals", 0, show_signals},
    {"pid", 0, show_pid},
    {"wait", 0, wait_for_line},
    {"say", 1, say},
};

static void *obey(void *words)
{
    for (char **word = words; *word;) {
        size_t i = 0;
        while (strcmp(*word, commands[i].word) != 0)
            CHECK(++i < sizeof commands / sizeof *commands);
        commands[i].act(word + 1);
        word += 1 + commands[i].argument_count;
    }
    return NULL;
}

int main(int argc, char **argv)
{
    (void)argc;
    setvbuf(stdout, NULL, _IOLBF, 0);
#ifdef READS_DESCRIPTOR /* so that the program gets a copy of a library's */
    CHECK(__jit_debug_descriptor.version == 1);
#endif
    cache = mmap(NULL, (size_t)SLOT_COUNT * SLOT_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(cache != MAP_FAILED);
    obey(argv + 1);
}
