"""Mends new breakpoints that gdb would not keep at their place, or has made twice."""
import re

import gdb

from .shadow import guest_address_of, is_in_window


def make_newest_absolute() -> None:
    """gdb keeps the offset of `break +1`, and takes it for a line number when symbols arrive."""
    old = gdb.breakpoints()[-1] if gdb.breakpoints() else None
    if not old or not re.search(r"(:|-line )[+-]\d*$", old.location or ""):
        return
    places = [each for each in getattr(old, "locations", ()) if each.source]
    if not places:
        return
    gdb.write(f"jitsym: gdb would lose the line of breakpoint {old.number}, so it is replaced:\n")
    new = gdb.Breakpoint(source=places[0].fullname, line=places[0].source[1], type=old.type,
                         temporary=old.temporary)
    new.condition, new.thread = old.condition, old.thread
    old.delete()


def move_newest_into_guest() -> None:
    """`break` without an argument takes the selected frame's address, which is the shadow's."""
    old = gdb.breakpoints()[-1] if gdb.breakpoints() else None
    places = list(getattr(old, "locations", ()))
    if old and (old.location or "").startswith("*") and places and is_in_window(places[0].address):
        condition = f" if {old.condition}" if old.condition else ""
        gdb.write(f"jitsym: breakpoint {old.number} is at a guest PC, so it is replaced:\n")
        gdb.execute(f"jitsym break *{guest_address_of(places[0].address):#x}{condition}")
        if old.temporary:
            gdb.execute(f"enable delete {gdb.breakpoints()[-1].number}")
        old.delete()


def drop_repetitions(after: int) -> None:
    """`rbreak` finds a global function twice: in its catalog, and in its shadow."""
    seen = set()
    for each in gdb.breakpoints():
        if each.number > after and each.location in seen:
            each.delete()
        elif each.number > after:
            seen.add(each.location)


def disable_hardware_in_shadows() -> None:
    """gdb gives up quietly on a software breakpoint there, but not on one of these."""
    for each in gdb.breakpoints():
        for place in each.locations if each.type == gdb.BP_HARDWARE_BREAKPOINT else ():
            if place.enabled and is_in_window(place.address):
                place.enabled = False
