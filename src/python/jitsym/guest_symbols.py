"""What the guests' symbols call an address, in code or in data."""
from typing import Iterator, List, NamedTuple

from .library import Struct, read_string
from .machine import Machine


class Naming(NamedTuple):
    symbol: str
    offset: int
    is_code: bool
    overlay: str  # its file or section; empty unless others take turns with it


def namings_in(machine: Machine, mapping: Struct, address: int) -> Iterator[Naming]:
    library = machine.library
    address = (address - mapping.get("bias")) % 2**64
    whole = library.read("module", mapping.get("module"))
    overlays = [library.read("module", library.read_pointer(whole.get("overlays.items"), index))
                for index in range(whole.get("overlays.count"))]
    for module in [whole, *overlays]:
        overlay = read_string(module.get("section_name")) if module is not whole else \
            read_string(whole.get("path")) if mapping.get("has_rivals") else ""
        data = machine.search(module, "data", "data_symbol", address)
        function = machine.search(module, "symbols", "symbol", address)
        if data:
            yield Naming(read_string(data.get("name")), address - data.get("start"), False, overlay)
        elif function:
            yield Naming(read_string(function.get("name.symbol")), address - function.get("start"),
                         True, overlay)


def namings_of(machine: Machine, space: int, address: int) -> List[Naming]:
    """That of the newest guest, or one for each overlay there."""
    library = machine.library
    mappings = [library.read("mapping", library.read_pointer(each.get("mappings.items"), index))
                for each in machine.spaces_seen_from(space)
                for index in range(each.get("mappings.count"))]
    found: List[Naming] = []
    for mapping in sorted(mappings, key=lambda each: -each.get("order")):
        if not found or mapping.get("has_rivals"):
            found += namings_in(machine, mapping, address)
            if found and not mapping.get("has_rivals"):
                break
    return found
