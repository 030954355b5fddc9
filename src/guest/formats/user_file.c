/* A symbol file that a user names, who need not say what its format is. */
#include "guest/formats/format.h"
#include "guest/formats/source_file.h"

#include <elf.h>
#include <errno.h>
#include <unistd.h>

/* Where it cannot be read, the text reader says why. */
static bool starts_as_elf(const struct jitsym_guest *request)
{
    uint64_t size;
    const char *cause;
    char magic[SELFMAG];
    int fd = jitsym__source_file_open(request, &size, &cause);
    if (fd < 0)
        return false;
    bool is_elf = read(fd, magic, SELFMAG) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
    close(fd);
    return is_elf;
}

int jitsym__user_file_read(struct guest_load *load)
{
    return starts_as_elf(load->request) ? jitsym__elf_module_read(load) : jitsym__text_read(load);
}

bool jitsym__user_file_take_bias(char *path, uint64_t *bias)
{
    char *mark = strrchr(path, '@');
    if (!mark || access(path, F_OK) == 0)
        return false;
    char *end;
    errno = 0;
    uint64_t value = strtoull(mark + 1, &end, 16);
    if (errno || end == mark + 1 || *end)
        return false;
    *mark = '\0';
    *bias = value;
    return true;
}
