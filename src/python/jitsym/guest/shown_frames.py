"""The frames that `bt` prints, as the objects that gdb wants from a frame filter."""
import contextlib
import math
import re
from typing import Any, Callable, List, NamedTuple, Optional

import gdb
from gdb.FrameDecorator import FrameDecorator

from jitsym.terminal import in_charsets_of_gdb, printable, text_from_gdb

LARGEST_SCALAR = 16  # in bytes
NO_NUMBER = " " * len("#0  ")  # keeps the line of a frame without a number in its column


class PlainText(NamedTuple):
    """A pretty-printer that shows its text as it is."""
    text: str

    def to_string(self) -> str:
        return self.text


about_to_print: List[str] = []  # the text that a TextVariable has just given to gdb


def print_guest_text(value: Any) -> Optional[PlainText]:
    """A frame filter can give text only as a C string. This keeps gdb from quoting that."""
    if not about_to_print:
        return None
    text = about_to_print.pop()
    # Under `print raw-frame-arguments` nobody has asked for the last one, so this may be another.
    # Its address would tell, but gdb would call malloc in the emulator to give it one.
    is_ours = value.type.code == gdb.TYPE_CODE_ARRAY and value.type.target().sizeof == 1 and \
        value.string(errors="replace") == text
    return PlainText(text) if is_ours else None


class TextVariable(NamedTuple):
    """An argument or a local whose value has been printed already."""
    name: Any  # or a gdb.Symbol
    text: str

    def symbol(self) -> Any:
        return in_charsets_of_gdb(self.name) if isinstance(self.name, str) else self.name

    def value(self) -> str:
        about_to_print[:] = [in_charsets_of_gdb(self.text)]
        return about_to_print[0]


class HostVariable(NamedTuple):
    """One that gdb reads by itself."""
    found: Any

    def symbol(self) -> Any:
        return self.found

    def value(self) -> None:
        return None


class HostFrame(FrameDecorator):  # type: ignore[misc]
    """A frame of the emulator. Once any filter is on, gdb would print it differently from usual."""

    def function(self) -> Any:
        """gdb 13 would add a C++ function's parameters, which belong only to a bare symbol."""
        frame = self.inferior_frame()
        if frame.type() in (gdb.SIGTRAMP_FRAME, gdb.DUMMY_FRAME):
            return super().function()
        return in_charsets_of_gdb(text_from_gdb(lambda: frame.name() or "??"))

    def filename(self) -> Optional[str]:
        inherited = super().filename
        return in_charsets_of_gdb(text_from_gdb(lambda: inherited() or "")) or None

    def frame_args(self) -> List[Any]:
        return [self.variable(each.symbol(), LARGEST_SCALAR) for each in super().frame_args() or ()]

    def variable(self, symbol: Any, largest_shown: float = math.inf) -> Any:
        """At one that cannot be read, gdb 13 would give up the rest of the frame."""
        try:
            value = self.inferior_frame().read_var(symbol)
            if value.type.sizeof <= largest_shown:
                value.fetch_lazy()
        except gdb.error as error:
            return TextVariable(symbol, f"<error reading variable: {error}>")
        return HostVariable(symbol)

    def frame_locals(self) -> List[Any]:
        """gdb 13 would add those of the function around an inlined one."""
        found = []
        with contextlib.suppress(RuntimeError):
            block = self.inferior_frame().block()
            while block and not block.is_static:
                found += [self.variable(each) for each in block
                          if each.is_variable and not each.is_argument]
                block = None if block.function else block.superblock
        return found


class FrameText(NamedTuple):
    """The parts of a frame's line in the child's backtrace."""
    address: str  # empty where gdb shows none
    function: str
    arguments: str
    file: Optional[str]
    line: Optional[int]


class GuestFrame:
    """It borrows a frame of this gdb, whose number gdb prints the first time that it is used."""

    def __init__(self, borrowed: Any, has_number: bool, text: FrameText,
                 list_locals: Callable[[], str]) -> None:
        self.borrowed, self.text, self.list_locals = borrowed, text, list_locals
        self.indent = "" if has_number else NO_NUMBER

    def inferior_frame(self) -> Any:
        return self.borrowed

    def address(self) -> None:
        """gdb would take it for the host's, so the guest's address goes with the function."""

    def function(self) -> str:
        address = f"{self.text.address} in " if self.text.address else ""
        return in_charsets_of_gdb(f"{self.indent}{address}[guest] {printable(self.text.function)}")

    def filename(self) -> Optional[str]:
        return self.text.file and in_charsets_of_gdb(printable(self.text.file))

    def line(self) -> Optional[int]:
        return self.text.line

    def frame_args(self) -> List[TextVariable]:
        """gdb joins these as they were split, so a wrong split inside a string does no harm."""
        pieces = re.split(r", (?=[\w@]+=.)", self.text.arguments)
        return [TextVariable(*each.split("=", 1)) for each in pieces if "=" in each]

    def frame_locals(self) -> List[TextVariable]:
        pieces = re.split(r"\n(?=[^\s}])", self.list_locals().rstrip())
        return [TextVariable(*each.split(" = ", 1)) for each in pieces if " = " in each]

    def elided(self) -> None:
        """No frame is hidden under this one."""
