#include "tool/report/host_disassembly.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define SECTION_HEADING "Disassembly of section "

enum {
    /* objdump's time is quadratic in the number of sections. */
    PIECES_IN_A_FILE = 1000
};

static bool add_section(Elf *elf, GElf_Shdr header, const void *bytes, size_t size)
{
    Elf_Scn *section = elf_newscn(elf);
    Elf_Data *data = elf_newdata(section);
    if (!data)
        return false;
    data->d_buf = (void *)bytes;
    data->d_size = size;
    data->d_align = 1;
    return gelf_update_shdr(section, &header);
}

/* With a section for each piece, so that objdump starts afresh there and knows its address. */
static bool write_object(int fd, const struct dump_reader *dump, const struct host_piece *pieces,
                         size_t count)
{
    static const char names[] = "\0.text";
    uint16_t machine = dump->header.elf_mach;
    bool is_little = (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) != dump->rest.swapped;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_WRITE, NULL);
    GElf_Ehdr header = {0};
    bool is_right =
        gelf_newehdr(elf, machine == EM_386 || machine == EM_ARM ? ELFCLASS32 : ELFCLASS64) &&
        gelf_getehdr(elf, &header) &&
        add_section(elf, (GElf_Shdr){.sh_type = SHT_STRTAB}, names, sizeof names);
    for (size_t i = 0; is_right && i < count; i++)
        is_right = add_section(
            elf,
            (GElf_Shdr){1, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, .sh_addr = pieces[i].address},
            pieces[i].code, pieces[i].size);
    header.e_ident[EI_DATA] = is_little ? ELFDATA2LSB : ELFDATA2MSB;
    header.e_type = ET_EXEC;
    header.e_machine = machine;
    header.e_version = EV_CURRENT;
    header.e_shstrndx = 1;
    is_right = is_right && gelf_update_ehdr(elf, &header) && elf_update(elf, ELF_C_WRITE) >= 0;
    elf_end(elf);
    return is_right;
}

/* Without a locale, which would translate its headings. */
static bool run_objdump(const char *program, int object, int output)
{
    const char *const command[] = {"env", "LC_ALL=C",           program,      "-d", "-z",
                                   "-w",  "--no-show-raw-insn", "/dev/stdin", NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, object, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t pid;
    int status = 0;
    int error = posix_spawnp(&pid, command[0], &actions, NULL, (char **)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    return !error && waitpid(pid, &status, 0) == pid && !status;
}

/* An instruction's line is its address, a colon, a tab and its text. */
static void read_lines(FILE *listing, struct host_piece *pieces, size_t count)
{
    char *line = NULL;
    size_t section = 0;
    for (size_t room = 0; getline(&line, &room, listing) > 0;) {
        section += strncmp(line, SECTION_HEADING, strlen(SECTION_HEADING)) == 0;
        char *text = strstr(line, ":\t");
        if (!text || !section || section > count)
            continue;
        text[strcspn(text, "\n")] = '\0';
        for (char *tab = text; (tab = strchr(tab, '\t'));)
            *tab = ' ';
        append(&pieces[section - 1].lines, format_text("%s", line + strspn(line, " ")));
    }
    free(line);
}

static bool disassemble_batch(const char *program, const struct dump_reader *dump,
                              struct host_piece *pieces, size_t count)
{
    FILE *object = tmpfile();
    FILE *listing = tmpfile();
    if (!object || !listing)
        die(EXIT_FAILURE, "cannot make a temporary file: %s", strerror(errno));
    bool is_done = write_object(fileno(object), dump, pieces, count) &&
                   run_objdump(program, fileno(object), fileno(listing));
    fseeko(listing, 0, SEEK_SET);
    if (is_done)
        read_lines(listing, pieces, count);
    fclose(object);
    fclose(listing);
    return is_done;
}

char *disassemble_host_pieces(const struct dump_reader *dump, struct host_piece *pieces,
                              size_t count)
{
    const char *program = program_from("OBJDUMP", "objdump");
    for (size_t first = 0; first < count; first += PIECES_IN_A_FILE) {
        size_t batch = count - first < PIECES_IN_A_FILE ? count - first : PIECES_IN_A_FILE;
        if (!disassemble_batch(program, dump, pieces + first, batch))
            return format_text("there is no host code, since %s is missing or cannot read it; "
                               "install binutils, or name one for the recorded host in OBJDUMP",
                               program);
    }
    return NULL;
}
