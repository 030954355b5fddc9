/* What a report says, gathered from a recording and its dumps. */
#ifndef JITSYM_TOOL_REPORT_PROFILE_H
#define JITSYM_TOOL_REPORT_PROFILE_H

#include "tool/common/tool.h"
#include "tool/inject/dump_loader.h"
#include "util/map.h"

#define NO_ROW UINT32_MAX

struct tally {
    uint64_t samples;
    uint64_t helper_samples; /* in the helpers that it called */
    uint64_t translations, host_bytes;
};

static inline uint64_t all_samples_of(const struct tally *tally)
{
    return tally->samples + tally->helper_samples;
}

/* One opcode, function, block, guest instruction or helper, with all its translations as one. */
struct report_row {
    struct tally tally;
    const char *name; /* of an instruction, its text; a block has its function's */
    union {
        struct {              /* of a function */
            const char *file; /* its source or its module; may be NULL */
            uint32_t first_block;
            bool has_blocks;
        };
        struct { /* of a block or an instruction */
            uint64_t guest_pc;
            uint32_t function, function_offset;
            uint32_t translation; /* a block's latest, and an instruction's with the most samples */
            bool has_pc;
        };
    };
};

/* All zero is empty. */
struct row_table {
    VECTOR(struct report_row);
    struct map by_key; /* to a row's index plus 1 */
};

/* The part of a load that lies in one function. That is all of it, unless symbols came later. */
struct translation {
    uint64_t time;
    uint32_t load, start, end; /* a loaded block, and offsets in it */
    uint32_t block;
    bool is_sampled;
};

/* A load's translations. Code that was moved or patched has those of its first load. */
struct translation_span {
    uint32_t first, count;
};

/* How many of a helper's samples came from one guest instruction. */
struct helper_caller {
    uint32_t helper, instruction;
    uint64_t samples;
};

enum time_part {
    TIME_GENERATED,
    TIME_HELPERS,
    TIME_EMULATOR,
    TIME_LIBRARY,
    TIME_KERNEL,
    TIME_PARTS
};

enum {
    CHART_SLICES = 64
};

struct cache_history {
    uint64_t start_time, end_time;
    struct slice {
        uint64_t host_bytes, flushes;
    } slices[CHART_SLICES];
    uint64_t translations, host_bytes, flushes;
    uint64_t unsampled_bytes;
};

/* What the input can tell. A part of the report that needs more is left out. */
struct evidence {
    bool has_samples, has_call_chains, has_kernel;
    bool has_guest_pcs, has_texts;
    bool has_lost_addresses; /* some samples were named in a way that hides their blocks */
};

struct profile {
    struct dumps dumps;
    struct evidence evidence;
    word_vector notes; /* a line for each thing that is left out, with the way to get it */

    uint64_t sample_count, time[TIME_PARTS];
    struct row_table opcodes, functions, blocks, helpers;
    struct row_table instructions;               /* only those that were sampled or asked for */
    VECTOR(struct helper_caller) helper_callers; /* by helper, and then the most samples first */
    struct cache_history cache;

    struct buffer texts; /* where the next copy of a name goes */
    VECTOR(struct translation) translations;
    struct translation_span *spans; /* one for each loaded block */
};

static inline bool knows_unsampled_code(const struct profile *profile)
{
    return profile->evidence.has_samples && !profile->evidence.has_lost_addresses &&
           profile->cache.host_bytes;
}

/* Returns the index of the key's row. A new one is all zero, so its name is NULL. */
uint32_t find_or_add_row(struct row_table *table, uint64_t key);

/* For the key of a row that has several parts. */
static inline uint64_t key_with(uint64_t key, uint64_t part)
{
    key = (key ^ part) * UINT64_C(0x9e3779b97f4a7c15);
    return key ^ key >> 29;
}

/* With a terminator. It lasts until the command ends. */
const char *lasting_copy(struct profile *profile, const char *text, size_t length);

/* The row of a function, by the first `length` bytes of its name. */
uint32_t find_or_add_function(struct profile *profile, const char *name, size_t length,
                              uint64_t identity);

typedef VECTOR(const struct report_row *) row_list;

enum row_order {
    HOTTEST_FIRST,
    MOST_TRANSLATED_FIRST
};

/* In that order. With `only_notable`, not those without samples, or with one translation. */
row_list sort_rows(const struct row_table *table, enum row_order order, bool only_notable);

const struct helper_caller *callers_of(const struct profile *profile,
                                       const struct report_row *helper, size_t *count);

/* A block's or an instruction's, as `function+0x18`. The caller frees it. */
char *place_of_row(const struct profile *profile, const struct report_row *row);

#endif
