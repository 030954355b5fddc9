"""The several addresses by which a guest reaches one byte of its memory, as in mirrors.c."""
from typing import List, NamedTuple, Optional

from jitsym.process.contexts import Context


class Mirror(NamedTuple):
    space: int
    start: int
    last: int
    original: int


def twin_of(address: int) -> int:
    """The other way to write a 32-bit address whose top bit is set."""
    return address ^ (2**64 - 2**32) if address >> 31 in (1, 2**33 - 1) else address


class Mirrors:
    """Those that one address space of a context has."""

    def __init__(self, context: Context, space: int) -> None:
        library, layout, guests = context.library, context.library.layout, context.guests()
        self.is_64_bit = bool(guests.get("mirrors.is_64_bit"))
        self.longest_chain = layout.constant("LONGEST_MIRROR_CHAIN")
        listed = library.read_array("mirror", guests.get("mirrors.items"),
                                    guests.get("mirrors.count"))
        self.all = [Mirror(*map(each.get, Mirror._fields)) for each in listed
                    if each.get("space") in (space, layout.constant("JITSYM_ALL_SPACES"))]

    def forms_of(self, address: int) -> List[int]:
        return [address] if self.is_64_bit else [address, twin_of(address)]

    def follow(self, address: int) -> Optional[int]:
        return next((each.original + form - each.start for form in self.forms_of(address)
                     for each in self.all if each.start <= form <= each.last), None)

    def key(self, address: int) -> int:
        """The same number for all addresses of one byte."""
        for _ in range(self.longest_chain):
            original = self.follow(address)
            if original is None:
                break
            address = original
        return min(self.forms_of(address))

    def addresses_of(self, address: int) -> List[int]:
        """Every address of that byte, with the given one first."""
        key = self.key(address)
        shown = [(each.start + key - self.key(each.original)) % 2**64 for each in self.all]
        found = [address, key, *(each for each in shown if self.key(each) == key)]
        return list(dict.fromkeys(form for each in found for form in self.forms_of(each)))
