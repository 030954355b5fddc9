#include "tool/serve/target.h"

#include "tool/serve/registers.h"

/* Places in the dynamic linker's structs, in words, as <link.h> has them. */
enum {
    DEBUG_FIRST_MAP = 1,
    MAP_BIAS = 0,
    MAP_NEXT = 3,
    MOST_MAPS = 4096,
    VECTOR_ENTRY = 2 /* the size of an entry of glibc's table of blocks */
};

static bool read_word(struct target *target, struct cpu *cpu, uint64_t address, int64_t words,
                      uint64_t *value)
{
    size_t size = target->model.identity.word_size;
    return memory_read_number(&target->memory, &cpu->self, address + words * size, size, value);
}

static uint64_t find_symbol(const struct files *files, const char *name)
{
    FOR_EACH (library, &files->libraries) {
        uint64_t value = library->is_ordinary ? elf_facts_symbol(library->file->path, name) : 0;
        if (value)
            return value + library->bias;
    }
    uint64_t value = elf_facts_symbol(files->program.file->path, name);
    return value ? value + files->program.bias : 0;
}

/* glibc tells thread debuggers where its link map has that number: the third of three 32-bit words.
 */
static bool find_module_number(struct target *target, struct cpu *cpu, uint64_t bias,
                               uint64_t *number)
{
    uint64_t field = find_symbol(&target->files, "_thread_db_link_map_l_tls_modid");
    uint64_t debug = find_symbol(&target->files, "_r_debug");
    uint64_t offset;
    uint64_t map;
    if (!field || !debug || !read_word(target, cpu, debug, DEBUG_FIRST_MAP, &map) ||
        !memory_read_number(&target->memory, &cpu->self, field + 2 * sizeof(uint32_t),
                            sizeof(uint32_t), &offset))
        return false;
    uint64_t its_bias;
    for (int i = 0; map && i < MOST_MAPS && read_word(target, cpu, map, MAP_BIAS, &its_bias); i++) {
        if (its_bias == bias)
            return read_word(target, cpu, map + offset, 0, number) && *number;
        if (!read_word(target, cpu, map, MAP_NEXT, &map))
            break;
    }
    return false;
}

/* The entry before the first holds the table's length, and a block that is not there yet is -1. */
static bool find_librarys_block(struct target *target, struct cpu *cpu, uint64_t pointer,
                                uint64_t bias, uint64_t *address)
{
    uint64_t number;
    uint64_t vector;
    uint64_t length;
    return find_module_number(target, cpu, bias, &number) &&
           read_word(target, cpu, pointer + target->model.architecture->tls.vector_offset, 0,
                     &vector) &&
           read_word(target, cpu, vector, -VECTOR_ENTRY, &length) && number <= length &&
           read_word(target, cpu, vector, VECTOR_ENTRY * (int64_t)number, address) && *address &&
           *address != model_address(&target->model, UINT64_MAX);
}

bool tls_find_block(struct target *target, struct cpu *cpu, const struct shown_file *file,
                    uint64_t *address)
{
    const struct tls_layout *layout = &target->model.architecture->tls;
    const struct elf_facts *facts = &file->file->facts;
    uint64_t pointer;
    if (!facts->tls_size ||
        !registers_read_number(target, cpu, model_register_named(&target->model, layout->pointer),
                               &pointer) ||
        !pointer)
        return false;
    if (file != &target->files.program)
        return find_librarys_block(target, cpu, pointer, file->bias, address);
    uint64_t alignment = facts->tls_alignment ? facts->tls_alignment : 1;
    *address = layout->lies_below
                   ? pointer - align_up(facts->tls_size, alignment)
                   : pointer - layout->pointer_bias + align_up(layout->header_size, alignment);
    return true;
}
