"""Finds the caller of a runtime's function on x86-64, where that can be shown."""
import re
import struct
from typing import Any, Dict, Iterator, Optional, Set

import gdb

from jitsym.process.instructions import HostInstruction, decode
from jitsym.process.library import read_bytes
from jitsym.process.x86_frames import MOST_INSTRUCTIONS, X86_KEPT, CodePath, Slot, X86Reader
from jitsym.runtimes.symbols import RuntimeSymbols

WORD = 8
LARGEST_FRAME = LARGEST_FUNCTION = 1 << 20
PROLOGUE = rb"\x55\x48(\x89\xe5|\x8b\xec)"  # push %rbp; mov %rsp, %rbp
SCRATCH = ("rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11")
LOST: Dict[str, Optional[Slot]] = dict.fromkeys(X86_KEPT[WORD])
BY_FRAME_POINTER = CodePath(0, Slot("rbp", WORD), {**LOST, "rbp": Slot("rbp", 0)}, {})


class X86Callers:
    def __init__(self, symbols: RuntimeSymbols) -> None:
        self.symbols = symbols
        self.reader = X86Reader(WORD, self.function_around)
        self.calls: Dict[int, bool] = {}  # whether one ends at the address
        self.ways_to_return: Dict[int, Optional[CodePath]] = {}  # by PC

    def function_around(self, address: int) -> Optional[range]:
        code = self.symbols.code_at(address)
        return code and code.addresses

    def follows_call(self, address: int) -> bool:
        if address not in self.calls:
            self.calls[address] = bool(self.reader.call_before(address))
        return self.calls[address]

    def may_be_return_address(self, address: int) -> bool:
        """The JVM's interpreter pushes such addresses itself, and then jumps."""
        if not self.symbols.executable.around(address):
            return False
        function = self.function_around(address)
        return self.follows_call(address) or bool(function and address != function.start)

    def has_return_address_in_register(self, frame: Any) -> bool:
        """As V8 has while it drops arguments. A caller's scratch registers are lost."""
        if frame.level() and self.follows_call(int(frame.read_register("pc"))):
            return False
        values = (frame.read_register(name) for name in SCRATCH)
        addresses = (int(each) % 2**64 for each in values if not each.is_optimized_out)
        return any(self.symbols.executable.around(each) and self.follows_call(each)
                   for each in addresses)

    def words_below_frame_pointer(self, frame: Any) -> Optional[bytes]:
        """None unless the register points into the stack."""
        pointer = frame.read_register("rbp")
        top = int(frame.read_register("rsp"))
        size = -1 if pointer.is_optimized_out else int(pointer) - top
        if not 0 <= size < LARGEST_FRAME or size % WORD:
            return None
        # A callee's frame may have left this, as when the JVM's interpreter calls compiled code.
        callees_record = struct.pack("<QQ", int(pointer), int(frame.read_register("pc")))
        return read_bytes(top, size).replace(callees_record, bytes(2 * WORD))

    @staticmethod
    def makes_frame(path: CodePath, instruction: HostInstruction) -> bool:
        return instruction.name.startswith("mov") and instruction.operands == ["rbp", "rsp"] and \
            path.top == Slot("rsp", -WORD) and path.pushed.get(Slot("rsp", -WORD)) == "rbp"

    @staticmethod
    def undone(path: CodePath) -> CodePath:
        """Turns what the code has done since its start into the way back."""
        depth = -path.top.offset if path.top else 0
        saved = {name: slot.plus(depth) for slot, name in path.pushed.items()
                 if name in X86_KEPT[WORD] and slot.offset >= -depth}
        return CodePath(0, Slot("rsp", depth), {**dict.fromkeys(path.restored), **saved}, {})

    def way_from_start(self, function: range, pc: int) -> Optional[CodePath]:
        """Follows the direct jumps from the function's start to the PC."""
        entered = CodePath(function.start, Slot("rsp", 0), {}, {})
        paths = [(entered, False)]
        seen: Set[int] = set()
        while paths and len(seen) < MOST_INSTRUCTIONS:
            path, has_frame = paths.pop()
            if path.at == pc:
                return BY_FRAME_POINTER if has_frame else self.undone(path)
            if path.at in seen or path.at not in function:
                continue
            seen.add(path.at)
            instruction = decode(path.at)
            name = instruction.name
            target = self.reader.target_of(instruction) if name.startswith("j") else None
            if target:
                paths.append((path._replace(at=target), has_frame))
            if has_frame and (name.startswith("leave") or
                              name.startswith("pop") and instruction.operands == ["rbp"]):
                lost = {each: None for each in LOST if each != "rbp"}
                paths.append((entered._replace(at=instruction.end, restored=dict(lost)), False))
            elif instruction.ends_flow():
                continue
            elif has_frame or self.makes_frame(path, instruction):
                paths.append((path._replace(at=instruction.end), True))
            elif not name.startswith("call"):  # V8 has functions that make their caller's frame
                after = self.reader.step(path, instruction)
                if after.top and after.top.register == "rsp" and after.top.offset <= 0:
                    paths.append((after, False))
        return None

    def candidates(self, frame: Any, function: Optional[range]) -> Iterator[Optional[CodePath]]:
        """Each has its reason to be right. The cheap ones come first."""
        pc = int(frame.read_register("pc"))
        below = self.words_below_frame_pointer(frame)
        # The frame's return address is somewhere. If nowhere else, it is at the frame pointer.
        if below is not None and not self.has_return_address_in_register(frame) and not any(
                self.may_be_return_address(word) for word, in struct.iter_unpack("<Q", below)):
            yield BY_FRAME_POINTER
        # What is below may be left over from earlier calls. No function calls before its prologue.
        if below is not None and function and frame.level() and self.follows_call(pc) and re.search(
                PROLOGUE, read_bytes(function.start, min(pc - function.start, LARGEST_FUNCTION))):
            yield BY_FRAME_POINTER
        if pc not in self.ways_to_return:
            around = function or self.symbols.executable.around(pc)
            self.ways_to_return[pc] = self.reader.way_to_return(around, pc) if around else None
        yield self.ways_to_return[pc]
        yield self.way_from_start(function, pc) if function else None

    def of(self, frame: Any, function: Optional[range]) -> Dict[str, int]:
        """The caller's registers, or none. The function is None for code without an entry."""
        top = int(frame.read_register("rsp"))
        for path in self.candidates(frame, function):
            try:
                registers = self.reader.registers_after(path, frame) if path else {}
            except gdb.error:
                continue
            if registers and registers["sp"] > top and self.may_be_return_address(registers["pc"]):
                return registers
        return {}
