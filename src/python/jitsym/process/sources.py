"""Gives gdb a file for each source that exists only in the process's memory."""
import contextlib
import os
import re
from typing import Any, Dict, Iterable, List, NamedTuple, Tuple

import gdb

from jitsym.elf_writer import LARGEST_HEADER_SIZE, ElfWriter, Section
from jitsym.events import is_jit_notification
from jitsym.language import execute_alone
from jitsym.process.contexts import all_contexts
from jitsym.process.library import Library, Struct, read_bytes, read_string
from jitsym.symbol_files import SymbolFiles, quoted
from jitsym.terminal import say_once


class SourceCopy(NamedTuple):
    identity: Tuple[int, int]  # the process, and the source's number there
    path: str
    size: int


def file_that_names(names: List[str]) -> bytes:
    """An ELF file with an empty compilation unit for each."""
    with open(gdb.current_progspace().filename, "rb") as program:
        writer = ElfWriter(program.read(LARGEST_HEADER_SIZE))
    dwarf_version, code, compile_unit, name_attribute, string_form = 4, 1, 0x11, 0x03, 0x08
    head = writer.pack("HIBB", dwarf_version, 0, writer.size_of("W"), code)
    units = [head + name.encode() + b"\0" for name in names]
    return writer.file([
        Section(".debug_abbrev",
                data=bytes([code, compile_unit, False, name_attribute, string_form, 0, 0, 0])),
        Section(".debug_info",
                data=b"".join(writer.pack("I", len(unit)) + unit for unit in units))])


def as_in_entries(name: str) -> str:
    """The library writes control characters as text."""
    return re.sub("[\0-\x1f\x7f-\x9f]",
                  lambda found: "".join(f"\\x{byte:02x}" for byte in found[0].encode()), name)


class Sources:
    """The files outlast the process, so `list` still works then."""

    def __init__(self, files: SymbolFiles) -> None:
        self.files = files
        self.copies: Dict[str, SourceCopy] = {}  # by name
        self.change_counts: Dict[Tuple[int, int], int] = {}  # by process and context
        self.is_running = False
        self.naming_files: List[str] = []  # loaded while there is no process

    def copy_text(self, name: str, source: Struct) -> bool:
        """Returns whether there was new text. A source only ever grows."""
        identity = (gdb.selected_inferior().pid, source.get("number"))
        copy = self.copies.get(name)
        if not copy or copy.identity != identity:
            # gdb picks its colours by the extension.
            extension = re.search(r"\.\w{1,8}$|$", name, re.ASCII)
            path = self.files.new_path("source") + (extension[0] if extension else "")
            if copy:
                os.unlink(copy.path)
            copy = SourceCopy(identity, path, 0)
        elif copy.size == source.get("text.size"):
            return False
        text = read_bytes(source.get("text.data") + copy.size, source.get("text.size") - copy.size)
        with open(copy.path, "ab") as file:
            file.write(text)
        os.utime(copy.path, (0, 0))  # or gdb would warn that it is newer than the program
        self.copies[name] = copy._replace(size=source.get("text.size"))
        return True

    def copy_changed(self, library: Library, sources: Struct) -> List[str]:
        """Copies the sources that have new text, and returns their names."""
        key = (gdb.selected_inferior().pid, sources.address)
        if self.change_counts.get(key, 0) == sources.get("change_count"):
            return []
        changed = []
        for index in range(sources.get("all.count")):
            address = library.read_pointer(sources.get("all.items"), index)
            source = library.read("source", address) if address else None
            name = as_in_entries(read_string(source.get("name"))) if source else ""
            if name.endswith("/"):
                say_once(f"gdb's commands cannot name the source {name}, so it cannot be listed")
            elif source and self.copy_text(name, source):
                changed.append(name)
        self.change_counts[key] = sources.get("change_count")
        return changed

    def update(self, at_stop: bool) -> None:
        library = Library.find()
        changed: List[str] = []
        try:
            # The process may have stopped in the middle of a change.
            with contextlib.suppress(gdb.MemoryError):
                for context in all_contexts(library) if library else ():
                    sources = context.library.read("sources", context.settings.get("sources"))
                    changed += self.copy_changed(context.library, sources)
        except OSError as error:
            say_once(f"some sources cannot be listed, since TMPDIR cannot hold them: {error}")
        # Setting a rule again also makes gdb forget what it has read of the file.
        if changed:
            execute_alone([f"set substitute-path {quoted(name)} {quoted(path)}"
                           for name, path in self.rules_for(changed)], at_stop)

    def rules_for(self, changed: List[str]) -> Iterable[Tuple[str, str]]:
        """gdb takes the first rule for a name or for a folder above it, and a rule that is set
        again goes last. So the source "app" must follow "app/util", and any real file there.
        """
        above = {name[:slash.start()] for name in changed for slash in re.finditer("/", name)}
        names = {*changed, *above & self.copies.keys()}
        rules = {path: path for name in names if os.path.isdir(name)
                 for path in (f"{name}/{as_in_entries(each)}" for each in os.listdir(name))
                 if path not in self.copies}
        rules.update({name: self.copies[name].path for name in names})
        return sorted(rules.items(), key=lambda rule: -len(rule[0]))

    def on_resume(self) -> None:
        self.is_running = True

    def on_stop(self, _event: object) -> None:
        self.is_running = False
        self.files.unload(self.naming_files, at_stop=True)
        self.naming_files = []
        self.update(at_stop=True)

    def on_exited(self, _event: object) -> None:
        """gdb lists only a file that some symbols name, and the blocks' symbols go now."""
        self.is_running = False
        if self.copies and not self.naming_files:
            with contextlib.suppress(OSError, TypeError):  # the program may have no file here
                self.naming_files = self.files.load([file_that_names(list(self.copies))], False)

    def on_new_objfile(self, event: Any) -> None:
        """After an attach and in a core file, entries arrive with no stop to follow."""
        if not self.is_running and is_jit_notification(event):
            self.update(at_stop=False)
