#include "guest/listing.h"

#include "util/hash.h"
#include "util/locks.h"
#include "util/text.h"

#include <errno.h>

/* As gdb disassembles: `0x1010c <main+12>:  addi a0, a0, 1`. */
static void put_listing_line(struct buffer *out, const struct place *place, const char *text)
{
    put_text(out, "0x");
    jitsym__text_put_hex(out, place->pc);
    if (place->name) {
        put_text(out, " <");
        jitsym__text_put_printable(out, place->name);
        put_u8(out, '+');
        jitsym__text_put_decimal(out, place->offset);
        put_u8(out, '>');
    }
    put_text(out, *text ? ":  " : "");
    jitsym__text_put_printable(out, text);
    put_u8(out, '\n');
}

/* Disassemblers put tabs between their columns, and some end with a line feed. */
static void flatten_text(char *text)
{
    for (char *at = text; (at = strpbrk(at, "\t\r\n"));)
        *at = ' ';
    for (size_t length = strlen(text); length && text[length - 1] == ' '; length--)
        text[length - 1] = '\0';
}

void jitsym__guest_listing_text(const struct guest_options *options, uint32_t space, uint64_t pc,
                                char text[LIMIT_INSTRUCTION_TEXT + 1])
{
    memset(text, 0, LIMIT_INSTRUCTION_TEXT + 1); /* for a callback that writes no terminator */
    if (options->disassemble)
        options->disassemble(options->disassemble_data, space, pc, text,
                             LIMIT_INSTRUCTION_TEXT + 1);
    text[LIMIT_INSTRUCTION_TEXT] = '\0';
    flatten_text(text);
}

static int find_or_add_line(struct listing *listing, const struct buffer *line, uint32_t *number)
{
    uint64_t key = hash_bytes(EMPTY_HASH, line->data, line->size);
    *number = jitsym__map_get(&listing->lines, key);
    if (*number)
        return 0;
    struct sources *sources = listing->sources;
    int error = jitsym__sources_find(sources, LISTING_NAME)
                    ? 0
                    : jitsym__sources_set(sources, LISTING_NAME, "", 0);
    if (error)
        return error;
    struct source *source = jitsym__sources_find(sources, LISTING_NAME);
    error = jitsym__sources_append(sources, source, (const char *)line->data, line->size);
    if (error)
        return error;
    *number = ++listing->line_count;
    return jitsym__map_set(&listing->lines, key, *number) ? 0 : -ENOMEM;
}

int jitsym__guest_listing_locate(const struct guest_options *options, uint32_t space,
                                 struct place *place)
{
    char text[LIMIT_INSTRUCTION_TEXT + 1];
    jitsym__guest_listing_text(options, space, place->pc, text);

    char storage[256];
    struct buffer line = BUFFER_IN(storage);
    put_listing_line(&line, place, text);
    place->statement = true;

    jitsym__locks_take(LOCK_OUTPUTS);
    struct listing *listing = options->listing;
    int error = line.failed ? -ENOMEM : find_or_add_line(listing, &line, &place->line);
    if (error == -E2BIG && !listing->is_full)
        jitsym__log(options->log, JITSYM_LOG_WARNING,
                    "the listing is at the size limit of a source, so new code has no lines");
    listing->is_full |= error == -E2BIG;
    jitsym__locks_release(LOCK_OUTPUTS);
    buffer_free(&line);
    return error == -E2BIG ? 0 : error;
}
