"""Where the selected process has code, and which of that gdb knows already."""
import bisect
import contextlib
import os
import re
from typing import Dict, Iterable, Iterator, List, NamedTuple, Optional, Tuple

import gdb

from jitsym.language import output_alone
from jitsym.terminal import text_from_gdb

OUR_FILES = r"/runtime-\d+-\w+"  # the ends of the paths of the symbol files that symbols.py loads


class Ranges:
    def __init__(self, ranges: Iterable[range] = ()) -> None:
        self.all = sorted(ranges, key=lambda each: each.start)
        self.starts = [each.start for each in self.all]

    def around(self, address: int) -> Optional[range]:
        index = bisect.bisect_right(self.starts, address)
        return self.all[index - 1] if index and address < self.all[index - 1].stop else None

    def overlap(self, start: int, end: int) -> bool:
        return bool(self.around(start)) or \
            bisect.bisect_left(self.starts, start) < bisect.bisect_left(self.starts, end)

    def numbers(self) -> List[int]:
        """As a set in a request."""
        return [len(self.all), *(end for each in self.all for end in (each.start, each.stop))]


def connection_type() -> str:
    connection = gdb.selected_inferior().connection
    return str(connection.type) if connection else ""


def proc_path(name: str, of_thread: bool = True) -> str:
    """The first thread may have ended, and then has no memory, root or folder."""
    pid, thread_id, _ = gdb.selected_thread().ptid
    return f"/proc/{pid}/task/{thread_id or pid}/{name}" if of_thread else f"/proc/{pid}/{name}"


def read_proc(name: str, of_thread: bool = True) -> str:
    with open(proc_path(name, of_thread), "rb") as file:
        return os.fsdecode(file.read())


def mappings_text() -> str:
    """A line for each, which ends in its path. gdb's own listing takes ten times as long."""
    if connection_type() == "native":
        return read_proc("maps")
    with contextlib.suppress(gdb.error):
        return output_alone("info proc mappings")
    return ""


def mappings_with(permissions: str, text: str) -> Ranges:
    """Takes a pattern for the four letters. A core's mappings have none."""
    found = re.findall(rf"^ *(\w+)[- ]+(\w+) [ \w]*?{permissions}", text, re.M)
    return Ranges(range(int(start, 16), int(end, 16)) for start, end in found)


class CodeSections(NamedTuple):
    in_files: Ranges
    in_objects: Ranges  # that a JIT has given to gdb
    in_core: Ranges


def code_sections() -> CodeSections:
    """Without those of our own symbol files."""
    kinds: List[List[range]] = [[], [], []]
    listing = output_alone("maintenance info sections -all-objects CODE")
    for part in re.split(r"^(?=\S)", listing, flags=re.M):
        heading = part.partition(", file type")[0]
        if not re.search(OUR_FILES + "'$", heading):
            kind = 2 if heading.startswith("Core file") else int("`<in-memory" in heading)
            kinds[kind] += [range(int(start, 16), int(end, 16))
                            for start, end in re.findall(r"(0x\w+)->(0x\w+)", part)]
    return CodeSections(*map(Ranges, kinds))


def executable_memory(sections: CodeSections, mappings: str) -> Ranges:
    if connection_type() == "core":
        # A core leaves out what a mapped file holds.
        return Ranges([*sections.in_core.all, *(each for each in sections.in_files.all
                                                if not sections.in_core.around(each.start))])
    found = mappings_with(r"[r-][w-]x[ps]", mappings)
    return found if found.all else Ranges([range(2**64 - 1)])  # a stub may not tell


class Mirror(NamedTuple):
    start: int
    end: int
    original: int


def mirrors_of_files(sections: CodeSections, executable: Ranges, mappings: str) -> Iterator[Mirror]:
    """V8 maps its builtins once more, near its cache, but lists them only at their first place."""
    of_kernel = r"^(\w+)-(\w+) ..x. (\w+) [^/\n]*(/.*)"
    of_gdb = r"^ *(0x\w+) +(0x\w+) +0x\w+ +(0x\w+) [^/\n]*(/.*)"
    by_path: Dict[str, List[Tuple[range, int]]] = {}  # each with the address of the file's start
    for start, end, offset, path in re.findall(of_kernel, mappings, re.M) or \
            re.findall(of_gdb, mappings, re.M):
        area = range(int(start, 16), int(end, 16))
        if executable.overlap(area.start, area.stop):
            by_path.setdefault(path, []).append((area, area.start - int(offset, 16)))
    for areas in by_path.values():
        bases = [base for area, base in areas if sections.in_files.overlap(area.start, area.stop)]
        yield from (Mirror(area.start, area.stop, area.start - base + bases[0])
                    for area, base in areas if bases and base not in bases)


def symbol_starts_among(addresses: List[int]) -> Iterator[int]:
    """Leaves our own symbols out. One function may span very many, as QEMU's for its cache does."""
    known = range(0)
    for address in addresses:
        if address in known:
            continue
        block = gdb.block_for_pc(address)
        while block and not block.function:
            block = block.superblock
        if block and re.search(OUR_FILES + "$", block.function.symtab.objfile.filename):
            continue
        known = range(block.start, block.end) if block else range(0)
        text = text_from_gdb(lambda: str(gdb.format_address(address)))
        if "<" in text and not re.search(r"[+-]\d+( at .*)?>$", text):
            yield address
