"""Which of gdb's frames the user sees.

A block's frames come first, then a gate, and then the same functions in the shadow, which have the
variables. Only the last are shown, unless the block's lines are those of the listing.
"""
import contextlib
from typing import Any, Dict, Iterable, Iterator, List, Optional

import gdb
from gdb.FrameDecorator import FrameDecorator

from .markers import GATE_PC
from .names import is_generated_symbol
from .shadow import is_in_window

SYMBOLS_UNIT = "guest-symbols"  # of a shadow: the functions that have no DWARF
LARGEST_SCALAR = 16


def is_guest(frame: Any) -> bool:
    return is_in_window(frame.pc())


def with_outer_inlines(frame: Any) -> List[Any]:
    """The frame, and those that it is inlined into."""
    frames = [frame]
    while frames[-1].type() == gdb.INLINE_FRAME:
        frames.append(frames[-1].older())
    return frames


def gate_after(frame: Any) -> Optional[Any]:
    """For a block's frame, or one that is inlined into it."""
    older = None if is_guest(frame) else with_outer_inlines(frame)[-1].older()
    return older if older and older.pc() == GATE_PC else None


def block_frame_for(frame: Any) -> Any:
    """For one of the guest's innermost frames. Any other is its own answer."""
    gate = frame.newer() if is_guest(frame) else None
    while gate and gate.type() == gdb.INLINE_FRAME:
        gate = gate.newer()
    return gate.newer() if gate and gate.pc() == GATE_PC else frame


def frames_from(frame: Any) -> Iterator[Any]:
    while frame:
        yield frame
        frame = frame.older()


class Variable:
    """For a frame filter. Without a value, gdb reads the symbol itself."""

    def __init__(self, symbol: Any, value: Optional[str]) -> None:
        self.symbol, self.value = lambda: symbol, lambda: value


class Unchanged(FrameDecorator):  # type: ignore[misc]
    """Shows a frame as gdb does without any filter."""

    def function(self) -> Any:
        """gdb 13 would add a C++ function's parameters, which belong only to a bare symbol."""
        frame = self.inferior_frame()
        function = frame.function()
        if not function:
            return frame.name() or "??"
        return function.print_name if function.symtab.filename == SYMBOLS_UNIT else frame.name()

    def frame_args(self) -> List[Variable]:
        return [self.readable(each.symbol()) for each in super().frame_args() or ()]

    def readable(self, symbol: Any) -> Variable:
        """gdb 13 would give up the rest of the frame's line."""
        try:
            value = self.inferior_frame().read_var(symbol)
            if value.type.sizeof <= LARGEST_SCALAR:
                value.fetch_lazy()
        except gdb.MemoryError:
            return Variable(symbol, "<unreadable>")
        except gdb.error:
            pass
        return Variable(symbol, None)

    def frame_locals(self) -> List[Variable]:
        """gdb 13 would add those of the function around an inlined one."""
        found: List[Variable] = []
        with contextlib.suppress(RuntimeError):
            block = self.inferior_frame().block()
            while block and not block.is_static:
                found += [self.readable(each) for each in block
                          if each.is_variable and not each.is_argument]
                block = None if block.function else block.superblock
        return found


class FrameView:
    """It is also a frame filter."""
    name, priority = "jitsym", 100

    def __init__(self) -> None:
        self.enabled = self.shows_blocks = False
        # By thread: how many inlined calls a step has entered, where it has stopped.
        self.depths: Dict[int, int] = {}
        gdb.frame_filters[self.name] = self

    def first_shown(self, gate: Any) -> Any:
        """gdb hides inlined calls whose first instruction is about to run."""
        guests = with_outer_inlines(gate.older())
        own = gate.newer()
        inner = with_outer_inlines(gdb.newest_frame())
        if self.shows_blocks or inner[-1] != own or not is_generated_symbol(own.function()):
            return guests[0]
        depth = self.depths.get(gdb.selected_thread().global_num, len(inner) - 1)
        return guests[max(0, len(guests) - 1 - depth)]

    def is_hidden(self, frame: Any) -> bool:
        if not is_guest(frame):
            return bool(frame.pc() == GATE_PC or (gate_after(frame) and not self.shows_blocks))
        if frame.type() != gdb.INLINE_FRAME:
            return False
        gate = frame.newer()
        while gate.type() == gdb.INLINE_FRAME:
            gate = gate.newer()
        return bool(gate.pc() == GATE_PC and frame.level() < self.first_shown(gate).level())

    def innermost(self) -> Any:
        newest = gdb.newest_frame()
        gate = gate_after(newest)
        return self.first_shown(gate) if gate else newest

    def filter(self, frames: Iterable[Any]) -> Iterator[Any]:
        return (Unchanged(each) for each in frames if not self.is_hidden(each.inferior_frame()))

    def pass_hidden(self, direction: str) -> None:
        """Before `up` or `down`, so that it lands on a frame that is shown."""
        last = gdb.selected_frame()
        while getattr(last, direction)() and self.is_hidden(getattr(last, direction)()):
            last = getattr(last, direction)()
        if last.level() == 0 and gdb.selected_frame().level() and direction == "newer" and \
                self.is_hidden(last):
            raise gdb.GdbError("Bottom (innermost) frame selected; you can't go down.")
        last.select()
