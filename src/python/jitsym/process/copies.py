"""Copies of the quiet entries, which give gdb every block at a stop."""
from typing import Dict, List, Optional

from jitsym.process.blocks import entry_spans
from jitsym.process.library import Library, Struct, read_bytes
from jitsym.symbol_files import SymbolFiles


class Copies:
    def __init__(self, files: SymbolFiles) -> None:
        self.files = files
        self.paths: Dict[int, str] = {}  # by the entry's serial

    def newest_serial(self) -> int:
        return max(self.paths, default=0)

    def missing(self, library: Library) -> List[Struct]:
        return [entry for entry in library.quiet_entries() if entry.get("serial") not in self.paths]

    def lack(self, library: Library, addresses: List[int]) -> bool:
        """Whether an address is in an entry that gdb has no copy of.

        Catalogs do not count, since those of one entry can lie on both sides of the code cache.
        """
        return any(entry_spans(entry, address) for entry in self.missing(library)
                   if entry.get("is_code") for address in addresses)

    def lack_catalogs(self, library: Library) -> bool:
        return not all(entry.get("is_code") for entry in self.missing(library))

    def drop_stale(self, library: Optional[Library], at_stop: bool) -> None:
        """Unloads the copies of entries that have changed or gone; without a library, all."""
        entries = library.quiet_entries() if library and self.paths else []
        stale = set(self.paths) - {entry.get("serial") for entry in entries}
        self.files.unload([self.paths.pop(serial) for serial in stale], at_stop)

    def are_complete(self, library: Library) -> bool:
        return set(self.paths) == {entry.get("serial") for entry in library.quiet_entries()}

    def complete(self, library: Library, at_stop: bool) -> bool:
        """Returns whether gdb has every block now."""
        self.drop_stale(library, at_stop)
        entries = self.missing(library)
        paths = self.files.load([read_bytes(entry.get("link.symfile_addr"),
                                            entry.get("link.symfile_size")) for entry in entries],
                                at_stop)
        self.paths.update(zip((entry.get("serial") for entry in entries), paths))
        return len(paths) == len(entries)
