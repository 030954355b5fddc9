"""The `jitsym` commands that look at the guest as a program."""
import contextlib
import os
from typing import Optional

import gdb

from .commands import Command, address_of, require_library
from .frames import frames_from, is_guest
from .guest_symbols import Naming, namings_of
from .guests import Guests
from .machine import Machine, all_machines, cpu_of_thread
from .mirrors import Mirrors
from .shadow import guest_address_of, is_in_window
from .terminal import printable


class Backtrace(Command):
    """Show the guest's stack, also while no block runs, as in a system call.
    Usage: jitsym bt [ARGUMENTS OF bt]
    Until the thread runs again, bt, up, down and frame have the guest's frames too."""

    def __init__(self, guests: Guests) -> None:
        super().__init__("jitsym bt", gdb.COMMAND_STACK)
        self.guests = guests

    def put_guest_first(self) -> None:
        cpu = cpu_of_thread(require_library())
        if not cpu or not cpu.machine.is_declared or not cpu.machine.pc.size:
            raise gdb.GdbError("No block is on this thread's stack, and the emulator has not said "
                               "which CPU the thread runs and where its PC is.")
        self.guests.unwinder.outside_blocks[gdb.selected_thread().global_num] = cpu
        self.guests.settle()
        if not is_guest(self.guests.view.innermost()):
            raise gdb.GdbError("The guest's PC is in no guest whose frames can be shown.")

    def invoke(self, argument: str, _from_tty: bool) -> None:
        library = require_library()
        if not self.guests.machines(library):
            raise gdb.GdbError("The emulator has declared no machine: see jitsym_open(3).")
        self.guests.before_backtrace()
        if not any(map(is_guest, frames_from(gdb.newest_frame()))):
            self.put_guest_first()
        gdb.execute(f"backtrace {argument}")


def text_of(naming: Naming) -> str:
    name = naming.symbol
    if name.startswith("_Z"):
        with contextlib.suppress(gdb.error):
            name = gdb.execute(f"demangle -l c++ -- {printable(name)}", to_string=True).strip()
    return name + (f" + {naming.offset}" if naming.offset else "")


class Symbol(Command):
    """Name an address of the guest, in its code or its data.
    Usage: jitsym symbol EXPRESSION"""

    def __init__(self, guests: Guests) -> None:
        super().__init__("jitsym symbol", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)
        self.guests = guests

    def line_of(self, machine: Machine, space: int, pc: int) -> str:
        mapping = machine.mapping_at(space, pc)
        if not mapping or not machine.is_declared:
            return ""
        self.guests.load(machine.library, [mapping], at_stop=True)
        place = gdb.find_pc_line((self.guests.shadows.window_of(*mapping[:2]) + pc) % 2**64)
        return f" at {place.symtab.filename}:{place.line}" if place.symtab and place.line else ""

    def describe(self, machine: Machine, space: int, address: int) -> Optional[str]:
        for each in Mirrors(machine.library, machine.owner, space).addresses_of(address):
            found = namings_of(machine, space, each)
            if len(found) > 1:
                return ", or ".join(f"{text_of(naming)} in {naming.overlay}" for naming in found)
            if found:
                has_line = found[0].is_code and not found[0].overlay
                return text_of(found[0]) + (self.line_of(machine, space, each) if has_line else "")
        return None

    def invoke(self, argument: str, _from_tty: bool) -> None:
        if not argument:
            raise gdb.GdbError("Usage: jitsym symbol EXPRESSION")
        self.guests.before_expression()
        machines = all_machines(require_library())
        address = address_of(argument)
        address = guest_address_of(address) if is_in_window(address) else address
        current = self.guests.selected_space()
        for machine in machines:
            for space in {mapping.space for mapping in machine.all_mappings()}:
                if current and current != (machine.owner, space):
                    continue
                # A pointer variable shows a host address.
                for guest in (address, (address - machine.memory) % 2**64):
                    text = self.describe(machine, space, guest)
                    if text:
                        gdb.write(printable(f"{guest:#x} is {text}") + "\n")
                        return
        raise gdb.GdbError(f"No symbol of a guest covers {address:#x}.")


class GuestFile(Command):
    """Say where a guest's file is now, as for a core file from another machine.
    Usage: jitsym guest-file PATH
    It serves the guest that was loaded from a file with the very same contents."""

    def __init__(self, guests: Guests) -> None:
        super().__init__("jitsym guest-file", gdb.COMMAND_FILES, gdb.COMPLETE_FILENAME)
        self.guests = guests

    def invoke(self, argument: str, _from_tty: bool) -> None:
        words = [argument] if os.path.exists(argument) else gdb.string_to_argv(argument)
        if len(words) != 1:
            raise gdb.GdbError("Usage: jitsym guest-file PATH")
        path = os.path.abspath(os.path.expanduser(words[0]))
        if not os.path.isfile(path):
            raise gdb.GdbError(f"{printable(path)} is not a file.")
        self.guests.shadows.add_file(path)
        self.guests.settle()
