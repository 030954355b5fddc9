#include "guest/formats/format.h"

#include "guest/formats/source_file.h"

static const struct {
    const char *magic, *kind;
} binary_kinds[] = {
    {"MZ", "PE"},
    {"\xfe\xed\xfa\xce", "Mach-O"},
    {"\xfe\xed\xfa\xcf", "Mach-O"},
    {"\xce\xfa\xed\xfe", "Mach-O"},
    {"\xcf\xfa\xed\xfe", "Mach-O"},
    {"\xca\xfe\xba\xbe", "universal Mach-O"},
};

/* Any other path could do harm if the command were pasted into a shell. */
static bool is_plain_path(const char *path)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./+-";
    return *path != '-' && !path[strspn(path, plain)];
}

bool jitsym__other_binaries_refuse(const struct guest_load *load)
{
    const char *path = load->module->path;
    for (size_t i = 0; i < COUNT_OF(binary_kinds); i++) {
        if (!jitsym__source_file_begins_with(load->request, binary_kinds[i].magic))
            continue;
        jitsym__log(load->options->log, JITSYM_LOG_ERROR,
                    "cannot load the guest %s: it is a %s file, not an ELF file; make a list with "
                    "`llvm-nm --defined-only %s%s >symbols.txt`, and load that",
                    path, binary_kinds[i].kind, *binary_kinds[i].kind == 'u' ? "--arch=ARCH " : "",
                    is_plain_path(path) ? path : "FILE");
        return true;
    }
    return false;
}
