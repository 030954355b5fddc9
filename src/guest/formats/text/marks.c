#include "guest/formats/text/marks.h"

#include "guest/formats/text/words.h"

static bool is_exactly_among(const char *name, const char *list)
{
    size_t length = strlen(name);
    while (*list && (word_length(list) != length || memcmp(name, list, length) != 0))
        list = next_word(list);
    return *list;
}

static bool ends_with_any(const char *name, const char *suffixes)
{
    size_t length = strlen(name);
    for (; *suffixes; suffixes = next_word(suffixes)) {
        size_t suffix_length = word_length(suffixes);
        if (length > suffix_length &&
            memcmp(name + length - suffix_length, suffixes, suffix_length) == 0)
            return true;
    }
    return false;
}

/* Old gccs begin each object with the "compiled" marks. The suffixes are splat's and the N64 SDK's.
 */
static bool marks_nothing(const char *name)
{
    return begins_with(name, "__gnu_compiled_") || begins_with(name, "___gnu_compiled_") ||
           is_exactly_among(name, "gcc2_compiled. gcc_compiled. _etext __etext") ||
           ends_with_any(name, "_TEXT_END _DATA_END _RODATA_END _BSS_END _VRAM_END SegmentTextEnd "
                               "SegmentDataEnd SegmentRoDataEnd SegmentBssEnd");
}

static bool surely_marks_start(const char *name)
{
    return is_exactly_among(name, "_text _stext _ftext _fdata _fbss _sinittext __bss_start") ||
           ends_with_any(name, ".NON_MATCHING _TEXT_START _DATA_START _RODATA_START _BSS_START "
                               "SegmentTextStart SegmentDataStart SegmentBssStart");
}

static bool may_mark_start(const char *name)
{
    /* "_start" is a function, and "timer_start" most likely is. */
    const char *stem = name + strspn(name, "_");
    return begins_with(name, "__start_") || begins_with(name, "__stop_") ||
           is_exactly_among(stem, "text_start code_start text_begin start_of_text") ||
           ends_with_any(name, "_START _END _VRAM _text_start _text_end _segment_start "
                               "SegmentStart SegmentEnd TextStart TextEnd") ||
           (stem > name && ends_with_any(stem, "_start _end _begin _start__ _end__"));
}

enum mark_kind jitsym__marks_classify(const char *name, bool has_size, bool is_data)
{
    /* A function may be called "_end" as well. */
    if (marks_nothing(name) || (is_data && is_exactly_among(name, "_edata _end")))
        return MARK_OF_NOTHING;
    return surely_marks_start(name) || (!has_size && may_mark_start(name)) ? MARK_OF_START
                                                                           : NOT_A_MARK;
}

/* Whether it is one of the prefixes, then perhaps other words, and last an address. */
static bool is_made_up_name(const char *name, const char *prefixes)
{
    enum {
        SHORTEST_ADDRESS = 6
    };
    for (; *prefixes; prefixes = next_word(prefixes)) {
        if (strncmp(name, prefixes, word_length(prefixes)) != 0)
            continue;
        const char *rest = name + word_length(prefixes);
        const char *last = strrchr(rest, '_');
        if (strspn(rest, HEX_DIGITS) >= SHORTEST_ADDRESS ||
            (last && rest[-1] == '_' && strspn(last + 1, HEX_DIGITS) >= SHORTEST_ADDRESS))
            return true;
    }
    return false;
}

bool jitsym__marks_is_data_name(const char *name)
{
    return is_made_up_name(name, "D_ B_ R_ RO_ STR_ FLT_ DBL_ jtbl_ DAT_ PTR_ s_ u_");
}

bool jitsym__marks_is_branch_name(const char *name)
{
    return begins_with(name, ".L") || begins_with(name, "caseD_") ||
           is_made_up_name(name, "L LAB_ switchD_ switchdataD_");
}
