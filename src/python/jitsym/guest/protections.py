"""Finds the memory that the emulator has reserved, but cannot read.

gdb shows zeros there. For the guest that is unmapped memory, so a wild pointer must be an error.
"""
import contextlib
import re
from typing import List

import gdb

from jitsym.terminal import output_of


def ranges_in(pattern: str, text: str) -> List[range]:
    return [range(int(start, 16), int(end, 16)) for start, end in re.findall(pattern, text, re.M)]


def unreadable_in_core() -> List[range]:
    """A core has no bytes for such memory, nor for that which a mapped file holds."""
    empty = ranges_in(r"(0x\w+)->(0x\w+) at \w+: load\w+ ALLOC READONLY$",
                      output_of("maintenance info sections"))
    files = ranges_in(r"^\s*(0x\w+)\s+(0x\w+)", output_of("info proc mappings"))
    return [each for each in empty if not any(each.start in file for file in files)]


def unreadable_ranges() -> List[range]:
    """Of the selected process. A remote target does not tell, so it has none."""
    inferior = gdb.selected_inferior()
    with contextlib.suppress(OSError, UnicodeError, gdb.error):
        if inferior.connection.type == "core":
            return unreadable_in_core()
        if inferior.connection.type == "native":
            with open(f"/proc/{gdb.selected_thread().ptid[1]}/maps", errors="replace") as maps:
                return ranges_in(r"^(\w+)-(\w+) ---", maps.read())
    return []
