"""Unwinds a runtime's code for which its files have no rules. It never guesses a caller."""
import contextlib
from typing import Any, Optional, Union

import gdb

from jitsym.guest.server import Failure
from jitsym.process.frames import is_generated_at
from jitsym.process.instructions import is_x86
from jitsym.process.unwinder import CarefulUnwinder, Unwound
from jitsym.runtimes.aarch64_callers import AArch64Callers
from jitsym.runtimes.session import Runtimes
from jitsym.runtimes.symbols import RuntimeSymbols
from jitsym.runtimes.x86_callers import X86Callers

Callers = Union[X86Callers, AArch64Callers]


def new_callers(symbols: RuntimeSymbols) -> Optional[Callers]:
    if gdb.selected_inferior().architecture().name() == "aarch64":
        return AArch64Callers(symbols)
    return X86Callers(symbols) if is_x86() else None


class RuntimeFrames(CarefulUnwinder):
    def __init__(self, runtimes: Runtimes) -> None:
        super().__init__("jitsym-runtime")
        self.runtimes = runtimes
        self.callers: Optional[Callers] = None
        self.callers_key: object = None

    def callers_for(self, symbols: RuntimeSymbols) -> Optional[Callers]:
        """What it has learnt from the code holds until the next stop."""
        if self.callers_key != (symbols, symbols.update_count):
            self.callers_key, self.last = (symbols, symbols.update_count), None
            self.callers = new_callers(symbols)
        return self.callers

    @staticmethod
    def is_unknown_code(symbols: RuntimeSymbols, address: int) -> bool:
        return bool(symbols.executable.around(address)) and not is_generated_at(address) and \
            not symbols.gdb_sections().in_files.around(address)

    def unwind(self, frame: Any) -> Optional[Unwound]:
        symbols = self.runtimes.symbols()
        if not symbols:
            return None
        pc = int(frame.read_register("pc"))
        if symbols.gdb_sections().in_objects.around(pc):
            return None
        try:
            # A call may be the last instruction of its function.
            code = (frame.level() and pc and symbols.code_at(pc - 1)) or symbols.code_at(pc)
        except Failure:
            return None
        if code.has_frame if code else not self.is_unknown_code(symbols, pc):
            return None
        symbols.lacks_code_on_stack |= not code and not self.runtimes.is_running
        function = code.addresses.start if code else pc
        callers = self.callers_for(symbols)
        with contextlib.suppress(gdb.error, Failure):
            return Unwound(function, callers.of(frame, code and code.addresses) if callers else {})
        return Unwound(function, {})
