"""Follows gdb's events, and gives each process the symbols of its runtime's files."""
import os
import platform
import time
import urllib.parse
from typing import Any, Dict, List, NamedTuple, Optional, Tuple

import gdb

from jitsym.breakpoints.stale_stop import forget_stop, hits_among_several
from jitsym.commands.base import Command
from jitsym.events import is_jit_notification, is_new_program
from jitsym.guest.server import Failure
from jitsym.hooks import Hooks
from jitsym.runtimes import search
from jitsym.runtimes.address_space import connection_type
from jitsym.runtimes.breakpoints import (RuntimeTraps, addresses_of, explain_pending,
                                         replace_misread, users_breakpoints)
from jitsym.runtimes.symbols import MustRestart, RuntimeSymbols
from jitsym.symbol_files import SymbolFiles
from jitsym.terminal import say_once

# The jitsym command writes symbol files for its own host. These have a second kind of process.
NATIVE_ARCHITECTURES = {"x86_64": "i386:x86-64", "aarch64": "aarch64"}


class Followed(NamedTuple):
    """What is known of one process's files."""
    process: object
    found: Dict[Tuple[int, int], bool]  # by device and inode: whether the file is in use
    symbols: Optional[RuntimeSymbols]


def require_native_process() -> None:
    name = gdb.selected_inferior().architecture().name()
    if not name.startswith(NATIVE_ARCHITECTURES.get(platform.machine(), "")):
        raise Failure(f"the process is for {name}, and this jitsym is not")


class Runtimes:
    def __init__(self, files: SymbolFiles, script_folder: str, hooks: Hooks) -> None:
        self.files, self.script_folder, self.hooks = files, script_folder, hooks
        self.named_paths: List[str] = []
        self.followed: Dict[Any, Followed] = {}  # by program space
        self.traps = RuntimeTraps()
        self.is_running = self.is_current = self.has_execed = self.talks_to_gdb = False
        self.exec_time = 0.0
        self.last_pid = self.pid_with_files = 0

    def symbols(self) -> Optional[RuntimeSymbols]:
        """Those of the selected process."""
        followed = self.followed.get(gdb.current_progspace()) if self.followed else None
        return followed and followed.symbols

    def drop(self, space: Any, at_stop: bool) -> None:
        followed = self.followed.pop(space, None)
        if followed and followed.symbols:
            followed.symbols.close(at_stop)

    def follow(self, at_stop: bool) -> None:
        """Starts anew if the process has other files than it had."""
        inferior = gdb.selected_inferior()
        process = (inferior.pid, inferior.connection_num)
        named = [search.Wanted((path,), is_named=True) for path in self.named_paths]
        found = search.existing(named or search.wanted_files())
        old = self.followed.get(inferior.progspace)
        if old and old.process != process:
            self.drop(inferior.progspace, at_stop)
            old = None
        # One that has been deleted stays open. One that was refused may have been written anew.
        untried = [key for key in found if not (old and old.found.get(key))]
        if not untried:
            return
        own_kinds = search.kinds_that_the_library_writes()
        description = search.describe_process(self.exec_time)
        opened = {key: search.open_file(each, description) for key, each in found.items()
                  if each.is_named or each.paths[0].endswith(".dump") not in own_kinds}
        sources = [each for each in opened.values() if each]
        try:
            if any(opened.get(key) for key in untried):
                self.drop(inferior.progspace, at_stop)
                self.followed[inferior.progspace] = followed = Followed(
                    process, {key: bool(each) for key, each in opened.items()}, None)
                require_native_process()
                self.followed[inferior.progspace] = followed._replace(
                    symbols=RuntimeSymbols(self.files, self.script_folder, sources))
        finally:
            for each in sources:
                os.close(each.descriptor)

    def read_files(self, at_stop: bool) -> bool:
        symbols = self.symbols()
        if symbols:
            symbols.withdraw(self.traps.overwritten(symbols))
        self.follow(at_stop)
        symbols = self.symbols()
        return bool(symbols and symbols.update(at_stop))

    def update(self, at_stop: bool) -> bool:
        """Call it while the selected thread stands still. Returns whether the symbols changed."""
        space = gdb.current_progspace()
        if not gdb.selected_thread():
            return False
        try:
            try:
                return self.read_files(at_stop)
            except MustRestart:
                self.drop(space, at_stop)
                return self.read_files(at_stop)
        except (Failure, OSError) as failure:
            followed = self.followed.get(space)
            if followed:
                say_once(f"the runtime's code has no names, since {failure}")
                self.drop(space, at_stop)
                self.followed[space] = followed._replace(symbols=None)
            return bool(followed)

    def on_resume(self) -> None:
        if self.is_running:
            return
        self.is_running, self.is_current = True, False
        self.last_pid = gdb.selected_inferior().pid
        self.hooks.define()
        symbols = self.symbols()
        if symbols:
            replace_misread()
            self.traps.before_running(symbols)

    def after_break(self) -> None:
        if self.symbols():
            replace_misread()

    def say_what_is_missing(self) -> None:
        """The unwinder cannot, as it may be called in the middle of a frame's line."""
        symbols = self.symbols()
        if symbols and symbols.lacks_code_on_stack:
            say_once(f"some code on the stack is not in {' or '.join(symbols.paths)}, or has "
                     "changed since. The runtime may not have flushed its buffer yet.")

    def before_stop_is_shown(self) -> None:
        """New symbols make gdb look for its place anew, so a stop at a breakpoint waits."""
        pc = gdb.newest_frame().pc() if gdb.selected_thread() else None
        if pc and not gdb.solib_name(pc) and not any(pc in addresses_of(each)
                                                     for each in users_breakpoints()):
            self.update(at_stop=True)
            self.is_current = True

    def on_stop(self, event: object) -> None:
        self.is_running = False
        hits = hits_among_several(event)
        if not self.is_current and self.update(at_stop=True):
            forget_stop(hits)
        self.is_current = False
        self.say_what_is_missing()
        self.traps.restore_setting(at_stop=True)
        symbols = self.symbols()
        if symbols and not self.talks_to_gdb:
            self.traps.explain(symbols, users_breakpoints())

    def on_breakpoint_created(self, breakpoint: Any) -> None:
        symbols = self.symbols()
        if symbols and not self.talks_to_gdb and breakpoint in users_breakpoints():
            self.traps.explain(symbols, [breakpoint])

    def on_exited(self, event: Any) -> None:
        """A run without any stop is explained too, as its breakpoints may have been missed."""
        if not self.talks_to_gdb and any(map(os.path.exists,
                                             search.usual_paths(self.last_pid, "", "."))):
            explain_pending(users_breakpoints())
        self.is_running = self.has_execed = self.talks_to_gdb = False
        self.exec_time = 0.0
        self.drop(event.inferior.progspace, at_stop=False)
        self.traps.restore_setting(at_stop=False)

    def on_new_objfile(self, event: Any) -> None:
        inferior, symbols = gdb.selected_inferior(), self.symbols()
        if symbols and not event.new_objfile.filename.startswith(symbols.prefix):
            symbols.sections = None
        self.talks_to_gdb |= is_jit_notification(event)
        if self.files.is_busy:
            return
        # After an attach too, gdb reads the program while it takes the process for running.
        is_known, self.pid_with_files = self.pid_with_files == inferior.pid, inferior.pid
        if is_new_program(event):
            # Until gdb has relocated the new program, it would put breakpoints at wrong places.
            self.has_execed = self.is_running and is_known
            self.exec_time = time.time() if self.has_execed else 0.0
        elif self.has_execed:
            self.has_execed = False
            self.drop(inferior.progspace, at_stop=False)
        elif connection_type() == "core":
            self.update(at_stop=False)  # gdb has no event for a core, but reads its libraries


class RuntimeFile(Command):
    """Name a perf map or a jitdump that is not where its runtime wrote it.

    Usage: jitsym runtime-file [PATH]
    Repeat it for several files. The helper then looks for no others. Without a path, it goes back
    to finding them by itself.
    """

    def __init__(self, runtimes: Runtimes) -> None:
        super().__init__("jitsym runtime-file", gdb.COMMAND_FILES, gdb.COMPLETE_FILENAME)
        self.runtimes = runtimes

    def invoke(self, argument: str, _from_tty: bool) -> None:
        self.dont_repeat()
        if argument.startswith("file://"):
            path = os.fsdecode(urllib.parse.unquote_to_bytes(argument[len("file://"):]))
        else:
            path = argument if os.path.exists(argument) else " ".join(gdb.string_to_argv(argument))
        if not path:
            self.runtimes.named_paths.clear()
        elif os.path.exists(os.path.expanduser(path)):
            self.runtimes.named_paths.append(os.path.abspath(os.path.expanduser(path)))
        else:
            raise gdb.GdbError(f"There is no file {path!r}.")
        self.runtimes.drop(gdb.current_progspace(), at_stop=True)
        self.runtimes.update(at_stop=True)
