"""The host's instructions in a block, as gdb disassembles them."""
import re
from typing import Dict, List, NamedTuple, Set, Tuple

import gdb

from jitsym.process.blocks import Extent
from jitsym.process.library import read_bytes

PREFIXES = r"^(?:(?:bnd|notrack|repz?|lock|data16|[c-gs]s) +)*"
LONGEST_PATCH = 32  # that a check for split instructions is sure to see


class HostInstruction(NamedTuple):
    end: int
    name: str
    operands: List[str]  # the destination first, without % and $

    def ends_flow(self) -> bool:
        """What follows it may be data."""
        return bool(re.fullmatch(r"(jmp|ret)[lq]?|ud2|int3|hlt|\(bad\)", self.name))


def is_x86() -> bool:
    return bool(gdb.selected_inferior().architecture().name().startswith("i386"))


def decode(address: int) -> HostInstruction:
    [found] = gdb.selected_inferior().architecture().disassemble(address)
    name, _, rest = re.sub(PREFIXES, "", found["asm"].expandtabs()).partition(" ")
    rest = re.sub(r"[%$]| *<.*| +(#|//) .*", "", rest)
    operands = [each.strip() for each in re.findall(r"(?:[^,([]|\(.*?\)|\[.*?\])+", rest)]
    if is_x86() and gdb.parameter("disassembly-flavor") == "att":
        operands.reverse()
    return HostInstruction(address + found["length"], name, operands)


class Boundaries:
    """Tells whether a trap at an address would split an instruction.

    It may where the emulator has patched in a jump that is longer than the code of a line.
    """

    def __init__(self) -> None:
        self.known: Dict[int, Tuple[bytes, bool]] = {}  # by address: the code, and the answer

    def keep_only(self, addresses: Set[int]) -> None:
        self.known = {at: each for at, each in self.known.items() if at in addresses}

    def is_split_at(self, block: Extent, address: int) -> bool:
        if address == block.start or not is_x86():
            return False
        first = max(block.start, address - LONGEST_PATCH)
        code = read_bytes(first, min(block.end, address + LONGEST_PATCH) - first)
        if self.known.get(address, (b"",))[0] != code:
            self.known[address] = (code, self.decodes_across(block, first, address))
        return self.known[address][1]

    @staticmethod
    def decodes_across(block: Extent, first: int, address: int) -> bool:
        starts = block.places
        at = max(start for start in starts if start <= first)
        while at < address:
            instruction = decode(at)
            if instruction.end > address:
                return True
            at = instruction.end
            if instruction.ends_flow():
                at = min((start for start in starts if start >= at), default=address)
        return False
