"""Turns `break +1` into a breakpoint on its line.

gdb keeps the offset, and takes it for a line number whenever new symbols arrive, as blocks do.
"""
import re

import gdb


def make_newest_absolute() -> None:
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
