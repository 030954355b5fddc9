#include "elf/writer.h"

#include "util/host.h"

#include <errno.h>

const struct section_names jitsym__writer_section_names = {"",
#define X(name) "." #name,
                                                           SECTION_NAMES(X)
#undef X
                                                               BUILD_ID_SECTION};

ElfW(Ehdr) jitsym__writer_header(ElfW(Half) type)
{
    return (ElfW(Ehdr)){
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
        .e_type = type,
        .e_machine = jitsym__host_machine(),
        .e_version = EV_CURRENT,
        .e_phoff = sizeof(ElfW(Ehdr)),
        .e_flags = jitsym__host_flags(),
        .e_ehsize = sizeof(ElfW(Ehdr)),
        .e_phentsize = sizeof(ElfW(Phdr)),
        .e_shentsize = sizeof(ElfW(Shdr)),
    };
}

void jitsym__writer_begin(struct elf_writer *writer, struct buffer *out, ElfW(Half) type,
                          size_t segment_count)
{
    ElfW(Ehdr) header = jitsym__writer_header(type);
    header.e_phnum = segment_count;
    put_bytes(out, &header, sizeof header);
    put_zeros(out, segment_count * sizeof(ElfW(Phdr)));
    writer->out = out;
    writer->skipped = 0;
    vector_start_in(&writer->sections, writer->section_storage);
    vector_push(&writer->sections, (ElfW(Shdr)){0});
}

ElfW(Shdr) * jitsym__writer_add_section(struct elf_writer *writer, size_t name, ElfW(Word) type)
{
    vector_push(&writer->sections,
                (ElfW(Shdr)){.sh_name = name, .sh_type = type, .sh_addralign = 1});
    /* After a failure the file is lost anyway, so any header takes the caller's fields. */
    return &vector_last(&writer->sections);
}

ElfW(Shdr) * jitsym__writer_end_section(struct elf_writer *writer, size_t name, ElfW(Word) type,
                                        size_t start)
{
    ElfW(Shdr) *header = jitsym__writer_add_section(writer, name, type);
    header->sh_offset = start + writer->skipped;
    header->sh_size = writer->out->size - start;
    return header;
}

size_t jitsym__writer_begin_symbols(struct elf_writer *writer, struct buffer *names)
{
    put_u8(names, 0);
    put_padding(writer->out, 0, sizeof(void *));
    size_t table = writer->out->size;
    put_zeros(writer->out, sizeof(ElfW(Sym)));
    return table;
}

void jitsym__writer_end_symbols(struct elf_writer *writer, ElfW(Word) type, size_t table,
                                struct buffer *names)
{
    bool dynamic = type == SHT_DYNSYM;
    ElfW(Shdr) *header = jitsym__writer_end_section(
        writer, dynamic ? SECTION_NAME(dynsym) : SECTION_NAME(symtab), type, table);
    header->sh_link = next_section(writer);
    header->sh_info = header->sh_size / sizeof(ElfW(Sym)); /* all of them are local */
    header->sh_addralign = sizeof(void *);
    header->sh_entsize = sizeof(ElfW(Sym));
    jitsym__writer_put_section(writer, dynamic ? SECTION_NAME(dynstr) : SECTION_NAME(strtab),
                               SHT_STRTAB, names);
}

void jitsym__writer_put_section(struct elf_writer *writer, size_t name, ElfW(Word) type,
                                struct buffer *contents)
{
    size_t start = writer->out->size;
    put_buffer(writer->out, contents);
    buffer_free(contents);
    jitsym__writer_end_section(writer, name, type, start);
}

int jitsym__writer_finish(struct elf_writer *writer)
{
    struct buffer *out = writer->out;
    struct buffer names = {.data = (void *)&jitsym__writer_section_names,
                           .size = sizeof jitsym__writer_section_names};
    jitsym__writer_put_section(writer, SECTION_NAME(shstrtab), SHT_STRTAB, &names);

    put_padding(out, 0, sizeof(void *));
    size_t table_offset = out->size;
    size_t count = next_section(writer);
    put_bytes(out, writer->sections.items, count * sizeof(ElfW(Shdr)));
    out->failed |= writer->sections.failed;
    vector_free(&writer->sections);
    if (out->failed)
        return -ENOMEM;

    ElfW(Ehdr) *header = (void *)out->data;
    header->e_shoff = table_offset + writer->skipped;
    header->e_shnum = count;
    header->e_shstrndx = count - 1;
    return 0;
}
