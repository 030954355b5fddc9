"""Questions about gdb's frames, and about the functions that they are in."""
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


def is_generated_symbol(function: Any) -> bool:
    """Whether gdb has the symbol from one of the library's entries, or from a copy of one."""
    return bool(function and function.symtab.objfile.filename.rpartition("/")[2].startswith(
        ("<in-memory", "generated-")))


def is_generated_at(address: int) -> bool:
    block = None if gdb.solib_name(address) else gdb.block_for_pc(address)
    while block and not block.function:
        block = block.superblock
    return is_generated_symbol(block and block.function)


def with_outer_inlines(frame: Any) -> List[Any]:
    """The frame, and those that it is inlined into."""
    frames = [frame]
    while frames[-1].type() == gdb.INLINE_FRAME:
        frames.append(frames[-1].older())
    return frames


def is_caller(frame: Any) -> bool:
    """Whether its PC is a return address, as it is unless the frame is innermost or interrupted."""
    newer = frame.newer()
    while newer and newer.type() == gdb.INLINE_FRAME:
        newer = newer.newer()
    return bool(newer) and newer.type() in (gdb.NORMAL_FRAME, gdb.TAILCALL_FRAME)


def address_inside(frame: Any) -> int:
    """An address in the instruction that the frame is at. A caller's PC lies past its call."""
    return int(frame.pc()) - is_caller(frame)
