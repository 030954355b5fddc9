"""Works out from x86 code where a frame's return address and saved registers are."""
import contextlib
import re
from typing import Any, Callable, Dict, NamedTuple, Optional, Set

import gdb

from jitsym.process.instructions import HostInstruction, decode
from jitsym.process.library import read_bytes

MOST_INSTRUCTIONS = 4096
X86_KEPT = {8: ("rbx", "rbp", "r12", "r13", "r14", "r15"), 4: ("ebx", "ebp", "esi", "edi")}
X86_CALL_SIZES = range(2, 9)


class Slot(NamedTuple):
    """A place on the stack, by the value that a register has in the frame."""
    register: str
    offset: int

    def plus(self, size: int) -> "Slot":
        return Slot(self.register, self.offset + size)


class CodePath(NamedTuple):
    """What the code has done since the frame's PC."""
    at: int
    top: Optional[Slot]  # the stack pointer; None: unknown
    # Where the frame has the values that preserved registers now hold. None: nowhere.
    restored: Dict[str, Optional[Slot]]
    pushed: Dict[Slot, str]  # since the frame's PC: the operand


def number_in(operand: str, word: int) -> Optional[int]:
    found = re.search(r"-?0x\w+", operand)
    return (int(found[0], 16) + 2**(8 * word - 1)) % 2**(8 * word) - 2**(8 * word - 1) \
        if found else None


class X86Reader:
    def __init__(self, word: int, block_around: Callable[[int], Optional[range]]) -> None:
        self.word, self.block_around = word, block_around
        self.sp, self.bp = ("rsp", "rbp") if word == 8 else ("esp", "ebp")

    def kept_register(self, operand: str) -> Optional[str]:
        """The one that the operand is a part of."""
        return next((name for name in X86_KEPT[self.word] if operand in (
            name, name + "d", name + "w", name + "b", "e" + name[1:], name[1:])), None)

    def slot_in(self, path: CodePath, operand: str) -> Optional[Slot]:
        """Of an operand that is the stack or frame pointer, with or without a displacement."""
        found = re.fullmatch(r"(?:\w+ PTR )?(?:-?0x\w+)?[([]?(\w+)(?:[+-]0x\w+)?[])]?", operand)
        base = {self.sp: path.top, self.bp: None if self.bp in path.restored else Slot(self.bp, 0)}
        slot = base.get(found[1]) if found else None
        return slot and slot.plus(number_in(operand, self.word) or 0)

    def loaded(self, path: CodePath, operand: str, slot: Optional[Slot]) -> CodePath:
        register = self.kept_register(operand)
        if not register:
            return path
        restored = {**path.restored, register: None if slot in path.pushed else slot}
        if slot and path.pushed.get(slot) == register:
            del restored[register]
        return path._replace(restored=restored)

    def step(self, path: CodePath, instruction: HostInstruction) -> CodePath:
        name, (first, second, *_) = instruction.name, [*instruction.operands, "", ""]
        path = path._replace(at=instruction.end)
        if name.startswith("leave"):
            path, name, first = path._replace(top=self.slot_in(path, self.bp)), "pop", self.bp
        if re.fullmatch(r"pushf?[lq]?", name) and path.top:
            top = path.top.plus(-self.word)
            return path._replace(top=top, pushed={
                **path.pushed, top: "" if first in path.restored else first})
        if re.fullmatch(r"popf?[lq]?", name) and path.top and first != self.sp:
            return self.loaded(path, first, path.top)._replace(top=path.top.plus(self.word))
        if re.match(r"cmp|test|bt$|call|j", name):
            return path
        is_memory = bool(re.search(r"[([]", second))
        if first != self.sp and not re.match(r"push|pop[af]|enter", name):
            slot = self.slot_in(path, second) if name.startswith("mov") and is_memory else None
            return self.loaded(path, first, slot)
        size = None if is_memory else number_in(second, self.word)
        if re.match("add|sub", name) and size is not None and path.top:
            return path._replace(top=path.top.plus(size if name.startswith("add") else -size))
        is_copy = name.startswith("lea" if is_memory else "mov")
        return path._replace(top=self.slot_in(path, second) if is_copy else None)

    def way_to_return(self, block: range, pc: int) -> Optional[CodePath]:
        """It follows direct jumps, also into other blocks."""
        paths = [(block, CodePath(pc, Slot(self.sp, 0), {}, {}))]
        seen: Set[int] = set()
        while paths and len(seen) < MOST_INSTRUCTIONS:
            block, path = paths.pop()
            if path.at in seen or path.at >= block.stop:
                continue
            seen.add(path.at)
            instruction = decode(path.at)
            if instruction.name.startswith("ret") and path.top and path.top not in path.pushed:
                return path
            target = self.target_of(instruction) if instruction.name.startswith("j") else None
            reached = target and (block if target in block else self.block_around(target))
            if target and reached:
                paths.append((reached, path._replace(at=target)))
            if not instruction.ends_flow():
                paths.append((block, self.step(path, instruction)))
        return None

    @staticmethod
    def target_of(instruction: HostInstruction) -> Optional[int]:
        is_direct = re.fullmatch(r"0x\w+", "".join(instruction.operands))
        return int(instruction.operands[0], 16) if is_direct else None

    def way_from_start(self, block: range, pc: int) -> Optional[CodePath]:
        """The frame of a function that was just called, if the block has left the stack alone."""
        path = start = CodePath(block.start, Slot(self.sp, 0), {}, {})
        while path.at < pc and path.top == start.top:
            path = self.step(path, decode(path.at))
        return path._replace(restored=dict.fromkeys(path.restored)) \
            if path.top == start.top else None

    def registers_after(self, path: CodePath, frame: Any) -> Dict[str, int]:
        """The caller's, by a path to a return. Those that are lost are left out."""
        def place_of(slot: Slot) -> int:
            return (int(frame.read_register(slot.register)) + slot.offset) % 2**64

        def word_at(slot: Slot) -> int:
            return int.from_bytes(read_bytes(place_of(slot), self.word), "little")

        if not path.top:
            return {}
        kept = {name: frame.read_register(name) for name in X86_KEPT[self.word]
                if name not in path.restored}
        return {**{name: int(value) for name, value in kept.items() if not value.is_optimized_out},
                **{name: word_at(slot) for name, slot in path.restored.items() if slot},
                "pc": word_at(path.top), "sp": place_of(path.top.plus(self.word))}

    def call_before(self, address: int) -> Optional[HostInstruction]:
        with contextlib.suppress(gdb.error):
            for size in X86_CALL_SIZES:
                instruction = decode(address - size)
                if instruction.name.startswith("call") and instruction.end == address:
                    return instruction
        return None

    def may_have_called_block(self, call: HostInstruction) -> bool:
        """Otherwise its return address is a leftover, in a slot that a prologue has made."""
        target = self.target_of(call)
        return not target or bool(self.block_around(target))
