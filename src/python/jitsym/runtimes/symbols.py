"""Keeps gdb's symbols for one process in step with its runtime's files.

src/tool/runtime/for_helper.h explains the requests.
"""
import contextlib
import itertools
import os
from typing import Dict, Iterator, List, NamedTuple, Optional

from jitsym.breakpoints.reviver import breakpoints_kept_enabled
from jitsym.elf_writer import LARGEST_HEADER_SIZE
from jitsym.guest.server import Failure, Server, text_in
from jitsym.runtimes.address_space import (CodeSections, Ranges, code_sections, connection_type,
                                           executable_memory, mappings_text, mirrors_of_files,
                                           proc_path, symbol_starts_among)
from jitsym.runtimes.search import RuntimeFile
from jitsym.symbol_files import SymbolFiles, covers_for


class Code(NamedTuple):
    """What one entry of a runtime's file describes."""
    addresses: range
    has_frame: bool  # gdb has been told how to unwind it


class MustRestart(Failure):
    """The files must be read from their start, by a new reader."""


class Place(NamedTuple):
    function: str
    file: str
    line: int  # 0: none


def open_memory() -> int:
    """Gives the bytes as they are, with gdb's traps. -1 if only gdb can read them."""
    with contextlib.suppress(OSError):
        if connection_type() == "native":
            return os.open(proc_path("mem"), os.O_RDONLY)
    return -1


class RuntimeSymbols:
    def __init__(self, files: SymbolFiles, script_folder: str, sources: List[RuntimeFile]) -> None:
        self.files, self.prefix = files, files.new_path("runtime") + "-"
        self.paths = [each.path for each in sources]
        self.loaded: Dict[str, range] = {}  # by path
        self.covers: Dict[bytes, str] = {}  # their paths
        self.spans = self.executable = Ranges()
        self.sections: Optional[CodeSections] = None  # None: gdb's files have changed
        self.known_code: Dict[int, Optional[Code]] = {}
        self.update_count = 0
        self.lacks_code_on_stack = self.is_busy = False
        self.memory = open_memory()
        words = ["gdb", "--for-helper", self.prefix, str(self.memory)]
        # Jitdumps go first, since they know more of what both kinds list.
        for each in sorted(sources, key=lambda each: not each.is_dump):
            words += ["dump" if each.is_dump else "map", str(int(each.is_later_than_memory)),
                      str(each.descriptor), each.path]
        descriptors = [self.memory, *(each.descriptor for each in sources)]
        self.reader = Server(script_folder, words, [each for each in descriptors if each >= 0])

    @contextlib.contextmanager
    def exchange(self) -> Iterator[None]:
        """After a Ctrl-C in the middle of one, we and the reader would be out of step."""
        if self.is_busy:
            raise MustRestart("reading its files was interrupted")
        self.is_busy = True
        yield
        self.is_busy = False

    def gdb_sections(self) -> CodeSections:
        self.sections = self.sections or code_sections()
        return self.sections

    def wanted_files(self) -> Dict[str, range]:
        sections = self.gdb_sections()
        mappings = mappings_text()
        self.executable = executable_memory(sections, mappings)
        known = Ranges([*sections.in_files.all, *sections.in_objects.all])
        outcome, *asked = self.reader.ask("read", [
            *self.executable.numbers(), *known.numbers(),
            *itertools.chain(*mirrors_of_files(sections, self.executable, mappings))])
        if outcome == "rewritten":
            raise MustRestart("its file keeps being written anew")
        named = symbol_starts_among([int(word, 16) for word in asked])
        _, *words = self.reader.ask("show", [connection_type() != "core", *named])
        numbers = [int(word, 16) for word in words]
        return {f"{self.prefix}{number}": range(start, end)
                for number, start, end in zip(numbers[::3], numbers[1::3], numbers[2::3])}

    def cover_static_caches(self, at_stop: bool) -> None:
        sections = self.gdb_sections()
        with open(next(iter(self.loaded)), "rb") as file:
            header = file.read(LARGEST_HEADER_SIZE)
        for cover in covers_for(header, lambda start, end: not sections.in_files.around(start) and
                                self.executable.overlap(start, end) and
                                self.spans.overlap(start, end)):
            if cover not in self.covers:
                self.covers[cover] = path = f"{self.prefix}cover{len(self.covers)}"
                with open(path, "wb") as file:
                    file.write(cover)
                self.files.load_saved([path], at_stop)

    def update(self, at_stop: bool) -> bool:
        """Returns whether gdb's symbols have changed."""
        self.known_code = {}
        self.update_count += 1
        self.lacks_code_on_stack = False
        with self.exchange():
            wanted = self.wanted_files()
        if wanted == self.loaded:
            return False
        self.replace_files(wanted, at_stop)
        return True

    def replace_files(self, wanted: Dict[str, range], at_stop: bool) -> None:
        old, self.loaded = self.loaded, wanted
        self.spans = Ranges(self.loaded.values())
        new = [path for path in self.loaded if path not in old]
        with breakpoints_kept_enabled():
            self.files.unload([path for path in old if path not in self.loaded], at_stop)
            if new:
                self.cover_static_caches(at_stop)
            self.files.load_saved(new, at_stop)

    def withdraw(self, addresses: List[int]) -> None:
        """The code there has been overwritten. Its names go at the next update."""
        if addresses:
            with self.exchange():
                self.reader.ask("withdraw", addresses)

    def code_at(self, address: int) -> Optional[Code]:
        if address not in self.known_code:
            with self.exchange():
                _, *words = self.reader.ask("at", [address])
            self.known_code[address] = None if not words else \
                Code(range(int(words[0], 16), int(words[1], 16)), words[2] == "1")
        return self.known_code[address]

    def place_of(self, address: int) -> Optional[Place]:
        with self.exchange():
            _, *words = self.reader.ask("place", [address])
        return Place(text_in(words[1]), text_in(words[2]), int(words[0], 16)) if words else None

    def close(self, at_stop: bool) -> None:
        self.reader.close()
        if self.memory >= 0:
            os.close(self.memory)
        with breakpoints_kept_enabled():
            self.files.unload([*self.loaded, *self.covers.values()], at_stop)
