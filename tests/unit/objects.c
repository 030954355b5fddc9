#include "objects.h"

__asm__(".pushsection .rodata\n"
        "sample_start: .incbin \"tests/unit/object_sample.elf\"\n"
        "sample_end: .popsection");
extern const unsigned char sample_start[] __attribute__((visibility("hidden")));
extern const unsigned char sample_end[] __attribute__((visibility("hidden")));

ElfW(Shdr) * sample_section(struct sample sample, const char *name)
{
    ElfW(Shdr) *sections = (void *)(sample.bytes + sample.header->e_shoff);
    const char *names = (char *)sample.bytes + sections[sample.header->e_shstrndx].sh_offset;
    for (size_t i = 0; i < sample.header->e_shnum; i++) {
        const char *found = strstr(names + sections[i].sh_name, name);
        if (found && strlen(found) == strlen(name))
            return &sections[i];
    }
    fail_msg("the sample has no section %s", name);
    return sections;
}

struct sample place_sample(size_t offset, size_t distance)
{
    static const char *const names[] = {"sample_first", "sample_second", "sample_third"};
    static _Alignas(uint64_t) unsigned char bytes[1 << 15];
    const struct sample sample = {bytes, (uintptr_t)sample_end - (uintptr_t)sample_start,
                                  (void *)bytes};
    assert_in_range(sample.size, 1, sizeof bytes);
    memcpy(bytes, sample_start, sample.size);
    for (size_t i = 0; i < SAMPLE_FUNCTIONS; i++)
        sample_section(sample, names[i])->sh_addr = (uintptr_t)arena + offset + i * distance;
    return sample;
}
