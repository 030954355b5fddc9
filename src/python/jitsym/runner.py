"""Moves one thread from one guest instruction to another, through the emulator if need be."""
import contextlib
import re
import struct
from typing import Any, Callable, Dict, List, NamedTuple, Optional, Set

import gdb

from .blocks import Block, block_at
from .host_frames import HOST_WORD, caller_of_block, cpu_in_frame, required_register
from .library import Library
from .machine import Cpu, machine_of, read_unsigned
from .traps import Translations, Trap, tripwire


class Interrupted(Exception):
    """Something else has stopped the thread, and gdb has said what."""


class Arrival(NamedTuple):
    """The start of a guest instruction."""
    cpu: Cpu
    pc: int
    has_stale_registers: bool = False


def call_before(return_address: int) -> Optional[int]:
    """The instruction, if its function has a symbol from which to disassemble."""
    found = re.match(r".*? \+ (\d+) in section",
                     gdb.execute(f"info symbol {return_address}", to_string=True))
    if not found:
        return None
    last = gdb.selected_inferior().architecture().disassemble(return_address - int(found[1]),
                                                              return_address - 1)[-1]
    return int(last["addr"]) if last["addr"] + last["length"] == return_address else None


class Runner:
    def __init__(self, library: Library, translations: Translations, user_pcs: Set[int],
                 entry_calls: Dict[int, Optional[int]]) -> None:
        self.library, self.translations, self.user_pcs = library, translations, user_pcs
        self.entry_calls = entry_calls  # by their return addresses: the calls into generated code
        self.traps: Dict[int, Trap] = {}  # by host address; 0 is the tripwire
        self.targets: Set[int] = set()
        self.accepts: Callable[[Arrival], bool] = lambda arrival: True
        self.has_stopped = self.is_interrupted = False
        self.block: Optional[Block] = None
        self.starts: Dict[int, int] = {}
        self.arrival: Optional[Arrival] = None
        self.helper_return: Optional[int] = None
        self.is_in_dispatcher = False
        self.locking: Optional[str] = None

    def enter(self, frame: Any, block: Optional[Block]) -> None:
        self.block, self.starts = block, block.instruction_starts() if block else {}
        if block and self.starts:
            machine = machine_of(self.library, block.head.get("owner"))
            back = caller_of_block(frame, block, machine, frame.pc()).registers["rip"]
            self.entry_calls.setdefault(back or 0, 0)

    def observe(self) -> bool:
        """After a host instruction. Returns whether single steps must end."""
        frame = gdb.newest_frame()
        pc, left = frame.pc(), self.block
        self.arrival, self.helper_return, self.is_in_dispatcher = None, None, False
        if not left or not left.start <= pc < left.end:
            self.enter(frame, block_at(self.library, pc))
        if self.block and pc in self.starts:
            machine = machine_of(self.library, self.block.head.get("owner"))
            cpu = Cpu(machine, cpu_in_frame(frame, machine), self.block.head.get("space"))
            arrival = Arrival(cpu, self.starts[pc], self.block.is_stale_at(pc))
            self.arrival = arrival if self.accepts(arrival) else None
        elif not self.block:
            top = read_unsigned(required_register(frame, "rsp"), HOST_WORD)
            self.helper_return = top if left and left.start < top <= left.end else None
            self.is_in_dispatcher = self.entry_calls.get(pc) is not None
        return bool(self.arrival or self.helper_return or self.is_in_dispatcher)

    def decide(self, should_stop: Callable[[], bool]) -> Callable[[], bool]:
        def ask() -> bool:
            self.has_stopped |= should_stop()
            return self.has_stopped
        return ask

    def add_trap(self, address: int, should_stop: Callable[[], bool]) -> None:
        if address not in self.traps:
            self.traps[address] = Trap(f"*{address:#x}", self.decide(should_stop))

    def watch(self, pcs: Set[int]) -> None:
        """The library then reports each block with one of them as it comes or goes."""
        watched = [*pcs - self.user_pcs, *self.user_pcs]
        if len(watched) > self.library.layout.constant("MOST_WATCHED_PCS"):
            raise gdb.GdbError("Too many guest PCs have breakpoints.")
        self.library.put("request.watched", struct.pack(f"<{len(watched)}Q", *watched))
        self.library.put("request.watched_count", len(watched))

    def add_sites(self, block: Block) -> None:
        def is_there() -> bool:
            self.block = None
            return self.observe()

        for address, pc in block.instruction_starts().items():
            if pc in self.targets:
                self.add_trap(address, is_there)

    def follow_report(self) -> None:
        added = self.library.get("report.site_added")
        removed = self.library.get("report.site_removed")
        if added:
            self.add_sites(Block(self.library, added))
        if removed:
            block = Block(self.library, removed)
            for address in [each for each in self.traps if block.start <= each < block.end]:
                self.traps.pop(address).delete()

    def clear(self) -> None:
        """Takes back all that a run has set up."""
        for trap in self.traps.values():
            if trap.is_valid():
                trap.delete()
        self.traps, self.targets = {}, set()
        with contextlib.suppress(gdb.error):
            self.watch(set())

    def run(self, is_alone: bool = False, command: str = "continue") -> None:
        self.has_stopped = False
        try:
            # gdb would let this thread run freely after an event in another.
            is_locked = is_alone and len(gdb.selected_inferior().threads()) > 1
            self.lock_scheduler(is_locked)
            gdb.execute(command)
        finally:
            self.lock_scheduler(False)
            self.clear()
        if self.is_interrupted or not self.has_stopped:
            raise Interrupted()

    def lock_scheduler(self, is_locked: bool) -> None:
        if is_locked:
            self.locking = gdb.parameter("scheduler-locking")
            gdb.set_parameter("scheduler-locking", "on")
        elif self.locking:
            with contextlib.suppress(gdb.error):
                gdb.set_parameter("scheduler-locking", self.locking)
            self.locking = None

    def cross_emulator(self, left: Optional[Block]) -> None:
        """At full speed, to the helper's return or the next call into generated code."""
        for back, call in self.entry_calls.items():
            self.entry_calls[back] = call_before(back) if call == 0 else call
        calls: List[int] = list(filter(None, self.entry_calls.values()))
        if self.helper_return:
            self.watch(set(list(left.instruction_starts().values())[:1]) if left else set())
            calls.append(self.helper_return)
        elif self.entry_calls[gdb.newest_frame().pc()] is None:
            return
        for address in calls:
            self.add_trap(address, lambda: True)
        self.run()

    def step_until(self, accepts: Callable[[Arrival], bool], has_moved: bool) -> Arrival:
        """`has_moved` says that the thread's place may be the answer already."""
        self.accepts = accepts
        must_look = has_moved
        while True:
            if not (must_look and self.observe()):
                self.traps[0] = tripwire(self.decide(self.observe))
                self.run(is_alone=True)
            if self.arrival:
                return self.arrival
            self.cross_emulator(block_at(self.library, self.helper_return - 1)
                                if self.helper_return else None)
            must_look = self.entry_calls.get(gdb.newest_frame().pc(), 0) is not None

    def stop_again(self) -> None:
        """Where the thread is, without running anything."""
        pc = gdb.newest_frame().pc()
        self.add_trap(pc, lambda: True)
        self.run(is_alone=True, command=f"with confirm off -- jump *{pc:#x}")

    def leave_generated_code(self) -> None:
        def has_left() -> bool:
            self.observe()
            return not self.block

        self.traps[0] = tripwire(self.decide(has_left))
        self.run(is_alone=True)

    def return_from_helper(self, address: int) -> None:
        self.helper_return = address
        self.cross_emulator(block_at(self.library, address - 1))
        self.block = None

    def run_to(self, pcs: Set[int], accepts: Callable[[Arrival], bool], has_moved: bool) -> Arrival:
        self.accepts = lambda arrival: arrival.pc in pcs and accepts(arrival)
        if has_moved and self.observe() and self.arrival:
            return self.arrival
        self.targets = pcs
        self.watch(pcs)
        for block in self.translations.blocks_with(self.library, pcs):
            self.add_sites(block)
        self.run()
        assert self.arrival
        return self.arrival
