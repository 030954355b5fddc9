"""Functions' names as gdb's frames show them."""
import re
from typing import Any, List

import gdb


def without_parameters(name: str) -> str:
    end = re.search(r"\)[ &a-z]*$", name)
    depth = 0
    for at in range(end.start() if end else 0, 0, -1):
        depth += {")": 1, "(": -1}.get(name[at], 0)
        if not depth:
            return name if name[at - 1] == " " else name[:at]
    return name


def functions_at(address: int) -> List[str]:
    """From the innermost inlined one outwards."""
    names = []
    block = gdb.block_for_pc(address)
    while block:
        if block.function:
            names.append(without_parameters(block.function.print_name))
        block = block.superblock
    return names


def functions_of(frame: Any) -> List[str]:
    """The frame's function, and those that it is inlined into."""
    names = [frame.name()]
    while frame.type() == gdb.INLINE_FRAME:
        frame = frame.older()
        names.append(frame.name())
    return list(filter(None, names))
