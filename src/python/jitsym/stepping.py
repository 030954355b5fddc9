"""Makes gdb's stepping commands follow the guest.

A hook cannot replace its command. So a tripwire ends gdb's own command after one host instruction,
and the hook of that stop does the rest.
"""
import contextlib
import re
from typing import Any, Callable, Dict, Iterator, List, Optional

import gdb

from .frames import frames_from, gate_after, is_guest
from .guests import Guests
from .hooks import install_hook
from .host_frames import host_register
from .library import Library, write_refusal
from .listener import Listener, is_entry
from .markers import GATE_PC
from .plan import Plan
from .runner import Interrupted, Runner
from .traps import Tick, Translations, Trap, tripwire

STEP_KINDS = ("step", "next", "until", "advance", "finish")


def stop_counts() -> Dict[Any, int]:
    """A number for each of the user's breakpoints that grows when it stops the program."""
    return {each: each.hit_count + each.ignore_count for each in gdb.breakpoints() if each.visible}


def has_user_stop(before: Dict[Any, int]) -> bool:
    now = stop_counts()
    return any(now.get(each, count + 1) > count for each, count in before.items())


def show_frame(with_function: bool) -> None:
    what = "source-and-location" if with_function else "source-line"
    has_line = gdb.selected_frame().find_sal().line
    text = gdb.execute(f"with print frame-info {what if has_line else 'location'} -- frame",
                       to_string=True)
    gdb.write(re.sub(r"^#\d+ +", "", text))
    gdb.execute("display")


class Stepper(Listener):
    guests: Guests

    def __init__(self) -> None:
        self.translations = Translations()
        self.entry_calls: Dict[int, Optional[int]] = {}
        self.runner: Optional[Runner] = None
        self.counts: Dict[Any, int] = {}
        # From the hook of a plain command to the stop of its tripwire.
        self.waiting: Optional[Plan] = None
        self.wires: List[Trap] = []
        self.has_tripped = self.has_hooks = False
        self.has_argument = False  # as only `jitsym until` can know
        Tick()
        super().__init__()

    def on_new_objfile(self, event: Any) -> None:
        if not is_entry(event):
            return
        if self.runner:
            self.runner.follow_report()
        if not self.has_hooks and self.guests.machines(Library.find()):
            self.has_hooks = True
            for kind in STEP_KINDS:
                install_hook(f"hook-{kind}", f"stepper.before_command {kind}")
            for command in ("continue", "run", "stepi", "nexti"):
                install_hook(f"hook-{command}", "stepper.drop_waiting")

    def plan(self, kind: str) -> Optional[Plan]:
        """None where the command is gdb's own, as in the emulator's frames."""
        guests = self.guests
        guests.on_before_prompt()
        library = guests.unwinder.library
        if not library or not guests.view.enabled or guests.is_running or write_refusal():
            return None
        guests.leave_outside_view()
        selected = gdb.selected_frame()
        if not is_guest(selected) and not gate_after(selected):
            return None
        gate = next(each for each in frames_from(gdb.newest_frame()) if each.pc() == GATE_PC)
        if host_register(gate.older(), "rsp") is None:
            if kind in ("step", "next"):
                return None
            raise gdb.GdbError("The guest's frame is not known, as its registers are stale here.")
        runner = Runner(library, self.translations, set(guests.session.sites.pcs), self.entry_calls)
        return Plan(guests, runner, kind, gate)

    def drop_waiting(self) -> None:
        """A command that fails never reaches its stop."""
        self.waiting = None
        while self.wires:
            self.wires.pop().delete()

    on_before_prompt = drop_waiting

    def before_command(self, kind: str) -> None:
        def trip() -> bool:
            self.has_tripped = True
            return True

        self.drop_waiting()
        plan = self.plan(kind)
        may_hang = kind == "until" and not self.has_argument
        if plan and may_hang and not gdb.newest_frame().find_sal().line:
            raise gdb.GdbError("gdb would hang in this function without lines. Use `jitsym until`.")
        if plan:
            install_hook("hook-stop", "before_stop")
            selected = gdb.selected_frame()
            self.waiting, self.has_tripped, self.counts = plan, False, stop_counts()
            self.wires.append(tripwire(trip))
            selected.select()

    def resume(self) -> None:
        if self.waiting and self.waiting.kind in ("until", "advance"):
            self.waiting.note_locations()

    def before_stop(self) -> bool:
        """Returns whether the stop is of our own making."""
        plan = self.waiting
        self.drop_waiting()
        # gdb's `step` enters an inlined call without running anything.
        has_run = self.has_tripped
        if not plan or has_user_stop(self.counts) or not (has_run or plan.has_gdb_entered_call()):
            return bool(self.runner and self.runner.has_stopped and not has_user_stop(self.counts))
        plan.motion.has_moved = has_run
        runner = plan.runner
        self.carry_out(plan, is_shown_by_gdb=lambda: not has_run and not runner.has_stopped)
        return True

    def on_stop(self, event: object) -> None:
        """A breakpoint's commands may run before the runner gets to tidy up."""
        runner = self.runner
        if runner and (not runner.has_stopped or has_user_stop(self.counts) or
                       isinstance(event, gdb.SignalEvent)):
            runner.is_interrupted = True
            runner.lock_scheduler(False)
            runner.clear()
            self.runner, self.guests.session.is_stepping = None, False

    def on_exited(self, _event: object) -> None:
        self.drop_waiting()
        self.entry_calls = {}
        self.on_stop(None)

    @contextlib.contextmanager
    def moving(self, runner: Runner) -> Iterator[None]:
        session = self.guests.session
        self.runner, session.is_stepping, self.counts = runner, True, stop_counts()
        try:
            yield
        finally:
            is_over = self.runner is None or not gdb.selected_thread()
            self.runner, session.is_stepping = None, False
            if not is_over:
                runner.clear()
                session.on_stop(None)
                self.guests.on_stop(None)

    def carry_out(self, plan: Plan, is_shown_by_gdb: Callable[[], bool] = lambda: False) -> bool:
        """Returns whether nothing else has stopped it."""
        try:
            with self.moving(plan.runner):
                is_new_frame = plan.carry_out()
                plan.let_gdb_hide_calls()
                self.guests.view.depths[gdb.selected_thread().global_num] = plan.motion.depth
        except Interrupted:
            return False
        if not is_shown_by_gdb():
            show_frame(is_new_frame)
        plan.show_result()
        return True

    def enter_emulator(self) -> None:
        plan = self.plan("step")
        if not plan or plan.is_in_helper:
            raise gdb.GdbError("The thread is not in generated code.")
        self.guests.stays_in_block = True
        with contextlib.suppress(Interrupted):
            with self.moving(plan.runner):
                plan.runner.leave_generated_code()
            show_frame(with_function=True)
