"""Keeps gdb from writing old bytes over code that the emulator has patched.

gdb saves the byte under each trap, and writes it back whenever it lifts the breakpoint. A write
through gdb changes that saved byte instead, and leaves the trap in place. jitsym_patch() has its
bytes written in that way. For any other patch, the guard looks at the real memory just before gdb
could lift a breakpoint. Where a trap has been overwritten, it writes the new byte through gdb.

gdb lifts breakpoints at a stop, at a JIT's notification, and when the process forks. It would do
the first before it tells Python, so it is made to leave them in. For the other two the guard has
breakpoints of its own, which never stop. All this holds only while the process runs.
"""
import contextlib
import os
from typing import Any, Callable, Dict, List, Optional, Set

import gdb

from jitsym.breakpoints.pruner import Pruner
from jitsym.language import execute_alone
from jitsym.process.frames import is_generated_at
from jitsym.process.library import Library, read_bytes, write_refusal
from jitsym.terminal import say_once

FORKING_CALLS = ("fork", "vfork", "posix_spawn", "posix_spawnp", "__clone")
WINDOW_SIZE = 4096  # one read serves all the traps in so many bytes
LEAVES_THEM_IN = "breakpoint always-inserted"


class Checkpoint(gdb.Breakpoint):  # type: ignore[misc]
    def __init__(self, address: int, check: Callable[[], None]) -> None:
        super().__init__(f"*{address}", internal=True)  # in decimal, which every language reads
        self.check = check

    def stop(self) -> bool:
        self.check()
        return False


def trap_instructions(library: Library) -> List[bytes]:
    """Empty on a host that the library has no row for."""
    if not library.get("report.host"):
        return []
    offset, size = library.layout.members["host.traps"]
    traps = library.read_array("trap", library.get("report.host") + offset,
                               size // library.layout.size("trap"))
    return [each.bytes_of("bytes")[:each.get("size")] for each in traps if each.get("size")]


def write_requested_patch(library: Library) -> None:
    """At a notification. If this fails, the library writes the patch by itself."""
    address = library.get("report.patch")
    if address and not write_refusal():
        patch = library.read("patch", address)
        with contextlib.suppress(gdb.error):
            library.write(patch.get("code"), 0, read_bytes(patch.get("bytes"), patch.get("size")))
            library.put("report.patch", 0)


class Guard:
    def __init__(self, pruner: Pruner) -> None:
        self.pruner = pruner
        self.library: Optional[Library] = None  # while it is on duty
        self.pid = 0
        self.traps: List[bytes] = []
        self.checkpoints: List[Any] = []
        self.forking_calls: Dict[int, Set[int]] = {}  # their addresses, by process
        self.writable: Set[int] = set()  # addresses that have taken a write
        self.has_set_parameter = False

    def find_forking_calls(self) -> Set[int]:
        """All their addresses, since a name can have several versions. A guest's are left out."""
        if self.pid not in self.forking_calls:
            self.forking_calls = {self.pid: set()}
            for name in FORKING_CALLS:
                with contextlib.suppress(gdb.error):
                    self.forking_calls[self.pid] |= {
                        place.pc for place in gdb.decode_line(name)[1]
                        if not is_generated_at(place.pc)}
        return self.forking_calls[self.pid]

    def update(self, library: Library) -> None:
        """Goes on duty if the pruner has found traps in code. The process is about to run."""
        inferior = gdb.selected_inferior()
        is_native = inferior.connection and inferior.connection.type == "native"
        if self.library or not self.pruner.trapped or not is_native or write_refusal():
            return
        self.library, self.pid, self.traps = library, inferior.pid, trap_instructions(library)
        self.has_set_parameter = not gdb.parameter(LEAVES_THEM_IN)
        execute_alone([f"set {LEAVES_THEM_IN} on"], at_stop=False)
        self.checkpoints = [Checkpoint(address, lambda: self.check(at_stop=False)) for address in
                            {library.get("report.hook"), *self.find_forking_calls()} - {0}]

    def warn_of_unwritable(self) -> None:
        """Call it while the process stands still. The library's next call ends the trouble."""
        for address in self.pruner.trapped - self.writable if self.library else ():
            try:
                gdb.selected_inferior().write_memory(address, read_bytes(address, 1))
            except gdb.MemoryError:
                say_once("gdb cannot insert breakpoints in a shared mapping that is not writable. "
                         "Until the emulator adds its next block, only `hbreak` stops there")
        self.writable = set(self.pruner.trapped)

    def overwritten_traps(self) -> Dict[int, bytes]:
        """By the address of each trap that has gone: the bytes that are there now."""
        size, traps = max(map(len, self.traps)), tuple(self.traps)
        found = {}
        start, window = 0, b""
        with open(f"/proc/{self.pid}/task/{gdb.selected_thread().ptid[1]}/mem", "rb") as memory:
            for address in sorted(self.pruner.trapped):
                if address + size > start + len(window):
                    try:
                        start, window = address, os.pread(memory.fileno(), WINDOW_SIZE, address)
                    except OSError:
                        continue
                if not window.startswith(traps, address - start):
                    found[address] = window[address - start:][:size]
        return found

    def check(self, at_stop: bool) -> None:
        inferior = gdb.selected_inferior()
        if not self.library or not self.traps or inferior.pid != self.pid:
            return
        overwritten = set()
        with contextlib.suppress(OSError):
            for address, real in self.overwritten_traps().items():
                with contextlib.suppress(gdb.error):
                    is_changed = read_bytes(address, len(real)) != real
                    inferior.write_memory(address, real)
                    if is_changed or self.pruner.found[address].block:
                        overwritten.add(address)
        # The traps are back, and some may be where no instruction starts any more.
        if overwritten:
            self.pruner.update(self.library, at_stop, overwritten)

    def stand_down(self, at_stop: bool) -> None:
        if not self.library:
            return
        self.library = None
        for each in self.checkpoints:
            if each.is_valid():
                each.delete()
        if self.has_set_parameter:
            execute_alone([f"set {LEAVES_THEM_IN} off"], at_stop)
