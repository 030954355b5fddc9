/* Reads the code of a guest's functions, and makes a file of the frame rules of those understood.
 */
#include "tool/serve/symbol_files/frame_entries.h"

#include "tool/common/tool.h"
#include "util/cursor.h"

enum {
    LARGEST_FUNCTION = 256 << 10, /* in bytes; a list without sizes can make one seem endless */
    SMALLEST_PAGE = 1024
};

/* Not every <elf.h> has these parts of e_flags. */
enum {
    MIPS_ABI_MASK = 0xf000,
    MIPS_ABI_O64 = 0x2000,
    MIPS_ABI_EABI64 = 0x4000,
    MIPS_HAS_MICROMIPS = 0x02000000
};

/* The entries of one function, within the writer's output. */
struct written_function {
    uint64_t start, end;
    size_t offset, size;
};

typedef VECTOR(struct written_function) written_function_vector;

static const struct convention *convention_of(const struct elf_identity *identity)
{
    if (identity->machine == EM_PPC || identity->machine == EM_PPC64)
        return identity->word_size == 8 ? &powerpc64_convention : &powerpc32_convention;
    /* Release 6 and microMIPS have other encodings. */
    bool is_usual = (identity->flags & EF_MIPS_ARCH) <= EF_MIPS_ARCH_64R2 &&
                    !(identity->flags & MIPS_HAS_MICROMIPS);
    return identity->machine == EM_MIPS && is_usual ? &mips_convention : NULL;
}

bool symbol_files_has_frame_rules(const struct elf_identity *identity)
{
    return convention_of(identity);
}

static uint8_t register_size_of(const struct elf_identity *identity)
{
    uint32_t abi = identity->flags & MIPS_ABI_MASK;
    bool is_wide = identity->flags & EF_MIPS_ABI2 || abi == MIPS_ABI_O64 || abi == MIPS_ABI_EABI64;
    return identity->machine == EM_MIPS && is_wide ? 8 : identity->word_size;
}

/* It ends where memory does. Zeros at its end are padding, or code that is not there yet. */
static void read_function(struct function_code *function, uint64_t start, uint64_t size,
                          bool is_big_endian, struct code_reader reader)
{
    function->start = start;
    function->steps.count = 0;
    size_t zeros = 0;
    for (uint64_t at = start, part; at - start < size; at += part) {
        unsigned char bytes[SMALLEST_PAGE];
        part = SMALLEST_PAGE - at % SMALLEST_PAGE;
        part = part < size - (at - start) ? part : size - (at - start);
        if (!reader.read(reader.data, at, bytes, part))
            break;
        struct cursor code = {.at = bytes,
                              .end = bytes + part,
                              .swapped = is_big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)};
        for (uint64_t address = at; bytes_left(&code) >= INSTRUCTION_SIZE;
             address += INSTRUCTION_SIZE) {
            uint32_t word = take_u32(&code);
            zeros = word ? 0 : zeros + 1;
            append(&function->steps,
                   (struct code_step){.instruction = function->convention->decode(word, address)});
        }
    }
    function->steps.count -= zeros;
    if (zeros && function->steps.count && is_transfer(&vector_last(&function->steps).instruction))
        function->steps.count += function->convention->delay_slots;
}

/* A name at which another function goes on with its frame in place is only a label in that one. */
static void keep_true_functions(struct frame_writer *writer, size_t common_size,
                                const written_function_vector *functions,
                                address_vector *continuations)
{
    struct buffer kept = {0};
    put_bytes(&kept, writer->out.data, common_size);
    vector_sort(continuations, compare_addresses);
    FOR_EACH (function, functions) {
        const uint64_t *last = vector_last_at_or_below(continuations, function->start);
        if (!last || *last != function->start)
            put_bytes(&kept, writer->out.data + function->offset, function->size);
    }
    buffer_free(&writer->out);
    writer->out = kept;
}

static void put_functions(struct frame_writer *writer, const named_range_vector *names,
                          struct code_reader reader)
{
    size_t common_size = writer->out.size;
    struct function_code function = {.convention = writer->convention};
    written_function_vector written = {0};
    address_vector continuations = {0};
    FOR_EACH (name, names) {
        /* An odd address is that of MIPS16 code. Entries must not overlap, as aliases would. */
        if (name->is_data || name->start % INSTRUCTION_SIZE || name->end <= name->start ||
            (written.count && name->start < vector_last(&written).end))
            continue;
        uint64_t size = name->end - name->start;
        read_function(&function, name->start, size < LARGEST_FUNCTION ? size : LARGEST_FUNCTION,
                      writer->draft.identity.is_big_endian, reader);
        if (!function.steps.count || !flow_follow(&function, &continuations))
            continue;
        size_t offset = writer->out.size;
        frame_entries_put_function(writer, &function);
        uint64_t end = name->start + function.steps.count * INSTRUCTION_SIZE;
        append(&written,
               (struct written_function){name->start, end, offset, writer->out.size - offset});
    }
    keep_true_functions(writer, common_size, &written, &continuations);
    vector_free(&function.steps);
    vector_free(&written);
    vector_free(&continuations);
}

const char *symbol_files_write_frame_rules(const char *path, const struct elf_identity *identity,
                                           const named_range_vector *names,
                                           struct code_reader reader)
{
    if (!symbol_files_has_frame_rules(identity))
        return "frame rules can be worked out only for PowerPC, and MIPS up to release 5";
    struct frame_writer writer = {.convention = convention_of(identity),
                                  .register_size = register_size_of(identity)};
    draft_begin(&writer.draft, identity, 0);
    draft_add_empty_text(&writer.draft, names->count ? names->items->start : 0);
    frame_entries_put_common(&writer);
    put_functions(&writer, names, reader);
    const GElf_Shdr header = {.sh_type = SHT_PROGBITS, .sh_addralign = identity->word_size};
    draft_set_contents(&writer.draft, draft_add_section(&writer.draft, ".debug_frame", header),
                       &writer.out);
    return draft_finish(&writer.draft, path);
}
