"""The `jitsym` commands that step, with the arguments that gdb's hooks cannot carry."""
import gdb

from .commands import Command, address_of
from .stepping import Stepper

STEP_HELP = {
    "step": "Step the guest to its next line, into calls.\nUsage: jitsym step [COUNT]",
    "next": "Step the guest to its next line, over calls.\nUsage: jitsym next [COUNT]",
    "finish": "Run until the guest's selected frame returns.\nUsage: jitsym finish",
    "until": "Run to a later line of the guest, or to a location in its frame.\n"
             "Usage: jitsym until [LOCATION]",
    "advance": "Run to a location in the guest, or until its frame returns.\n"
               "Usage: jitsym advance LOCATION"}


class StepCommand(Command):
    def __init__(self, stepper: Stepper, kind: str) -> None:
        self.__doc__ = STEP_HELP[kind]
        super().__init__(f"jitsym {kind}", gdb.COMMAND_RUNNING, gdb.COMPLETE_LOCATION)
        self.stepper, self.kind = stepper, kind

    def invoke(self, argument: str, from_tty: bool) -> None:
        is_direct = self.kind in ("step", "next") or (self.kind == "until" and not argument)
        if is_direct and self.stepper.plan(self.kind):
            for _ in range(address_of(argument or "1")):
                plan = self.stepper.plan(self.kind)
                if not plan or not self.stepper.carry_out(plan):
                    break
            return
        self.stepper.has_argument = bool(argument)
        try:
            gdb.execute(f"{self.kind} {argument}", from_tty)
        except gdb.error as error:
            raise gdb.GdbError(str(error)) from None
        finally:
            self.stepper.has_argument = False


class Enter(Command):
    """Step from the guest into the emulator: into a helper, or back to the dispatcher.
    Usage: jitsym enter
    In the emulator's frames, step, next, until and finish are gdb's own."""

    def __init__(self, stepper: Stepper) -> None:
        super().__init__("jitsym enter", gdb.COMMAND_RUNNING)
        self.stepper = stepper

    def invoke(self, _argument: str, _from_tty: bool) -> None:
        self.stepper.enter_emulator()
