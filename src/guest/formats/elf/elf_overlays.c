#include "guest/formats/elf/elf_overlays.h"

#include <errno.h>

static bool takes_memory(Elf_Scn *section, GElf_Shdr *header)
{
    return gelf_getshdr(section, header) && header->sh_flags & SHF_ALLOC &&
           !(header->sh_flags & SHF_TLS) && header->sh_addr + header->sh_size > header->sh_addr;
}

/* Of the sections that have all the flags. */
static int find_overlaps(Elf *elf, GElf_Xword flags, struct ranges *overlaps)
{
    range_vector all = {0};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (takes_memory(section, &header) && (header.sh_flags & flags) == flags)
            vector_push(&all, (struct range){header.sh_addr, header.sh_addr + header.sh_size});
    }
    vector_sort(&all, compare_addresses);
    uint64_t reached = 0;
    FOR_EACH (range, &all) {
        if (range->start < reached)
            jitsym__ranges_add(overlaps, range->start, range->end < reached ? range->end : reached);
        reached = range->end > reached ? range->end : reached;
    }
    overlaps->failed |= all.failed;
    vector_free(&all);
    return jitsym__ranges_finish(overlaps);
}

/* A section that cannot be read is left out, and is then never recognised. */
static int keep_bytes(struct module *module, Elf *elf, const GElf_Shdr *header)
{
    Elf_Data *data =
        header->sh_type == SHT_NOBITS || header->sh_size > SIZE_MAX
            ? NULL
            : elf_getdata_rawchunk(elf, (int64_t)header->sh_offset, header->sh_size, ELF_T_BYTE);
    if (!data)
        return 0;
    unsigned char *bytes = vector_reserve(&module->contents, 1) ? malloc(data->d_size) : NULL;
    if (!bytes)
        return -ENOMEM;
    memcpy(bytes, data->d_buf, data->d_size);
    module->contents.items[module->contents.count++] =
        (struct code_bytes){header->sh_addr, header->sh_addr + data->d_size, bytes};
    return 0;
}

static int add_overlay(const struct elf_file *program, struct module *module, Elf_Scn *section,
                       const GElf_Shdr *header)
{
    struct module *overlay =
        vector_reserve(&module->overlays, 1) ? jitsym__module_new(module->path) : NULL;
    if (!overlay)
        return -ENOMEM;
    module->overlays.items[module->overlays.count++] = overlay;
    overlay->name = module->name;
    overlay->label_id = module->label_id;
    overlay->section = elf_ndxscn(section);
    overlay->section_name = jitsym__elf_file_section_name(program->elf, header);
    jitsym__ranges_add(&overlay->code, header->sh_addr, header->sh_addr + header->sh_size);
    jitsym__ranges_add(&module->overlaid, header->sh_addr, header->sh_addr + header->sh_size);
    int error = jitsym__ranges_finish(&overlay->code);
    return error ? error : keep_bytes(overlay, program->elf, header);
}

int jitsym__elf_overlays_find(const struct elf_file *program, struct module *module,
                              struct ranges *shared)
{
    struct ranges overlapping_code = {0};
    int error = find_overlaps(program->elf, 0, shared);
    if (!error && shared->count)
        error = find_overlaps(program->elf, SHF_EXECINSTR, &overlapping_code);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         !error && overlapping_code.count && (section = elf_nextscn(program->elf, section));) {
        if (takes_memory(section, &header) && header.sh_flags & SHF_EXECINSTR &&
            jitsym__ranges_overlap(&overlapping_code, header.sh_addr, header.sh_size))
            error = add_overlay(program, module, section, &header);
    }
    vector_free(&overlapping_code);
    return error ? error : jitsym__ranges_finish(&module->overlaid);
}

static int is_after_section(const void *overlay, const void *section)
{
    return (*(struct module *const *)overlay)->section > *(const size_t *)section;
}

struct module *jitsym__elf_overlays_owner(struct module *module, size_t section)
{
    size_t after = first_above(module->overlays.items, module->overlays.count, sizeof(void *),
                               &section, is_after_section);
    struct module *found = after ? module->overlays.items[after - 1] : NULL;
    return found && found->section == section ? found : module;
}

static bool is_unchanged(const struct elf_file *file, const struct module *module)
{
    struct digest digest = {0};
    return module->image || (jitsym__digest_add_file(&digest, file->fd) == 0 &&
                             memcmp(&digest, &module->file_digest, sizeof digest) == 0);
}

/* Few files ever get a rival, so none keeps its code from its load on. */
void jitsym__elf_overlays_read_code(struct module *module)
{
    const struct jitsym_guest source = {
        .path = module->file, .bytes = module->image, .size = module->image_size};
    struct elf_file file;
    const char *cause;
    if ((!source.path && !source.bytes) || jitsym__elf_file_open(&file, &source, &cause) != 0)
        return;
    bool is_usable = is_unchanged(&file, module);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; is_usable && (section = elf_nextscn(file.elf, section));) {
        if (takes_memory(section, &header) && header.sh_flags & SHF_EXECINSTR &&
            jitsym__elf_overlays_owner(module, elf_ndxscn(section)) == module)
            is_usable = keep_bytes(module, file.elf, &header) == 0;
    }
    vector_sort(&module->contents, compare_addresses);
    jitsym__elf_file_close(&file);
}
