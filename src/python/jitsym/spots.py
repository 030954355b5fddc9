"""What the shadow says of a guest instruction: its line, its functions and its frame."""
import contextlib
from typing import Any, List, NamedTuple, Optional, Tuple

import gdb

from .machine import Cpu
from .shadow import Shadow, Unwound

COVER = "jitsym_block"  # COVER_FUNCTION in elf/functions.h
Line = Tuple[str, int]
Function = Tuple[int, int, str]


class GuestFrame(NamedTuple):
    cfa: int
    functions: Tuple[Function, ...]  # from the outermost to the innermost inlined one


def function_blocks(address: int) -> List[Any]:
    """From the outermost on."""
    blocks = []
    block = gdb.block_for_pc(address)
    # The method of a local class has a function around it that it is not inlined into.
    while block and block.start <= address < block.end:
        if block.function and block.function.name != COVER:
            blocks.append(block)
        block = block.superblock
    return blocks[::-1]


def functions_around(address: int) -> Tuple[Function, ...]:
    return tuple((each.start, each.end, each.function.name) for each in function_blocks(address))


def line_of(place: Any) -> Line:
    """Of a symbol or a row."""
    return (place.symtab.filename if place.symtab else "", place.line)


class Spot:
    def __init__(self, cpu: Cpu, address: int, shadow: Optional[Shadow], abi: Shadow) -> None:
        """Where the code has no shadow, another module's gives the ABI."""
        def register(number: int) -> int:
            value = cpu.machine.register_bytes(cpu.address, number)[:abi.word_size]
            return int.from_bytes(value, "little")

        self.cpu, self.address, self.shadow = cpu, address, shadow
        self.row = gdb.find_pc_line(address)
        self.functions = functions_around(address)
        self.top = register(abi.stack_pointer)
        caller: Optional[Unwound] = None
        with contextlib.suppress(gdb.MemoryError):
            caller = shadow.unwind(address, register) if shadow else None
        self.caller = caller or abi.unwind_at_entry(register)

    def full_depth(self) -> int:
        return max(len(self.functions) - 1, 0)

    def entered_depth(self) -> int:
        """Without the inlined calls that begin here, as gdb shows a stop."""
        before, depth = functions_around(self.address - 1), self.full_depth()
        while depth and self.functions[:depth + 1] != before[:depth + 1]:
            depth -= 1
        return depth

    def frame(self, depth: int) -> GuestFrame:
        return GuestFrame(self.caller.cfa, self.functions[:depth + 1])

    def line(self, depth: int) -> Line:
        if depth == self.full_depth():
            return line_of(self.row)
        return line_of(function_blocks(self.address)[depth + 1].function)

    def row_range(self) -> range:
        return range(self.row.pc, (self.row.last or self.row.pc) + 1)

    def is_statement(self) -> bool:
        return bool(self.shadow and self.shadow.is_statement(self.address, self.row.line))

    def entry(self) -> int:
        """Of the function, which may have a cold part below that."""
        return int(function_blocks(self.address)[0].function.value().address)

    def end_of_line(self) -> int:
        """With the rows after this one that continue it, and are no statements."""
        end = self.row_range().stop
        while self.shadow:
            row = gdb.find_pc_line(end)
            if line_of(row) != line_of(self.row) or self.shadow.is_statement(end, row.line) or \
                    not row.last:
                break
            end = row.last + 1
        return end

    def after_prologue(self) -> int:
        """Where gdb's `step` stops in a function that begins here."""
        row = self.row
        end = self.functions[0][1] if self.functions else row.pc
        # Two rows at a function's entry say that it has no prologue.
        if row.pc != self.address or not self.shadow or self.shadow.has_two_rows(self.address):
            return self.address
        while row.last + 1 < end:
            following = gdb.find_pc_line(row.last + 1)
            if not 0 < following.line < row.line or line_of(following)[0] != line_of(row)[0] or \
                    len(functions_around(row.last + 1)) > 1:
                return int(row.last + 1)
            row = following
        return int(row.pc)
