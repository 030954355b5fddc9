"""Keeps breakpoints on generated code enabled from one run to the next."""
import contextlib
from typing import Any, Iterator, Set

import gdb

from jitsym.events import is_jit_notification


def has_location(place: str) -> bool:
    try:
        gdb.decode_line(place)
    except gdb.error:
        return False
    return True


@contextlib.contextmanager
def breakpoints_kept_enabled() -> Iterator[None]:
    """Undoes gdb's disabling of breakpoints whose symbols the helper takes away meanwhile."""
    enabled = [each for each in gdb.breakpoints() if each.enabled]
    yield
    for each in enabled:
        if each.is_valid() and not each.enabled:
            each.enabled = True


class Reviver:
    """Enables again what gdb disables for lack of a location, as at the start of a second run."""

    def __init__(self) -> None:
        self.enabled_at_start: Set[Any] = set()
        self.lost: Set[Any] = set()

    def on_resume(self) -> None:
        self.enabled_at_start |= {each for each in gdb.breakpoints() if each.enabled}

    def on_new_thread(self, _event: object) -> None:
        """The first sign of a new run, before gdb looks at its breakpoints."""
        self.on_resume()

    def on_stop(self, _event: object) -> None:
        """From here on, it is the user who disables breakpoints."""
        self.enabled_at_start = set()

    def on_breakpoint_modified(self, breakpoint: Any) -> None:
        if breakpoint.enabled or not self.enabled_at_start:
            self.lost.discard(breakpoint)

    def on_new_objfile(self, event: Any) -> None:
        for each in self.enabled_at_start - self.lost:
            if each.is_valid() and not each.enabled and each.location and \
                    not has_location(each.location):
                self.lost.add(each)
        for each in list(self.lost):
            if is_jit_notification(event) and each.is_valid() and has_location(each.location):
                each.enabled = True
