/* jitsym dump */
#include "tool/common/safe_files.h"
#include "tool/common/tool.h"
#include "tool/dump/printer.h"

#include <getopt.h>
#include <stdlib.h>

static const char usage[] =
    "usage: jitsym dump [--json] [--summary] FILE\n"
    "\n"
    "Prints a jitdump's records, with each block's guest PCs and lines.\n"
    "\n"
    "  --json      print one JSON object\n"
    "  --summary   print blocks, bytes and retranslations by function instead\n";

static void print_header(const struct dump_reader *reader)
{
    bool little = (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) != reader->rest.swapped;
    open_object("header");
    print_number("version", reader->header.version);
    print_string("byte_order", little ? "little" : "big");
    print_number("elf_machine", reader->header.elf_mach);
    print_number("pid", reader->header.pid);
    print_number("timestamp", reader->header.timestamp);
    print_number("flags", reader->header.flags);
    close_object();
}

static void print_instructions(struct dump_load *load)
{
    open_list("instructions");
    for (struct jitsym_insn insn = before_instructions(load); take_instruction(load, &insn);) {
        open_object(NULL);
        print_address("address", load->fields.code_addr + insn.host_offset);
        if (!(insn.flags & JITSYM_INSN_NO_PC))
            print_address("guest_pc", insn.guest_pc);
        const char *text = take_instruction_text(load, &insn);
        if (*text)
            print_string("text", text);
        close_object();
    }
    close_list();
}

static void print_load(struct dump_load *load)
{
    print_number("pid", load->fields.pid);
    print_number("tid", load->fields.tid);
    print_number("index", load->fields.code_index);
    print_address("address", load->fields.code_addr);
    print_number("code_size", load->fields.code_size);
    if (load->tail.flags & TAIL_HAS_GUEST_PC)
        print_address("guest_pc", load->tail.guest_pc);
    print_string("name", load->name);

    open_list("lines");
    for (uint64_t i = 0; i < load->line_count; i++) {
        struct dump_line line = take_line(&load->lines);
        open_object(NULL);
        print_address("address", line.address - load->line_base + load->fields.code_addr);
        print_number("line", line.line);
        print_string("file", line.file);
        close_object();
    }
    close_list();
    if (load->module_name) {
        open_object("module");
        print_address("bias", load->module.bias);
        print_string("file", load->module_name);
        close_object();
    }
    if (bytes_left(&load->instructions))
        print_instructions(load);
}

static void print_source_part(const struct source_part *part)
{
    print_number("text_offset", part->offset);
    print_number("text_size", bytes_left(&part->text));
    print_string("source", part->name);
}

static void print_move(struct jitdump_move move)
{
    print_number("index", move.code_index);
    print_address("old_address", move.old_code_addr);
    print_address("address", move.new_code_addr);
    print_number("code_size", move.code_size);
}

static size_t print_records(struct dump_reader *reader)
{
    static const char *const types[] = {"load", "move", "debug", "close", "unwinding"};
    size_t bad_line_blocks = 0;
    print_header(reader);
    open_list("records");
    for (struct dump_record record; next_record(reader, &record);) {
        uint32_t id = record.prefix.id;
        struct source_part part;
        open_object(NULL);
        print_string("type", id < COUNT_OF(types) ? types[id] : "unknown");
        print_number("offset", record.offset);
        print_number("size", record.prefix.total_size);
        print_number("timestamp", record.prefix.timestamp);
        if (id == JIT_CODE_LOAD) {
            struct dump_load load = read_load(reader, claim_load(reader, &record));
            bad_line_blocks += load.has_bad_lines;
            print_load(&load);
        } else if (id == JIT_CODE_MOVE) {
            print_move(read_move(&record));
        } else if (read_source_part(&record, &part)) {
            print_source_part(&part);
        } else if (is_flush_record(&record)) {
            print_number("flushes", 1);
        } else if (id >= COUNT_OF(types)) {
            print_number("id", id);
        }
        close_object();
    }
    close_list();
    return bad_line_blocks;
}

static int dump_file(const char *path, bool json, bool summary)
{
    struct cursor contents;
    const char *failure = map_input(path, &contents);
    if (failure)
        die(EXIT_BAD_INPUT, "%s: %s", path, failure);
    struct dump_reader reader;
    begin_dump(&reader, contents);

    size_t bad_line_blocks = 0;
    if (!reader.damage) {
        if (json)
            use_json();
        open_object(NULL);
        bad_line_blocks = summary ? print_summary(&reader, json) : print_records(&reader);
        close_object();
        if (json)
            putchar('\n');
    }
    return report_dump(&reader, path, bad_line_blocks) ? EXIT_BAD_INPUT : EXIT_SUCCESS;
}

int command_dump(int argc, char **argv)
{
    int json = false;
    int summary = false;
    const struct option options[] = {{"json", no_argument, &json, true},
                                     {"summary", no_argument, &summary, true},
                                     {"help", no_argument, NULL, 'h'},
                                     {0}};
    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (option == 'h') {
            fputs(usage, stdout);
            return EXIT_SUCCESS;
        }
        if (option)
            die_of_option(argv, option);
    }
    if (optind + 1 != argc)
        die(EXIT_USAGE, "dump: give one file; see `jitsym dump --help`");
    return dump_file(argv[optind], json, summary);
}
