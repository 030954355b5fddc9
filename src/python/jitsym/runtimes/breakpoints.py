"""Breakpoints in code that a runtime may replace without telling gdb.

gdb lifts its traps at each stop, by writing back the bytes that they covered. That would spoil any
code which has been put there since. It checks first only for a symbol file that is being removed.
So the traps stay in at a stop, and we remove the symbols of code whose trap has been overwritten.
"""
import contextlib
import os
from typing import Any, Iterator, List, Set

import gdb

from jitsym.breakpoints.replacements import replace_pending
from jitsym.language import execute_alone
from jitsym.process.instructions import is_x86
from jitsym.runtimes.address_space import Ranges, mappings_text, mappings_with
from jitsym.runtimes.symbols import RuntimeSymbols
from jitsym.terminal import say_once

X86_TRAP = b"\xcc"
TRAPS = {"aarch64": b"\x00\x00\x20\xd4"}
BREAKPOINT_TYPES = (gdb.BP_BREAKPOINT, gdb.BP_HARDWARE_BREAKPOINT)


def users_breakpoints() -> List[Any]:
    return [each for each in gdb.breakpoints()
            if each.enabled and each.visible and each.type in BREAKPOINT_TYPES]


def addresses_of(breakpoint: Any) -> Iterator[int]:
    return (each.address for each in breakpoint.locations if each.enabled and each.address)


def unwritable_code() -> Ranges:
    """Not even a debugger can write to a shared mapping that is read-only."""
    return mappings_with("[r-]-xs", mappings_text())


def misread_name(breakpoint: Any) -> str:
    """gdb takes what stands before a colon for a source file, even inside quotes."""
    name = (breakpoint.location or "").strip("'\"") if breakpoint.pending else ""
    symbol = gdb.lookup_global_symbol(name) if ":" in name and "'" not in name else None
    return name if symbol and symbol.is_function else ""


def replace_misread() -> None:
    for each in users_breakpoints():
        name = misread_name(each)
        if name:
            replace_pending(each, f"-function '{name}'",
                            f"gdb takes the name in breakpoint {each.number} for a file's")


def explain_pending(breakpoints: List[Any]) -> None:
    for each in breakpoints:
        if each.pending and not misread_name(each):
            say_once(f"breakpoint {each.number} ({each.location}) has no code yet. This runtime "
                     "does not tell gdb of new code, so a breakpoint cannot stop in code that is "
                     "still to come. It takes effect at the first stop at which its code exists.")


class RuntimeTraps:
    def __init__(self) -> None:
        self.addresses: Set[int] = set()  # of the traps that the process last ran with
        self.keeps_traps_in = False  # by our choice rather than the user's

    @staticmethod
    def places(symbols: RuntimeSymbols, breakpoints: List[Any]) -> Set[int]:
        """Those of software breakpoints, in code that gdb knows only from us."""
        in_files = symbols.gdb_sections().in_files
        return {address for each in breakpoints if each.type == gdb.BP_BREAKPOINT
                for address in addresses_of(each)
                if symbols.spans.around(address) and not in_files.around(address)}

    def explain(self, symbols: RuntimeSymbols, breakpoints: List[Any]) -> None:
        explain_pending(breakpoints)
        places = self.places(symbols, breakpoints)
        if not places:
            return
        say_once("a breakpoint in this runtime's code stops only in the code that exists at a "
                 "stop. A later compilation of the same function gets it at the next stop.")
        unwritable = unwritable_code()
        if any(unwritable.around(each) for each in places):
            say_once("gdb cannot put a trap into this runtime's code, which is mapped shared and "
                     "read-only; use `hbreak`")

    def before_running(self, symbols: RuntimeSymbols) -> None:
        self.addresses = self.places(symbols, users_breakpoints())
        if self.addresses and not gdb.parameter("breakpoint always-inserted"):
            execute_alone(["set breakpoint always-inserted on"], at_stop=False)
            self.keeps_traps_in = True

    def overwritten(self, symbols: RuntimeSymbols) -> List[int]:
        """Call it at a stop, before anything makes gdb lift a trap."""
        addresses, self.addresses = self.addresses, set()
        trap = X86_TRAP if is_x86() else TRAPS.get(gdb.selected_inferior().architecture().name())
        if not addresses or not trap or symbols.memory < 0:
            return []
        # gdb has lifted those of temporary breakpoints that were hit.
        addresses &= self.places(symbols, users_breakpoints())
        unwritable = unwritable_code()
        found = []
        for address in addresses:
            with contextlib.suppress(OSError):
                if os.pread(symbols.memory, len(trap), address) != trap and \
                        not unwritable.around(address):
                    found.append(address)
        return found

    def restore_setting(self, at_stop: bool) -> None:
        if self.keeps_traps_in:
            execute_alone(["set breakpoint always-inserted off"], at_stop)
        self.keeps_traps_in = False
