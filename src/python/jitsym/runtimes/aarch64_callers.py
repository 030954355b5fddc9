"""Finds the caller of a runtime's function on AArch64, where that can be shown."""
import contextlib
import re
import struct
from typing import Any, Dict, List, NamedTuple, Optional, Set, Tuple

import gdb

from jitsym.process.instructions import HostInstruction, decode
from jitsym.process.library import read_bytes
from jitsym.runtimes.symbols import RuntimeSymbols

WORD = 8
RECORD_SIZE = 2 * WORD  # of x29 and x30, to which the frame pointer points
MOST_INSTRUCTIONS = 4096
LARGEST_FRAME = 1 << 20
WRITES_NO_OPERAND = r"st|cmp|cmn|ccm|tst|b$|b\.|br|cb|tb|ret|prfm"


class State(NamedTuple):
    """What a function has done so far. Places count from the stack pointer at its entry."""
    top: Optional[int] = 0  # the stack pointer; None: unknown
    record: Optional[int] = None  # to which x29 points, if that is the function's own
    intact: Tuple[str, ...] = ("x29", "x30")  # those that have their values from the entry
    saved: Tuple[Tuple[str, int], ...] = ()  # where those values are on the stack

    def without(self, register: str) -> "State":
        return self._replace(intact=tuple(each for each in self.intact if each != register),
                             record=None if register == "x29" else self.record)

    def moved(self, size: int) -> "State":
        return self._replace(top=None if self.top is None else self.top + size)


def number_in(text: str) -> int:
    found = re.search(r"#(-?\w+)", text)
    return int(found[1], 0) if found else 0


def after_transfer(state: State, name: str, operands: List[str]) -> State:
    """For a load or store of whole registers at the stack pointer."""
    count = 2 if name.endswith("p") else 1
    address, *afterwards = operands[count:]
    first = state.moved(number_in(address))
    for index, register in enumerate(operands[:count]):
        slot = None if first.top is None else (register, first.top + index * WORD)
        if name.startswith("ld"):
            state = state.without(register)
            if slot in state.saved:
                state = state._replace(intact=(*state.intact, register))
        elif slot and register in state.intact:
            state = state._replace(saved=(*state.saved, slot))
    return state.moved(number_in(address if address.endswith("!") else "".join(afterwards)))


def after(state: State, instruction: HostInstruction) -> State:
    name, operands = instruction.name, instruction.operands
    first, second, third, shift, *_ = *operands, "", "", "", ""
    if re.fullmatch(r"(ld|st)(p|u?r)", name) and any(each.startswith("[sp") for each in operands):
        return after_transfer(state, name, operands)
    if re.match(r"bl$|blr", name):
        return state.without("x30")
    if name in ("mov", "add", "sub") and (name == "mov" or third.startswith("#")):
        size = (number_in(third) << number_in(shift)) * (-1 if name == "sub" else 1)
        base = {"sp": state.top, "x29": state.record}.get(second)
        place = None if base is None else base + size
        if first == "sp":
            return state._replace(top=place)
        if first == "x29" and place is not None and \
                {("x29", place), ("x30", place + WORD)} <= set(state.saved):
            return state.without("x29")._replace(record=place)
    if first == "sp" or re.search(r"\[sp.*\](!|,)", ",".join(operands)):
        state = state._replace(top=None) if not re.match("cmp|cmn", name) else state
    if re.match(WRITES_NO_OPERAND, name):
        return state
    for register in operands[:2 if re.match(r"ld\w*p", name) else 1]:
        state = state.without("x" + register[1:])
    return state


def state_at(function: range, pc: int) -> Optional[State]:
    """Follows the direct jumps from the function's start."""
    paths = [(function.start, State())]
    seen: Set[int] = set()
    while paths and len(seen) < MOST_INSTRUCTIONS:
        at, state = paths.pop()
        if at == pc:
            return state
        if at in seen or at not in function:
            continue
        seen.add(at)
        instruction = decode(at)
        if re.match(r"b$|b\.|cbn?z|tbn?z", instruction.name):
            paths.append((int(instruction.operands[-1].split()[0], 16), state))
        if not re.match(r"b$|br|ret|udf|\.inst", instruction.name):
            paths.append((instruction.end, after(state, instruction)))
    return None


class AArch64Callers:
    def __init__(self, symbols: RuntimeSymbols) -> None:
        self.symbols = symbols
        self.states: Dict[int, Optional[State]] = {}  # by PC
        self.signature_bits = 0

    def is_return_address(self, word: int) -> bool:
        address = word & ~self.signature_bits
        if address % 4 or not self.symbols.executable.around(address - 4):
            return False
        return bool(re.match(r"bl$|blr", decode(address - 4).name))

    def caller(self, link: int, pointer: Optional[int], top: int) -> Dict[str, int]:
        """Takes the values of x30, x29 and sp at the function's entry."""
        pc = link & ~self.signature_bits
        code = self.symbols.code_at(pc)
        # An interpreter may make up a return address into itself.
        if not self.is_return_address(link) and not (code and pc != code.addresses.start):
            return {}
        return {"pc": pc, "sp": top, **({} if pointer is None else {"x29": pointer})}

    def by_state(self, frame: Any, state: State) -> Dict[str, int]:
        if state.record is not None:
            top = int(frame.read_register("x29")) - state.record
        elif state.top is not None:
            top = int(frame.read_register("sp")) - state.top
        else:
            return {}

        def value_at_entry(register: str) -> Optional[int]:
            if register in state.intact:
                return int(frame.read_register(register))
            place = dict(state.saved).get(register)
            if place is None:
                return None
            return int.from_bytes(read_bytes(top + place, WORD), "little")

        link = value_at_entry("x30")
        return {} if link is None else self.caller(link, value_at_entry("x29"), top)

    def by_frame_pointer(self, frame: Any) -> Dict[str, int]:
        """For a function that has made a call. If its return address is nowhere else, it is there.

        Only the prologue would say where the frame ends. So the caller must be generated too,
        since gdb unwinds compiled code from the stack pointer.
        """
        top, pointer = (int(frame.read_register(name)) for name in ("sp", "x29"))
        if not 0 <= pointer - top < LARGEST_FRAME or pointer % WORD:
            return {}
        stack = read_bytes(top, pointer + RECORD_SIZE - top)
        *below, next_pointer, link = (word for word, in struct.iter_unpack("<Q", stack))
        if any(map(self.is_return_address, below)) or \
                not self.symbols.code_at((link & ~self.signature_bits) - 1):
            return {}
        return self.caller(link, next_pointer, pointer + RECORD_SIZE)

    def of(self, frame: Any, function: Optional[range]) -> Dict[str, int]:
        """The caller's registers, or none. The function is None for code without an entry."""
        pc = int(frame.read_register("pc"))
        with contextlib.suppress(gdb.error, ValueError):  # a generated callee has lost it
            self.signature_bits = int(frame.read_register("pauth_cmask"))
        if pc not in self.states:
            self.states[pc] = state_at(function, pc) if function else None
        state = self.states[pc]
        if state and ("x30" in state.intact or "x30" in dict(state.saved)):
            return self.by_state(frame, state)
        has_called = state or (frame.level() and self.is_return_address(pc))
        return self.by_frame_pointer(frame) if has_called else {}
