"""Keeps breakpoints out of libjitsym's own code.

Its private functions and its files have everyday names, such as `show` and `table.c`. A user who
types one means the guest's or the emulator's.
"""
import os
import re
from typing import Any, Dict

import gdb

from jitsym.events import is_new_program

ONE_FILE_FORM = "jitsym.c"


def is_private_name(symbol: Any) -> bool:
    """Whether only the library's own files can have the symbol.

    Each of them defines a name with our private prefix, or sees inside the context's struct.
    """
    return bool(symbol.name.startswith("jitsym__") or (
        symbol.name == "jitsym" and symbol.addr_class == gdb.SYMBOL_LOC_TYPEDEF and
        symbol.type.code == gdb.TYPE_CODE_STRUCT))


def is_in_library(address: int) -> bool:
    if os.path.basename(gdb.solib_name(address) or "").startswith("libjitsym.so"):
        return True
    place = gdb.find_pc_line(address).symtab
    if not place or place.objfile.filename.startswith("<in-memory"):
        return False
    files = {os.path.basename(symbol.symtab.filename)
             for block in (place.global_block(), place.static_block())
             for symbol in block if is_private_name(symbol)}
    # An emulator may include the one-file form in a file of its own.
    return bool(files and (ONE_FILE_FORM not in files or
                           os.path.basename(place.filename) == ONE_FILE_FORM))


def may_mean_library(typed: str) -> bool:
    """Whether the user has given an address, a whole path, or a name with our prefix."""
    return bool(re.search(r"^\*|(^| )/|jitsym[_.]|__jit_debug", typed))


class LibraryCode:
    """Acts as each breakpoint is made, since the library runs code before it can be talked to."""

    def __init__(self) -> None:
        self.known: Dict[int, bool] = {}  # by address
        self.hit_counts: Dict[int, int] = {}

    def is_unwanted(self, typed: str, address: int) -> bool:
        if address not in self.known:
            self.known[address] = is_in_library(address)
        return self.known[address] and not may_mean_library(typed)

    def on_breakpoint_created(self, breakpoint: Any) -> None:
        for each in breakpoint.locations if breakpoint.location else ():
            if each.enabled and self.is_unwanted(breakpoint.location, each.address):
                each.enabled = False

    def on_breakpoint_modified(self, breakpoint: Any) -> None:
        """gdb reports each hit in this way too."""
        hits_before = self.hit_counts.get(breakpoint.number, 0)
        self.hit_counts[breakpoint.number] = breakpoint.hit_count
        if breakpoint.hit_count <= hits_before:
            self.on_breakpoint_created(breakpoint)

    def on_new_objfile(self, event: Any) -> None:
        if is_new_program(event):
            self.known = {}

    def on_exited(self, _event: object) -> None:
        self.known = {}
