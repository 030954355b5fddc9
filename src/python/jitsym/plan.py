"""One stepping command in the guest, from the frames that it starts in to its result."""
import re
from typing import Any, Optional, Set, Tuple

import gdb

from .blocks import block_at, block_in
from .breakpoints import breakpoint_table
from .frames import frames_from, is_guest, with_outer_inlines
from .guests import Guests
from .motion import Motion
from .results import returned_value
from .runner import Arrival, Runner
from .shadow import guest_address_of
from .spots import Spot


def inlined_count() -> int:
    return len(with_outer_inlines(gdb.newest_frame())) - 1


def is_at_breakpoint() -> bool:
    pc = gdb.newest_frame().pc()
    return any(place.address == pc for each in breakpoint_table() for place in each.locations)


class Plan:
    """One command, with what it needs from the frames before the thread moves."""

    def __init__(self, guests: Guests, runner: Runner, kind: str, gate: Any) -> None:
        library = runner.library
        self.guests, self.runner, self.library, self.kind = guests, runner, library, kind
        self.has_locations = False
        self.locations: Set[int] = set()  # guest PCs
        block_frame, first = gate.newer(), guests.view.first_shown(gate)
        self.is_in_helper = with_outer_inlines(gdb.newest_frame())[-1] != block_frame
        self.block_pc, self.inlined_at_start = block_frame.pc(), inlined_count()
        self.runner.enter(block_frame, block_at(library, self.block_pc - self.is_in_helper))
        assert guests.unwinder.visit
        cpu, self.window = guests.unwinder.visit[:2]
        self.abi = guests.shadows.at(first.pc())
        self.motion = Motion(self.runner, self.locate,
                             self.locate(Arrival(cpu, guest_address_of(first.pc()))),
                             len(with_outer_inlines(first)) - 1, self.window)

        selected = gdb.selected_frame() if is_guest(gdb.selected_frame()) else first
        *inlined, function = with_outer_inlines(selected)
        self.outer_depth = len(inlined) - 1  # -1: the selected frame is not inlined
        is_innermost = function == with_outer_inlines(first)[-1]
        self.own_return = None if is_innermost else self.return_to(function)
        callers = (each
                   for each in frames_from(function.older()) if each.type() != gdb.TAILCALL_FRAME)
        self.caller_return = self.return_to(next(callers))
        self.result_type = function.function().type.target() if function.function() else None
        if kind == "finish" and not self.caller_return and not inlined:
            raise gdb.GdbError('"finish" not meaningful in the guest\'s outermost frame.')

    @staticmethod
    def return_to(frame: Any) -> Optional[Tuple[int, int]]:
        """The guest's PC and stack pointer once a caller's frame is the innermost."""
        if not is_guest(frame):
            return None
        return guest_address_of(frame.pc()), int(frame.read_register("rsp"))

    def locate(self, arrival: Arrival) -> Spot:
        assert self.abi
        address = (self.window + arrival.pc) % 2**64
        mapping = None if self.guests.shadows.at(address) else \
            arrival.cpu.machine.mapping_at(arrival.cpu.space, arrival.pc)
        if mapping and not self.runner.targets:
            self.guests.load(self.library, [mapping], at_stop=True)
        return Spot(arrival.cpu, address, self.guests.shadows.at(address), self.abi)

    def note_locations(self) -> None:
        """`until LOCATION` has made breakpoints, and those in catalogs tell their guest PCs."""
        cpu = self.motion.spot.cpu
        table = gdb.execute("maintenance info breakpoints", to_string=True)
        rows = re.findall(r"^\d+ +until +\S+ +\S+ +(0x\w+)?", table, re.MULTILINE)
        self.has_locations = bool(rows)
        for address in [int(each, 16) for each in rows if each]:
            for entry in self.library.entries():
                block = None if entry.get("is_code") else block_in(self.library, entry, address)
                insn = block.instruction_around(address) if block else None
                modules = {place.module for place in block.module_places(address)} if block else ()
                self.locations |= {(insn.get("guest_pc") + each.bias) % 2**64
                                   for each in cpu.machine.mappings(cpu.space)
                                   if insn and each.module_id in modules}

    def run_to_location(self) -> None:
        back, top = self.caller_return or (None, 0)
        self.motion.run_to(
            self.locations | ({back} if back else set()),
            lambda pc, spot: (pc == back and spot.top >= top) or pc in self.locations and (
                self.kind == "advance" or spot.caller.cfa >= top))

    def finish(self) -> None:
        if self.outer_depth < 0:
            assert self.caller_return
            self.motion.return_to(*self.caller_return)
            return
        if self.own_return:
            self.motion.return_to(*self.own_return)
        self.motion.finish_inlined(self.outer_depth)

    def carry_out(self) -> bool:
        """Returns whether the thread has come to another frame."""
        motion = self.motion
        before = motion.spot.frame(motion.depth)
        if self.has_locations:
            self.run_to_location()
            return True
        if self.kind == "finish":
            self.finish()
            return True
        if self.is_in_helper:
            self.is_in_helper = False
            if gdb.newest_frame().pc() != self.block_pc:
                self.runner.return_from_helper(self.block_pc)
            motion.has_moved = True
        if self.guests.view.shows_blocks:
            motion.step_instruction(enters_calls=self.kind == "step")
            return motion.spot.caller.cfa != before.cfa
        motion.step(enters_calls=self.kind == "step", is_until=self.kind == "until")
        return motion.spot.frame(motion.depth) != before

    def has_gdb_entered_call(self) -> bool:
        return gdb.newest_frame().pc() == self.block_pc and inlined_count() > self.inlined_at_start

    def let_gdb_hide_calls(self) -> None:
        """gdb's own `step` then enters them in place, and leaves the thread at this instruction."""
        motion = self.motion
        if motion.depth == motion.spot.full_depth() or not self.runner.has_stopped or \
                self.guests.view.shows_blocks:
            return
        if self.guests.session.copies.lack(self.library, [gdb.newest_frame().pc()]):
            self.guests.session.complete(self.library, at_stop=True)
        if inlined_count() > motion.depth and not is_at_breakpoint():
            self.runner.stop_again()

    def show_result(self) -> None:
        if self.kind != "finish" or self.outer_depth >= 0 or not self.result_type or \
                self.result_type.strip_typedefs().code == gdb.TYPE_CODE_VOID:
            return
        assert self.abi
        value = returned_value(self.result_type, self.motion.spot.cpu, self.abi)
        if value is None:
            gdb.write(f"Value returned has type: {self.result_type}. Cannot determine contents\n")
        else:
            number = gdb.add_history(value)
            text = gdb.execute(f"output ${number}", to_string=True)
            gdb.write(f"Value returned is ${number} = {text}\n")
