/* jitsym symbols */
#include "guest/formats/text/words.h"
#include "tool/common/tool.h"
#include "tool/common/user_module.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>

static const char usage[] =
    "usage: jitsym symbols FILE[@BIAS] [ADDRESS...]\n"
    "\n"
    "Reads an ELF file or a text symbol file as an emulator would, and prints its format.\n"
    "Then it prints the address, size and name of each function, or the function and line of\n"
    "each ADDRESS. Numbers are hex. BIAS is the run-time minus the file's address.\n";

static void print_name(struct symbol *function)
{
    const char *name = jitsym__name_readable(&function->name);
    require_memory(name);
    fputs(printable(name), stdout);
}

/* With 0x and a comment, so that the output is a list that reads the same. */
static void print_functions(const struct module *module, uint64_t bias)
{
    if (module->section)
        printf("# overlay %s\n", printable(module->section_name));
    FOR_EACH (function, &module->symbols) {
        printf("0x%08" PRIx64 " 0x%-6" PRIx64 " ", function->start + bias,
               function->end - function->start);
        print_name(function);
        putchar('\n');
    }
}

static void print_place(const struct module *module, uint64_t pc, uint64_t address)
{
    struct symbol *function = jitsym__symbols_find(&module->symbols, address);
    printf("0x%08" PRIx64 " ", pc);
    if (function)
        print_name(function);
    else
        fputs("(no function)", stdout);
    if (function && address != function->start)
        printf("+0x%" PRIx64, address - function->start);

    const struct unit *unit;
    require_memory(module_find_unit(module, address, user_module_options.log, &unit) == 0);
    const struct guest_line *line = unit ? unit_line(unit, address) : NULL;
    if (line && line->line && line->file)
        printf(" at %s:%" PRIu32, printable(line->file), line->line);
    if (module->section)
        printf(" in overlay %s", printable(module->section_name));
    putchar('\n');
}

static void print_places(const struct user_module *file, uint64_t pc)
{
    uint64_t address = address_in_module(file->module, pc, file->bias);
    if (!jitsym__ranges_find(&file->module->overlaid, address))
        print_place(file->module, pc, address);
    FOR_EACH (overlay, &file->module->overlays) {
        if (jitsym__ranges_find(&(*overlay)->code, address))
            print_place(*overlay, pc, address);
    }
}

static uint64_t parse_address(const char *text)
{
    uint64_t address;
    if (!jitsym__words_hex(text, &address) || *next_word(text))
        die(EXIT_USAGE, "symbols: \"%s\" is no 64-bit hex address", text);
    return address;
}

int command_symbols(int argc, char **argv)
{
    const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int option = getopt_long(argc, argv, ":h", options, NULL);
    if (option == 'h') {
        fputs(usage, stdout);
        return EXIT_SUCCESS;
    }
    if (option != -1)
        die_of_option(argv, option);
    if (optind == argc)
        die(EXIT_USAGE, "symbols: give a file; see `jitsym symbols --help`");
    for (int i = optind + 1; i < argc; i++)
        parse_address(argv[i]); /* before any output */

    const struct user_module file = read_user_module(argv[optind]);
    size_t count = file.module->symbols.count;
    FOR_EACH (overlay, &file.module->overlays)
        count += (*overlay)->symbols.count;
    printf("# format: %s; %zu function%s\n", file.module->format, count, count == 1 ? "" : "s");
    if (optind + 1 == argc) {
        print_functions(file.module, file.bias);
        FOR_EACH (overlay, &file.module->overlays)
            print_functions(*overlay, file.bias);
    }
    for (int i = optind + 1; i < argc; i++)
        print_places(&file, parse_address(argv[i]));
    jitsym__module_release(file.module);
    return EXIT_SUCCESS;
}
