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


def is_generated_symbol(function: Any) -> bool:
    """Whether gdb has it from the library."""
    return bool(function and function.symtab.objfile.filename.rpartition("/")[2].startswith(
        ("<in-memory", "generated-")))


def is_generated_at(address: int) -> bool:
    block = None if gdb.solib_name(address) else gdb.block_for_pc(address)
    while block and not block.function:
        block = block.superblock
    return is_generated_symbol(block and block.function)
