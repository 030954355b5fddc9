"""Switches the library's filter on while the process runs, and makes up for it at each stop.

It never calls into the process, which would disturb a system call, a signal or a small stack. Its
only writes go to the library's own structs. Where even those are unwelcome, it leaves the filter
off, and the library then tells gdb of every block.
"""
import contextlib
from typing import Any, Iterator, Optional

import gdb

from .copies import Copies
from .library import Library, write_refusal
from .listener import Listener, is_entry
from .patterns import Unmatchable, current_patterns
from .sites import Sites, watched_pcs
from .stop_hook import install_stop_hook
from .symbol_files import SymbolFiles
from .terminal import say_once

NO_LINE_YET = 2**32 - 1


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


class Session(Listener):
    def __init__(self, files: SymbolFiles) -> None:
        self.files = files
        self.copies = Copies(files)
        self.sites = Sites(files)
        self.running = False
        self.has_said_slow = False
        # The process that the copies and sites are of.
        self.inferior: Any = None
        self.pid = 0
        self.is_armed = self.has_execed = False
        self.has_every_block = True
        self.unwritable_pid = 0
        super().__init__()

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

    def write_patterns(self, library: Library) -> bool:
        layout = library.layout
        try:
            patterns = current_patterns(layout.constant("MOST_PATTERNS"),
                                        layout.size("pattern.text"))
        except Unmatchable as kind:
            self.say_slow(f"cannot match a breakpoint {kind}")
            return False
        library.put("request.patterns", b"".join(
            layout.pack("pattern", line=line, nearest=NO_LINE_YET, text=text)
            for line, text in patterns))
        library.put("request.pattern_count", len(patterns))
        return True

    def write_request(self, library: Library) -> None:
        if not self.adopt(library):
            return
        self.sites.watch(library, watched_pcs(), at_stop=False)
        self.is_armed = True
        library.put("request.armed", True)
        refusal = filter_refusal()
        if refusal:
            self.say_slow(f"cannot filter {refusal}")
        elif self.has_every_block and self.write_patterns(library):
            library.put("request.copied_serial", self.copies.newest_serial())
            library.put("request.filtering", True)
            install_stop_hook()

    def arm(self, library: Library) -> None:
        pid = gdb.selected_inferior().pid
        if write_refusal() or pid == self.unwritable_pid:
            return
        try:
            self.write_request(library)
        except gdb.error:
            # A replay of a recorded run, for one.
            self.unwritable_pid, self.is_armed = pid, False

    def disarm(self, library: Library) -> None:
        with contextlib.suppress(gdb.error):
            library.put("request.filtering", False)
            library.put("request.armed", False)

    def resume(self) -> None:
        was_running, self.running = self.running, True
        # gdb also reports each new thread so.
        library = None if was_running and self.is_armed else Library.find()
        if library:
            self.arm(library)

    def on_new_objfile(self, event: Any) -> None:
        if self.files.is_busy or not (self.running or self.inferior):
            return
        space = event.new_objfile.progspace
        if event.new_objfile.filename == space.filename:
            # Until gdb has relocated the new program, it would put breakpoints at wrong places.
            self.has_execed |= self.running and self.is_ours_selected() and \
                space == self.inferior.progspace
            return
        self.notice_exec()
        library = Library.find()
        if not library or not is_entry(event):
            return
        # The library's first entry is the first sign that it is ready.
        if self.running and not library.get("request.armed"):
            self.arm(library)
        if self.is_ours_selected():
            self.copies.drop_stale(library, at_stop=False)
            self.sites.follow_report(library)

    def on_breakpoint_created(self, _breakpoint: object) -> None:
        """One that a script makes while the process runs may be in a block that gdb lacks."""
        library = Library.find() if self.is_armed and self.is_ours_selected() else None
        if library:
            with contextlib.suppress(gdb.error):
                library.put("request.filtering", False)

    def on_exited(self, event: Any) -> None:
        if getattr(event, "inferior", self.inferior) == self.inferior:
            self.forget_process()

    def before_stop(self) -> None:
        """Names the place of a crash in time. Other stops wait, as gdb finds its place anew."""
        library = Library.find() if self.is_armed and self.is_ours_selected() else None
        if library and self.copies.lack(library, gdb.newest_frame().pc()):
            self.copies.complete(library)

    def on_stop(self, _event: object) -> None:
        self.notice_exec()
        was_armed, self.running, self.is_armed = self.is_armed, False, False
        if not was_armed or not self.inferior.threads():
            return
        with selected(self.inferior):
            library = Library.find()
            if library:
                self.disarm(library)
                self.has_every_block = self.copies.complete(library)
