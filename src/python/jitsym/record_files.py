"""Shows the blocks of contexts whose gdb output is off, after an attach and in a core file.

The server makes ELF files of the records, and gdb loads them as ordinary symbol files. They hold
only while the blocks stand still. So before the process runs, the helper asks the library to switch
the output on at its next call, and drops the files once it has: see src/api/gdb_on_demand.h.
"""
import bisect
import contextlib
import os
from typing import Any, Callable, Dict, List, NamedTuple, Optional

import gdb

from jitsym.breakpoints.reviver import breakpoints_kept_enabled
from jitsym.elf_writer import LARGEST_HEADER_SIZE
from jitsym.events import is_jit_notification, is_new_program
from jitsym.guest.server import SERVE, Failure, Server, text_in
from jitsym.process.library import Library, read_bytes, write_refusal
from jitsym.symbol_files import SymbolFiles, covers_for
from jitsym.terminal import say_once


class Loaded(NamedTuple):
    process: object
    serials: Dict[int, int]  # of each context's index, by the address of its outputs
    paths: List[str]


def serials_of(library: Optional[Library]) -> Dict[int, int]:
    with contextlib.suppress(gdb.MemoryError):
        return {each.address: each.get("blocks.serial")
                for each in (library.sets_without_entries() if library else ())
                if each.get("blocks.leaves.count")}
    return {}


def ask_for_gdb_output() -> None:
    library = None if write_refusal() else Library.find()
    if library:
        with contextlib.suppress(gdb.error):  # as in a replay of a recorded run
            library.put("request.wants_gdb_output", True)


def has_any_in(addresses: List[int], start: int, end: int) -> bool:
    return bisect.bisect_left(addresses, start) < bisect.bisect_left(addresses, end)


def lie_among_entries(library: Library, run_starts: List[int]) -> bool:
    """gdb prefers an entry that spans an address to any symbols that it has not read in full."""
    return any(has_any_in(run_starts, entry.get("file.first_start"), entry.get("file.end"))
               for entry in library.entries() if entry.get("is_code"))


class RecordFiles:
    def __init__(self, files: SymbolFiles, script_folder: str,
                 on_load: Callable[[bool], None]) -> None:
        self.files, self.script_folder, self.on_load = files, script_folder, on_load
        self.loaded: Dict[Any, Loaded] = {}  # by program space
        self.is_running = False

    def load(self, library: Library, at_stop: bool) -> List[str]:
        """The server is one of its own, so that its copy of every block goes with it."""
        prefix = self.files.new_path("generated") + "-"
        with contextlib.closing(Server(self.script_folder, SERVE)) as server:
            outcome, *words = server.ask("describe", [
                library.address, gdb.selected_inferior().pid, False, 0, 0,
                library.get("report.is_switching"), *os.fsencode(prefix)])
        if outcome != "written":
            raise Failure(text_in(words[0]))
        count, *run_starts = (int(word, 16) for word in words)
        covers = covers_for(read_bytes(library.get("report.empty_file"), LARGEST_HEADER_SIZE),
                            lambda start, end: has_any_in(run_starts, start, end))
        paths = [*map(self.files.save, covers),
                 *(f"{prefix}{number}" for number in range(count))]
        self.files.load_saved(paths, at_stop, lie_among_entries(library, run_starts))
        return paths

    def drop(self, space: Any, at_stop: bool) -> None:
        if space in self.loaded:
            with breakpoints_kept_enabled():
                self.files.unload(self.loaded.pop(space).paths, at_stop)

    def update(self, at_stop: bool) -> None:
        """Call it while the process stands still. It does nothing if the files are up to date."""
        inferior, library = gdb.selected_inferior(), Library.find()
        wanted = Loaded((inferior.pid, inferior.connection_num), serials_of(library), [])
        if inferior.progspace in self.loaded and self.loaded[inferior.progspace][:2] == wanted[:2]:
            return
        self.drop(inferior.progspace, at_stop)
        if not library or not wanted.serials:
            return
        self.loaded[inferior.progspace] = wanted
        try:
            wanted.paths.extend(self.load(library, at_stop))
        except (Failure, OSError) as failure:
            say_once(f"blocks without the gdb output have no names yet, since {failure}")
        self.on_load(at_stop)

    def on_resume(self) -> None:
        self.is_running = True
        ask_for_gdb_output()

    def on_stop(self, _event: object) -> None:
        self.is_running = False
        self.update(at_stop=True)

    def on_exited(self, event: Any) -> None:
        self.is_running = False
        self.drop(event.inferior.progspace, at_stop=False)

    def on_new_objfile(self, event: Any) -> None:
        """gdb has no event for a core file, but reads its libraries then."""
        if self.files.is_busy or is_new_program(event):
            return
        inferior = gdb.selected_inferior()
        if not self.is_running:
            # A process that gdb is starting has no blocks yet.
            is_core = inferior.connection and inferior.connection.type == "core"
            if is_core or inferior.was_attached:
                self.update(at_stop=False)
            return
        if not is_jit_notification(event):
            ask_for_gdb_output()
        loaded = self.loaded.get(inferior.progspace)
        if loaded and not loaded.serials.keys() & serials_of(Library.find()).keys():
            self.drop(inferior.progspace, at_stop=False)
