"""Puts the helper's parts together."""
from typing import Optional

from .commands import Blocks, Break, Prefix, Where
from .conditions import GuestFunction, HostFunction
from .guest_commands import Backtrace, GuestFile, Symbol
from .guests import Guests
from .hooks import HookCommand
from .reviver import Reviver
from .session import Session
from .sources import Sources
from .step_commands import Enter, StepCommand
from .stepping import STEP_KINDS, Stepper
from .stripped import StrippedProgram
from .symbol_files import SymbolFiles
from .terminal import say_once
from .undescribed_frames import UndescribedFrames
from .version import OLDEST_EXACT_GDB, OLDEST_GDB, gdb_is_before


class Helper:
    def __init__(self) -> None:
        files = SymbolFiles()
        # Listeners hear of an event in the order in which they are made.
        self.sources = Sources(files)
        self.stepper = Stepper()
        self.session = Session(files)
        UndescribedFrames()  # gdb asks the unwinder of the guest's frames first, as it is newer
        self.guests = self.stepper.guests = Guests(self.session)
        Reviver()
        StrippedProgram(files)
        GuestFunction(self.guests.in_guest_frame)
        HostFunction(self.guests.memory_base)
        Prefix()
        HookCommand(self)
        for command in (Blocks, Where, Break):
            command(self.session)
        for guest_command in (Backtrace, Symbol, GuestFile):
            guest_command(self.guests)
        for kind in STEP_KINDS:
            StepCommand(self.stepper, kind)
        Enter(self.stepper)

    def before_stop(self) -> None:
        self.sources.update(at_stop=True)
        if not self.stepper.before_stop():
            self.session.before_stop()
            self.guests.before_stop()


def install_helper() -> Optional[Helper]:
    if gdb_is_before(OLDEST_GDB):
        say_once(f"the helper needs gdb {OLDEST_GDB} or later, so this is a plain gdb session")
        return None
    if gdb_is_before(OLDEST_EXACT_GDB):
        say_once(f"before gdb {OLDEST_EXACT_GDB}, a breakpoint may stop on a neighbouring line")
    return Helper()
