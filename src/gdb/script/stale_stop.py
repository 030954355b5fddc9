"""New symbols make gdb forget which location of a breakpoint it has stopped at.

If the breakpoint has several, gdb then warns after every command. So at such a stop the helper
loads blocks only once something needs them.
"""
import contextlib
from typing import Any, List

import gdb

from .hooks import install_hook

MOST_FRAMES = 256
# These look up a name, which a catalog may have. The others need the blocks themselves.
LOOKING_UP_NAMES = ("hook-break", "hook-tbreak", "hook-list", "info hook-line", "info hook-address",
                    "info hook-functions")
NEEDING_BLOCKS = ("hook-disassemble", "hook-until", "hook-advance", "info hook-symbol")


def hits_among_several(event: Any) -> List[Any]:
    """The breakpoints of a stop that have several locations. gdb lists and warns from 13 on."""
    return [each for each in getattr(event, "breakpoints", ())
            if each.is_valid() and len(getattr(each, "locations", ())) > 1]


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
        install_hook(hook, "load_blocks(for_names=True)")
    for hook in NEEDING_BLOCKS:
        install_hook(hook, "load_blocks()")


def forget_stop() -> None:
    """`advance` clears the reason for the stop before it finds that it has nowhere to go."""
    with contextlib.suppress(gdb.error):
        gdb.execute("advance *)", to_string=True)
