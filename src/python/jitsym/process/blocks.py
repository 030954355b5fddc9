"""The library's block records."""
import contextlib
import heapq
import itertools
from typing import Callable, Iterator, List, NamedTuple, Optional, Set, Tuple

import gdb

from jitsym.process.library import Library, Struct, read_string

# Stands for the offset of a function's first instruction after its prologue. The true offset may
# be unknown, since an emulator need not list every instruction.
AFTER_PROLOGUE = -1


class Stretch(NamedTuple):
    """The part of a block that belongs to one function."""
    start: int
    end: int
    function: str
    linkage: str
    name: str


class Instruction(NamedTuple):
    address: int
    guest_pc: Optional[int]


class ModulePlace(NamedTuple):
    """A guest instruction, whatever address its module was loaded at."""
    owner: int
    module: int
    function: int
    offset: int


class Extent(NamedTuple):
    """Where a block's code lies. It can be kept after the record is freed."""
    start: int
    end: int
    places: Set[int]  # at which the emulator has said that an instruction or a line starts


class Block:
    def __init__(self, library: Library, record: int) -> None:
        self.library = library
        self.head = library.read("block", record)
        self.start = self.head.get("start")
        self.end = self.start + self.head.get("size")

    def has_flag(self, name: str) -> bool:
        return bool(self.head.get("flags") & self.library.layout.constant(name))

    def count_of(self, kind: str) -> int:
        if kind == "scope_detail" and not self.has_flag("BLOCK_HAS_DETAILS"):
            return 0
        return self.head.get(self.ARRAYS[kind])

    # A record's arrays follow its head in this order, and its strings follow them.
    ARRAYS = {"jitsym_insn": "insn_count", "scope": "scope_count", "scope_detail": "scope_count",
              "row": "row_count", "mark": "mark_count", "jitsym_frame_step": "step_count",
              "variable": "variable_count"}

    def address_of(self, part: str) -> int:
        address = self.head.address + len(self.head.data)
        for kind in self.ARRAYS:
            if kind == part:
                break
            address += self.count_of(kind) * self.library.layout.size(kind)
        return address

    def array(self, kind: str) -> List[Struct]:
        return self.library.read_array(kind, self.address_of(kind), self.count_of(kind))

    def is_whole(self) -> bool:
        """Whether its stretches cover it, as they do unless the record has been freed."""
        ends = [scope.get("end") for scope in self.array("scope") if not scope.get("depth")]
        return ends[-1:] == [self.end - self.start]

    def scopes(self) -> Iterator[Tuple[Struct, Struct]]:
        """Each with its details, which are all zero where the record has none."""
        layout = self.library.layout
        none = Struct(layout, "scope_detail", 0, bytes(layout.size("scope_detail")))
        return zip(self.array("scope"), self.array("scope_detail") or [none])

    def stretches(self) -> Iterator[Stretch]:
        strings = self.address_of("strings")
        for scope, detail in self.scopes():
            if scope.get("depth") == 0:
                function = read_string(strings + scope.get("name"))
                continues = scope.get("flags") & self.library.layout.constant("SCOPE_CONTINUES")
                linkage, offset = detail.get("linkage"), detail.get("guest_offset")
                yield Stretch(self.start + scope.get("start"), self.start + scope.get("end"),
                              function, read_string(strings + linkage) if linkage else "",
                              f"{function}+{offset:#x}" if continues else function)

    def instructions(self) -> List[Instruction]:
        no_pc = self.library.layout.constant("JITSYM_INSN_NO_PC")
        return [Instruction(self.start + insn.get("host_offset"),
                            None if insn.get("flags") & no_pc else insn.get("guest_pc"))
                for insn in self.array("jitsym_insn")]

    def extent(self) -> Extent:
        return Extent(self.start, self.end,
                      {self.start, *(address for address, _ in self.instructions()),
                       *(self.start + row.get("offset") for row in self.array("row"))})

    def stops(self) -> List[Tuple[int, int]]:
        """The host address and guest PC of each instruction. Those without code share addresses."""
        no_pc = self.library.layout.constant("JITSYM_INSN_NO_PC")
        continues = self.library.layout.constant("JITSYM_INSN_CONTINUES")
        found, address = [], self.start
        for insn in [] if self.has_flag("BLOCK_CONTINUES") else self.array("jitsym_insn"):
            if insn.get("flags") & no_pc:
                continue
            # One without code at the block's end stops where the last one with code does.
            if self.start + insn.get("host_offset") < self.end:
                address = self.start + insn.get("host_offset")
            if not insn.get("flags") & continues:
                found.append((address, insn.get("guest_pc")))
        return found

    def function_start(self, address: int) -> int:
        """Where gdb takes the function at the address to start, which is inside this block."""
        starts = [self.head.get("entry") * (not self.has_flag("BLOCK_PREAMBLE")),
                  *(scope.get("start") for scope in self.array("scope") if not scope.get("depth"))]
        return self.start + max(start for start in starts if start <= address - self.start)

    def inline_depth(self, address: int) -> int:
        return max(scope.get("depth") for scope in self.array("scope")
                   if scope.get("start") <= address - self.start < scope.get("end"))

    def is_named_by_guest(self, address: int) -> bool:
        """Whether its name there is from a guest's symbols, and not from the emulator."""
        return any(detail.get("module") for scope, detail in self.scopes()
                   if scope.get("start") <= address - self.start < scope.get("end"))

    def module_places(self, address: int) -> Set[ModulePlace]:
        """The guest instructions that start at a host address. All but the last have no code."""
        for scope, detail in self.scopes():
            start, end = self.start + scope.get("start"), self.start + scope.get("end")
            if not scope.get("depth") and detail.get("module") and start <= address < end:
                if address == start and \
                        scope.get("flags") & self.library.layout.constant("SCOPE_SHARES_START"):
                    break
                first = self.array("jitsym_insn")[detail.get("first_insn")].get("guest_pc")
                offsets = [detail.get("guest_offset") + pc - first
                           for host, pc in self.stops() if host == address]
                if scope.get("flags") & self.library.layout.constant("SCOPE_HAS_BODY") and \
                        address == self.start + detail.get("body"):
                    offsets.append(AFTER_PROLOGUE)
                return {ModulePlace(self.head.get("owner"), detail.get("module"),
                                    detail.get("symbol"), offset) for offset in offsets}
        return set()


def blocks_of(library: Library, entry: Struct) -> List[Block]:
    """In address order. A block is listed twice while its unit is being rewritten."""
    placements = library.read_array("placement", entry.get("file.placements.items"),
                                    entry.get("file.placements.count") * entry.get("is_code"))
    records = {placement.get("block") for placement in placements} - {0}
    return sorted((Block(library, record) for record in records), key=lambda block: block.start)


def leaves_of(library: Library, outputs: Struct) -> List[Struct]:
    return library.read_array("leaf_link", outputs.get("blocks.leaves.items"),
                              outputs.get("blocks.leaves.count"))


def records_in(library: Library, link: Struct) -> List[int]:
    leaf = library.read("leaf", link.get("leaf"))
    return leaf.words_of("blocks")[:leaf.get("count")]


def whole_blocks_in(library: Library, link: Struct) -> List[Block]:
    """For an index that is changing, in which a leaf or a record may have been freed."""
    found = []
    with contextlib.suppress(gdb.MemoryError):
        for record in dict.fromkeys(records_in(library, link)):
            with contextlib.suppress(gdb.MemoryError):
                block = Block(library, record)
                if block.is_whole():
                    found.append(block)
    return found


def indexed_blocks(library: Library, outputs: Struct) -> Iterator[Block]:
    for link in leaves_of(library, outputs):
        yield from whole_blocks_in(library, link) if outputs.get("is_changing") else \
            (Block(library, record) for record in records_in(library, link))


def all_blocks(library: Library) -> Iterator[Block]:
    """In address order."""
    listed = (block for entry in library.entries() for block in blocks_of(library, entry))
    indexed = (indexed_blocks(library, each) for each in library.sets_without_entries())
    merged = heapq.merge(listed, *indexed, key=lambda block: block.start)
    return (next(same) for _, same in itertools.groupby(merged, lambda block: block.head.address))


def entry_spans(entry: Struct, address: int) -> bool:
    return entry.get("file.first_start") <= address < entry.get("file.end")


def last_from(count: int, start_of: Callable[[int], int], address: int) -> int:
    """The last of some sorted items that starts at or below the address; 0 if none does."""
    low, high = 0, count
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if start_of(middle) <= address else (low, middle)
    return low


def search_entry(library: Library, entry: Struct, address: int) -> Optional[Block]:
    def unit(index: int) -> Struct:
        address = library.read_pointer(entry.get("file.units.items"), index)
        return library.read("growing_unit", address)

    def block(slot: int) -> Block:
        number = library.read_number(found.get("order.items") + 4 * slot, 4)
        placement = entry.get("file.placements.items") + number * library.layout.size("placement")
        return Block(library, library.read("placement", placement).get("block"))

    found = unit(last_from(entry.get("file.units.count"),
                           lambda index: unit(index).get("range.start"), address))
    nearest = block(last_from(found.get("order.count"), lambda slot: block(slot).start, address))
    return nearest if nearest.start <= address < nearest.end else None


def block_in(library: Library, entry: Struct, address: int) -> Optional[Block]:
    if not entry_spans(entry, address):
        return None
    try:
        return search_entry(library, entry, address)
    except gdb.MemoryError:
        # The process has stopped in the middle of a change. Only the placements are always whole.
        return next((block for block in blocks_of(library, entry)
                     if block.start <= address < block.end), None)


def search_index(library: Library, outputs: Struct, address: int) -> Optional[Block]:
    links = leaves_of(library, outputs)
    place = next((number for number, link in enumerate(links) if address < link.get("end")),
                 len(links))
    if outputs.get("is_changing"):
        # A leaf's end is brought up to date last, so the block may be in a neighbour.
        near = [block for link in links[max(0, place - 2):place + 2]
                for block in whole_blocks_in(library, link)]
    elif place < len(links):
        records = records_in(library, links[place])
        slot = last_from(len(records), lambda slot: Block(library, records[slot]).start, address)
        near = [Block(library, records[slot])]
    else:
        near = []
    return next((block for block in near if block.start <= address < block.end), None)


def block_without_entry_at(library: Library, address: int) -> Optional[Block]:
    blocks = (search_index(library, each, address) for each in library.sets_without_entries())
    return next(filter(None, blocks), None)


def block_at(library: Library, address: int) -> Optional[Block]:
    blocks = (block_in(library, entry, address) for entry in library.entries()
              if entry.get("is_code"))
    return next(filter(None, blocks), None) or block_without_entry_at(library, address)
