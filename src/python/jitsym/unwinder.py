"""Leads gdb from a block's frame into the shadow, and from the guest's last frame back to the host.

Between those, gdb unwinds by the shadow's own frame information. Each step is checked here first,
since a step that fails there would cost the emulator's frames too.
"""
import contextlib
from typing import Any, Dict, List, NamedTuple, Optional, Tuple

import gdb
import gdb.unwinder

from .blocks import block_at
from .host_frames import HOST_REGISTERS, HOST_WORD, HostCaller, Registers, caller_of_block
from .host_frames import cpu_in_frame, host_register, required_register
from .library import Library
from .machine import Cpu, Mapping, machine_of, read_unsigned
from .markers import ENDING_PCS, GATE_CARRIER, GATE_CFA_CARRIER, GATE_PC, Ending
from .shadow import CFA_BIAS, Shadow, is_in_window
from .shadows import Shadows
from .spots import function_blocks

# For a frame whose CFA is not known. Variables that depend on it cannot be read.
UNKNOWN_CFA = 2**61


class FrameId(NamedTuple):
    sp: Any
    pc: Any


class Visit(NamedTuple):
    """One run of guest frames on a thread's stack."""
    cpu: Cpu
    window: int
    host: HostCaller


class GuestUnwinder(gdb.unwinder.Unwinder):  # type: ignore[misc]
    def __init__(self, shadows: Shadows) -> None:
        super().__init__("jitsym")
        self.shadows = shadows
        self.library: Optional[Library] = None  # None while it is to claim no frame
        self.wanted: List[Mapping] = []  # it has met their code, and has no shadow for them
        # For `jitsym bt`: by thread, the guest's frames come before those of the host.
        self.outside_blocks: Dict[int, Cpu] = {}
        # gdb unwinds one thread at a time, from its innermost frame on.
        self.visit: Optional[Visit] = None
        self.last_seen: Optional[Tuple[int, int]] = None  # a thread, and a stack pointer in it
        self.types: Dict[str, Any] = {}
        gdb.unwinder.register_unwinder(None, self, replace=True)

    def switch(self, library: Optional[Library]) -> None:
        self.library, self.last_seen, self.wanted = library, None, []

    def claim(self, frame: Any, cfa: int, function: int, registers: Registers) -> Any:
        info = frame.create_unwind_info(FrameId(gdb.Value(cfa % 2**64), gdb.Value(function)))
        for name, value in registers.items():
            # gdb reads a vector register by the widest name that this processor has for it.
            for alias in dict.fromkeys(name.replace("xmm", kind) for kind in ("xmm", "ymm", "zmm")):
                if alias not in self.types:
                    self.types[alias] = None
                    with contextlib.suppress(ValueError):
                        self.types[alias] = frame.read_register(alias).type
                kind = self.types[alias]
                if kind is not None and value is not None:
                    info.add_saved_register(
                        alias, gdb.Value(value.to_bytes(kind.sizeof, "little"), kind))
        return info

    def shadow_for(self, cpu: Cpu, pc: int) -> Optional[Shadow]:
        mapping = cpu.machine.mapping_at(cpu.space, pc)
        if not mapping:
            return None
        self.wanted.append(mapping)
        shadow = self.shadows.tried.get(mapping)
        return shadow if shadow in self.shadows.loaded() else None

    def enter_guest(self, cpu: Cpu, pc: int, host: HostCaller,
                    are_current: bool) -> Optional[Registers]:
        shadow = self.shadow_for(cpu, pc)
        if not shadow:
            return None
        machine = cpu.machine
        self.visit = Visit(cpu, self.shadows.window_of(machine.owner, cpu.space), host)
        registers: Registers = {"rip": GATE_PC, GATE_CFA_CARRIER: host.cfa,
                                GATE_CARRIER: (self.visit.window + pc) % 2**64}
        if are_current:
            top = machine.register_bytes(cpu.address, shadow.stack_pointer)[:shadow.word_size]
            registers.update(rbx=cpu.address, rsp=int.from_bytes(top, "little"))
            registers.update({name: machine.numbered[number].address(cpu.address)
                              for number, name in shadow.carriers.items()
                              if number in machine.numbered})
        return registers

    def claim_block(self, frame: Any, library: Library, pc: int, is_caller: bool) -> Any:
        address = pc - is_caller
        block = block_at(library, address)
        insn = block.instruction_around(address) if block else None
        if not block or not insn:
            return None
        machine = machine_of(library, block.head.get("owner"))
        if not machine.is_declared:
            return None
        host = caller_of_block(frame, block, machine, address)
        cpu = Cpu(machine, cpu_in_frame(frame, machine), block.head.get("space"))
        # Of rival files, the library may have found another than the newest in guest memory.
        mapping = machine.mapping_at(cpu.space, insn.get("guest_pc"))
        if mapping and mapping.has_rivals and mapping.module_id not in block.module_ids():
            return None
        registers = self.enter_guest(cpu, insn.get("guest_pc"), host,
                                     not block.is_stale_at(address))
        return registers and self.claim(frame, host.cfa, block.function_start(address), registers)

    def claim_outside_block(self, frame: Any, cpu: Cpu, pc: int, top: int) -> Any:
        """The host's frame comes again after the guest's, where gdb takes its PC for a caller's."""
        again = {name: host_register(frame, name) for name in HOST_REGISTERS}
        guest_pc = read_unsigned(cpu.machine.pc.address(cpu.address), cpu.machine.pc.size)
        registers = self.enter_guest(cpu, guest_pc, HostCaller(top, {**again, "rip": pc + 1}), True)
        return registers and self.claim(frame, top, pc, registers)

    def host_frame(self, frame: Any, library: Library, pc: int) -> Any:
        thread, top = gdb.selected_thread().global_num, required_register(frame, "rsp")
        last, self.last_seen = self.last_seen, (thread, top)
        if thread in self.outside_blocks:
            is_again = self.visit and last and self.visit.host.registers["rip"] == pc
            is_innermost = not is_again and not (last and last[0] == thread and last[1] < top)
            return self.claim_outside_block(frame, self.outside_blocks[thread], pc, top) \
                if is_innermost else None
        # Neither the innermost frame nor one that a signal has interrupted is at a return address.
        is_caller = bool(last and last[0] == thread and last[1] < top and
                         read_unsigned(top - HOST_WORD, HOST_WORD) == pc)
        return self.claim_block(frame, library, pc, is_caller)

    def ending_of(self, frame: Any, visit: Visit, pc: int) -> Tuple[Optional[Ending], int]:
        """Why the guest's frames end with this one, if they do, and its CFA."""
        def register(number: int) -> int:
            assert shadow
            if number == shadow.stack_pointer:
                return required_register(frame, "rsp")
            if number in shadow.carriers:
                place = frame.read_register(shadow.carriers[number])
                if place.is_optimized_out:
                    raise gdb.error("the register is lost")
                return read_unsigned(lowest_word(place), shadow.word_size)
            return read_unsigned(visit.cpu.machine.numbered[number].address(
                required_register(frame, "rbx")), shadow.word_size)

        top, is_first = host_register(frame, "rsp"), host_register(frame, "rbx") is not None
        if top is None:
            return Ending.STALE, UNKNOWN_CFA
        address = pc - (not is_first)
        shadow = self.shadows.at(address)
        try:
            found = shadow.unwind(address, register) if shadow else None
        except (gdb.error, KeyError):
            return Ending.UNREADABLE, UNKNOWN_CFA
        if not shadow or not found:
            return Ending.NO_FRAME_INFO, UNKNOWN_CFA
        if not found.return_address or (shadow.spans("main", address) and
                                        not gdb.parameter("backtrace past-main")):
            return Ending.WHOLE, found.cfa
        if not top + (not is_first) <= found.cfa < top + UNKNOWN_CFA:
            return Ending.INNER, UNKNOWN_CFA
        return self.ending_at_return(visit, shadow, found.return_address), found.cfa

    def ending_at_return(self, visit: Visit, callee: Shadow, address: int) -> Optional[Ending]:
        if callee.has_code_at(visit.window + address - 1):
            return None
        if not visit.cpu.machine.mapping_at(visit.cpu.space, address - 1):
            return Ending.WILD_RETURN
        return None if self.shadow_for(visit.cpu, address - 1) else Ending.NO_SHADOW

    def __call__(self, frame: Any) -> Any:
        pc = host_register(frame, "rip") if self.library else None
        if not self.library or pc is None or pc == GATE_PC:
            return None
        if self.visit and pc in ENDING_PCS.values():
            return self.claim(frame, self.visit.host.cfa, pc, self.visit.host.registers)
        if self.visit and is_in_window(pc):
            ending, cfa = self.ending_of(frame, self.visit, pc)
            if not ending:
                return None
            functions = function_blocks(pc - (host_register(frame, "rbx") is None))
            return self.claim(frame, CFA_BIAS + cfa, functions[0].start if functions else pc,
                              {"rip": ENDING_PCS[ending], "rsp": self.visit.host.cfa})
        try:
            return self.host_frame(frame, self.library, pc)
        except gdb.error:
            return None


def lowest_word(value: Any) -> int:
    """Of a general or a vector register."""
    if value.type.sizeof > HOST_WORD:
        field = next(each for each in value.type.fields() if each.name.endswith("_int64"))
        value = value[field][0]
    return int(value) % 2**64
