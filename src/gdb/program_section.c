#include "gdb/program_section.h"

#include "util/objects.h"

#include <fcntl.h>
#include <unistd.h>

static bool read_header(int fd, const ElfW(Ehdr) * file, size_t index, ElfW(Shdr) * header)
{
    return pread(fd, header, sizeof *header, (off_t)(file->e_shoff + index * sizeof *header)) ==
           sizeof *header;
}

/* Takes an address as the file has it. */
static bool find_header(int fd, const ElfW(Ehdr) * file, uint64_t address, ElfW(Shdr) * header)
{
    for (size_t i = 0; i < file->e_shnum && read_header(fd, file, i, header); i++) {
        if (header->sh_flags & SHF_ALLOC && !(header->sh_flags & SHF_TLS) &&
            address - header->sh_addr < header->sh_size)
            return true;
    }
    return false;
}

static void read_section(int fd, uint64_t address, uint64_t bias, struct program_section *section)
{
    ElfW(Ehdr) file;
    ElfW(Shdr) header;
    ElfW(Shdr) other;
    if (pread(fd, &file, sizeof file, 0) != sizeof file ||
        !find_header(fd, &file, address - bias, &header) ||
        !read_header(fd, &file, file.e_shstrndx, &other) ||
        pread(fd, section->name, sizeof section->name - 1,
              (off_t)(other.sh_offset + header.sh_name)) <= 0)
        return;
    section->range = (struct range){bias + header.sh_addr, bias + header.sh_addr + header.sh_size};
    section->follows_a_gap = !find_header(fd, &file, header.sh_addr - 1, &other);
}

bool jitsym__program_section_find(uint64_t address, struct program_section *section)
{
    *section = (struct program_section){0};
    const struct link_map *map = jitsym__objects_find_file(address, &section->range);
    if (!map)
        return false;
    int fd = open(*map->l_name ? map->l_name : "/proc/thread-self/exe", O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        read_section(fd, address, map->l_addr, section);
        close(fd);
    }
    return true;
}
