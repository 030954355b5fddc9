"""gdb's command hooks, which run at moments that Python has no event for."""
import contextlib
from typing import Callable, Dict, Iterator, List

import gdb

from jitsym.terminal import output_of

suspensions: List[bool] = []


@contextlib.contextmanager
def hooks_suspended() -> Iterator[None]:
    """Keeps the helper's hooks away from a command that the helper itself runs."""
    suspensions.append(True)
    try:
        yield
    finally:
        suspensions.pop()


class Hooks(gdb.Command):  # type: ignore[misc]
    """Used by the helper's hooks, to call into the helper."""

    def __init__(self) -> None:
        super().__init__("jitsym hook", gdb.COMMAND_MAINTENANCE)
        self.handlers: Dict[str, Callable[[], None]] = {}  # by the hook's name
        self.are_defined = False

    def connect(self, names: List[str], handler: Callable[[], None]) -> None:
        self.handlers.update(dict.fromkeys(names, handler))

    def invoke(self, argument: str, _from_tty: bool) -> None:
        if not suspensions:
            self.handlers[argument]()

    def define(self) -> None:
        """Defines the hooks in gdb, each with our line before what the user has in it.

        Call it only while the process runs: at a stop, it would run a breakpoint's commands early.
        Users often define hook-stop anew, so that one is checked every time.
        """
        for name in ["hook-stop"] if self.are_defined else self.handlers:
            self.define_one(name)
        self.are_defined = True

    @staticmethod
    def define_one(name: str) -> None:
        line = f"jitsym hook {name}"
        body = ""
        if name in output_of(f"complete {name}").splitlines():
            body = output_of(f"show user {name}").partition("\n")[2]
        if line in body:
            return
        confirm = "on" if gdb.parameter("confirm") else "off"
        gdb.execute(f"set confirm off\ndefine {name}\n{line}\n{body.rstrip()}\nend\n"
                    f"set confirm {confirm}", to_string=True)
