#include "api/variable.h"

#include "api/switches.h"
#include "util/buffer.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

static const char blanks[] = " \t\r\n";

#define OUTPUT_SWITCH(name, word, type) {word, JITSYM_##name, 0},
#define FLAG_SWITCH(name, word) {word, 0, JITSYM_##name},

static const struct {
    const char *word;
    uint32_t output, flag;
} switches[] = {EACH_OUTPUT(OUTPUT_SWITCH) EACH_OPTION_FLAG(FLAG_SWITCH)};

static char *trim(char *word)
{
    word += strspn(word, blanks);
    for (size_t length = strlen(word); length && strchr(blanks, word[length - 1]); length--)
        word[length - 1] = '\0';
    return word;
}

/* What follows the prefix, or NULL. */
static const char *after(const char *word, const char *prefix)
{
    return strncasecmp(word, prefix, strlen(prefix)) == 0 ? word + strlen(prefix) : NULL;
}

static const char *without_no(const char *word)
{
    const char *rest = after(word, "no-");
    return rest ? rest : word;
}

static uint32_t with_bits(uint32_t value, uint32_t bits, bool set)
{
    return set ? value | bits : value & ~bits;
}

/* Bytes, or with K, M or G after the number, KiB, MiB or GiB. */
static bool parse_size(const char *text, size_t *size)
{
    static const char units[] = "KkMmGg";
    char *end;
    errno = 0;
    unsigned long long number = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, *end) : NULL;
    size_t bytes;
    if (errno || *text < '0' || *text > '9' || end[unit != NULL] ||
        __builtin_mul_overflow(number, unit ? 1024 << (unit - units) / 2 * 10 : 1, &bytes))
        return false;
    *size = bytes;
    return true;
}

static bool apply_word(struct jitsym_options *options, const char *word)
{
    if (strcasecmp(word, "off") == 0) {
        options->outputs = 0;
        return true;
    }
    if (after(word, "dir=")) {
        options->dir = after(word, "dir=");
        return true;
    }
    if (after(word, "sysroot=")) {
        options->sysroot = after(word, "sysroot=");
        return true;
    }
    if (after(word, "max-size="))
        return parse_size(after(word, "max-size="), &options->max_file_size);
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        const char *known = switches[i].word;
        if (known && strcasecmp(without_no(word), without_no(known)) == 0) {
            bool on = strcasecmp(word, known) == 0;
            options->outputs = with_bits(options->outputs, switches[i].output, on);
            options->flags = with_bits(options->flags, switches[i].flag, on);
            return true;
        }
    }
    return false;
}

void jitsym__variable_apply(struct jitsym_options *options, path_vector *symbol_files, char *words,
                            const struct logger *log)
{
    for (char *word; (word = strsep(&words, ","));) {
        word = trim(word);
        if (after(word, "symbols="))
            vector_push(symbol_files, word + strlen("symbols="));
        else if (*word && !apply_word(options, word))
            jitsym__log(log, JITSYM_LOG_ERROR,
                        "JITSYM: unknown word \"%s\" skipped; commas separate words such as gdb, "
                        "jitdump, perfmap, image, off, dir=PATH, symbols=PATH and max-size=100M",
                        word);
    }
}
