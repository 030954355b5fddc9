"""A shadow that `jitsym shadow` has written. See src/tool/shadow/shadow.h."""
import bisect
import functools
from typing import Any, Callable, Dict, FrozenSet, NamedTuple, Optional, Tuple

from .machine import read_unsigned

# No host address is this high. Each address space of a guest gets a window of its own.
FIRST_WINDOW, WINDOW_SIZE, WINDOW_COUNT = 2**62, 2**52, 1000
CFA_BIAS = 2**62
STILL_IN_REGISTER, LOST = 2**31 - 1, -2**31  # as in rows.h
ROW_FIELDS = 5


def is_in_window(address: int) -> bool:
    return -WINDOW_SIZE // 2 <= address - FIRST_WINDOW < WINDOW_COUNT * WINDOW_SIZE


def guest_address_of(address: int) -> int:
    """Takes one in a window. The upper half of a guest's address space lies below its window."""
    return ((address + WINDOW_SIZE // 2) % WINDOW_SIZE - WINDOW_SIZE // 2) % 2**64


class Unwound(NamedTuple):
    cfa: int
    return_address: Optional[int]  # None in the outermost frame


class Shadow:
    """Its methods take addresses in the window, and give the guest's own."""

    def __init__(self, path: str, facts: Dict[str, Any], shift: int, memory: int) -> None:
        self.path, self.facts, self.shift, self.memory = path, facts, shift, memory
        self.word_size: int = facts["word_size"]
        self.stack_pointer: int = facts["stack_pointer"]
        self.carriers: Dict[int, str] = dict(facts["carriers"])
        self.row_starts = facts["rows"][::ROW_FIELDS]

    def link_address(self, address: int) -> int:
        return (address - self.shift) % 2**64

    def spans(self, what: str, address: int) -> bool:
        """`what` is "extent" for the whole module, or "main"."""
        return bool(self.facts[what][0] <= self.link_address(address) < self.facts[what][1])

    def has_code_at(self, address: int) -> bool:
        return any(start <= self.link_address(address) < end for start, end in self.facts["code"])

    @functools.cached_property
    def statements(self) -> FrozenSet[Tuple[int, int]]:
        return frozenset(zip(self.facts["statements"][::2], self.facts["statements"][1::2]))

    def is_statement(self, address: int, line: int) -> bool:
        return (self.link_address(address), line) in self.statements

    def has_two_rows(self, address: int) -> bool:
        """At a function's entry."""
        return self.link_address(address) in self.facts["bare_entries"]

    def read_word(self, guest_address: int) -> int:
        return read_unsigned(self.memory + guest_address, self.word_size)

    def unwind(self, address: int, register: Callable[[int], int]) -> Optional[Unwound]:
        """As gdb will by the shadow's .debug_frame. None where that knows nothing."""
        end = bisect.bisect_right(self.row_starts, self.link_address(address)) * ROW_FIELDS
        if not end:
            return None
        _, base, offset, return_register, saved_at = self.facts["rows"][end - ROW_FIELDS:end]
        if base < 0:
            return None
        cfa = (register(base) + offset) % 2**64
        if saved_at == LOST:
            return Unwound(cfa, None)
        found = register(return_register) if saved_at == STILL_IN_REGISTER \
            else self.read_word(cfa + saved_at)
        return Unwound(cfa, found & self.facts["return_mask"])

    def unwind_at_entry(self, register: Callable[[int], int]) -> Unwound:
        """For a function that has just been called."""
        top = register(self.stack_pointer)
        if self.facts["return_address"] < 0:
            return Unwound(top + self.word_size, self.read_word(top))
        return Unwound(top, register(self.facts["return_address"]) & self.facts["return_mask"])
