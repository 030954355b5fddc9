"""Disables the locations that a native debugger would not give a breakpoint.

gdb resolves a breakpoint in the catalog as it would in the guest's own file. In blocks it finds
more, such as each part of a `for` line, which steps need.
"""
from typing import Dict, List, NamedTuple, Set, Tuple

from .blocks import ModulePlace, block_in
from .breakpoints import Listed, breakpoint_table
from .library import Library
from .symbol_files import execute_alone


class Found(NamedTuple):
    places: Set[ModulePlace]
    is_in_catalog: bool


def find(library: Library, address: int) -> Found:
    for entry in library.entries():
        block = block_in(library, entry, address)
        if block:
            return Found(block.module_places(address), not entry.get("is_code"))
    return Found(set(), False)


class Pruner:
    def __init__(self) -> None:
        self.found: Dict[int, Found] = {}  # by the address of each present location
        # Disabled locations, each as its breakpoint's number and its address.
        self.ours: Set[Tuple[int, int]] = set()
        self.users: Set[Tuple[int, int]] = set()

    def note_users_choices(self, table: List[Listed]) -> None:
        """When the user hands over."""
        self.users = {(each.number, location.address) for each in table
                      for location in each.locations if location.is_disabled} - self.ours

    def surplus_of(self, breakpoint: Listed) -> Set[int]:
        found = {each.address: self.found[each.address] for each in breakpoint.locations}
        wanted = {place for each in found.values() if each.is_in_catalog for place in each.places}
        modules = {place[:2] for place in wanted}
        return {address for address, (places, _) in found.items()
                if not places & wanted and any(place[:2] in modules for place in places)}

    def update(self, library: Library, at_stop: bool) -> None:
        """After each time that gdb has looked for its breakpoints anew."""
        table = breakpoint_table()
        addresses = {location.address for each in table for location in each.locations}
        self.found = {address: self.found.get(address) or find(library, address)
                      for address in addresses}
        self.ours = {(each.number, address) for each in table for address in self.surplus_of(each)}
        commands = []
        for each in table:
            for name, address, is_disabled in each.locations:
                # gdb can pass the state of a location that has gone on to another.
                should_be = (each.number, address) in self.ours or (
                    is_disabled and (each.number, address) in self.users)
                if is_disabled != should_be:
                    commands.append(f"{'disable' if should_be else 'enable'} {name}")
        if commands:
            execute_alone(commands, at_stop)
