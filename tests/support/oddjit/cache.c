/* oddjit's translator: each instruction is a call of execute(), and a loop in one block is chained.
 */
#include "odd.h"

#include <err.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    CACHE_SIZE = 16 << 20,
    MOST_BLOCKS = 64,
    LONGEST_BLOCK = 16,
    JUMP_SIZE = 5,
    OPCODE_JAL = 0x6f,
    OPCODES_THAT_JUMP = 0x60
};

struct block {
    uint64_t pc;
    uint32_t space;
    unsigned char *code;
    size_t size;
    unsigned char first_bytes[JUMP_SIZE];
};

unsigned char guard_page[PAGE] __attribute__((aligned(PAGE)));

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned char *enter, *first_block, *next;
static ptrdiff_t to_writable;
static struct block blocks[MOST_BLOCKS];
static size_t block_count;

static void emit(const char *bytes, size_t size, uint64_t operand, size_t operand_size)
{
    memcpy(mempcpy(next + to_writable, bytes, size), &operand, operand_size);
    next += size + operand_size;
}

#define EMIT(bytes, operand, operand_size) emit(bytes, sizeof(bytes) - 1, operand, operand_size)

const void *cache_open(void)
{
    int fd = has_trait("dual") ? memfd_create("cache", MFD_CLOEXEC) : -1;
    if (fd < 0) {
        next = mmap(NULL, CACHE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    } else if (ftruncate(fd, CACHE_SIZE) == 0) {
        next = mmap(NULL, CACHE_SIZE, PROT_READ | PROT_EXEC, MAP_SHARED, fd, 0);
        to_writable =
            (unsigned char *)mmap(NULL, CACHE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) -
            next;
    }
    if (!next || next == MAP_FAILED)
        err(1, "cannot map the cache");
    /* The library is told of neither. */
    enter = next;
    EMIT("\x53\x48\x89\xfb\xff\xe6", 0, 0); /* push rbx; mov rbx, rdi; jmp rsi */
    const void *leave = next;
    EMIT("\x5b\xc3", 0, 0); /* pop rbx; ret */
    first_block = next;
    return leave;
}

static void emit_instruction(uint64_t pc)
{
    if (has_trait("faults"))
        EMIT("\xa2", (uintptr_t)guard_page, 8); /* mov [guard_page], al */
    EMIT("\x48\x89\xdf\xbe", pc, 4);            /* mov rdi, rbx; mov esi, pc */
    EMIT("\x48\xb8", (uintptr_t)execute, 8);    /* mov rax, execute */
    EMIT("\xff\xd0", 0, 0);                     /* call rax */
}

static struct block translate(const struct cpu *cpu, uint64_t start)
{
    struct block made = {start, cpu->space, .code = next};
    struct jitsym_insn insns[LONGEST_BLOCK];
    bool is_sloppy = !jitsym_debugger_attached(js) || has_trait("stubborn");
    size_t count = 0;
    uint32_t word = 0;
    for (uint64_t pc = start;
         (word & OPCODES_THAT_JUMP) != OPCODES_THAT_JUMP && count < LONGEST_BLOCK; pc += 4) {
        memcpy(&word, cpu->memory + pc, sizeof word);
        insns[count++] = (struct jitsym_insn){
            pc, next - made.code,
            is_sloppy && has_trait("all-stale") ? JITSYM_INSN_STALE_REGISTERS : 0};
        emit_instruction(pc);
    }
    if ((word & 0xfff) == OPCODE_JAL) { /* the guest's one plain jump goes back to the start */
        EMIT("\x80\xbb", offsetof(struct cpu, must_return), 4); /* cmp byte [rbx + must_return], */
        EMIT("\x00\x0f\x84", made.code - (next + 7), 4);        /* 0; je start */
    }
    EMIT("\x5b\xc3", 0, 0); /* pop rbx; ret */
    made.size = next - made.code;
    memcpy(made.first_bytes, made.code, JUMP_SIZE);

    const struct jitsym_variable stale = {"s1", .end = made.size, .flags = JITSYM_VARIABLE_STALE};
    jitsym_add_block(js, &(struct jitsym_block){
                             sizeof(struct jitsym_block), made.code, made.size, .insns = insns,
                             .insn_count = count, .space = cpu->space, .variables = &stale,
                             .variable_count = is_sloppy && has_trait("s1-stale")});
    return made;
}

void cache_run(struct cpu *cpu)
{
    if (cpu->pc < 0x10000 || cpu->pc >= 0x20000)
        errx(3, "no code at %#llx", (unsigned long long)cpu->pc);
    pthread_mutex_lock(&lock);
    struct block *block = blocks;
    while (block < blocks + block_count && (block->pc != cpu->pc || block->space != cpu->space))
        block++;
    if (block == blocks + block_count)
        blocks[block_count++] = translate(cpu, cpu->pc);
    pthread_mutex_unlock(&lock);
    ((void (*)(struct cpu *, const void *))(uintptr_t)enter)(cpu, block->code);
}

/* The next blocks lie a little further on, so that a trap that was left behind would split code. */
void cache_flush(void)
{
    static size_t flush_count;
    jitsym_flush(js);
    block_count = 0;
    next = first_block + ++flush_count % 7;
}

/* The first block moves by less than its size, so that its two places overlap. */
void cache_move_all(void)
{
    for (struct block *block = blocks + block_count; block-- > blocks;) {
        unsigned char *to = block->code + block->size == next ? block->code + 3 : next;
        memmove(to + to_writable, block->code, block->size);
        jitsym_move(js, block->code, to, NULL);
        block->code = to;
        next = to + block->size;
    }
}

void cache_redirect_all(struct cpu *cpu)
{
    static size_t redirected_count;
    size_t count = redirected_count ? redirected_count : block_count;
    for (struct block *block = blocks; block < blocks + count; block++) {
        unsigned char bytes[JUMP_SIZE] = {0xe9};
        int32_t distance =
            redirected_count
                ? 0
                : (int32_t)(translate(cpu, block->pc).code - (block->code + JUMP_SIZE));
        memcpy(bytes + 1, &distance, sizeof distance);
        const unsigned char *patch = redirected_count ? block->first_bytes : bytes;
        if (has_trait("plain-writes")) {
            memcpy(block->code + to_writable, patch, JUMP_SIZE);
            jitsym_reread(js, block->code, NULL);
        } else {
            jitsym_patch(js, block->code, patch, JUMP_SIZE, block->code + to_writable);
        }
    }
    redirected_count = redirected_count ? 0 : count;
}
