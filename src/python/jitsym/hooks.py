"""gdb's command hooks, which run at moments that Python has no event for."""
import contextlib
import functools
from typing import Any, Iterator, List

import gdb

suspensions: List[bool] = []


@contextlib.contextmanager
def hooks_suspended() -> Iterator[None]:
    """For a command that the helper runs for its own ends."""
    suspensions.append(True)
    try:
        yield
    finally:
        suspensions.pop()


class HookCommand(gdb.Command):  # type: ignore[misc]
    """Used by the helper's hooks, which can end their command with an error this way."""

    def __init__(self, helper: object) -> None:
        super().__init__("jitsym hook", gdb.COMMAND_MAINTENANCE)
        self.helper = helper

    def invoke(self, argument: str, _from_tty: bool) -> None:
        method, *words = argument.split()
        action: Any = functools.reduce(getattr, method.split("."), self.helper)
        if not suspensions:
            action(*words)


def install_hook(name: str, call: str) -> None:
    """Puts a call of the helper before what the user has in the hook.

    Never use it at a stop, where it would run the breakpoint's commands early.
    """
    line = f"jitsym hook {call}"
    body = ""
    if name in gdb.execute(f"complete {name}", to_string=True).splitlines():
        body = gdb.execute(f"show user {name}", to_string=True).partition("\n")[2]
    if line in body:
        return
    confirm = "on" if gdb.parameter("confirm") else "off"
    gdb.execute(f"set confirm off\ndefine {name}\n{line}\n{body.rstrip()}\nend\n"
                f"set confirm {confirm}", to_string=True)
