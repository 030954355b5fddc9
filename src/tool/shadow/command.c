/* jitsym shadow */
#include "tool/files.h"
#include "tool/shadow/carriers.h"
#include "tool/shadow/facts.h"
#include "tool/shadow/file.h"
#include "tool/shadow/guest.h"
#include "util/host.h"

#include <getopt.h>
#include <inttypes.h>

static const char usage[] =
    "usage: jitsym shadow [OPTIONS] GUEST OUTPUT\n"
    "\n"
    "Rewrites a guest's debug info for gdb on this host. The gdb helper runs it, and its options\n"
    "and output change with the helper.\n";

static void declare_register(struct shadow *shadow, const char *text)
{
    struct declared_register declared = {0};
    struct jitsym_register *place = &declared.place;
    int name = 0;
    if (sscanf(text, "%" SCNu16 ",%" SCNdPTR ",%" SCNu16 ",%" SCNu32 ",%n", &declared.number,
               &place->offset, &place->size, &place->flags, &name) < 0 ||
        !name)
        die(EXIT_USAGE, "--register takes NUMBER,OFFSET,SIZE,FLAGS,NAME");
    place->name = text + name;
    append(&shadow->registers, declared);
}

static void write_shadow(const struct shadow *shadow, const char *path)
{
    if (!carriers_find_declared(shadow, shadow->abi->stack_pointer))
        die(EXIT_BAD_INPUT, "the emulator declares no register with the stack pointer's number, %u",
            shadow->abi->stack_pointer);
    static row_vector rows;
    static struct debug_info debug;
    static struct buffer file;
    debug.shadow = shadow;
    rows_read(shadow, &rows);
    debug_info_write(&debug);
    file_write(&file, &debug, &rows);

    struct output output = begin_output(folder_of(path));
    fwrite(file.data, 1, file.size, output.stream);
    commit_output(&output, path);
    facts_print(&debug, &rows);
}

int command_shadow(int argc, char **argv)
{
    static const struct option options[] = {
        {"bias", required_argument, NULL, 'b'},    {"offset", required_argument, NULL, 'o'},
        {"memory", required_argument, NULL, 'm'},  {"digest", required_argument, NULL, 'd'},
        {"sysroot", required_argument, NULL, 's'}, {"register", required_argument, NULL, 'r'},
        {"help", no_argument, NULL, 'h'},          {0}};
    static struct shadow shadow;
    const char *digest = NULL;
    char *sysroot = NULL;
    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (option == 'b')
            shadow.bias = strtoull(optarg, NULL, 0);
        else if (option == 'o')
            shadow.offset = strtoull(optarg, NULL, 0);
        else if (option == 'm')
            shadow.memory = strtoull(optarg, NULL, 0);
        else if (option == 'd')
            digest = optarg;
        else if (option == 's')
            sysroot = optarg;
        else if (option == 'r')
            declare_register(&shadow, optarg);
        else if (option == 'h')
            return fputs(usage, stdout) < 0;
        else
            die_of_option(argv, option);
    }
    if (argc - optind != 2)
        die(EXIT_USAGE, "shadow takes a guest and an output file");
    if (jitsym__host_machine() != EM_X86_64 || sizeof(void *) != 8)
        die(EXIT_FAILURE, "only x86-64 hosts are supported");
    guest_open(&shadow, argv[optind], digest, sysroot);
    write_shadow(&shadow, argv[optind + 1]);
    return EXIT_SUCCESS;
}
