/* The reader of callers' CFI against libdw, on a real library's .eh_frame. */
#include "support.h"

#include "elf/cfi.h"
#include "util/host.h"

#include <dlfcn.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>

#ifdef __GLIBC__
#define FUNCTION_IN_LIBRARY "getpid"
#define SAMPLE_STEP 5
#else /* musl has no .eh_frame. */
#define FUNCTION_IN_LIBRARY "_Unwind_Backtrace"
#define SAMPLE_STEP 1
#endif

static Elf *open_library(void)
{
    Dl_info library;
    assert_true(dladdr(dlsym(RTLD_NEXT, FUNCTION_IN_LIBRARY), &library));
    elf_version(EV_CURRENT);
    return elf_begin(open(library.dli_fname, O_RDONLY | O_CLOEXEC), ELF_C_READ_MMAP, NULL);
}

static Elf_Data *section_named(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;
    assert_int_equal(elf_getshdrstrndx(elf, &names), 0);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (strcmp(elf_strptr(elf, names, gelf_getshdr(section, header)->sh_name), name) == 0)
            return elf_getdata(section, NULL);
    }
    fail();
    return NULL;
}

/* The step that holds at the offset for that register, or with -1 for the CFA. */
static struct jitsym_frame_step rule_at(const step_vector *steps, uint32_t offset, int reg)
{
    const struct host *host = jitsym__host();
    struct jitsym_frame_step found = {0, JITSYM_FRAME_RESTORED, 0, 0};
    if (reg < 0)
        found = (struct jitsym_frame_step){0, JITSYM_FRAME_CFA, host->stack_register,
                                           host->pushed_by_call};
    FOR_EACH (step, steps) {
        if (step->host_offset <= offset &&
            (step->rule == JITSYM_FRAME_CFA ? reg < 0 : step->reg == reg))
            found = *step;
    }
    return found;
}

static void expect_libdws_rules(Dwarf_CFI *cfi, uint64_t address, const step_vector *steps,
                                uint32_t offset)
{
    Dwarf_Frame *frame;
    if (dwarf_cfi_addrframe(cfi, address + offset, &frame) != 0)
        return;
    Dwarf_Op *operations;
    size_t count;
    assert_int_equal(dwarf_frame_cfa(frame, &operations, &count), 0);
    assert_int_equal(rule_at(steps, offset, -1).reg, operations->number);
    assert_int_equal(rule_at(steps, offset, -1).offset, operations->number2);
    for (const uint8_t *reg = jitsym__host()->kept; *reg; reg++) {
        Dwarf_Op storage[3];
        assert_int_equal(dwarf_frame_register(frame, *reg, storage, &operations, &count), 0);
        const struct jitsym_frame_step rule = rule_at(steps, offset, *reg);
        assert_int_equal(rule.rule, count ? JITSYM_FRAME_SAVED : JITSYM_FRAME_RESTORED);
        assert_int_equal(rule.offset, count == 2 ? (int32_t)operations[1].number : 0);
    }
    free(frame);
}

static void every_byte_of_sampled_functions_has_libdws_rules(void)
{
    Elf *elf = open_library();
    Dwarf_CFI *cfi = dwarf_getcfi_elf(elf);
    GElf_Shdr header;
    Elf_Data *symbols = section_named(elf, ".dynsym", &header);
    const Elf_Data *frames = section_named(elf, ".eh_frame", &header);
    const struct cursor entries = {.at = frames->d_buf,
                                   .end = (unsigned char *)frames->d_buf + frames->d_size};
    uint64_t bias = (uintptr_t)frames->d_buf - header.sh_addr;
    size_t read = 0;
    size_t refused = 0;
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i += SAMPLE_STEP) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size < 32)
            continue;
        uint32_t skipped = i % 2 ? 16 : 0; /* a block may begin in the middle of an FDE */
        uint32_t size = symbol.st_size - skipped;
        step_vector steps = {0};
        const char *fault =
            jitsym__cfi_reader_read(entries, symbol.st_value + skipped + bias, size, &steps);
        for (uint32_t offset = 0; !fault && offset < size; offset++)
            expect_libdws_rules(cfi, symbol.st_value + skipped, &steps, offset);
        read += !fault;
        refused += fault != NULL;
        vector_free(&steps);
    }
    assert_true(read > 50 && refused < read / 20);
    dwarf_cfi_end(cfi);
    elf_end(elf);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ISOLATED(every_byte_of_sampled_functions_has_libdws_rules)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
