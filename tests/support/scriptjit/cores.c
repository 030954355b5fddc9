#include "cores.h"

#include <elf.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    TRAP_FLAG = 0x100,
    MOST_VISIBLE_BYTES = 1 << 20
};

struct code_entry {
    const struct code_entry *next, *previous;
    const unsigned char *file;
};

extern const struct {
    uint32_t version, action;
    const struct code_entry *relevant, *first;
} descriptor __asm__("__jit_debug_descriptor");

static volatile sig_atomic_t is_stepping;
static unsigned char visible[MOST_VISIBLE_BYTES];
static size_t visible_size;
static int core_count;

struct comparison {
    size_t size;
    int differs;
};

static void compare_and_keep(struct comparison *comparison, const void *bytes, size_t size)
{
    if (size > sizeof visible - comparison->size)
        abort();
    comparison->differs |= memcmp(visible + comparison->size, bytes, size) != 0;
    memcpy(visible + comparison->size, bytes, size);
    comparison->size += size;
}

static int has_list_changed(void)
{
    struct comparison comparison = {0};
    for (const struct code_entry *entry = descriptor.first; entry; entry = entry->next) {
        const Elf64_Ehdr *header = (const void *)entry->file;
        const Elf64_Shdr *sections = (const void *)(entry->file + header->e_shoff);
        compare_and_keep(&comparison, header, sizeof *header);
        for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum;
             section++) {
            compare_and_keep(&comparison, section, sizeof *section);
            if (section->sh_type != SHT_NOBITS && section->sh_type != SHT_NULL)
                compare_and_keep(&comparison, entry->file + section->sh_offset, section->sh_size);
        }
    }
    comparison.differs |= comparison.size != visible_size;
    visible_size = comparison.size;
    return comparison.differs;
}

/* _Fork() runs no handlers, so the copy is just as this instruction left the process. */
static void dump_core(void)
{
    pid_t child = _Fork();
    if (child == 0) {
        char folder[32];
        struct rlimit limit;
        snprintf(folder, sizeof folder, "state-%d", core_count);
        getrlimit(RLIMIT_CORE, &limit);
        limit.rlim_cur = limit.rlim_max;
        if (mkdir(folder, S_IRWXU) != 0 || chdir(folder) != 0 ||
            setrlimit(RLIMIT_CORE, &limit) != 0)
            _exit(1);
        abort();
    }
    waitpid(child, NULL, 0);
    core_count++;
}

static void after_instruction(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    (void)info;
    greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
    *flags = is_stepping ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
    if (has_list_changed())
        dump_core();
}

void cores_begin(void)
{
    const struct sigaction action = {.sa_sigaction = after_instruction, .sa_flags = SA_SIGINFO};
    sigaction(SIGTRAP, &action, NULL);
    is_stepping = 1;
    raise(SIGTRAP);
}

void cores_end(void)
{
    is_stepping = 0;
}
