"""Shows the guest's frames whenever the process stands still, and loads the shadows for them."""
import contextlib
import itertools
import re
from typing import Any, Iterator, List, Optional, Tuple

import gdb

from .breakpoints import breakpoint_table
from .conditions import wrap_conditions
from .frames import FrameView, frames_from, is_guest
from .hooks import install_hook
from .library import Library
from .listener import Listener, is_entry
from .machine import Machine, Mapping, all_machines
from .markers import ENDING_PCS
from .replacements import disable_hardware_in_shadows, drop_repetitions
from .reviver import breakpoints_kept_enabled
from .session import Session
from .shadow import WINDOW_SIZE
from .shadows import Shadows
from .stale_stop import forget_stop, hits_among_several
from .unwinder import GuestUnwinder

FRAMES_AT_A_STOP = 64  # `bt` looks for the modules of the others
MOST_LOADED_AHEAD = 8
HOOKS = {
    "before_backtrace": ["hook-backtrace", "hook-frame"],
    "before_move older": ["hook-up"],
    "before_move newer": ["hook-down"],
    "before_breakpoint": ["hook-break", "hook-tbreak", "hook-hbreak", "hook-thbreak",
                          "hook-condition", "hook-watch", "hook-rwatch", "hook-awatch"],
    "after_breakpoint": ["hookpost-break", "hookpost-tbreak", "hookpost-hbreak",
                         "hookpost-thbreak", "hookpost-condition"],
    "before_expression": ["hook-print", "hook-output", "hook-printf", "hook-ptype",
                          "info hook-locals", "info hook-args"],
    "after_expression": ["hookpost-printf"],
    "before_instruction_step": ["hook-stepi", "hook-nexti"],
    "before_rbreak": ["hook-rbreak"],
    "after_rbreak": ["hookpost-rbreak"],
    "after_thread": ["hookpost-thread"],
    "refuse_in_guest": ["hook-return", "hook-jump"]}


def has_pending_condition() -> bool:
    pending = [each for each in gdb.breakpoints() if each.visible and each.pending]
    return any(each.condition for each in pending) or bool(
        pending and
        re.search(r"<PENDING>.*\bif\b", gdb.execute("info breakpoints", to_string=True)))


def is_only_counting() -> bool:
    """Whether every breakpoint ignores its next hits, and none needs a variable."""
    enabled = [each for each in gdb.breakpoints() if each.enabled]
    return bool(enabled) and all(each.ignore_count and each.location and not each.condition
                                 for each in enabled)


class Guests(Listener):
    def __init__(self, session: Session) -> None:
        self.session = session
        self.shadows = Shadows(session.files)
        self.unwinder = GuestUnwinder(self.shadows)
        self.view = FrameView()
        self.has_hooks = self.is_running = self.is_counting = False
        self.stays_in_block = False  # at the next stop, as after `stepi`
        self.is_unsettled = False  # a core file has come, for which gdb reports no stop
        self.hits: List[Any] = []  # at this stop: see stale_stop.py
        self.last_number = 0  # of the breakpoints before an `rbreak`
        super().__init__()

    def machines(self, library: Optional[Library]) -> List[Machine]:
        return [each for each in all_machines(library) if each.is_declared] if library else []

    def install_hooks(self) -> None:
        if not self.has_hooks:
            self.has_hooks = True
            for call, hooks in HOOKS.items():
                for hook in hooks:
                    install_hook(hook, f"guests.{call}")

    def activate(self) -> Optional[Library]:
        """Returns the library if some machine is declared."""
        library = Library.find()
        machines = self.machines(library)
        library = library if machines else None
        self.view.shows_blocks = any(each.shows_listing for each in machines)
        if library or self.unwinder.library:
            self.unwinder.switch(library)
            gdb.invalidate_cached_frames()
        return library

    def deactivate(self) -> None:
        """gdb unwinds at each internal stop, and needs the guest's frames for watchpoints only."""
        needs_frames = gdb.parameter("non-stop") or any(
            each.visible and each.expression for each in gdb.breakpoints())
        self.unwinder.switch(self.unwinder.library if needs_frames else None)

    def load(self, library: Library, mappings: List[Mapping], at_stop: bool) -> bool:
        has_loaded = self.shadows.load(library, mappings, at_stop)
        self.view.enabled = bool(self.shadows.loaded())
        if has_loaded:
            self.adapt_breakpoints(at_stop)
            hits, self.hits = self.hits, []
            forget_stop(hits)
        return has_loaded

    def adapt_breakpoints(self, at_stop: bool) -> None:
        if self.view.enabled:
            wrap_conditions(at_stop)
            disable_hardware_in_shadows()

    def load_stack(self, library: Library, most_frames: Optional[int]) -> None:
        """Of the selected thread. Each new shadow may lead to further frames."""
        while any(mapping not in self.shadows.tried for each in self.machines(library)
                  for mapping in each.all_mappings()):
            with contextlib.suppress(gdb.error):
                for _ in itertools.islice(frames_from(gdb.newest_frame()), most_frames):
                    pass
            if not self.load(library, self.unwinder.wanted, at_stop=True):
                break

    def select_innermost(self) -> None:
        if self.view.enabled and not self.stays_in_block and not self.view.shows_blocks:
            with contextlib.suppress(gdb.error):
                self.view.innermost().select()

    def settle(self) -> None:
        self.is_running = self.is_unsettled = False
        library = self.activate()
        if library and gdb.selected_thread() and gdb.selected_thread().is_stopped():
            self.shadows.drop_stale(library, at_stop=True)
            self.load_stack(library, FRAMES_AT_A_STOP)
            self.select_innermost()

    def load_for_breakpoints(self, library: Library) -> None:
        """Ahead of a stop, at which new symbols would make gdb forget its breakpoint."""
        modules = {place[:2] for found in self.session.pruner.found.values()
                   for place in found.places}
        modules -= {(each.owner, each.module_id) for each in self.shadows.tried}
        wants_all = has_pending_condition()
        if (modules and not self.is_counting) or wants_all:
            self.load(library, [mapping for each in self.machines(library)
                                for mapping in each.all_mappings()
                                if wants_all or (mapping.owner, mapping.module_id) in modules],
                      at_stop=False)

    def resume(self) -> None:
        if self.is_running:
            return
        self.is_running, self.is_unsettled, self.hits = True, False, []
        self.view.depths, self.unwinder.outside_blocks = {}, {}
        self.deactivate()
        library = Library.find()
        if library and self.machines(library):
            self.install_hooks()
            self.is_counting = is_only_counting() and not self.session.is_stepping and \
                all(each.kind != "dprintf" for each in breakpoint_table())
            # gdb searches the shadows for each breakpoint whenever a block arrives.
            if self.is_counting:
                self.unload()
            self.load_for_breakpoints(library)
            self.adapt_breakpoints(at_stop=False)

    def on_new_objfile(self, event: Any) -> None:
        # An exec has taken all symbols from gdb.
        if self.is_running and event.new_objfile.filename == gdb.current_progspace().filename:
            self.shadows.drop_stale(None, at_stop=False)
        if self.session.files.is_busy or not is_entry(event):
            return
        library = Library.find()
        if not library or not self.machines(library):
            return
        self.install_hooks()
        if self.is_running:
            self.load_for_breakpoints(library)
        else:
            self.is_unsettled = True

    def before_stop(self) -> None:
        """gdb then announces the stop with the guest's arguments."""
        if self.view.enabled and self.activate():
            self.select_innermost()

    def on_stop(self, event: Any) -> None:
        if self.session.is_stepping:
            return
        self.hits = hits_among_several(event)
        self.settle()
        self.stays_in_block = False

    def unload(self) -> None:
        self.view.enabled = False
        with breakpoints_kept_enabled():
            self.shadows.drop_stale(None, at_stop=False)

    def on_exited(self, _event: object) -> None:
        self.is_running = self.is_unsettled = self.stays_in_block = self.is_counting = False
        self.unwinder.switch(None)
        self.unwinder.types = {}
        self.unload()

    def on_before_prompt(self) -> None:
        if self.is_unsettled:
            self.settle()

    def before_expression(self) -> None:
        """While the process runs, that is a dprintf."""
        if self.is_running:
            self.before_stop()
        self.on_before_prompt()

    def after_expression(self) -> None:
        if self.is_running:
            self.deactivate()

    def before_backtrace(self) -> None:
        self.on_before_prompt()
        if self.unwinder.library and not self.is_running:
            self.load_stack(self.unwinder.library, None)

    def before_move(self, direction: str) -> None:
        self.before_backtrace()
        if self.view.enabled and not self.is_running:
            self.view.pass_hidden(direction)

    def before_breakpoint(self) -> None:
        """Its condition may name the variables of a guest that no frame is in."""
        self.on_before_prompt()
        library = None if self.is_running else Library.find()
        for machine in self.machines(library):
            self.load(machine.library, list(machine.all_mappings())[-MOST_LOADED_AHEAD:], True)

    def after_breakpoint(self) -> None:
        self.adapt_breakpoints(at_stop=True)

    def before_rbreak(self) -> None:
        self.last_number = max((each.number for each in gdb.breakpoints()), default=0)

    def after_rbreak(self) -> None:
        drop_repetitions(self.last_number)

    def before_instruction_step(self) -> None:
        self.stays_in_block = True

    def after_thread(self) -> None:
        if self.unwinder.library and not self.is_running and not gdb.selected_frame().level():
            self.load_stack(self.unwinder.library, FRAMES_AT_A_STOP)
            self.select_innermost()

    def leave_outside_view(self) -> None:
        """Before a step, undoes `jitsym bt`. The same frame of the host stays selected."""
        if gdb.selected_thread().global_num not in self.unwinder.outside_blocks:
            return
        if is_guest(gdb.selected_frame()):
            raise gdb.GdbError("No block is running. Break in the guest, or select a frame of the "
                               "emulator.")
        ending = next(each for each in frames_from(gdb.newest_frame())
                      if each.pc() in ENDING_PCS.values())
        level = max(0, gdb.selected_frame().level() - ending.level() - 1)
        self.unwinder.outside_blocks = {}
        self.activate()
        next(itertools.islice(frames_from(gdb.newest_frame()), level, None)).select()

    def refuse_in_guest(self) -> None:
        if self.view.enabled and not self.session.is_stepping and is_guest(gdb.selected_frame()):
            raise gdb.GdbError("This would move the emulator, and not the guest.")

    @contextlib.contextmanager
    def in_guest_frame(self) -> Iterator[bool]:
        """Yields whether the process is running, as it is for a condition."""
        self.before_expression()
        selected = gdb.selected_frame()
        shown = (each for each in frames_from(gdb.newest_frame()) if not self.view.is_hidden(each))
        is_chosen = self.is_running and not self.view.shows_blocks
        (selected if is_chosen else next(filter(is_guest, shown), selected)).select()
        try:
            yield self.is_running
        finally:
            (gdb.newest_frame() if self.is_running else selected).select()
            self.after_expression()

    def selected_space(self) -> Optional[Tuple[int, int]]:
        """The owner and address space of the selected frame, if that is a guest's."""
        pc = gdb.selected_frame().pc()
        return next((space for space, window in self.shadows.windows.items()
                     if abs(pc - window) < WINDOW_SIZE // 2), None)

    def memory_base(self) -> int:
        space = self.selected_space()
        bases = {each.memory for each in self.machines(Library.find())
                 if not space or each.owner == space[0]}
        if len(bases) != 1:
            raise gdb.GdbError("Select a frame of the guest first.")
        return bases.pop()
