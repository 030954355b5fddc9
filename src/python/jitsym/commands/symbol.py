"""`jitsym symbol`, which names an address of the guest from the library's symbols."""
import contextlib
from typing import List, Optional, Tuple

import gdb

from jitsym.commands.base import Command, address_of, require_library
from jitsym.guest.debugger import GuestDebugger, NoGuest
from jitsym.guest.host_place import selected_place
from jitsym.guest.server import Failure
from jitsym.process.contexts import Context, all_contexts, context_of
from jitsym.process.guest_symbols import Naming, namings_of
from jitsym.process.library import Library
from jitsym.process.mirrors import Mirrors
from jitsym.terminal import output_of, printable


def text_of(naming: Naming) -> str:
    name = naming.symbol
    if name.startswith("_Z"):
        with contextlib.suppress(gdb.error):
            name = output_of(f"demangle -l c++ -- {printable(name)}").strip()
    return name + (f" + {naming.offset}" if naming.offset else "")


def spaces_to_search(library: Library) -> List[Tuple[Context, int]]:
    """That of the block which the selected thread runs, or else all."""
    block = selected_place(library).block
    if block:
        return [(context_of(block), block.head.get("space"))]
    return [(context, space) for context in all_contexts(library) for space in context.space_ids()]


class Symbol(Command):
    """Name an address of the guest, in its code or its data.
    Usage: jitsym symbol EXPRESSION"""

    def __init__(self, guest: GuestDebugger) -> None:
        super().__init__("jitsym symbol", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)
        self.guest = guest

    def line_of(self, context: Context, space: int, pc: int) -> str:
        """Only the child gdb has lines for code that is not translated. It may be missing."""
        with contextlib.suppress(Failure, NoGuest, gdb.error):
            view = self.guest.view(context.library, selected_place(context.library))
            line = view.line_at(pc) if (view.owner, view.space) == (context.owner, space) else ""
            return line and f" at {line}"
        return ""

    def describe(self, context: Context, space: int, address: int) -> Optional[str]:
        for each in Mirrors(context, space).addresses_of(address):
            found = namings_of(context, space, each)
            if len(found) > 1:
                return ", or ".join(f"{text_of(naming)} in {naming.overlay}" for naming in found)
            if found:
                has_line = found[0].is_code and not found[0].overlay
                return text_of(found[0]) + (self.line_of(context, space, each) if has_line else "")
        return None

    def invoke(self, argument: str, _from_tty: bool) -> None:
        if not argument:
            raise gdb.GdbError("Usage: jitsym symbol EXPRESSION")
        spaces = spaces_to_search(require_library())
        address = address_of(argument)
        for context, space in spaces:
            # A pointer of the emulator's into guest memory is a host address.
            for guest in (address, (address - context.settings.get("machine.memory")) % 2**64):
                text = self.describe(context, space, guest)
                if text:
                    gdb.write(printable(f"{guest:#x} is {text}") + "\n")
                    return
        raise gdb.GdbError(f"No symbol of a guest covers {address:#x}.")
