"""The library's contexts: their settings, and the guests that they have loaded."""
from typing import List, Optional

from jitsym.process.blocks import Block, last_from
from jitsym.process.library import Library, Struct


class Context:
    def __init__(self, library: Library, owner: int) -> None:
        """`owner` is the address by which the context's blocks refer to it."""
        self.library, self.owner = library, owner
        self.settings = library.read("settings", owner - library.layout.constant("settings.owner"))
        self.has_machine = bool(self.settings.get("machine.is_declared"))
        self.shows_listing = bool(self.settings.get("guest.shows_listing"))

    def guests(self) -> Struct:
        return self.library.read("guest_set", self.settings.get("machine.guests"))

    def spaces(self) -> List[Struct]:
        guests = self.guests()
        nodes = self.library.read_array("range_node", guests.get("spaces.items"),
                                        guests.get("spaces.count"))
        return [self.library.read("space", node.get("value")) for node in nodes]

    def space_ids(self) -> List[int]:
        """Guests that every space has count as those of space 0."""
        shared = self.library.layout.constant("JITSYM_ALL_SPACES")
        return sorted({each.get("id") if each.get("id") < shared else 0 for each in self.spaces()})

    def spaces_seen_from(self, space: int) -> List[Struct]:
        """The space itself, the one that all share, and the one with the user's own files."""
        shared = self.library.layout.constant("JITSYM_ALL_SPACES")
        return [each for each in self.spaces()
                if each.get("id") == space or each.get("id") >= shared]

    def search(self, holder: Struct, array: str, kind: str, address: int) -> Optional[Struct]:
        """The item that covers an address, in a sorted vector of items with a start and an end."""
        def item(index: int) -> Struct:
            return self.library.read(kind, holder.get(f"{array}.items") + index * size)

        size, count = self.library.layout.size(kind), holder.get(f"{array}.count")
        if not count:
            return None
        found = item(last_from(count, lambda index: item(index).get("start"), address))
        return found if found.get("start") <= address < found.get("end") else None


def context_of(block: Block) -> Context:
    return Context(block.library, block.head.get("owner"))


def all_contexts(library: Library) -> List[Context]:
    """Those with an output on."""
    return [Context(library, each.get("settings") + library.layout.constant("settings.owner"))
            for each in library.output_sets()]
