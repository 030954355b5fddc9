"""What the guests' symbols call an address, in code or in data."""
from typing import Iterator, List, NamedTuple

from jitsym.process.contexts import Context
from jitsym.process.library import Struct, read_string


class Naming(NamedTuple):
    symbol: str
    offset: int
    is_code: bool
    overlay: str  # its file or section; empty unless others take turns with it


def namings_in(context: Context, mapping: Struct, address: int) -> Iterator[Naming]:
    library = context.library
    address = (address - mapping.get("bias")) % 2**64
    whole = library.read("module", mapping.get("module"))
    overlays = [library.read("module", library.read_pointer(whole.get("overlays.items"), index))
                for index in range(whole.get("overlays.count"))]
    for module in [whole, *overlays]:
        overlay = read_string(module.get("section_name")) if module is not whole else \
            read_string(whole.get("path")) if mapping.get("has_rivals") else ""
        data = context.search(module, "data", "data_symbol", address)
        function = context.search(module, "symbols", "symbol", address)
        if data:
            yield Naming(read_string(data.get("name")), address - data.get("start"), False, overlay)
        elif function:
            yield Naming(read_string(function.get("name.symbol")), address - function.get("start"),
                         True, overlay)


def namings_of(context: Context, space: int, address: int) -> List[Naming]:
    """The name that the newest guest has for the address, or one for each overlay there."""
    library = context.library
    mappings = [library.read("mapping", library.read_pointer(each.get("mappings.items"), index))
                for each in context.spaces_seen_from(space)
                for index in range(each.get("mappings.count"))]
    found: List[Naming] = []
    for mapping in sorted(mappings, key=lambda each: -each.get("order")):
        if not found or mapping.get("has_rivals"):
            found += namings_in(context, mapping, address)
            if found and not mapping.get("has_rivals"):
                break
    return found
