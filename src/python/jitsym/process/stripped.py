"""Gives gdb the symbols of its JIT interface in a stripped program that does not export them.

The library's link has a section of its own,
whose name and address outlast `strip`.
"""
import contextlib
import re
from typing import Any, Dict, List, Optional

import gdb

from jitsym.elf_writer import ET_EXEC, GLOBAL_FUNCTION, GLOBAL_OBJECT, LARGEST_HEADER_SIZE
from jitsym.elf_writer import SHT_STRTAB, SHT_SYMTAB, ElfWriter, Section, described_memory
from jitsym.events import is_new_program
from jitsym.language import pointer_to
from jitsym.process.library import Library
from jitsym.symbol_files import SymbolFiles
from jitsym.terminal import output_of

LINK_SECTION = ".jitsym_link"


def interface_file(elf: ElfWriter, library: Library, lowest_section: int) -> bytes:
    symbols = [("__jit_debug_register_code", library.roots.get("hook"), True),
               ("__jit_debug_descriptor", library.roots.get("descriptor"), False),
               ("jitsym_gdb_link", library.address, False)]
    # gdb looks the hook up by its address too, and so only in the lowest section that holds it.
    starts = [lowest_section - 1 if is_code else address for _, address, is_code in symbols]
    sections = [described_memory(start, address + 1 - start, is_code)
                for start, (_, address, is_code) in zip(starts, symbols)]
    table, names = bytes(len(elf.symbol(0, 0, 0, 0))), b"\0"
    entry_size = len(table)
    for section, (name, address, is_code) in enumerate(symbols, 1):
        table += elf.symbol(len(names), GLOBAL_FUNCTION if is_code else GLOBAL_OBJECT, section,
                            address)
        names += name.encode() + b"\0"
    return elf.file([*sections, Section(".strtab", SHT_STRTAB, names),
                     Section(".symtab", SHT_SYMTAB, table, link=len(sections) + 1, info=1,
                             entry_size=entry_size)])


def program_sections() -> Dict[str, int]:
    """Their addresses, which change when a position-independent program is loaded."""
    return {name: int(start, 16) for start, name in re.findall(
        r"(0x\w+) - 0x\w+ is (\S+)$", output_of("info files"), re.M)}


class StrippedProgram:
    def __init__(self, files: SymbolFiles) -> None:
        self.files = files
        self.paths: List[str] = []
        self.elf: Optional[ElfWriter] = None  # of a program that has the link and no symbol for it
        self.inspect()

    def on_new_objfile(self, event: Any) -> None:
        if is_new_program(event):
            self.inspect()
        elif not self.files.is_busy:
            self.load()

    def on_exited(self, _event: object) -> None:
        """The next run may put the program at another address."""
        if self.elf and self.elf.model_type != ET_EXEC:
            self.unload()

    def unload(self) -> None:
        self.files.unload(self.paths, at_stop=False)
        self.paths = []

    def inspect(self) -> None:
        self.unload()
        self.elf = None
        program = gdb.current_progspace().filename
        if not program:
            return
        with contextlib.suppress(gdb.error):
            pointer_to("jitsym_gdb_link")
            return
        if LINK_SECTION in program_sections():
            # It may be on a remote target.
            with contextlib.suppress(OSError), open(program, "rb") as file:
                self.elf = ElfWriter(file.read(LARGEST_HEADER_SIZE))
        self.load()

    def load(self) -> None:
        """A program that moves must wait until the dynamic linker has relocated it."""
        if not self.elf or self.paths or not (self.elf.model_type == ET_EXEC or
                                              gdb.selected_inferior().pid):
            return
        sections = program_sections()
        with contextlib.suppress(gdb.MemoryError, KeyError):
            library = Library.at(sections[LINK_SECTION], self.elf.size_of("W"))
            if library:
                data = interface_file(self.elf, library, min(sections.values()))
                self.paths = self.files.load([data], at_stop=False)
