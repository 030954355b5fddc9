#include "guest/formats/elf/elf_code.h"

static bool is_code_segment(const GElf_Phdr *segment)
{
    return segment->p_type == PT_LOAD && segment->p_flags & PF_X;
}

int jitsym__elf_code_ranges(Elf *elf, struct ranges *code)
{
    uint64_t previous_end = 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR) ||
            !header.sh_size)
            continue;
        /* Padding counts, so that a guest that was rebuilt replaces the one before it. */
        bool follows_padding = previous_end && header.sh_addr - previous_end < header.sh_addralign;
        jitsym__ranges_add(code, follows_padding ? previous_end : header.sh_addr,
                           header.sh_addr + header.sh_size);
        previous_end = header.sh_addr + header.sh_size;
    }
    GElf_Phdr segment;
    for (int i = 0; !elf_nextscn(elf, NULL) && gelf_getphdr(elf, i, &segment); i++) {
        if (is_code_segment(&segment))
            jitsym__ranges_add(code, segment.p_vaddr, segment.p_vaddr + segment.p_filesz);
    }
    return jitsym__ranges_finish(code);
}

/*
 * lld starts segments inside a page of the file, so a mapping's offset alone can fit two of them:
 * only the executable one counts.
 */
bool jitsym__elf_code_bias(Elf *elf, const struct jitsym_guest *request, uint64_t *bias)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (!is_code_segment(&segment) ||
            segment.p_offset >= request->map_offset + request->map_size ||
            request->map_offset >= segment.p_offset + segment.p_filesz)
            continue;
        *bias = request->map_address - (segment.p_vaddr - segment.p_offset + request->map_offset);
        return true;
    }
    return false;
}
