/* Writes target.xml: see "Target Description Format" in gdb's manual. */
#include "tool/common/tool.h"
#include "tool/serve/architectures/rows.h"

#include <ctype.h>
#include <limits.h>

/* The emulator's own registers. gdb has no integers wider than 16 bytes. */
static const struct register_feature own_feature = {.name = "org.libjitsym.emulator",
                                                    .types = VECTOR_TYPE("uint256", "uint64", 4)
                                                        VECTOR_TYPE("uint512", "uint64", 8)};

static void put_and_free(struct buffer *out, char *text)
{
    put_text(out, text);
    free(text);
}

/* An emulator's name may hold any bytes, but one that XML forbids would spoil the whole file. */
static void put_escaped(struct buffer *out, const char *name)
{
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        if (strchr("<>&'\"", *at))
            put_and_free(out, format_text("&#%u;", *at));
        else
            put_u8(out, isascii(*at) && isgraph(*at) ? *at : '_');
    }
}

static void put_register(struct buffer *out, const struct described_register *described,
                         size_t index, const char *group)
{
    unsigned bits = described->size * CHAR_BIT;
    put_text(out, "<reg name='");
    put_escaped(out, described->name);
    put_and_free(out, format_text("' bitsize='%u' regnum='%zu'", bits, index));
    put_and_free(out, described->type ? format_text(" type='%s'", described->type)
                                      : format_text(" type='uint%u'", bits));
    if (group)
        put_and_free(out, format_text(" group='%s'", group));
    /* These are lldb's attributes, which gdb ignores. */
    if (described->number != JITSYM_NO_NUMBER)
        put_and_free(out, format_text(" dwarf_regnum='%u'", described->number));
    if (described->role)
        put_and_free(out, format_text(" generic='%s'", described->role));
    put_text(out, "/>\n");
}

static void put_feature(struct buffer *out, const struct register_feature *feature,
                        const described_register_vector *registers)
{
    put_and_free(out, format_text("<feature name='%s'>%s\n", feature->name,
                                  feature->types ? feature->types : ""));
    FOR_EACH (described, registers)
        if (strcmp(described->feature ? described->feature : own_feature.name, feature->name) == 0)
            put_register(out, described, described - registers->items, feature->group);
    put_text(out, "</feature>\n");
}

void architecture_put_description(struct buffer *out, const struct guest_architecture *architecture,
                                  const struct elf_identity *identity,
                                  const described_register_vector *registers)
{
    put_and_free(out, format_text("<?xml version='1.0'?>\n"
                                  "<!DOCTYPE target SYSTEM 'gdb-target.dtd'>\n"
                                  "<target version='1.0'>\n<architecture>%s</architecture>\n",
                                  architecture->gdb_name));
    /*
     * For Linux, gdb cuts a library's addresses to 32 bits, and then no PC with an extended sign
     * lies in one. A console's code is up there. A file that is marked as Linux's overrides this.
     */
    if (architecture_extends_addresses(identity))
        put_text(out, "<osabi>none</osabi>\n");
    if (!architecture->has_fixed_registers) {
        for (size_t i = 0; i < MOST_FEATURES && architecture->features[i]; i++)
            put_feature(out, architecture->features[i], registers);
        if (registers->count && !vector_last(registers).feature)
            put_feature(out, &own_feature, registers);
    }
    put_text(out, "</target>\n");
    require_memory(!out->failed);
}
