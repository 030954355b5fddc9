"""Mends new breakpoints that gdb would not keep at their place, or cannot resolve."""
import re
from typing import Any, Dict

import gdb

from jitsym.breakpoints.reviver import has_location
from jitsym.hooks import hooks_suspended
from jitsym.terminal import output_of


def make_newest_absolute() -> None:
    """gdb keeps the offset of `break +1`, and takes it for a line number when symbols arrive."""
    old = gdb.breakpoints()[-1] if gdb.breakpoints() else None
    if not old or not re.search(r"(:|-line )[+-]\d*$", old.location or ""):
        return
    places = [each for each in old.locations if each.source]
    if not places:
        return
    gdb.write(f"jitsym: gdb would lose the line of breakpoint {old.number}, so it is replaced:\n")
    new = gdb.Breakpoint(source=places[0].fullname, line=places[0].source[1], type=old.type,
                         temporary=old.temporary)
    new.condition, new.thread = old.condition, old.thread
    old.delete()


def replace_pending(old: Any, place: str, reason: str) -> None:
    gdb.write(f"jitsym: {reason}, so it is replaced:\n")
    # gdb has not parsed a pending breakpoint's condition, and shows it only in this list.
    unparsed = re.search(rf"<PENDING> +{re.escape(old.location)}(.*)",
                         output_of(f"info breakpoints {old.number}"))
    kind = "t" * old.temporary + "h" * (old.type == gdb.BP_HARDWARE_BREAKPOINT)
    with hooks_suspended():
        gdb.execute(f"{kind}break {place} -force-condition{unparsed[1] if unparsed else ''}")
    new = gdb.breakpoints()[-1]
    for setting in ("condition", "thread", "ignore_count", "commands"):
        if getattr(old, setting):
            setattr(new, setting, getattr(old, setting))
    old.delete()


class TypedefNamesakes:
    """If a name is also a typedef, or a variable of such a type, gdb looks for the type's name.

    `guest::NAME` is safe from that, so it takes the place of a breakpoint that gdb cannot resolve.
    """

    def __init__(self) -> None:
        self.is_typedef: Dict[str, bool] = {}

    def hides(self, name: str) -> bool:
        if name not in self.is_typedef:
            symbol = gdb.lookup_global_symbol(name) or gdb.lookup_static_symbol(name)
            self.is_typedef[name] = bool(
                symbol and symbol.type and symbol.type.code == gdb.TYPE_CODE_TYPEDEF)
        return self.is_typedef[name]

    def replace_hidden(self) -> None:
        for old in gdb.breakpoints():
            name = (old.location or "") if old.visible and old.pending and old.enabled else ""
            if re.fullmatch(r"[A-Za-z_]\w*", name) and self.hides(name) and \
                    has_location(f"guest::{name}"):
                replace_pending(old, f"guest::{name}", "a type's name hides the function of "
                                f"breakpoint {old.number} from gdb")
