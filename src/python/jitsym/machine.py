"""What an emulator has declared of its guest: memory, registers, modules and each thread's CPU."""
from typing import Dict, Iterator, List, NamedTuple, Optional, Tuple

import gdb

from .blocks import last_from
from .library import Library, Struct, read_bytes, read_string


class Register(NamedTuple):
    name: str
    number: int  # the guest's DWARF number
    base: Optional[int]  # the host's DWARF number; None: the offset is an address
    offset: int
    size: int
    flags: int

    def address(self, cpu: int) -> int:
        return self.offset + (0 if self.base is None else cpu)


class Mapping(NamedTuple):
    """A module as one address space shows it."""
    owner: int
    space: int
    module_id: int
    bias: int
    module: int  # its address
    has_rivals: bool
    machine_serial: int  # what was made for an earlier machine does not serve


def read_unsigned(address: int, size: int) -> int:
    return int.from_bytes(read_bytes(address % 2**64, size), "little")


class Machine:
    """One context. It has modules even if the emulator has declared no machine."""

    def __init__(self, library: Library, owner: int, settings: Struct) -> None:
        self.library, self.owner, self.settings = library, owner, settings
        self.is_declared = bool(settings.get("machine.numbers"))
        self.shows_listing = bool(settings.get("guest.shows_listing"))
        self.memory = settings.get("machine.memory")
        self.has_mmu = bool(settings.get("machine.flags") &
                            library.layout.constant("JITSYM_MACHINE_MMU"))
        declared = library.read_array("jitsym_register", settings.get("owner.registers"),
                                      settings.get("owner.register_count") * self.is_declared)
        self.registers = [
            self.register_of(each, library.read_number(settings.get("machine.numbers") + 2 * at, 2))
            for at, each in enumerate(declared)]
        no_number = library.layout.constant("JITSYM_NO_NUMBER")
        self.numbered = {each.number: each for each in self.registers if each.number != no_number}
        pc = Struct(library.layout, "jitsym_register", 0, settings.bytes_of("machine.pc"))
        self.pc = self.register_of(pc, no_number)
        bases = [each.base for each in self.numbered.values() if each.base is not None]
        self.base = bases[0] if bases else None
        self.registers = [each for each in self.registers if each.base in (None, self.base)]

    def register_of(self, declared: Struct, number: int) -> Register:
        is_absolute = declared.get("flags") & declared.layout.constant("JITSYM_REGISTER_ABSOLUTE")
        return Register(read_string(declared.get("name")) if declared.get("name") else "", number,
                        None if is_absolute else declared.get("base"),
                        declared.get_signed("offset"), declared.get("size"), declared.get("flags"))

    def register_bytes(self, cpu: int, number: int) -> bytes:
        """Raises KeyError for one that is not declared."""
        register = self.numbered[number]
        return read_bytes(register.address(cpu), register.size)

    def spaces(self) -> List[Struct]:
        guests = self.library.read("guest_set", self.settings.get("machine.guests"))
        return self.library.read_array("space", guests.get("spaces.items"),
                                       guests.get("spaces.count"))

    def segments(self, space: Struct) -> List[Struct]:
        return self.library.read_array("segment", space.get("visible.items"),
                                       space.get("visible.count"))

    def spaces_seen_from(self, space: int) -> List[Struct]:
        """That of the user's own files lies above the one that is in every space."""
        shared = self.library.layout.constant("JITSYM_ALL_SPACES")
        return [each for each in self.spaces()
                if each.get("id") == space or each.get("id") >= shared]

    def newest_first(self, space: int, segments: List[Struct]) -> List[Mapping]:
        found = [self.library.read("mapping", address)
                 for address in {segment.get("mapping") for segment in segments}]
        return [Mapping(self.owner, space,
                        self.library.read("module", each.get("module")).get("id"),
                        each.get("bias"), each.get("module"), bool(each.get("has_rivals")),
                        self.settings.get("machine.serial"))
                for each in sorted(found, key=lambda each: -each.get("order"))]

    def mappings(self, space: int) -> List[Mapping]:
        return self.newest_first(space, [segment for each in self.spaces_seen_from(space)
                                         for segment in self.segments(each)])

    def all_mappings(self) -> Iterator[Mapping]:
        """One that every space has counts as that of space 0."""
        shared = self.library.layout.constant("JITSYM_ALL_SPACES")
        for space in {min(each.get("id"), shared) % shared for each in self.spaces()}:
            yield from self.mappings(space)

    def mapping_at(self, space: int, pc: int) -> Optional[Mapping]:
        """None also among the overlays of one file, which its DWARF does not tell apart."""
        nearest = [self.search(each, "visible", "segment", pc)
                   for each in self.spaces_seen_from(space)]
        found = next(iter(self.newest_first(space, list(filter(None, nearest)))), None)
        is_overlaid = found and self.search(self.library.read("module", found.module), "overlaid",
                                            "range", (pc - found.bias) % 2**64)
        return None if is_overlaid else found

    def search(self, holder: Struct, array: str, kind: str, address: int) -> Optional[Struct]:
        """In a sorted vector of items with a start and an end."""
        def item(index: int) -> Struct:
            return self.library.read(kind, holder.get(f"{array}.items") + index * size)

        size, count = self.library.layout.size(kind), holder.get(f"{array}.count")
        if not count:
            return None
        found = item(last_from(count, lambda index: item(index).get("start"), address))
        return found if found.get("start") <= address < found.get("end") else None


known_machines: Dict[Tuple[int, int, bytes], Machine] = {}


def machine_of(library: Library, owner: int) -> Machine:
    settings = library.read("settings", owner - library.layout.constant("settings.owner"))
    key = (gdb.selected_inferior().pid, owner, settings.data)
    if key not in known_machines:
        known_machines[key] = Machine(library, owner, settings)
    return known_machines[key]


def all_machines(library: Library) -> List[Machine]:
    return [machine_of(library, each.get("owner"))
            for each in library.linked("catalogs", "catalogs")]


class Cpu(NamedTuple):
    machine: Machine
    address: int
    space: int


def cpu_of_thread(library: Library) -> Optional[Cpu]:
    """As jitsym_set_cpu() has said. On x86-64 a thread's pthread_t is its fs_base."""
    thread = int(gdb.newest_frame().read_register("fs_base"))
    for each in library.linked("thread_cpu", "cpus"):
        if each.get("thread") == thread and each.get("owner"):
            return Cpu(machine_of(library, each.get("owner")), each.get("cpu"), each.get("space"))
    return None
