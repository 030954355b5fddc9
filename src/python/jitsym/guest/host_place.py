"""Where a thread of the emulator is, as far as the server must know to find the guest's CPU."""
import contextlib
import enum
from typing import Any, Dict, List, NamedTuple, Optional

import gdb

from jitsym.process.blocks import Block, block_at
from jitsym.process.frames import address_inside, is_caller, is_generated_symbol
from jitsym.process.frames import with_outer_inlines
from jitsym.process.library import Library


class Host(NamedTuple):
    """gdb's names for a host's registers."""
    general: List[str]  # by their DWARF numbers
    preserved: List[int]  # the numbers of those that a call leaves as they were
    first_vector: int  # a DWARF number
    vector_prefix: str
    thread_pointer: str


def numbered(prefix: str, first: int, end: int) -> List[str]:
    return [f"{prefix}{number}" for number in range(first, end)]


# By gdb's name for the architecture.
HOSTS = {
    "i386:x86-64": Host([*"rax rdx rcx rbx rsi rdi rbp rsp".split(), *numbered("r", 8, 16)],
                        [3, 6, 7, *range(12, 16)], 17, "xmm", "fs_base"),
    "i386": Host("eax ecx edx ebx esp ebp esi edi".split(), [*range(3, 8)], 21, "xmm", "gs_base"),
    "aarch64": Host([*numbered("x", 0, 31), "sp"], [*range(19, 30), 31], 64, "v", "tpidr"),
    "riscv:rv64": Host(numbered("x", 0, 32), [2, 8, 9, *range(18, 28)], 32, "f", "tp")}
UNKNOWN_HOST = Host([], [], 0, "", "")


class FrameKind(enum.IntEnum):
    """As in the server's struct block_frame."""
    NONE = 0
    INNERMOST = 1
    INTERRUPTED = 2
    CALLING = 3


class HostPlace(NamedTuple):
    thread_id: int
    thread_pointer: int
    # The rest is of a block's frame, and empty for a thread that is outside every block.
    block: Optional[Block] = None
    kind: FrameKind = FrameKind.NONE
    pc: int = 0
    registers: Dict[int, int] = {}  # by DWARF number: those that the frame has not lost
    # gdb hides the inlined calls that begin at a stop, so that `step` can enter them.
    hidden_inlines: int = 0


def host_of(frame: Any) -> Host:
    return HOSTS.get(frame.architecture().name().replace(":intel", ""), UNKNOWN_HOST)


def register_in(frame: Any, name: str) -> Optional[int]:
    with contextlib.suppress(gdb.error, ValueError):
        value = frame.read_register(name)
        return int(value) % (1 << 8 * int(value.type.sizeof))
    return None


def vector_register(number: int) -> bytes:
    """Of the innermost frame, by its DWARF number. Empty if the host has no such register."""
    frame = gdb.newest_frame()
    host = host_of(frame)
    with contextlib.suppress(gdb.error, ValueError):
        value = frame.read_register(f"{host.vector_prefix}{number - host.first_vector}")
        size = value.type.sizeof
        array = value.cast(frame.architecture().integer_type(8, False).array(size - 1))
        return bytes(int(array[index]) for index in range(size))
    return b""


def guest_block_of(library: Library, frame: Any) -> Optional[Block]:
    """The block that a frame is in, if that has guest instructions."""
    function = frame.function()
    if (function and not is_generated_symbol(function)) or frame.type() == gdb.SIGTRAMP_FRAME:
        return None
    block = block_at(library, address_inside(frame))
    return block if block and block.head.get("insn_count") else None


def place_outside_blocks() -> HostPlace:
    frame, (_, kernel_id, other_id) = gdb.newest_frame(), gdb.selected_thread().ptid
    return HostPlace(kernel_id or other_id, register_in(frame, host_of(frame).thread_pointer) or 0)


def place_in_block(frame: Any, block: Block) -> HostPlace:
    """Takes the innermost of the block's frames, of which inlined calls give it several."""
    kind = FrameKind.CALLING if is_caller(frame) else \
        FrameKind.INTERRUPTED if frame.level() else FrameKind.INNERMOST
    host = host_of(frame)
    # In a caller, gdb would give the callee's value for a register that no rule mentions.
    values = {number: register_in(frame, name) for number, name in enumerate(host.general)
              if kind != FrameKind.CALLING or number in host.preserved}
    may_hide_inlines = kind == FrameKind.INNERMOST and frame.function()
    depth = block.inline_depth(frame.pc()) if may_hide_inlines else 0
    return place_outside_blocks()._replace(
        block=block, kind=kind, pc=frame.pc(),
        registers={number: value for number, value in values.items() if value is not None},
        hidden_inlines=max(0, depth + 1 - len(with_outer_inlines(frame))))


def selected_place(library: Library) -> HostPlace:
    """That of the selected thread's innermost block, if it is in one."""
    frame = gdb.newest_frame()
    while frame:
        block = guest_block_of(library, frame)
        if block:
            return place_in_block(frame, block)
        frame = frame.older()
    return place_outside_blocks()
