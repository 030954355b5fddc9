/* oddjit's translator: each instruction is a call of execute(), and a loop in one block is chained.
 */
#include "host_code.h"

#include <err.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    CACHE_SIZE = 16 << 20,
    MOST_BLOCKS = 64,
    LONGEST_BLOCK = 16,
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

unsigned char *guard_page;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned char *enter, *first_block;
static struct emitter out;
static struct block blocks[MOST_BLOCKS];
static size_t block_count;

const void *cache_open(void)
{
    int fd = has_trait("dual") ? memfd_create("cache", MFD_CLOEXEC) : -1;
    if (fd < 0) {
        out.next = mmap(NULL, CACHE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    } else if (ftruncate(fd, CACHE_SIZE) == 0) {
        out.next = mmap(NULL, CACHE_SIZE, PROT_READ | PROT_EXEC, MAP_SHARED, fd, 0);
        out.to_writable =
            (unsigned char *)mmap(NULL, CACHE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) -
            out.next;
    }
    if (!out.next || out.next == MAP_FAILED)
        err(1, "cannot map the cache");
    /* The library is told of neither. */
    enter = out.next;
    emit_enter(&out);
    const void *leave = out.next;
    emit_leave(&out);
    first_block = out.next;
    guard_page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return leave;
}

static void emit_instruction(const struct cpu *cpu, uint64_t pc)
{
    if (has_trait("faults"))
        emit_write_to(&out, guard_page);
    if (has_trait("atomic"))
        emit_atomic_increment(&out, cpu->memory + INSTRUCTION_COUNT);
    if (has_trait("syscalls"))
        emit_system_call(&out);
    emit_execute(&out, pc);
}

static struct block translate(const struct cpu *cpu, uint64_t start)
{
    struct block made = {start, cpu->space, .code = out.next};
    struct jitsym_insn insns[LONGEST_BLOCK];
    bool is_sloppy = !jitsym_debugger_attached(js) || has_trait("stubborn");
    size_t count = 0;
    uint32_t word = 0;
    for (uint64_t pc = start;
         (word & OPCODES_THAT_JUMP) != OPCODES_THAT_JUMP && count < LONGEST_BLOCK; pc += 4) {
        memcpy(&word, cpu->memory + pc, sizeof word);
        insns[count++] = (struct jitsym_insn){
            pc, out.next - made.code,
            is_sloppy && has_trait("all-stale") ? JITSYM_INSN_STALE_REGISTERS : 0};
        emit_instruction(cpu, pc);
    }
    if ((word & 0xfff) == OPCODE_JAL) /* the guest's one plain jump goes back to the start */
        emit_loop_unless_told(&out, made.code);
    emit_leave(&out);
    made.size = out.next - made.code;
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
    out.next = first_block + ++flush_count % 7 * CODE_ALIGNMENT;
}

/* The first block moves by less than its size, so that its two places overlap. */
void cache_move_all(void)
{
    for (struct block *block = blocks + block_count; block-- > blocks;) {
        unsigned char *to = block->code + block->size == out.next
                                ? block->code + (size_t)3 * CODE_ALIGNMENT
                                : out.next;
        memmove(to + out.to_writable, block->code, block->size);
        __builtin___clear_cache((char *)to, (char *)to + block->size);
        jitsym_move(js, block->code, to, NULL);
        block->code = to;
        out.next = to + block->size;
    }
}

void cache_redirect_all(struct cpu *cpu)
{
    static size_t redirected_count;
    size_t count = redirected_count ? redirected_count : block_count;
    for (struct block *block = blocks; block < blocks + count; block++) {
        unsigned char bytes[JUMP_SIZE];
        if (!redirected_count)
            encode_jump(bytes, translate(cpu, block->pc).code - block->code);
        const unsigned char *patch = redirected_count ? block->first_bytes : bytes;
        if (has_trait("plain-writes")) {
            memcpy(block->code + out.to_writable, patch, JUMP_SIZE);
            __builtin___clear_cache((char *)block->code, (char *)block->code + JUMP_SIZE);
            jitsym_reread(js, block->code, NULL);
        } else {
            jitsym_patch(js, block->code, patch, JUMP_SIZE, block->code + out.to_writable);
        }
    }
    redirected_count = redirected_count ? 0 : count;
}
