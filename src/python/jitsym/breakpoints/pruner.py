"""Disables the locations at which a breakpoint must not stop.

- gdb resolves a breakpoint in the catalog as it would in the guest's own file. In blocks it finds
  more, such as each part of a `for` line, which gdb's steps need.
- Some are in the library's own code: see library_code.py.
- A patch may have turned one into the middle of an instruction, which a trap would damage.
- A breakpoint at a host address would damage the code that takes its block's place.
"""
from typing import Dict, List, NamedTuple, Optional, Set, Tuple

import gdb

from jitsym.breakpoints.library_code import LibraryCode
from jitsym.breakpoints.table import Listed, breakpoint_table, typed_places
from jitsym.language import execute_alone
from jitsym.process.blocks import Extent, ModulePlace, block_at, block_in, block_without_entry_at
from jitsym.process.instructions import Boundaries
from jitsym.process.library import Library
from jitsym.terminal import say_once

Place = Tuple[int, int]  # a breakpoint's number, and the address of one of its locations


class Found(NamedTuple):
    places: Set[ModulePlace]
    block: Optional[Extent]  # None also in a catalog
    is_in_catalog: bool


def find(library: Library, address: int) -> Found:
    for entry in library.entries():
        block = block_in(library, entry, address)
        if block:
            is_code = entry.get("is_code")
            return Found(block.module_places(address), block.extent() if is_code else None,
                         not is_code)
    block = block_without_entry_at(library, address)
    if block:
        return Found(block.module_places(address), block.extent(), False)
    return Found(set(), None, False)


def switch_of(breakpoint: Listed, location: str, verb: str) -> str:
    """The command that enables or disables one location."""
    if len(breakpoint.locations) > 1:
        return f"{verb} {location}"
    # gdb takes a sole location for the whole breakpoint, except in a range. The range then fails at
    # the next number, and `thread apply -s` passes over that error.
    thread = gdb.selected_thread()
    return f"thread apply {thread.inferior.num}.{thread.num} -s {verb} {location}-2"


class Pruner:
    def __init__(self, library_code: LibraryCode) -> None:
        self.library_code = library_code
        self.boundaries = Boundaries()
        self.found: Dict[int, Found] = {}  # by the address of each present location
        # The locations that we have disabled, and those that the user has.
        self.ours: Set[Place] = set()
        self.users: Set[Place] = set()
        # Of breakpoints at host addresses: the record of the block there, or 0.
        self.addressed: Dict[Place, int] = {}
        self.trapped: Set[int] = set()  # where gdb has traps in memory that the emulator writes

    def note_users_choices(self, table: List[Listed]) -> None:
        """Call it as the process starts to run: what is disabled then, but not by us, stays so."""
        self.users = {(each.number, location.address) for each in table
                      for location in each.locations if location.is_disabled} - self.ours

    def surplus_of(self, breakpoint: Listed) -> Set[int]:
        """Its locations in blocks for which the catalog has no matching one."""
        found = {each.address: self.found[each.address] for each in breakpoint.locations}
        wanted = {place for each in found.values() if each.is_in_catalog for place in each.places}
        modules = {place[:2] for place in wanted}
        return {address for address, (places, _, _) in found.items()
                if modules and not places & wanted and
                any(place[:2] in modules for place in places)}

    def is_misplaced(self, breakpoint: Listed, typed: str, address: int) -> bool:
        block, is_in_catalog = self.found[address][1:]
        if not block:
            return not is_in_catalog and self.library_code.is_unwanted(typed, address)
        is_split = breakpoint.writes_traps() and self.boundaries.is_split_at(block, address)
        if is_split:
            say_once(f"breakpoint {breakpoint.number} cannot stop at {address:#x}, which is inside "
                     "an instruction; the emulator may have patched that code")
        return is_split

    def disable_orphans(self, library: Library, table: List[Listed], overwritten: Set[int],
                        at_stop: bool) -> None:
        """Disables each breakpoint at a host address whose block has gone."""
        typed = typed_places()
        before, self.addressed = self.addressed, {}
        for each in table:
            if not (each.writes_traps() and each.locations and
                    typed.get(each.number, "").startswith("*")):
                continue
            place = (each.number, each.locations[0].address)
            self.found.pop(place[1], None)
            block = block_at(library, place[1])
            record = block.head.address if block else 0
            if before.get(place, 0) in (0, record) and (block or place[1] not in overwritten):
                self.addressed[place] = record
                continue
            execute_alone([f"disable {each.number}"], at_stop)
            say_once(f"breakpoint {each.number} is disabled, since the code at {place[1]:#x} is "
                     "gone; `jitsym break` follows a guest PC")

    def update(self, library: Library, at_stop: bool,
               overwritten: Optional[Set[int]] = None) -> None:
        """After gdb has looked for its breakpoints anew, or the emulator has overwritten traps."""
        table, typed = breakpoint_table(), typed_places()
        self.disable_orphans(library, table, overwritten or set(), at_stop)
        addresses = {location.address for each in table for location in each.locations}
        self.found = {address: self.found.get(address) or find(library, address)
                      for address in addresses}
        self.boundaries.keep_only(addresses)
        self.ours = {(each.number, address) for each in table for address in self.surplus_of(each)}
        self.ours |= {(each.number, address) for each in table for _, address, _ in each.locations
                      if self.is_misplaced(each, typed.get(each.number, ""), address)}
        commands = []
        self.trapped = set()
        for each in table:
            for name, address, is_disabled in each.locations:
                place = (each.number, address)
                # gdb can pass the state of a location that has gone on to another.
                should_be = place in self.ours or (is_disabled and place in self.users)
                if is_disabled != should_be:
                    commands.append(switch_of(each, name, "disable" if should_be else "enable"))
                if each.writes_traps() and not should_be and (
                        self.found[address].block or place in self.addressed):
                    self.trapped.add(address)
        if commands:
            execute_alone(commands, at_stop)
