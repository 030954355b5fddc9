"""Reads and writes libjitsym's structs in the process, by the offsets that it publishes."""
import struct
from typing import Dict, Iterator, List, NamedTuple, Optional, Tuple, Union

import gdb

from jitsym.language import pointer_to
from jitsym.terminal import say_once

LINK_VERSION = 3
PUBLISHED = "32sII"  # the format of the library's `struct published`
NUMBER_CODES = {1: "B", 2: "H", 4: "I", 8: "Q"}


def read_bytes(address: int, size: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address, size)) if size else b""


def read_string(address: int, errors: str = "backslashreplace") -> str:
    text = b""
    while b"\0" not in text:
        at = address + len(text)
        text += read_bytes(at, 256 - at % 256)
    return text.split(b"\0")[0].decode(errors=errors)


def write_refusal() -> Optional[str]:
    """Why the helper must not write to the process now, if there is a reason."""
    if gdb.current_recording():
        return "while gdb records the process"
    if not gdb.parameter("may-write-memory"):
        return "while may-write-memory is off"
    return None


class Layout(NamedTuple):
    order: str  # "<" or ">"
    members: Dict[str, Tuple[int, int]]  # each one's offset and size

    def constant(self, name: str) -> int:
        return self.members[name][0]

    def size(self, name: str) -> int:
        return self.members[name][1]

    def pack(self, kind: str, **values: Union[int, bytes]) -> bytes:
        data = bytearray(self.size(kind))
        for member, value in values.items():
            offset, size = self.members[f"{kind}.{member}"]
            code = f"{size}s" if isinstance(value, bytes) else NUMBER_CODES[size]
            struct.pack_into(self.order + code, data, offset, value)
        return bytes(data)


class Struct(NamedTuple):
    """The bytes of one struct, as they were when it was read."""
    layout: Layout
    kind: str
    address: int
    data: bytes

    def get(self, member: str) -> int:
        offset, size = self.layout.members[f"{self.kind}.{member}"]
        return int(struct.unpack_from(self.layout.order + NUMBER_CODES[size], self.data, offset)[0])

    def bytes_of(self, member: str) -> bytes:
        offset, size = self.layout.members[f"{self.kind}.{member}"]
        return self.data[offset:offset + size]

    def words_of(self, member: str) -> List[int]:
        """The items of an array of pointers."""
        code = self.layout.order + NUMBER_CODES[self.layout.size("roots.first")]
        return [word for word, in struct.iter_unpack(code, self.bytes_of(member))]


layouts: Dict[Tuple[int, int], Layout] = {}


class Library:
    """libjitsym in the selected process."""

    def __init__(self, address: int, layout: Layout, roots: int) -> None:
        self.address = address
        self.layout = layout
        self.roots = self.read("roots", roots)

    @staticmethod
    def at(address: int, word_size: int) -> Optional["Library"]:
        """Takes the address of jitsym_gdb_link.

        Returns None before the dynamic linker has relocated it, and for another version.
        """
        word = NUMBER_CODES[word_size]
        head = read_bytes(address, 5 * word_size)
        order = "<" if head[0] else ">"
        version, self_address, table, count, roots = struct.unpack(order + 5 * word, head)
        if version != LINK_VERSION:
            say_once("this helper is from another version of libjitsym, and does nothing")
        if version != LINK_VERSION or self_address != address:
            return None
        key = (gdb.selected_inferior().pid, table)
        if key not in layouts:
            rows = read_bytes(table, count * struct.calcsize(order + PUBLISHED))
            layouts[key] = Layout(order, {
                name.rstrip(b"\0").decode(): (offset, size)
                for name, offset, size in struct.iter_unpack(order + PUBLISHED, rows)})
        return Library(address, layouts[key], roots)

    @staticmethod
    def find() -> Optional["Library"]:
        if not gdb.selected_inferior().pid:
            return None
        try:
            link = pointer_to("jitsym_gdb_link")
            return Library.at(int(link), link.type.sizeof)
        except gdb.error:
            return None

    def read(self, kind: str, address: int) -> Struct:
        return Struct(self.layout, kind, address, read_bytes(address, self.layout.size(kind)))

    def read_array(self, kind: str, address: int, count: int) -> List[Struct]:
        size = self.layout.size(kind)
        data = read_bytes(address, count * size)
        return [Struct(self.layout, kind, address + at, data[at:at + size])
                for at in range(0, len(data), size)]

    def place_of(self, name: str) -> Tuple[int, int]:
        """The address and size of "request.MEMBER" or "report.MEMBER"."""
        offset, size = self.layout.members["helper_" + name]
        return self.roots.get(name.partition(".")[0]) + offset, size

    def get(self, name: str) -> int:
        return self.read_number(*self.place_of(name))

    def read_pointer(self, array: int, index: int = 0) -> int:
        size = self.layout.size("roots.first")
        return self.read_number(array + index * size, size)

    def read_number(self, address: int, size: int) -> int:
        code = self.layout.order + NUMBER_CODES[size]
        return int(struct.unpack(code, read_bytes(address, size))[0])

    def put(self, name: str, value: Union[int, bytes]) -> None:
        self.write(*self.place_of(name), value)

    def write(self, address: int, size: int, value: Union[int, bytes]) -> None:
        if not isinstance(value, bytes):
            value = struct.pack(self.layout.order + NUMBER_CODES[size], value)
        if value:
            gdb.selected_inferior().write_memory(address, value)

    def entries(self) -> Iterator[Struct]:
        address = self.roots.get("first")
        while address and address != self.roots.get("last"):
            entry = self.read("entry", address)
            address = entry.get("link.next_entry")
            yield entry

    def output_sets(self) -> Iterator[Struct]:
        """That of each context which has an output on."""
        contexts = self.read("context_list", self.roots.get("contexts"))
        address = contexts.get("head") and self.read_pointer(contexts.get("head"))
        while address:
            outputs = self.read("output_set", address + contexts.get("outputs_offset"))
            if outputs.get("on"):
                yield outputs
            address = self.read_pointer(address + contexts.get("next_offset"))

    def sets_without_entries(self) -> List[Struct]:
        """Those whose blocks are only in their index, since the gdb output is off."""
        return [each for each in self.output_sets() if self.get("report.is_switching") or
                not each.get("on") & self.layout.constant("JITSYM_GDB")]

    def quiet_entries(self) -> List[Struct]:
        """Those that the library has not told gdb of."""
        if not self.get("report.any_quiet"):
            return []
        quiet = self.layout.constant("ENTRY_QUIET")
        return [entry for entry in self.entries() if entry.get("state") == quiet]

    def mark_announced(self, entry: Struct) -> None:
        offset, size = self.layout.members["entry.state"]
        self.write(entry.address + offset, size, self.layout.constant("ENTRY_ANNOUNCED"))
