"""The base of everything that follows gdb's events."""
from typing import Any

import gdb


def is_entry(event: Any) -> bool:
    """Whether a new_objfile event is a JIT's notification."""
    return bool(event.new_objfile.filename.startswith("<in-memory"))


class Listener:
    """Connects each method on_NAME to gdb.events.NAME."""

    def __init__(self) -> None:
        self.in_call = False
        for name in dir(self):
            if name.startswith("on_"):
                getattr(gdb.events, name[len("on_"):]).connect(getattr(self, name))

    def on_inferior_call(self, event: object) -> None:
        self.in_call = isinstance(event, gdb.InferiorCallPreEvent)

    def on_cont(self, _event: object) -> None:
        """Newer gdbs report a function call too, and then no stop."""
        if not self.in_call:
            self.resume()

    def resume(self) -> None:
        """The process starts to run."""
