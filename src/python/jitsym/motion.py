"""gdb's rules for `step`, `next`, `until` and `finish`, applied to the guest's instructions."""
from typing import Callable, Optional, Set

import gdb

from .runner import Arrival, Runner
from .spots import GuestFrame, Line, Spot


class Motion:
    """Follows one thread. `depth` counts the inlined calls that it has entered at its spot."""

    def __init__(self, runner: Runner, locate: Callable[[Arrival], Spot], spot: Spot, depth: int,
                 window: int) -> None:
        self.runner, self.locate, self.window = runner, locate, window
        self.spot, self.depth = spot, depth
        self.has_moved = False  # gdb's own command has run a host instruction that nobody has seen

    def arrive(self, arrival: Arrival) -> None:
        before, self.spot, self.has_moved = self.spot, self.locate(arrival), False
        # Such an instruction is in the middle of a block, and so taken to be in the same frame.
        if arrival.has_stale_registers:
            self.spot.caller = before.caller
        self.depth = self.spot.entered_depth()

    def leave(self, addresses: range) -> None:
        self.arrive(self.runner.step_until(
            lambda arrival: (self.window + arrival.pc) % 2**64 not in addresses, self.has_moved))

    def run_to(self, pcs: Set[int], accepts: Callable[[int, Spot], bool]) -> None:
        owner = self.spot.cpu.machine.owner
        self.arrive(self.runner.run_to(
            pcs, lambda arrival: arrival.cpu.machine.owner == owner and
            accepts(arrival.pc, self.locate(arrival)), self.has_moved))

    def return_to(self, pc: Optional[int], top: int) -> None:
        """Recursive calls come by there with a lower stack pointer."""
        if pc is None:
            raise gdb.GdbError("The guest's frame has no caller to return to.")
        self.run_to({pc}, lambda _, spot: spot.top >= top)

    def step_out_of_calls(self, frame: GuestFrame) -> None:
        while self.spot.caller.cfa < frame.cfa:
            self.return_to(self.spot.caller.return_address, self.spot.caller.cfa)

    def pass_prologue(self) -> None:
        body, frame = self.spot.after_prologue(), self.spot.frame(0)
        prologue = range(self.spot.address, body)
        while self.spot.address in prologue:
            self.leave(prologue)
            self.step_out_of_calls(frame)

    def follow(self, addresses: range, frame: GuestFrame, line: Line, enters_calls: bool) -> None:
        """Up to the start of another line."""
        while True:
            self.leave(addresses)
            if self.spot.caller.cfa < frame.cfa and enters_calls and self.spot.row.line:
                self.pass_prologue()
                return
            self.step_out_of_calls(frame)
            spot, here = self.spot, self.spot.frame(self.depth)
            if spot.address in addresses:
                continue
            if not spot.row.line:
                return
            if here == frame and self.depth < spot.full_depth():
                is_same_line = spot.line(self.depth) == line
                self.depth += enters_calls and is_same_line
                if enters_calls or not is_same_line:
                    return
                continue
            if here != frame and here.cfa == frame.cfa and \
                    here.functions[:len(frame.functions)] == frame.functions:
                if enters_calls:
                    return
                continue
            starts_line = spot.address == spot.row.pc and spot.line(spot.full_depth()) != line
            if starts_line and spot.is_statement():
                return
            addresses = spot.row_range()
            if not (starts_line and here == frame):
                # In another frame, a row that is no statement must not hide the next of its line.
                frame, line = here, ("", 0) if starts_line else spot.line(spot.full_depth())

    def step_instruction(self, enters_calls: bool) -> None:
        frame = self.spot.frame(0)
        self.leave(range(0))
        if not enters_calls:
            self.step_out_of_calls(frame)

    def step(self, enters_calls: bool, is_until: bool = False) -> None:
        spot, depth = self.spot, self.depth
        hides_call = depth < spot.full_depth()
        if enters_calls and hides_call:
            self.depth += 1
            return
        function = range(*spot.functions[0][:2]) if spot.functions else range(0)
        addresses = spot.row_range() if spot.row.line else function
        if is_until and spot.functions:
            end = spot.end_of_line() if spot.row.line else spot.address + 1
            addresses = range(spot.entry(), end)
        elif hides_call:
            addresses = range(addresses.start, min(addresses.stop, spot.functions[depth + 1][1]))
        self.follow(addresses, spot.frame(depth), spot.line(depth), enters_calls)

    def finish_inlined(self, outer_depth: int) -> None:
        self.follow(range(0), self.spot.frame(outer_depth), ("", 0), enters_calls=False)
