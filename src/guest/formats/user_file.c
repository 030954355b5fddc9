/* A symbol file that a user names, who need not say what its format is. */
#include "guest/formats/format.h"
#include "guest/formats/source_file.h"

#include <elf.h>
#include <errno.h>
#include <unistd.h>

/* Where it cannot be read, the text reader says why. */
int jitsym__user_file_read(struct guest_load *load)
{
    return jitsym__source_file_begins_with(load->request, ELFMAG) ? jitsym__elf_module_read(load)
                                                                  : jitsym__text_module_read(load);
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
