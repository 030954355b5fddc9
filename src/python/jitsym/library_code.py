"""Keeps breakpoints out of libjitsym's own code.

Its private functions and its files have everyday names, such as `show` and `table.c`. A user who
types one means the guest's or the emulator's.
"""
import os
import re
from typing import Any, Dict

import gdb

from .listener import Listener

ONE_FILE_FORM = "jitsym.c"


def is_private_name(symbol: Any) -> bool:
    """Each of the library's files defines one, or has the context's struct, which users lack."""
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
    """By an address, a whole path, or a name of ours."""
    return bool(re.search(r"^\*|(^| )/|jitsym[_.]|__jit_debug", typed))


class LibraryCode(Listener):
    """It acts before there is a library to talk to, since that runs code of its own first."""

    def __init__(self) -> None:
        self.known: Dict[int, bool] = {}  # by address
        self.hit_counts: Dict[int, int] = {}
        super().__init__()

    def is_unwanted(self, typed: str, address: int) -> bool:
        if address not in self.known:
            self.known[address] = is_in_library(address)
        return self.known[address] and not may_mean_library(typed)

    def on_breakpoint_created(self, breakpoint: Any) -> None:
        for each in getattr(breakpoint, "locations", ()) if breakpoint.location else ():
            if each.enabled and self.is_unwanted(breakpoint.location, each.address):
                each.enabled = False

    def on_breakpoint_modified(self, breakpoint: Any) -> None:
        """gdb reports each hit in this way too."""
        hits_before = self.hit_counts.get(breakpoint.number, 0)
        self.hit_counts[breakpoint.number] = breakpoint.hit_count
        if breakpoint.hit_count <= hits_before:
            self.on_breakpoint_created(breakpoint)

    def on_new_objfile(self, event: Any) -> None:
        if event.new_objfile.filename == event.new_objfile.progspace.filename:
            self.known = {}

    def on_exited(self, _event: object) -> None:
        self.known = {}
