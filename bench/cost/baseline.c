#include "baseline.h"

#include "perf/jitdump/jitdump_format.h"

#include <elfutils/libdwfl.h>
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_LINES = 64
};

static FILE *file;
static bool flushes;
static struct jitdump_load next_load;
static Dwfl_Module *guest;

void baseline_open(bool flush_each_block)
{
    file = fopen("baseline.dump", "we");
    if (!file)
        err(1, "baseline.dump");
    flushes = flush_each_block;
    next_load = (struct jitdump_load){.pid = getpid(), .tid = gettid()};
}

void baseline_load_guest(const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    Dwfl *session = dwfl_begin(&callbacks);
    guest = dwfl_report_elf(session, path, path, -1, 0, true);
    if (!guest || dwfl_report_end(session, NULL, NULL) != 0)
        errx(1, "%s: %s", path, dwfl_errmsg(-1));
}

static void write_records(const struct jitsym_block *block)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    struct jitdump_prefix prefix = {JIT_CODE_DEBUG_INFO,
                                    sizeof prefix + sizeof(struct jitdump_debug),
                                    now.tv_sec * UINT64_C(1000000000) + now.tv_nsec};
    const struct jitdump_debug debug = {(uintptr_t)block->code, block->line_count};
    for (size_t i = 0; i < block->line_count; i++)
        prefix.total_size += sizeof(struct jitdump_line) + strlen(block->lines[i].file) + 1;

    flockfile(file);
    fwrite(&prefix, sizeof prefix, 1, file);
    fwrite(&debug, sizeof debug, 1, file);
    for (const struct jitsym_line *line = block->lines; line < block->lines + block->line_count;
         line++) {
        const struct jitdump_line entry = {debug.code_addr + line->host_offset, line->line, 0};
        fwrite(&entry, sizeof entry, 1, file);
        fwrite(line->file, strlen(line->file) + 1, 1, file);
    }
    next_load.vma = next_load.code_addr = debug.code_addr;
    next_load.code_size = block->code_size;
    next_load.code_index++;
    prefix.id = JIT_CODE_LOAD;
    prefix.total_size =
        sizeof prefix + sizeof next_load + strlen(block->name) + 1 + block->code_size;
    fwrite(&prefix, sizeof prefix, 1, file);
    fwrite(&next_load, sizeof next_load, 1, file);
    fwrite(block->name, strlen(block->name) + 1, 1, file);
    fwrite(block->code, block->code_size, 1, file);
    if (flushes)
        fflush(file);
    funlockfile(file);
}

void baseline_add(const struct jitsym_block *block)
{
    struct jitsym_line lines[MOST_LINES];
    struct jitsym_block resolved = *block;
    for (size_t i = 0; i < block->insn_count && i < MOST_LINES; i++) {
        GElf_Off offset;
        GElf_Sym symbol;
        int number = 0;
        uint64_t pc = block->insns[i].guest_pc;
        const char *name = dwfl_module_addrinfo(guest, pc, &offset, &symbol, NULL, NULL, NULL);
        Dwfl_Line *line = dwfl_module_getsrc(guest, pc);
        const char *source = line ? dwfl_lineinfo(line, NULL, &number, NULL, NULL, NULL) : NULL;
        lines[i] = (struct jitsym_line){source ? source : "", number, block->insns[i].host_offset};
        if (i == 0)
            resolved.name = name ? name : "guest";
        resolved.lines = lines;
        resolved.line_count = i + 1;
    }
    write_records(&resolved);
}

void baseline_close(void)
{
    fclose(file);
}
