#include "tool/serve/symbol_files/elf_draft.h"

#include "tool/common/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* Not every <elf.h> has these. */
enum {
    MIPS_ABI_O32 = 0x1000,
    SUPERH_4 = 9
};

/* gdb takes the ABI, and the instructions that it can disassemble, from these. */
static uint32_t usual_flags(const struct elf_identity *identity)
{
    bool is_wide = identity->word_size == 8;
    switch (identity->machine) {
    case EM_MIPS:
        return is_wide ? EF_MIPS_ARCH_64R2 : EF_MIPS_ARCH_32R2 | MIPS_ABI_O32;
    case EM_ARM:
        return EF_ARM_EABI_VER5;
    case EM_PPC64:
        return identity->is_big_endian ? 1 : 2; /* the version of the ABI */
    case EM_SH:
        return SUPERH_4;
    case EM_RISCV:
        return RISCV_COMPRESSED | (is_wide ? RISCV_FLOATS_DOUBLE : 0);
    default:
        return 0;
    }
}

void draft_store_number(const struct elf_draft *draft, unsigned char *at, uint64_t value,
                        size_t size)
{
    for (size_t i = 0; i < size; i++)
        at[draft->identity.is_big_endian ? size - 1 - i : i] = (unsigned char)(value >> 8 * i);
}

void draft_put_number(const struct elf_draft *draft, struct buffer *out, uint64_t value,
                      size_t size)
{
    require_memory(buffer_reserve(out, size));
    draft_store_number(draft, out->data + out->size, value, size);
    out->size += size;
}

static void put_word(const struct elf_draft *draft, struct buffer *out, uint64_t value)
{
    draft_put_number(draft, out, value, draft->identity.word_size);
}

void draft_put_symbol(const struct elf_draft *draft, struct buffer *out, const GElf_Sym *symbol)
{
    draft_put_number(draft, out, symbol->st_name, 4);
    if (draft->identity.word_size == 4) {
        put_word(draft, out, symbol->st_value);
        put_word(draft, out, symbol->st_size);
    }
    draft_put_number(draft, out, symbol->st_info, 1);
    draft_put_number(draft, out, symbol->st_other, 1);
    draft_put_number(draft, out, symbol->st_shndx, 2);
    if (draft->identity.word_size == 8) {
        put_word(draft, out, symbol->st_value);
        put_word(draft, out, symbol->st_size);
    }
}

static void put_section_header(struct elf_draft *draft, const GElf_Shdr *header)
{
    struct buffer *out = &draft->bytes;
    draft_put_number(draft, out, header->sh_name, 4);
    draft_put_number(draft, out, header->sh_type, 4);
    put_word(draft, out, header->sh_flags);
    put_word(draft, out, header->sh_addr);
    put_word(draft, out, header->sh_offset);
    put_word(draft, out, header->sh_size);
    draft_put_number(draft, out, header->sh_link, 4);
    draft_put_number(draft, out, header->sh_info, 4);
    put_word(draft, out, header->sh_addralign);
    put_word(draft, out, header->sh_entsize);
}

static void put_file_header(const struct elf_draft *draft, struct buffer *out)
{
    const GElf_Ehdr *header = &draft->header;
    bool is_wide = draft->identity.word_size == 8;
    append_bytes(out, header->e_ident, EI_NIDENT);
    draft_put_number(draft, out, header->e_type, 2);
    draft_put_number(draft, out, header->e_machine, 2);
    draft_put_number(draft, out, EV_CURRENT, 4);
    put_word(draft, out, header->e_entry);
    put_word(draft, out, header->e_phoff);
    put_word(draft, out, header->e_shoff);
    draft_put_number(draft, out, header->e_flags, 4);
    draft_put_number(draft, out, is_wide ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr), 2);
    draft_put_number(draft, out, header->e_phentsize, 2);
    draft_put_number(draft, out, header->e_phnum, 2);
    draft_put_number(draft, out, is_wide ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr), 2);
    draft_put_number(draft, out, draft->sections.count, 2);
    draft_put_number(draft, out, header->e_shstrndx, 2);
}

static void begin_sections(struct elf_draft *draft)
{
    draft_add_section(draft, "", (GElf_Shdr){0});
    draft->header.e_shstrndx =
        draft_add_section(draft, ".shstrtab", (GElf_Shdr){.sh_type = SHT_STRTAB});
}

void draft_begin(struct elf_draft *draft, const struct elf_identity *identity, uint64_t entry)
{
    *draft = (struct elf_draft){.identity = *identity};
    draft->header =
        (GElf_Ehdr){.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3,
                                identity->word_size == 8 ? ELFCLASS64 : ELFCLASS32,
                                identity->is_big_endian ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT},
                    .e_type = ET_EXEC,
                    .e_machine = identity->machine,
                    .e_entry = entry,
                    .e_flags = identity->flags ? identity->flags : usual_flags(identity)};
    put_file_header(draft, &draft->bytes);
    begin_sections(draft);
}

static const char *copy_original(struct elf_draft *draft)
{
    Elf *elf = draft->original;
    size_t size, count, names;
    const char *bytes = elf ? elf_rawfile(elf, &size) : NULL;
    if (!bytes || !gelf_getehdr(elf, &draft->header))
        return "it is no ELF file";
    if (elf_getshdrnum(elf, &count) != 0 || elf_getshdrstrndx(elf, &names) != 0)
        return "its section headers are damaged";
    draft->identity =
        (struct elf_identity){.machine = draft->header.e_machine,
                              .word_size = gelf_getclass(elf) == ELFCLASS64 ? 8 : 4,
                              .is_big_endian = draft->header.e_ident[EI_DATA] == ELFDATA2MSB,
                              .flags = draft->header.e_flags};
    append_bytes(&draft->bytes, bytes, size);
    if (!count) {
        begin_sections(draft);
        return NULL;
    }
    if (!names || names >= count)
        return "its sections have no names";
    for (size_t i = 0; i < count; i++) {
        GElf_Shdr header;
        if (!gelf_getshdr(elf_getscn(elf, i), &header))
            return "its section headers are damaged";
        const char *name = elf_strptr(elf, names, header.sh_name);
        draft_add_section(draft, name ? name : "", header);
    }
    draft->header.e_shstrndx = names;
    return NULL;
}

const char *draft_begin_copy(struct elf_draft *draft, const char *original)
{
    *draft = (struct elf_draft){0};
    int fd = open(original, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return strerror(errno);
    elf_version(EV_CURRENT);
    draft->original = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
    const char *cause = copy_original(draft);
    if (draft->original)
        elf_cntl(draft->original, ELF_C_FDDONE);
    close(fd);
    if (cause)
        draft_free(draft);
    return cause;
}

size_t draft_add_section(struct elf_draft *draft, const char *name, GElf_Shdr header)
{
    append(&draft->sections, header);
    draft_rename_section(draft, draft->sections.count - 1, name);
    return draft->sections.count - 1;
}

void draft_add_empty_text(struct elf_draft *draft, uint64_t address)
{
    draft_add_section(draft, ".text",
                      (GElf_Shdr){.sh_type = SHT_NOBITS,
                                  .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                                  .sh_addr = address});
}

size_t draft_find_section(const struct elf_draft *draft, uint32_t type)
{
    for (size_t i = 1; i < draft->sections.count; i++) {
        if (draft->sections.items[i].sh_type == type)
            return i;
    }
    return 0;
}

const char *draft_section_name(const struct elf_draft *draft, size_t section)
{
    return (const char *)draft->section_names.data + draft->sections.items[section].sh_name;
}

void draft_rename_section(struct elf_draft *draft, size_t section, const char *name)
{
    draft->sections.items[section].sh_name = draft->section_names.size;
    append_bytes(&draft->section_names, name, strlen(name) + 1);
}

void draft_set_contents(struct elf_draft *draft, size_t section, struct buffer *contents)
{
    GElf_Shdr *header = &draft->sections.items[section];
    require_memory(!contents->failed);
    /* A loaded section must stay within its segment. */
    if (header->sh_offset && header->sh_offset < draft->bytes.size && contents->size &&
        contents->size == header->sh_size &&
        contents->size <= draft->bytes.size - header->sh_offset) {
        patch_bytes(&draft->bytes, header->sh_offset, contents->data, contents->size);
    } else {
        put_padding(&draft->bytes, 0, sizeof(uint64_t));
        header->sh_offset = draft->bytes.size;
        header->sh_size = contents->size;
        append_bytes(&draft->bytes, contents->data, contents->size);
    }
    header->sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    buffer_free(contents);
}

static const char *write_file(const char *path, const struct buffer *bytes)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return strerror(errno);
    int error = fwrite(bytes->data, 1, bytes->size, file) == bytes->size ? 0 : errno;
    if (fclose(file) != 0 && !error)
        error = errno;
    if (error)
        unlink(path);
    return error ? strerror(error) : NULL;
}

/* Where gdb knows of no operating system, it moves a library by its segments. */
static void put_only_segment(struct elf_draft *draft)
{
    GElf_Phdr segment = {.p_vaddr = UINT64_MAX};
    uint64_t end = 0;
    FOR_EACH (section, &draft->sections) {
        if (!(section->sh_flags & SHF_ALLOC))
            continue;
        if (section->sh_addr < segment.p_vaddr)
            segment =
                (GElf_Phdr){.p_offset = section->sh_offset,
                            .p_vaddr = section->sh_addr,
                            .p_filesz = section->sh_type == SHT_NOBITS ? 0 : section->sh_size};
        end = section->sh_addr + section->sh_size > end ? section->sh_addr + section->sh_size : end;
    }
    if (end < segment.p_vaddr)
        return;
    struct buffer *out = &draft->bytes;
    bool is_wide = draft->identity.word_size == 8;
    const uint64_t words[] = {segment.p_offset, segment.p_vaddr, segment.p_vaddr, segment.p_filesz,
                              end - segment.p_vaddr};
    put_padding(out, 0, sizeof(uint64_t));
    draft->header.e_phoff = out->size;
    draft->header.e_phentsize = is_wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
    draft->header.e_phnum = 1;
    draft_put_number(draft, out, PT_LOAD, 4);
    if (is_wide)
        draft_put_number(draft, out, PF_R | PF_X, 4);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        put_word(draft, out, words[i]);
    if (!is_wide)
        draft_put_number(draft, out, PF_R | PF_X, 4);
    put_word(draft, out, 1); /* its alignment */
}

const char *draft_finish(struct elf_draft *draft, const char *path)
{
    if (!draft->header.e_phnum)
        put_only_segment(draft);
    draft_set_contents(draft, draft->header.e_shstrndx, &draft->section_names);
    put_padding(&draft->bytes, 0, sizeof(uint64_t));
    draft->header.e_shoff = draft->bytes.size;
    FOR_EACH (section, &draft->sections)
        put_section_header(draft, section);
    struct buffer start = {.data = draft->bytes.data, .capacity = draft->bytes.size, .fixed = true};
    put_file_header(draft, &start);
    const char *cause = draft->sections.count < SHN_LORESERVE ? write_file(path, &draft->bytes)
                                                              : "it has too many sections";
    draft_free(draft);
    return cause;
}

void draft_free(struct elf_draft *draft)
{
    elf_end(draft->original);
    buffer_free(&draft->bytes);
    buffer_free(&draft->section_names);
    vector_free(&draft->sections);
}
