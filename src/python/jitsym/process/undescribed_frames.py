"""The caller of a block whose emulator has said nothing of its frame.

The library describes such a block as a function that was just called. That is false once the block,
or a prologue before it, has pushed something. So its code is read: if that leads to a return, it
shows where the return address is. If it does not, and the usual place is in doubt, the stack ends.
"""
import contextlib
import re
from typing import Any, Dict, List, NamedTuple, Optional, Tuple

import gdb

from jitsym.process.blocks import Block, block_at
from jitsym.process.contexts import context_of
from jitsym.process.frames import is_generated_at
from jitsym.process.instructions import is_x86
from jitsym.process.library import Library
from jitsym.process.unwinder import CarefulUnwinder, Unwound
from jitsym.process.x86_frames import CodePath, X86Reader

# On hosts that have the return address in a register: a call, or a write to that or the stack's.
DISTURBS_LEAF = r"(bl|blr\w*|jalr?|call) |\S+ (sp|x30|ra),|.*\[sp[^]]*\][!,]"


class Reading(NamedTuple):
    reader: Optional[X86Reader]
    function: int
    path: Optional[CodePath]  # None: the stack ends
    is_proven: bool = False  # the path leads to a return


def range_of(block: Optional[Block]) -> Optional[range]:
    return range(block.start, block.end) if block else None


class UndescribedFrames(CarefulUnwinder):
    def __init__(self) -> None:
        super().__init__("jitsym-undescribed")
        # By PC, and whether that is a caller's. None: the frame is left to gdb.
        self.readings: Dict[Tuple[int, bool], Optional[Reading]] = {}

    def forget_readings(self, _event: object) -> None:
        """The code may have changed since it was read."""
        self.readings, self.last = {}, None

    @staticmethod
    def undescribed_block(address: int) -> Optional[Block]:
        library = Library.find() if is_generated_at(address) else None
        block = block_at(library, address) if library else None
        if not block or block.has_flag("BLOCK_OWN_FRAME") or block.has_flag("BLOCK_UNKNOWN_FRAME"):
            return None
        return None if context_of(block).settings.get("has_frame") else block

    def read(self, pc: int, is_caller: bool) -> Optional[Reading]:
        # A frame that a signal has interrupted is no caller, and may be at its block's start.
        block = (is_caller and pc and self.undescribed_block(pc - 1)) or self.undescribed_block(pc)
        if not block:
            return None
        function = block.function_start(min(pc, block.end - 1))
        if not is_x86():
            return Reading(None, function, None) if self.disturbs_leaf(block.start, pc) else None
        library, code = block.library, range(block.start, block.end)
        reader = X86Reader(library.layout.size("roots.first"),
                           lambda address: range_of(block_at(library, address)))
        path = reader.way_to_return(code, pc)
        return Reading(reader, function, path or reader.way_from_start(code, pc), bool(path))

    @staticmethod
    def disturbs_leaf(start: int, pc: int) -> bool:
        texts: List[Any] = gdb.selected_inferior().architecture().disassemble(start, pc - 1) \
            if start < pc else []
        return any(re.match(DISTURBS_LEAF, " ".join(each["asm"].split())) for each in texts)

    @staticmethod
    def registers_of_caller(frame: Any, reading: Reading) -> Dict[str, int]:
        """Empty if the return address is not to be trusted."""
        reader, _, path, is_proven = reading
        if not reader or not path:
            return {}
        registers = reader.registers_after(path, frame)
        call = reader.call_before(registers["pc"]) if registers else None
        return registers if call and (is_proven or reader.may_have_called_block(call)) else {}

    def reading_for(self, frame: Any) -> Optional[Reading]:
        key = (int(frame.read_register("pc")), frame.level() > 0)
        if key not in self.readings:
            self.readings[key] = self.read(*key)
        return self.readings[key]

    def unwind(self, frame: Any) -> Optional[Unwound]:
        reading = self.reading_for(frame)
        if not reading:
            return None
        with contextlib.suppress(gdb.error):
            return Unwound(reading.function, self.registers_of_caller(frame, reading))
        return Unwound(reading.function, {})
