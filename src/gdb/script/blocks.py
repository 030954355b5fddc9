"""The library's block records."""
from typing import Iterator, List, NamedTuple, Optional

from .library import Library, Struct, read_string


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


class Block:
    def __init__(self, library: Library, record: int) -> None:
        self.library = library
        self.head = library.read("block", record)
        self.start = self.head.get("start")
        self.end = self.start + self.head.get("size")

    def has_flag(self, name: str) -> bool:
        return bool(self.head.get("flags") & self.library.layout.constant(name))

    def address_of(self, part: str) -> int:
        """A record's arrays follow its head, and its strings follow them."""
        address = self.head.address + len(self.head.data)
        for kind, count in (("jitsym_insn", "insn_count"), ("scope", "scope_count"),
                            ("row", "row_count"), ("jitsym_frame_step", "step_count")):
            if kind == part:
                break
            address += self.head.get(count) * self.library.layout.size(kind)
        return address

    def array(self, kind: str, count: str) -> List[Struct]:
        return self.library.read_array(kind, self.address_of(kind), self.head.get(count))

    def stretches(self) -> Iterator[Stretch]:
        strings = self.address_of("strings")
        for scope in self.array("scope", "scope_count"):
            if scope.get("depth") == 0:
                function = read_string(strings + scope.get("name"))
                continues = scope.get("flags") & self.library.layout.constant("SCOPE_CONTINUES")
                linkage = scope.get("linkage")
                yield Stretch(self.start + scope.get("start"), self.start + scope.get("end"),
                              function, read_string(strings + linkage) if linkage else "",
                              function + (f"+{scope.get('guest_offset'):#x}" if continues else ""))

    def instructions(self) -> List[Instruction]:
        no_pc = self.library.layout.constant("JITSYM_INSN_NO_PC")
        return [Instruction(self.start + insn.get("host_offset"),
                            None if insn.get("flags") & no_pc else insn.get("guest_pc"))
                for insn in self.array("jitsym_insn", "insn_count")]


def blocks_of(library: Library, entry: Struct) -> List[Block]:
    """In address order. A block is listed twice while its unit is being rewritten."""
    placements = library.read_array("placement", entry.get("file.placements.items"),
                                    entry.get("file.placements.count") * entry.get("is_code"))
    records = {placement.get("block") for placement in placements} - {0}
    return sorted((Block(library, record) for record in records), key=lambda block: block.start)


def all_blocks(library: Library) -> Iterator[Block]:
    """In address order."""
    for entry in library.entries():
        yield from blocks_of(library, entry)


def entry_spans(entry: Struct, address: int) -> bool:
    return entry.get("file.first_start") <= address < entry.get("file.end")


def block_at(library: Library, address: int) -> Optional[Block]:
    return next((block for entry in library.entries() if entry_spans(entry, address)
                 for block in blocks_of(library, entry) if block.start <= address < block.end),
                None)
