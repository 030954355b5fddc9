/*
 * Adds to a draft what only a debugger needs: the names and statements that it would find in the
 * guest's own file, and where a breakpoint on a function stops.
 */
#ifndef JITSYM_GUEST_DETAILS_H
#define JITSYM_GUEST_DETAILS_H

#include "guest/locate.h"

/* For the stretch that was just opened at the place. */
void jitsym__details_add_stretch(struct locator *locator, const struct place *place);

/*
 * Before a stretch is opened at the offset. The open one goes if it has no code, as when it is only
 * a jump that the translator has followed. Returns the names by which a breakpoint stops in it.
 */
uint32_t jitsym__details_names_without_code(struct draft *draft, uint32_t offset);

/* For the stretch that was just opened, which takes over those names. */
void jitsym__details_add_start(struct draft *draft, uint32_t first_insn,
                               uint32_t names_without_code);

/* Lets a breakpoint on the place's line stop at an offset whose row has another line. */
void jitsym__details_add_line(struct draft *draft, const struct place *place, uint32_t offset);

/* For the stretch that was just opened: says which module it is in. Profiles need this too. */
void jitsym__details_add_module(struct draft *draft, const struct place *place);

/* Makes a breakpoint on the open stretch's function stop at the offset. */
void jitsym__details_add_body(struct draft *draft, uint32_t offset);

/* All zero at a block's start. It spares a search for each instruction. */
struct statement_cursor {
    const struct unit *unit;
    uint64_t address;
    size_t next; /* the first statement above `address` */
};

/* Marks the statements at a place that has a unit. Returns whether one takes a breakpoint. */
bool jitsym__details_add_statements(struct locator *locator, struct statement_cursor *cursor,
                                    const struct place *place, uint32_t offset);

#endif
