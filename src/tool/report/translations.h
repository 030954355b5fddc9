/* Counts what the dumps say was translated: functions, blocks, opcodes, and the cache over time. */
#ifndef JITSYM_TOOL_REPORT_TRANSLATIONS_H
#define JITSYM_TOOL_REPORT_TRANSLATIONS_H

#include "tool/inject/user_symbols.h"
#include "tool/report/profile.h"

void count_translations(struct profile *profile, struct symbol_files *symbols);

/* After the samples have been counted, whose times widen the chart's. */
void chart_cache(struct profile *profile);

/* Widens the time that the chart spans. */
static inline void include_time(struct cache_history *cache, uint64_t time)
{
    if (!cache->start_time || time < cache->start_time)
        cache->start_time = time;
    if (time > cache->end_time)
        cache->end_time = time;
}

#endif
