"""The caller of a block whose emulator has said nothing of its frame.

The library describes such a block as a function that was just called. That is false once the block,
or a prologue before it, has pushed something. So its code is read: if that leads to a return, it
shows where the return address is. If it does not, and the usual place is in doubt, the stack ends.
"""
import contextlib
import re
from typing import Any, Dict, List, NamedTuple, Optional, Tuple

import gdb
import gdb.unwinder

from jitsym.process.blocks import Block, block_at
from jitsym.process.contexts import context_of
from jitsym.process.frames import is_generated_at
from jitsym.process.instructions import is_x86
from jitsym.process.library import Library, read_bytes
from jitsym.process.x86_frames import X86_KEPT, CodePath, Slot, X86Reader

# On hosts that have the return address in a register: a call, or a write to that or the stack's.
DISTURBS_LEAF = r"(bl|blr\w*|jalr?|call) |\S+ (sp|x30|ra),|.*\[sp[^]]*\][!,]"


class FrameId(NamedTuple):
    """As gdb wants it from an unwinder."""
    sp: Any
    pc: Any


class Reading(NamedTuple):
    reader: Optional[X86Reader]
    function: int
    path: Optional[CodePath]  # None: the stack ends
    is_proven: bool = False  # the path leads to a return


class LastFrame(NamedTuple):
    pc: int
    top: int
    level: int
    function: int

    def is_repeated_by(self, frame: Any) -> bool:
        return bool(frame.level() > self.level and int(frame.read_register("pc")) == self.pc and
                    int(frame.read_register("sp")) == self.top)


class UndescribedFrames(gdb.unwinder.Unwinder):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("jitsym-undescribed")
        # By PC, and whether that is a caller's. None: the frame is left to gdb.
        self.readings: Dict[Tuple[int, bool], Optional[Reading]] = {}
        self.last: Optional[LastFrame] = None  # that a stack has ended with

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
        reader = X86Reader(block.library)
        path = reader.way_to_return(block, pc)
        return Reading(reader, function, path or reader.way_from_start(block, pc), bool(path))

    @staticmethod
    def disturbs_leaf(start: int, pc: int) -> bool:
        texts: List[Any] = gdb.selected_inferior().architecture().disassemble(start, pc - 1) \
            if start < pc else []
        return any(re.match(DISTURBS_LEAF, " ".join(each["asm"].split())) for each in texts)

    @staticmethod
    def registers_of_caller(frame: Any, reading: Reading) -> Dict[str, int]:
        """Empty if the return address is not to be trusted."""
        reader, _, path, is_proven = reading
        if not reader or not path or not path.top:
            return {}
        word = reader.word

        def place_of(slot: Slot) -> int:
            return (int(frame.read_register(slot.register)) + slot.offset) % 2**64

        def word_at(slot: Slot) -> int:
            return int.from_bytes(read_bytes(place_of(slot), word), "little")

        call = reader.call_before(word_at(path.top))
        if not call or not (is_proven or reader.may_have_called_block(call)):
            return {}
        kept = {name: frame.read_register(name) for name in X86_KEPT[word]
                if name not in path.restored}
        return {**{name: int(value) for name, value in kept.items() if not value.is_optimized_out},
                **{name: word_at(slot) for name, slot in path.restored.items() if slot},
                reader.ip: word_at(path.top), reader.sp: place_of(path.top.plus(word))}

    def reading_for(self, frame: Any) -> Optional[Reading]:
        key = (int(frame.read_register("pc")), frame.level() > 0)
        if key not in self.readings:
            self.readings[key] = self.read(*key)
        return self.readings[key]

    @staticmethod
    def claim(frame: Any, cfa: int, function: int, registers: Dict[str, int]) -> Any:
        word = frame.read_register("sp").type
        info = frame.create_unwind_info(
            FrameId(gdb.Value(cfa).cast(word), gdb.Value(function).cast(word)))
        for name, value in registers.items():
            info.add_saved_register(name, gdb.Value(value).cast(frame.read_register(name).type))
        return info

    def __call__(self, frame: Any) -> Any:
        try:
            if self.last and self.last.is_repeated_by(frame):
                return self.claim(frame, self.last.top, self.last.function, {})
            reading = self.reading_for(frame)
        except (gdb.error, RuntimeError):
            return None
        if not reading:
            return None
        with contextlib.suppress(gdb.error):
            registers = self.registers_of_caller(frame, reading)
            if registers and reading.reader:
                return self.claim(frame, registers[reading.reader.sp], reading.function, registers)
        # Python cannot mark a frame as the outermost. But gdb stops at one that is its own caller.
        pc, top = (int(frame.read_register(name)) for name in ("pc", "sp"))
        self.last = LastFrame(pc, top, frame.level(), reading.function)
        names = (reading.reader.ip, reading.reader.sp) if reading.reader else ("pc", "sp")
        return self.claim(frame, top, reading.function, dict(zip(names, (pc, top))))
