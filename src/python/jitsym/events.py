"""What gdb's events mean, where that takes more than their kind."""
from typing import Any, Callable, List

import gdb


def is_jit_notification(event: Any) -> bool:
    """Whether a new_objfile event comes from a call of the JIT hook."""
    return bool(event.new_objfile.filename.startswith("<in-memory"))


def is_new_program(event: Any) -> bool:
    """Whether a new_objfile event is for the executable itself, as at a run or an exec."""
    return bool(event.new_objfile.filename == event.new_objfile.progspace.filename)


class Resumptions:
    """An event for the moment when the user lets the process run.

    Newer gdbs send `cont` for a function call too, and then no stop. This leaves those out.
    """

    def __init__(self) -> None:
        self.handlers: List[Callable[[], None]] = []
        self.call_depth = 0  # gdb calls malloc for the string arguments of another call

    def connect(self, handler: Callable[[], None]) -> None:
        self.handlers.append(handler)

    def on_inferior_call(self, event: object) -> None:
        is_start = isinstance(event, gdb.InferiorCallPreEvent)
        self.call_depth = max(0, self.call_depth + (1 if is_start else -1))

    def on_stop(self, _event: object) -> None:
        """Resets the depth, since gdb sends no end event for a call that never starts."""
        self.call_depth = 0

    def on_cont(self, _event: object) -> None:
        for handler in () if self.call_depth else self.handlers:
            handler()
