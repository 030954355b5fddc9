"""The helper's own breakpoints, with which it moves a thread through the guest."""
import struct
from typing import Callable, Dict, Iterator, List, Set, Tuple

import gdb

from .blocks import Block
from .library import Library, Struct, read_bytes

TICK = "_jitsym_tick"


class Tick(gdb.Function):  # type: ignore[misc]
    """Used by the helper: it has a new value each time."""

    def __init__(self) -> None:
        super().__init__(TICK)
        self.count = 0

    def invoke(self) -> int:
        self.count += 1
        return self.count


class Trap(gdb.Breakpoint):  # type: ignore[misc]
    """It stops the selected thread in silence, if a function says so."""

    def __init__(self, place: str, should_stop: Callable[[], bool], kind: int = gdb.BP_BREAKPOINT):
        super().__init__(place, kind, internal=True)
        self.silent, self.thread = True, gdb.selected_thread().global_num
        self.should_stop = should_stop

    def stop(self) -> bool:
        return self.should_stop()


def tripwire(should_stop: Callable[[], bool]) -> Trap:
    """A watchpoint that makes gdb run one host instruction at a time, and ask after each."""
    return Trap(f"${TICK}()", should_stop, gdb.BP_WATCHPOINT)


class Translations:
    """Finds the blocks that hold a guest PC. It reads an entry again only after a change."""

    def __init__(self) -> None:
        self.by_serial: Dict[Tuple[int, int], Dict[int, List[int]]] = {}

    @staticmethod
    def index(library: Library, entry: Struct) -> Dict[int, List[int]]:
        layout = library.layout
        insn = f"{layout.order}Q{layout.size('jitsym_insn') - 8}x"
        records: Dict[int, List[int]] = {}
        placements = library.read_array("placement", entry.get("file.placements.items"),
                                        entry.get("file.placements.count"))
        for record in {placement.get("block") for placement in placements} - {0}:
            size = library.read("block", record).get("insn_count") * layout.size("jitsym_insn")
            for pc, in struct.iter_unpack(insn, read_bytes(record + layout.size("block"), size)):
                records.setdefault(pc, []).append(record)
        return records

    def blocks_with(self, library: Library, pcs: Set[int]) -> Iterator[Block]:
        pid = gdb.selected_inferior().pid
        entries = {(pid, entry.get("serial")): entry
                   for entry in library.entries() if entry.get("is_code")}
        self.by_serial = {key: self.by_serial[key] if key in self.by_serial
                          else self.index(library, entry) for key, entry in entries.items()}
        for records in self.by_serial.values():
            for record in {record for pc in pcs for record in records.get(pc, ())}:
                yield Block(library, record)
