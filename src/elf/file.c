#include "elf/file.h"

#include "core/host.h"

#include <errno.h>

static const struct section_names section_names = {"",
#define X(name) "." #name,
                                                   SECTION_NAMES(X)
#undef X
};

void jitsym__elf_begin(struct elf_writer *writer, struct buffer *out, size_t segment_count)
{
    const ElfW(Ehdr) header = {
        .e_ident =
            {
                [EI_MAG0] = ELFMAG0,
                [EI_MAG1] = ELFMAG1,
                [EI_MAG2] = ELFMAG2,
                [EI_MAG3] = ELFMAG3,
                [EI_CLASS] = sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32,
                [EI_DATA] = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? ELFDATA2LSB : ELFDATA2MSB,
                [EI_VERSION] = EV_CURRENT,
            },
        .e_machine = jitsym__host_machine(),
        .e_version = EV_CURRENT,
        .e_phoff = sizeof(ElfW(Ehdr)),
        .e_flags = jitsym__host_flags(),
        .e_ehsize = sizeof(ElfW(Ehdr)),
        .e_phentsize = sizeof(ElfW(Phdr)),
        .e_phnum = segment_count,
        .e_shentsize = sizeof(ElfW(Shdr)),
    };
    put_bytes(out, &header, sizeof header);
    put_zeros(out, segment_count * sizeof(ElfW(Phdr)));
    writer->out = out;
    writer->skipped = 0;
    writer->type = ET_EXEC;
    writer->sections = BUFFER_IN(writer->section_storage);
    put_zeros(&writer->sections, sizeof(ElfW(Shdr)));
}

void jitsym__elf_set_segment(struct elf_writer *writer, size_t index, ElfW(Phdr) header)
{
    patch_bytes(writer->out, sizeof(ElfW(Ehdr)) + index * sizeof header, &header, sizeof header);
}

size_t jitsym__elf_add_section(struct elf_writer *writer, ElfW(Shdr) header)
{
    size_t index = next_section(writer);
    if (!header.sh_addralign)
        header.sh_addralign = 1;
    put_bytes(&writer->sections, &header, sizeof header);
    return index;
}

size_t jitsym__elf_end_section(struct elf_writer *writer, ElfW(Shdr) header)
{
    header.sh_size = writer->out->size - header.sh_offset;
    header.sh_offset += writer->skipped;
    return jitsym__elf_add_section(writer, header);
}

size_t jitsym__elf_begin_symbols(struct elf_writer *writer, struct buffer *names)
{
    put_u8(names, 0);
    put_padding(writer->out, sizeof(void *));
    size_t table = writer->out->size;
    put_zeros(writer->out, sizeof(ElfW(Sym)));
    return table;
}

void jitsym__elf_end_symbols(struct elf_writer *writer, ElfW(Word) type, size_t table,
                             struct buffer *names)
{
    bool dynamic = type == SHT_DYNSYM;
    size_t local_count = (writer->out->size - table) / sizeof(ElfW(Sym)); /* all of them */
    jitsym__elf_end_section(
        writer, (ElfW(Shdr)){.sh_name = dynamic ? SECTION_NAME(dynsym) : SECTION_NAME(symtab),
                             .sh_type = type,
                             .sh_offset = table,
                             .sh_link = next_section(writer) + 1,
                             .sh_info = local_count,
                             .sh_addralign = sizeof(void *),
                             .sh_entsize = sizeof(ElfW(Sym))});
    jitsym__elf_put_section(writer, dynamic ? SECTION_NAME(dynstr) : SECTION_NAME(strtab),
                            SHT_STRTAB, names);
}

size_t jitsym__elf_put_section(struct elf_writer *writer, size_t name, ElfW(Word) type,
                               struct buffer *contents)
{
    ElfW(Shdr) header = {.sh_name = name, .sh_type = type, .sh_offset = writer->out->size};
    put_buffer(writer->out, contents);
    jitsym__buffer_free(contents);
    return jitsym__elf_end_section(writer, header);
}

int jitsym__elf_finish(struct elf_writer *writer)
{
    struct buffer *out = writer->out;
    struct buffer names = {.data = (void *)&section_names, .size = sizeof section_names};
    size_t names_index =
        jitsym__elf_put_section(writer, SECTION_NAME(shstrtab), SHT_STRTAB, &names);

    put_padding(out, sizeof(void *));
    size_t table_offset = out->size;
    size_t count = next_section(writer);
    put_buffer(out, &writer->sections);
    jitsym__buffer_free(&writer->sections);
    if (out->failed)
        return -ENOMEM;

    ElfW(Ehdr) header;
    memcpy(&header, out->data, sizeof header);
    header.e_type = writer->type;
    header.e_shoff = table_offset + writer->skipped;
    header.e_shnum = count;
    header.e_shstrndx = names_index;
    patch_bytes(out, 0, &header, sizeof header);
    return 0;
}
