/*
 * Writes one of the debug server's symbol files, for guests that no example emulator runs.
 *
 *     nm -nS GUEST | symbol_file names|copy|frames OUTPUT GUEST
 *     symbol_file overlay OUTPUT GUEST WANTED-SECTION OVERLAY-SECTION...
 *
 * `copy` adds the names to GUEST. `names` and `frames` take only its processor and its code, as if
 * it had been loaded without a file.
 */
#include "tool/common/tool.h"
#include "tool/serve/symbol_files/elf_draft.h"

#include <stdio.h>

static bool read_code(void *data, uint64_t address, void *out, size_t size)
{
    const struct elf_draft *guest = data;
    FOR_EACH (section, &guest->sections) {
        if (section->sh_flags & SHF_EXECINSTR && address >= section->sh_addr &&
            address + size <= section->sh_addr + section->sh_size) {
            memcpy(out, guest->bytes.data + section->sh_offset + (address - section->sh_addr),
                   size);
            return true;
        }
    }
    return false;
}

/* Lines without a size are left out. */
static void read_names(named_range_vector *names)
{
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        char *size, *rest;
        uint64_t start = strtoull(line, &size, 16), end = start + strtoull(size, &rest, 16);
        if (rest - size > 2 && strlen(rest) > 3)
            append(names,
                   (struct named_range){start, end, strndup(rest + 3, strcspn(rest + 3, "\n")),
                                        !strchr("tTwW", rest[1])});
    }
    free(line);
}

static const char *write_overlay(int argc, char **argv)
{
    VECTOR(uint32_t) sections = {0};
    for (int i = 4; i < argc; i++)
        append(&sections, strtoul(argv[i], NULL, 10));
    const char *cause = sections.count
                            ? symbol_files_write_overlay(argv[2], argv[3], sections.items + 1,
                                                         sections.count - 1, *sections.items)
                            : "no section is named";
    vector_free(&sections);
    return cause;
}

int main(int argc, char **argv)
{
    if (argc < 4)
        die(EXIT_USAGE, "usage: symbol_file KIND OUTPUT GUEST [SECTION...]");
    static struct elf_draft guest;
    static named_range_vector names;
    const char *cause = draft_begin_copy(&guest, argv[3]);
    if (cause)
        die(EXIT_BAD_INPUT, "%s", cause);
    read_names(&names);
    struct elf_identity identity = guest.identity;
    identity.flags = 0;
    if (strcmp(argv[1], "names") == 0)
        cause = symbol_files_write_names(argv[2], &identity, guest.header.e_entry, &names);
    else if (strcmp(argv[1], "overlay") == 0)
        cause = write_overlay(argc, argv);
    else if (strcmp(argv[1], "copy") == 0)
        cause = symbol_files_write_named_copy(argv[2], argv[3], 0, &names);
    else
        cause = symbol_files_write_frame_rules(argv[2], &identity, &names,
                                               (struct code_reader){read_code, &guest});
    if (cause)
        die(EXIT_BAD_INPUT, "%s", cause);
    return 0;
}
