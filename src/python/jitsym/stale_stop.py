"""New symbols make gdb forget which location of a breakpoint it has stopped at.

If the breakpoint has several, gdb then warns after every command. So at such a stop the helper
loads blocks only once something needs them.
"""
import contextlib
from typing import Any, List

import gdb

from .hooks import hooks_suspended, install_hook
from .symbol_files import selected_frame_kept

MOST_FRAMES = 256
# These look up a name, which a catalog may have. The others need the blocks themselves.
LOOKING_UP_NAMES = ("hook-break", "hook-tbreak", "hook-hbreak", "hook-thbreak", "hook-rbreak",
                    "hook-dprintf", "hook-list", "info hook-line", "info hook-address",
                    "info hook-functions", "info hook-sources")
NEEDING_BLOCKS = ("hook-disassemble", "hook-until", "hook-advance", "info hook-symbol")


def hits_among_several(event: Any) -> List[Any]:
    """A stop's breakpoints, if a lasting one has several locations. gdb warns from 13 on."""
    hit = [each for each in getattr(event, "breakpoints", ()) if each.is_valid()]
    warns = any(len(getattr(each, "locations", ())) > 1 and not each.temporary for each in hit)
    return hit if warns else []


def frame_addresses() -> List[int]:
    """Of every thread of the selected process."""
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


def install_loading_hooks() -> None:
    for hook in LOOKING_UP_NAMES:
        install_hook(hook, "session.load_blocks_for_names")
    for hook in NEEDING_BLOCKS:
        install_hook(hook, "session.load_blocks")


def forget_stop(hits: List[Any]) -> None:
    """Unless a breakpoint's commands are still to run."""
    hits = [each for each in hits if each.is_valid()]
    if not hits or any(each.commands for each in hits):
        return
    # `advance` clears the reason for the stop before it finds that it has nowhere to go.
    with selected_frame_kept(), hooks_suspended(), contextlib.suppress(gdb.error):
        gdb.execute("advance *)", to_string=True)
    for each in hits:
        if each.temporary:
            each.delete()
