"""The commands about blocks: `jitsym blocks`, `jitsym where` and `jitsym break`."""
import re

import gdb

from jitsym.breakpoints.patterns import SITE_FUNCTION
from jitsym.breakpoints.session import Session
from jitsym.breakpoints.sites import watched_pcs
from jitsym.commands.base import Command, address_of, require_library
from jitsym.process.blocks import Block, Stretch, all_blocks, block_at
from jitsym.process.frames import address_inside, functions_at, with_outer_inlines
from jitsym.process.frames import without_parameters
from jitsym.process.library import Library, write_refusal
from jitsym.terminal import printable, text_from_gdb

MOST_WATCHED_PCS = 64  # as in the library, for the time before there is a process to ask


class Blocks(Command):
    """List the live blocks, with their host addresses and guest PCs.
    Usage: jitsym blocks [FUNCTION]
    With FUNCTION, only the code of that guest function."""

    def __init__(self, session: Session) -> None:
        super().__init__("jitsym blocks", gdb.COMMAND_STATUS, gdb.COMPLETE_SYMBOL)
        self.session = session

    def invoke(self, argument: str, _from_tty: bool) -> None:
        wanted = argument.strip().strip("'\"")
        if wanted:
            self.session.load_blocks()
        found = False
        for block in all_blocks(require_library()):
            for stretch in () if block.has_flag("BLOCK_DECLARED") else block.stretches():
                if wanted and not self.is_named(stretch, wanted):
                    continue
                if not found:
                    gdb.write(f"{'Host address':<19}{'Size':>7}  {'Guest PC':<19}Name\n")
                found = True
                self.show(block, stretch)
        if not found:
            gdb.write(f"No live block{' of ' + printable(wanted) if wanted else ''}.\n")

    @staticmethod
    def is_named(stretch: Stretch, wanted: str) -> bool:
        if wanted in (stretch.function, without_parameters(stretch.function), stretch.linkage):
            return True
        # An emulator in C has only the mangled name, and gdb knows the other.
        return bool(stretch.linkage) and without_parameters(wanted) in functions_at(stretch.start)

    @staticmethod
    def show(block: Block, stretch: Stretch) -> None:
        pcs = [pc for host, pc in block.instructions() if host >= stretch.start and pc is not None]
        guest = f"{pcs[0]:#x}" if pcs else "-"
        note = " (permanent)" if block.has_flag("BLOCK_PERMANENT") else ""
        gdb.write(f"{stretch.start:<#19x}{stretch.end - stretch.start:>7}  {guest:<19}"
                  f"{printable(stretch.name)}{note}\n")


class Where(Command):
    """Show the block at a host address, and the guest PC there.
    Usage: jitsym where [ADDRESS]
    Without ADDRESS, the place that the selected frame is at."""

    def __init__(self, session: Session) -> None:
        super().__init__("jitsym where", gdb.COMMAND_STATUS, gdb.COMPLETE_EXPRESSION)
        self.session = session

    def invoke(self, argument: str, _from_tty: bool) -> None:
        library = require_library()
        frame = gdb.selected_frame()
        address = address_of(argument.lstrip("*")) if argument else frame.pc()
        inside = address if argument else address_inside(frame)
        block = block_at(library, inside)
        if not block:
            raise gdb.GdbError(f"No live block holds {address:#x}.")
        if self.session.copies.lack(library, [inside]):
            self.session.load_blocks()
        stretch = next(stretch for stretch in block.stretches() if inside < stretch.end)
        # Any further function is there only for the sake of breakpoints.
        functions = functions_at(inside)[:block.inline_depth(inside) + 1] if argument \
            else [each.name() for each in with_outer_inlines(gdb.selected_frame()) if each.name()]
        name = ", inlined into ".join(functions) or stretch.function
        pcs = [pc for host, pc in block.instructions() if host <= inside]
        guest = f"guest PC {pcs[-1]:#x}" if pcs and pcs[-1] is not None else "no guest PC"
        if block.head.get("space"):
            guest += f" in address space {block.head.get('space')}"
        place = gdb.find_pc_line(inside)
        line = f", {text_from_gdb(lambda: str(place.symtab.filename))}:{place.line}" \
            if place.symtab and place.line else ""
        gdb.write(printable(f"{address:#x} is in {name}, in the block at {block.start:#x} "
                            f"of {block.end - block.start} bytes: {guest}{line}") + "\n")


class Break(Command):
    """Set a breakpoint at a guest PC, translated yet or not.
    Usage: jitsym break *GUEST_PC [if CONDITION]
    The guest needs no symbols. It is an ordinary breakpoint, for delete, condition and so on."""

    def __init__(self, session: Session) -> None:
        super().__init__("jitsym break", gdb.COMMAND_BREAKPOINTS)
        self.session = session

    def invoke(self, argument: str, _from_tty: bool) -> None:
        parts = re.fullmatch(r"\*\s*(.+?)(\s+if\b.*)?", argument.strip())
        if not parts:
            raise gdb.GdbError("Usage: jitsym break *GUEST_PC [if CONDITION]")
        pc = address_of(parts[1])
        pcs = sorted({pc, *watched_pcs()})
        if len(pcs) > MOST_WATCHED_PCS:
            raise gdb.GdbError(f"At most {MOST_WATCHED_PCS} guest PCs can have breakpoints.")
        library = Library.find()
        if library and write_refusal():
            raise gdb.GdbError(f"The library cannot be told of a guest PC {write_refusal()}.")
        if library and not self.session.adopt(library):
            raise gdb.GdbError("Guest PCs can have breakpoints in one process only.")
        if library:
            self.session.sites.watch(library, pcs, at_stop=True)
        # Forced, because the guest's registers exist only where there is code.
        condition = f" -force-condition{parts[2]}" if parts[2] else ""
        gdb.execute(f"with breakpoint pending on -- break -function {SITE_FUNCTION}{pc:x} "
                    f"-label site{condition}", to_string=True)
        gdb.write(f"Breakpoint {gdb.breakpoints()[-1].number} at guest PC {pc:#x}\n")
