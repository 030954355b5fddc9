"""The base of everything that follows gdb's events."""
from typing import Any

import gdb


def is_entry(event: Any) -> bool:
    """Whether a new_objfile event is a JIT's notification."""
    return bool(event.new_objfile.filename.startswith("<in-memory"))


class Listener:
    """Connects each method on_NAME to gdb.events.NAME."""

    def __init__(self) -> None:
        self.call_depth = 0  # gdb calls malloc for the string arguments of another call
        gdb.events.stop.connect(self.forget_calls)
        for name in dir(self):
            if name.startswith("on_"):
                getattr(gdb.events, name[len("on_"):]).connect(getattr(self, name))

    def on_inferior_call(self, event: object) -> None:
        is_start = isinstance(event, gdb.InferiorCallPreEvent)
        self.call_depth = max(0, self.call_depth + (1 if is_start else -1))

    def forget_calls(self, _event: object) -> None:
        """One that fails before it runs reports no end."""
        self.call_depth = 0

    def on_cont(self, _event: object) -> None:
        """Newer gdbs report a function call too, and then no stop."""
        if not self.call_depth:
            self.resume()

    def resume(self) -> None:
        """The process starts to run."""
