"""Writes the small ELF files that the helper gives to gdb."""
import struct
from typing import List, NamedTuple, Sequence

SHT_PROGBITS, SHT_SYMTAB, SHT_STRTAB, SHT_NOBITS = 1, 2, 3, 8
SHF_WRITE, SHF_ALLOC, SHF_EXECINSTR = 1, 2, 4
ET_EXEC = 2
GLOBAL_FUNCTION, GLOBAL_OBJECT = 0x12, 0x11
LARGEST_HEADER_SIZE = 64


class Section(NamedTuple):
    name: str
    type: int = SHT_PROGBITS
    data: bytes = b""
    flags: int = 0
    address: int = 0
    size: int = 0  # of one without data
    link: int = 0
    info: int = 0
    entry_size: int = 0


def described_memory(address: int, size: int, is_code: bool) -> Section:
    return Section(".text" if is_code else ".bss", SHT_NOBITS, address=address, size=size,
                   flags=SHF_ALLOC | (SHF_EXECINSTR if is_code else SHF_WRITE))


class ElfWriter:
    """For the class, byte order and machine of another file's header."""

    def __init__(self, model: bytes) -> None:
        self.order = "<" if model[5] == 1 else ">"
        self.word = "I" if model[4] == 1 else "Q"
        self.header_format = "16sHHIWWWIHHHHHH"
        self.ident, self.model_type, self.machine, _, _, _, _, self.flags, *_ = struct.unpack_from(
            self.order + self.header_format.replace("W", self.word), model)

    def pack(self, codes: str, *values: object) -> bytes:
        """As struct.pack(), with W for an address."""
        return struct.pack(self.order + codes.replace("W", self.word), *values)

    def size_of(self, codes: str) -> int:
        return struct.calcsize(self.order + codes.replace("W", self.word))

    def symbol(self, name: int, info: int, section: int, address: int, size: int = 1) -> bytes:
        if self.word == "I":
            return self.pack("IIIBBH", name, address, size, info, 0, section)
        return self.pack("IBBHQQ", name, info, 0, section, address, size)

    def file(self, sections: Sequence[Section]) -> bytes:
        """The sections get the numbers from 1 on."""
        names = b"\0".join(name.encode() for name in ("", *(each.name for each in sections),
                                                      ".shstrtab", ""))
        row_format = "IIWWWWIIWW"
        header_size = self.size_of(self.header_format)
        contents = b""
        rows: List[bytes] = [bytes(self.size_of(row_format))]
        for each in (*sections, Section(".shstrtab", SHT_STRTAB, names)):
            rows.append(self.pack(row_format, names.index(each.name.encode() + b"\0"), each.type,
                                  each.flags, each.address, header_size + len(contents),
                                  each.size or len(each.data), each.link, each.info, 1,
                                  each.entry_size))
            contents += each.data + bytes(-len(each.data) % 8)
        header = self.pack(self.header_format, self.ident, ET_EXEC, self.machine, 1, 0, 0,
                           header_size + len(contents), self.flags, header_size, 0, 0,
                           len(rows[0]), len(rows), len(rows) - 1)
        return header + contents + b"".join(rows)
