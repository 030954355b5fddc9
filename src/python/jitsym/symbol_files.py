"""Gives gdb ELF files to read, which needs nothing of the process."""
import contextlib
import os
import re
import tempfile
from typing import Any, Callable, Iterator, List, Optional, Sequence

import gdb

from jitsym.elf_writer import ElfWriter, described_memory
from jitsym.language import execute_alone, output_alone
from jitsym.terminal import say_once


@contextlib.contextmanager
def selected_frame_kept() -> Iterator[None]:
    """gdb forgets which frame is selected whenever its symbols change."""
    level = 0
    with contextlib.suppress(gdb.error):
        level = gdb.selected_frame().level()
    yield
    frame = gdb.newest_frame() if level else None
    while frame and frame.level() < level:
        frame = frame.older()
    if frame:
        frame.select()


def quoted(path: str) -> str:
    return re.sub(r"([^\w/.-])", r"\\\1", path)


def covers_for(elf_header: bytes, has_code: Callable[[int, int], bool]) -> List[bytes]:
    """Files for the sections of the program that hold generated code, which gdb takes for data.

    A section that starts lower hides such a one, as in src/gdb/static_cache.c.
    """
    sections = [(int(start, 16), int(end, 16), name) for start, end, name in re.findall(
        r"(0x\w+) - (0x\w+) is (\.\S+)", output_alone("info files"))]
    ends = {end for _, end, _ in sections}
    elf = ElfWriter(elf_header)
    return [elf.file([described_memory(start - 1, end - start + 1, is_code=True)])
            for start, end, name in sections if name != ".text" and start not in ends and
            has_code(start, end)]


class SymbolFiles:
    """The files lie in a private temporary folder, which goes when gdb ends."""

    def __init__(self) -> None:
        self.folder: Optional["tempfile.TemporaryDirectory[str]"] = None
        self.count = 0
        self.unwanted: List[str] = []
        self.is_busy = False  # gdb's events are then of our own making

    def new_path(self, kind: str) -> str:
        self.folder = self.folder or tempfile.TemporaryDirectory(prefix="jitsym-gdb-")
        self.count += 1
        path = os.path.join(os.path.realpath(self.folder.name), f"{kind}-{self.count}")
        if "\n" in path:
            raise OSError("the temporary folder's name has a line break")
        return path

    def save(self, data: bytes) -> str:
        path = self.new_path("generated")
        with open(path, "wb") as file:
            file.write(data)
        return path

    def execute(self, command: str, paths: Sequence[str], at_stop: bool) -> None:
        if not paths:
            return
        self.is_busy = True
        try:
            with selected_frame_kept() if at_stop else contextlib.nullcontext():
                execute_alone([f"{command} {quoted(path)}" for path in paths], at_stop)
        finally:
            self.is_busy = False

    def load(self, files: Sequence[bytes], at_stop: bool) -> List[str]:
        """Returns a path for each file, or an empty list if they cannot be saved."""
        try:
            paths = [self.save(data) for data in files]
        except OSError as error:
            say_once(f"some blocks have no symbols, since TMPDIR cannot hold them: {error}")
            return []
        self.load_saved(paths, at_stop)
        return paths

    def load_saved(self, paths: Sequence[str], at_stop: bool, reads_now: bool = False) -> None:
        self.execute("add-symbol-file" + " -readnow" * reads_now, paths, at_stop)

    def unload(self, paths: Sequence[str], at_stop: bool) -> None:
        """gdb unloads files of the selected inferior only, so any other waits for its turn."""
        self.unwanted += paths
        if not self.unwanted:
            return
        self.execute("remove-symbol-file", self.loaded_in([gdb.current_progspace()]), at_stop)
        remaining = self.loaded_in(gdb.progspaces())
        for path in set(self.unwanted) - set(remaining):
            os.unlink(path)
        self.unwanted = remaining

    def loaded_in(self, spaces: Sequence[Any]) -> List[str]:
        loaded = {objfile.filename for space in spaces for objfile in space.objfiles()}
        return [path for path in self.unwanted if path in loaded]
