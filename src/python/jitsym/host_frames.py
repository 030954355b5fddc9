"""The host's side of a frame of generated code, on x86-64."""
from typing import Any, Dict, NamedTuple, Optional

import gdb

from .blocks import Block
from .machine import Machine, read_unsigned

# By their DWARF numbers.
HOST_REGISTERS = ["rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp",
                  *(f"r{number}" for number in range(8, 16)), "rip"]
HOST_KEPT = ("rbx", "rbp", "r12", "r13", "r14", "r15")
HOST_WORD = 8
Registers = Dict[str, Optional[int]]


def host_register(frame: Any, name: str) -> Optional[int]:
    """None if the frame has lost it."""
    try:
        value = frame.read_register(name)
        return None if value.is_optimized_out else int(value) % 2**64
    except gdb.error:
        return None


def required_register(frame: Any, name: str) -> int:
    value = host_register(frame, name)
    if value is None:
        raise gdb.error(f"{name} is not saved in this frame")
    return value


class HostCaller(NamedTuple):
    cfa: int
    registers: Registers


def caller_of_block(frame: Any, block: Block, machine: Machine, address: int) -> HostCaller:
    """Follows the frame steps that the emulator has given."""
    if block.has_flag("BLOCK_UNKNOWN_FRAME"):
        raise gdb.error("the block's frame is unknown")
    library = block.library
    steps = block.array("jitsym_frame_step") if block.has_flag("BLOCK_OWN_FRAME") else \
        library.read_array("jitsym_frame_step", machine.settings.get("owner.frame.steps"),
                           machine.settings.get("owner.frame.count"))
    base, offset, saved = "rsp", HOST_WORD, {"rip": -HOST_WORD}
    stored_at = None
    for step in steps:
        is_reached = step.get("host_offset") <= address - block.start
        if not is_reached or step.get("reg") >= len(HOST_REGISTERS):
            continue
        name = HOST_REGISTERS[step.get("reg")]
        if step.get("rule") == library.layout.constant("JITSYM_FRAME_CFA"):
            base, offset, stored_at = name, step.get_signed("offset"), None
        elif step.get("rule") == library.layout.constant("JITSYM_FRAME_STORED_BASE"):
            base, stored_at = name, step.get_signed("offset")
        elif step.get("rule") == library.layout.constant("JITSYM_FRAME_SAVED"):
            saved[name] = step.get_signed("offset")
        else:
            saved.pop(name, None)
    start = required_register(frame, base)
    cfa = offset + (start if stored_at is None else read_unsigned(start + stored_at, HOST_WORD))
    registers: Registers = {name: host_register(frame, name) for name in HOST_KEPT}
    registers.update({name: read_unsigned(cfa + at, HOST_WORD) for name, at in saved.items()})
    return HostCaller(cfa, {**registers, "rsp": cfa})


def cpu_in_frame(frame: Any, machine: Machine) -> int:
    if machine.base is None:
        return 0
    if machine.base >= len(HOST_REGISTERS):
        raise gdb.error("the registers' base is no general register")
    return required_register(frame, HOST_REGISTERS[machine.base])
