"""The host addresses of the guest PCs that `jitsym break` watches.

Each is the label `site` in a function `jitsym_pc_0xPC`, so gdb keeps an ordinary breakpoint on all
of a PC's translations. The library labels new blocks, and one symbol file of ours has the labels of
those that were there before. Each PC also has a site on the library's anchor, which never runs,
since gdb would disable a breakpoint that has lost its last location.
"""
import re
import struct
from typing import Dict, Iterable, Iterator, List, NamedTuple, Optional, Set, Tuple

from jitsym.breakpoints.patterns import SITE_FUNCTION, locations
from jitsym.elf_writer import LARGEST_HEADER_SIZE, ElfWriter, Section, described_memory
from jitsym.process.blocks import Block, all_blocks
from jitsym.process.contexts import context_of
from jitsym.process.library import Library, Struct, read_bytes
from jitsym.process.mirrors import Mirrors
from jitsym.symbol_files import SymbolFiles

# The functions take a byte each from here on, where nothing is ever mapped.
SITE_FUNCTIONS_ADDRESS = 4096
UNIT_CODE, FUNCTION_CODE, LABEL_CODE = 1, 2, 3
NAME, LOW_PC, HIGH_PC, LINES = (0x03, 0x08), (0x11, 0x01), (0x12, 0x06), (0x10, 0x17)
SITE_ABBREVIATIONS = bytes([
    UNIT_CODE, 0x11, True, *NAME, *LOW_PC, *HIGH_PC, *LINES, 0, 0,  # DW_TAG_compile_unit
    FUNCTION_CODE, 0x2e, True, *NAME, *LOW_PC, *HIGH_PC, 0, 0,  # DW_TAG_subprogram
    LABEL_CODE, 0x0a, False, *NAME, *LOW_PC, 0, 0,  # DW_TAG_label
    0])
DWARF_VERSION = 4


class Site(NamedTuple):
    address: int
    pc: int
    owner: int  # this and the next are of its block
    is_permanent: bool

    def is_removed_by(self, change: Struct) -> bool:
        return (self.owner == change.get("owner") and
                change.get("low") <= self.address < change.get("high") and
                not (self.is_permanent and change.get("flush")))


def watched_pcs() -> List[int]:
    found = re.findall(SITE_FUNCTION + "([0-9a-f]{1,16})", " ".join(locations()))
    return sorted({int(pc, 16) for pc in found})


def sites_file(elf: ElfWriter, sites: List[Tuple[int, int]], anchor: Section) -> bytes:
    """Takes each site's host address and guest PC."""
    entries = bytes([UNIT_CODE]) + b"<guest PCs>\0" + elf.pack(
        "WII", SITE_FUNCTIONS_ADDRESS, len(sites), 0)
    for number, (address, pc) in enumerate(sites):
        entries += bytes([FUNCTION_CODE]) + f"{SITE_FUNCTION}{pc:x}\0".encode()
        entries += elf.pack("WI", SITE_FUNCTIONS_ADDRESS + number, 1)
        entries += bytes([LABEL_CODE]) + b"site\0" + elf.pack("W", address) + b"\0"
    unit = elf.pack("HIB", DWARF_VERSION, 0, elf.size_of("W")) + entries + b"\0"
    # Instruction length, operations, is_stmt, line base and range, opcode base, then no folders
    # and no files.
    line_parameters = bytes([1, 1, 1, 0, 1, 1, 0, 0])
    lines = elf.pack("HI", DWARF_VERSION, len(line_parameters)) + line_parameters
    return elf.file([described_memory(SITE_FUNCTIONS_ADDRESS, len(sites), is_code=True), anchor,
                     Section(".debug_info", data=elf.pack("I", len(unit)) + unit),
                     Section(".debug_line", data=elf.pack("I", len(lines)) + lines),
                     Section(".debug_abbrev", data=SITE_ABBREVIATIONS)])


def sites_in(blocks: Iterable[Block], pcs: Set[int]) -> Iterator[Site]:
    spellings: Dict[Tuple[int, int], List[Tuple[int, int]]] = {}  # by context and space
    for block in blocks:
        space = (block.head.get("owner"), block.head.get("space"))
        if space not in spellings:
            mirrors = Mirrors(context_of(block), block.head.get("space"))
            spellings[space] = [(each, pc) for pc in pcs for each in mirrors.addresses_of(pc)]
        yield from (Site(address, pc, block.head.get("owner"), block.has_flag("BLOCK_PERMANENT"))
                    for address, found in block.stops()
                    for spelling, pc in spellings[space] if spelling == found)


class Sites:
    def __init__(self, files: SymbolFiles) -> None:
        self.files = files
        self.paths: List[str] = []
        self.pcs: Set[int] = set()
        self.sites: Set[Site] = set()
        self.elf: Optional[ElfWriter] = None
        self.anchor = described_memory(0, 0, is_code=False)

    def publish(self, at_stop: bool) -> None:
        """The new file comes first, so that no breakpoint is lifted in between."""
        old, self.paths = self.paths, []
        if self.elf and self.pcs:
            sites = [*((self.anchor.address, pc) for pc in sorted(self.pcs)),
                     *((site.address, site.pc) for site in sorted(self.sites))]
            self.paths = self.files.load([sites_file(self.elf, sites, self.anchor)], at_stop)
        self.files.unload(old, at_stop)

    def watch(self, library: Library, pcs: List[int], at_stop: bool) -> None:
        layout = library.layout
        pcs = pcs[:layout.constant("MOST_WATCHED_PCS")]
        if not library.get("report.hook") or (set(pcs) == self.pcs and
                                              library.get("request.watched_count") == len(pcs)):
            return
        library.put("request.watched", struct.pack(f"{layout.order}{len(pcs)}Q", *pcs))
        library.put("request.watched_count", len(pcs))
        library.put("request.watched_serial", library.get("request.watched_serial") + 1)

        added, self.pcs = set(pcs) - self.pcs, set(pcs)
        self.sites = {site for site in self.sites if site.pc in self.pcs}
        self.sites.update(sites_in(all_blocks(library), added) if added else ())
        self.elf = ElfWriter(read_bytes(library.get("report.empty_file"), LARGEST_HEADER_SIZE))
        self.anchor = described_memory(library.get("report.anchor"),
                                       layout.constant("LONGEST_TRAP"), is_code=False)
        self.tell_range(library)
        self.publish(at_stop)

    def tell_range(self, library: Library) -> None:
        """The library reports removals only in there."""
        addresses = [site.address for site in self.sites]
        library.put("request.sites_start", min(addresses, default=0))
        library.put("request.sites_end", max(addresses, default=-1) + 1)

    def follow_report(self, library: Library) -> None:
        """At a notification: takes in a block that lacks its labels, or a removal."""
        if not self.pcs:
            return
        added, removed = library.get("report.site_added"), library.get("report.sites_removed")
        sites = self.sites
        if added:
            sites = sites | set(sites_in([Block(library, added)], self.pcs))
        elif removed:
            change = library.read("change", removed)
            sites = {site for site in sites if not site.is_removed_by(change)}
        if sites is not self.sites and sites != self.sites:
            self.sites = sites
            self.tell_range(library)
            self.publish(at_stop=False)

    def forget(self) -> None:
        """gdb leaves a breakpoint pending only if it lost locations inside the file that went."""
        if self.sites:
            self.sites = set()
            self.publish(at_stop=False)
        self.pcs = set()
        self.publish(at_stop=False)
