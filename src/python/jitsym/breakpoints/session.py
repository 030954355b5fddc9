"""Switches the library's filter on while the process runs, and makes up for it at each stop.

While the filter is on, gdb hears only of the blocks that may hold a breakpoint. The helper's only
writes go to the library's own structs. Where even those are unwelcome, it leaves the filter off,
and the library then tells gdb of every block.
"""
import contextlib
from typing import Any, Iterator, List, Optional

import gdb

from jitsym.breakpoints.guard import Guard, write_requested_patch
from jitsym.breakpoints.library_code import LibraryCode
from jitsym.breakpoints.patterns import current_wishes, evaluates_at_hits
from jitsym.breakpoints.pruner import Pruner
from jitsym.breakpoints.replacements import TypedefNamesakes, make_newest_absolute
from jitsym.breakpoints.reviver import breakpoints_kept_enabled
from jitsym.breakpoints.sites import Sites, watched_pcs
from jitsym.breakpoints.stale_stop import forget_stop, frame_addresses, hits_among_several
from jitsym.breakpoints.table import Listed, breakpoint_table
from jitsym.events import is_jit_notification, is_new_program
from jitsym.hooks import Hooks
from jitsym.process.contexts import all_contexts
from jitsym.process.copies import Copies
from jitsym.process.library import Library, write_refusal
from jitsym.symbol_files import SymbolFiles
from jitsym.terminal import say_once

NO_LINE_YET = 2**32 - 1
FEW_BLOCKS = 32


def filter_refusal() -> Optional[str]:
    if gdb.parameter("non-stop"):
        return "in non-stop mode"
    if sum(bool(inferior.pid) for inferior in gdb.inferiors()) > 1:
        return "with several processes"
    return None


@contextlib.contextmanager
def selected(inferior: Any) -> Iterator[None]:
    thread = gdb.selected_thread()
    if inferior == gdb.selected_inferior():
        yield
        return
    inferior.threads()[0].switch()
    try:
        yield
    finally:
        if thread:
            thread.switch()


class Session:
    def __init__(self, files: SymbolFiles, library_code: LibraryCode, hooks: Hooks) -> None:
        self.files, self.hooks = files, hooks
        self.copies = Copies(files)
        self.sites = Sites(files)
        self.pruner = Pruner(library_code)
        self.guard = Guard(self.pruner)
        self.namesakes = TypedefNamesakes()
        self.running = False
        self.has_said_slow = False
        self.unmatchable: Optional[str] = None
        # At a stop where loading was put off: see stale_stop.py.
        self.waiting_hits: List[Any] = []
        self.loaded_uncatalogued = 0
        # The process that the copies and sites are of.
        self.inferior: Any = None
        self.pid = 0
        self.is_armed = self.has_execed = False
        self.has_every_block = True
        self.unwritable_pid = 0

    def say_slow(self, reason: str) -> None:
        if not self.has_said_slow:
            say_once(f"{reason}: announcing every block, which is slower")
        self.has_said_slow = True

    def is_ours_selected(self) -> bool:
        inferior = gdb.selected_inferior()
        return bool(inferior == self.inferior and inferior.pid == self.pid)

    def forget_process(self) -> None:
        self.inferior, self.pid, self.has_every_block = None, 0, True
        self.is_armed = self.has_execed = False
        self.waiting_hits = []
        self.guard.stand_down(at_stop=False)
        self.namesakes = TypedefNamesakes()
        with breakpoints_kept_enabled():
            self.copies.drop_stale(None, at_stop=False)
            self.sites.forget()

    def notice_exec(self) -> None:
        if self.has_execed:
            self.forget_process()

    def adopt(self, library: Library) -> bool:
        """Makes the selected process ours, unless another that still lives is."""
        if self.is_ours_selected():
            return True
        if self.inferior and self.inferior.is_valid() and self.inferior.pid == self.pid:
            return False
        self.forget_process()
        # gdb has read the whole list when it met the process.
        for entry in library.quiet_entries():
            library.mark_announced(entry)
        self.inferior, self.pid = gdb.selected_inferior(), gdb.selected_inferior().pid
        return True

    def write_wishes(self, library: Library, table: List[Listed]) -> None:
        layout = library.layout
        patterns, self.unmatchable, leaves_no_trap = current_wishes(
            table, layout.constant("MOST_PATTERNS"), layout.size("pattern.text"))
        library.put("request.patterns", b"".join(
            layout.pack("pattern", line=line, nearest=NO_LINE_YET, text=text)
            for line, text in patterns))
        library.put("request.pattern_count", len(patterns))
        library.put("request.has_unmatchable", bool(self.unmatchable))
        library.put("request.leaves_no_trap", leaves_no_trap)
        library.put("request.evaluates_at_hits", evaluates_at_hits(table))

    def prune(self, library: Library) -> None:
        self.namesakes.replace_hidden()
        self.pruner.update(library, at_stop=False)
        if self.running:
            self.guard.update(library)

    def complete(self, library: Library, at_stop: bool) -> None:
        self.waiting_hits = []
        self.loaded_uncatalogued = library.get("report.uncatalogued_count")
        self.has_every_block = self.copies.complete(library, at_stop)

    def after_break(self) -> None:
        self.namesakes.replace_hidden()
        make_newest_absolute()

    def write_request(self, library: Library) -> None:
        if not self.adopt(library):
            return
        self.hooks.define()
        if any(each.shows_listing for each in all_contexts(library)):
            say_once("with the listing on, breakpoints on the guest's source lines never stop")
        self.sites.watch(library, watched_pcs(), at_stop=False)
        self.prune(library)
        self.guard.warn_of_unwritable()
        table = breakpoint_table()
        self.is_armed = True
        library.put("request.has_addresses", bool(self.pruner.addressed))
        library.put("request.armed", True)
        refusal = filter_refusal()
        if refusal:
            self.say_slow(f"cannot filter {refusal}")
        elif self.has_every_block:
            self.write_wishes(library, table)
            library.put("request.copied_serial", self.copies.newest_serial())
            library.put("request.filtering", True)

    def arm(self, library: Library) -> None:
        pid = gdb.selected_inferior().pid
        if write_refusal() or pid == self.unwritable_pid:
            return
        try:
            self.write_request(library)
        except gdb.error:
            # The process cannot be written, as in a replay of a recorded run.
            self.unwritable_pid, self.is_armed = pid, False

    def disarm(self, library: Library) -> None:
        with contextlib.suppress(gdb.error):
            library.put("request.filtering", False)
            library.put("request.armed", False)

    def on_resume(self) -> None:
        was_running, self.running = self.running, True
        if not was_running:
            self.pruner.note_users_choices(breakpoint_table())
        # gdb sends this event for each new thread too, and then all is armed already.
        library = None if was_running and self.is_armed else Library.find()
        if library and self.waiting_hits and self.is_ours_selected():
            self.complete(library, at_stop=False)
        if library:
            self.arm(library)

    def on_new_objfile(self, event: Any) -> None:
        if self.files.is_busy or not (self.running or self.inferior):
            return
        if is_new_program(event):
            # Until gdb has relocated the new program, it would put breakpoints at wrong places.
            self.has_execed |= self.running and self.is_ours_selected() and \
                event.new_objfile.progspace == self.inferior.progspace
            self.guard.stand_down(at_stop=False)
            return
        self.notice_exec()
        library = Library.find()
        if not library or not is_jit_notification(event):
            return
        # The library's first entry is the first sign that it is ready.
        if self.running and not library.get("request.armed"):
            self.arm(library)
        write_requested_patch(library)
        if self.is_ours_selected():
            self.copies.drop_stale(library, at_stop=False)
            self.sites.follow_report(library)
            self.prune(library)
        if self.unmatchable and library.get("report.unmatched_count") > FEW_BLOCKS:
            self.say_slow(f"cannot match a breakpoint {self.unmatchable}")

    def on_breakpoint_created(self, breakpoint: Any) -> None:
        """One that a script makes while the process runs may be in a block that gdb lacks."""
        is_ours = breakpoint.visible and self.is_armed and self.is_ours_selected()
        library = Library.find() if is_ours else None
        if library:
            with contextlib.suppress(gdb.error):
                library.put("request.filtering", False)

    def on_exited(self, event: Any) -> None:
        if getattr(event, "inferior", self.inferior) == self.inferior:
            self.forget_process()

    def before_stop_is_shown(self) -> None:
        """Loads the blocks if the stop is in one that gdb lacks, as a crash may be.

        Any other stop waits for on_stop(), since new symbols make gdb look for its place anew.
        """
        self.guard.check(at_stop=True)
        library = Library.find() if self.is_armed and self.is_ours_selected() else None
        if library and self.copies.lack(library, [gdb.newest_frame().pc()]):
            self.complete(library, at_stop=True)

    def on_stop(self, event: object) -> None:
        self.guard.check(at_stop=True)
        self.guard.stand_down(at_stop=True)
        self.notice_exec()
        was_armed, self.running, self.is_armed = self.is_armed, False, False
        if not was_armed or not self.inferior.threads():
            return
        with selected(self.inferior):
            library = Library.find()
            if library:
                self.disarm(library)
                self.catch_up(library, event)

    def catch_up(self, library: Library, stop: object) -> None:
        self.waiting_hits = [] if self.copies.are_complete(library) else hits_among_several(stop)
        if not self.waiting_hits:
            self.complete(library, at_stop=True)
        elif self.copies.lack(library, frame_addresses()):
            self.load_blocks()
        elif not any(each.commands for each in self.waiting_hits):
            # `until` and `advance` look names up too, and no hook may touch them.
            self.load_blocks_for_names()

    def load_blocks_for_names(self) -> None:
        """As load_blocks(), unless the catalogs that gdb has cover every name and line."""
        library = Library.find() if self.waiting_hits else None
        if library and (library.get("report.uncatalogued_count") != self.loaded_uncatalogued
                        or self.copies.lack_catalogs(library)):
            self.load_blocks()

    def load_blocks(self) -> None:
        """Gives gdb the quiet entries, if that was put off at this stop."""
        library = Library.find() if self.waiting_hits and self.is_ours_selected() else None
        if not library:
            return
        hits = self.waiting_hits
        self.complete(library, at_stop=True)
        forget_stop(hits)
