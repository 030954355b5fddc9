"""What the helper's unwinders share."""
from typing import Any, Dict, NamedTuple, Optional

import gdb
import gdb.unwinder

from jitsym.process.instructions import is_x86


class FrameId(NamedTuple):
    """As gdb wants it from an unwinder."""
    sp: Any
    pc: Any


class Unwound(NamedTuple):
    function: int  # its address, which tells the frame from others
    registers: Dict[str, int]  # of its caller, with "pc" and "sp". Empty: the stack ends here.


class LastFrame(NamedTuple):
    pc: int
    top: int
    level: int
    function: int

    def is_repeated_by(self, frame: Any) -> bool:
        return bool(frame.level() > self.level and int(frame.read_register("pc")) == self.pc and
                    int(frame.read_register("sp")) == self.top)


def claim(frame: Any, cfa: int, unwound: Unwound) -> Any:
    word = frame.read_register("sp").type
    info = frame.create_unwind_info(
        FrameId(gdb.Value(cfa).cast(word), gdb.Value(unwound.function).cast(word)))
    # On x86 these two are only other names, and gdb asks an unwinder for the real registers.
    letter = "r" if "x86-64" in frame.architecture().name() else "e"
    real_names = {"pc": letter + "ip", "sp": letter + "sp"} if is_x86() else {}
    for name, value in unwound.registers.items():
        name = real_names.get(name, name)
        info.add_saved_register(name, gdb.Value(value).cast(frame.read_register(name).type))
    return info


class CarefulUnwinder(gdb.unwinder.Unwinder):  # type: ignore[misc]
    """Ends the stack where it has no caller to give, since gdb would guess one."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.last: Optional[LastFrame] = None  # that a stack has ended with

    def unwind(self, frame: Any) -> Optional[Unwound]:
        """None leaves the frame to gdb."""
        raise NotImplementedError

    def __call__(self, frame: Any) -> Any:
        try:
            if self.last and self.last.is_repeated_by(frame):
                return claim(frame, self.last.top, Unwound(self.last.function, {}))
            unwound = self.unwind(frame)
        except (gdb.error, RuntimeError):
            return None
        if not unwound:
            return None
        if unwound.registers:
            return claim(frame, unwound.registers["sp"], unwound)
        # Python cannot mark a frame as the outermost. But gdb stops at one that is its own caller.
        pc, top = (int(frame.read_register(name)) for name in ("pc", "sp"))
        self.last = LastFrame(pc, top, frame.level(), unwound.function)
        return claim(frame, top, Unwound(unwound.function, {"pc": pc, "sp": top}))
