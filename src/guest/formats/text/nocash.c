/*
 * The .sym of the no$ emulators, which armips writes and PCSX2 reads. Among its names are markers
 * of the instruction set and of data. Code may go on after data, so they end no function.
 */
#include "guest/formats/text/ppsspp.h"

#include <strings.h>

/* armips begins its files with "00000000 0", and its labels inside a function with "@@". */
static bool is_of_armips(const char *name)
{
    return strcmp(name, "0") == 0 || begins_with(name, "@@");
}

static bool is_row_with_marker(const char *text)
{
    static const char *const data_markers[] = {".byt:", ".wrd:", ".dbl:", ".asc:"};
    uint64_t address;
    const char *name = jitsym__words_take_hex(text, &address, 1);
    if (!name)
        return false;
    for (size_t i = 0; i < COUNT_OF(data_markers); i++) {
        if (strncasecmp(name, data_markers[i], strlen(data_markers[i])) == 0)
            return true;
    }
    return jitsym__words_is_among(name, ".arm .thumb .pool") ||
           (is_of_armips(name) && (*name == '@' || !address));
}

static bool is_nocash(const struct text_file *file)
{
    return jitsym__text_file_find(file, is_row_with_marker);
}

/* The emulators pass over every other name that begins with a dot, too. */
static bool is_nocash_marker(const char *name)
{
    return *name == '.' || is_of_armips(name);
}

static int read_nocash(struct text_file *file)
{
    return jitsym__ppsspp_read(file, is_nocash_marker);
}

const struct text_format jitsym__nocash_format = {"a no$, armips or PCSX2 .sym", is_nocash,
                                                  read_nocash};
