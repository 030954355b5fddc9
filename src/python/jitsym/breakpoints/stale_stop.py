"""Works round a fault of gdb's at a breakpoint with several locations.

New symbols make gdb forget at which of them it has stopped, and it then warns after every command.
The warning ends only if gdb forgets the stop itself, which loses the count of a `continue N`. So at
such a stop the helper loads blocks only once something needs them.
"""
import contextlib
from typing import Any, List

import gdb

from jitsym.symbol_files import selected_frame_kept

MOST_FRAMES = 256


def hits_among_several(event: Any) -> List[Any]:
    """A stop's breakpoints, if a lasting one has several locations."""
    hit = [each for each in getattr(event, "breakpoints", ()) if each.is_valid()]
    warns = any(len(each.locations) > 1 and not each.temporary for each in hit)
    return hit if warns else []


def frame_addresses() -> List[int]:
    """The PCs of the frames of every thread of the selected process."""
    thread, selected = gdb.selected_thread(), gdb.selected_frame()
    threads = gdb.selected_inferior().threads()
    addresses = []
    for each in threads:
        if len(threads) > 1:
            each.switch()
        with contextlib.suppress(gdb.error):
            frame = gdb.newest_frame()
            while frame and frame.level() < MOST_FRAMES:
                addresses.append(frame.pc())
                frame = frame.older()
    if len(threads) > 1:
        thread.switch()
        selected.select()
    return addresses


def forget_stop(hits: List[Any]) -> None:
    """Ends the warning, unless a breakpoint's commands are still to run and would be lost."""
    hits = [each for each in hits if each.is_valid()]
    if not hits or any(each.commands for each in hits):
        return
    # `advance` clears the reason for the stop before it finds that it has nowhere to go.
    with selected_frame_kept(), contextlib.suppress(gdb.error):
        gdb.execute("advance *)", to_string=True)
    for each in hits:
        if each.temporary:
            each.delete()
