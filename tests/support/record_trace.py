"""Runs inside gdb, on a guest under qemu's stub, and writes a trace for replayjit.c."""
import re

import gdb

PAGE = 4096
LARGEST_MAPPING = 2**22
PIECE = 64  # Memory is compared in pieces of this many bytes, to keep the trace short.


def value_of(expression):
    return int(gdb.parse_and_eval(f"(unsigned long) ({expression})"))


class Registers:
    """Reads the stub's own bytes, so that nothing depends on how gdb shows a type."""

    def __init__(self):
        table = gdb.execute("maint print remote-registers", to_string=True)
        rows = re.findall(r"^ (\w+|'') +(\d+) +\d+ +\d+ +(\d+) +\S+ +(\d+) +(\d+)", table, re.M)
        # gdb has no names for the raw registers of MIPS.
        self.places = {name if name != "''" else f"raw{number}": tuple(map(int, place))
                       for name, number, *place in rows}
        self.is_big_endian = "big" in gdb.execute("show endian", to_string=True)

    def read(self, names):
        """Each value has its lowest byte first."""
        send = gdb.selected_inferior().connection.send_packet
        common = bytes.fromhex(send("g").decode())
        for name in names:
            if name.startswith("*"):
                yield value_of(name[1:]).to_bytes(gdb.lookup_type("long").sizeof, "little")
                continue
            size, number, offset = self.places[name]
            value = common[offset:offset + size] or bytes.fromhex(send(f"p{number:x}").decode())
            yield value[::-1] if self.is_big_endian else value


def sections():
    """(start, end, name) of the program's own."""
    found = re.findall(r"^\s*(0x\w+) - (0x\w+) is (\S+)$",
                       gdb.execute("info files", to_string=True), re.M)
    return [(int(start, 16), int(end, 16), name) for start, end, name in found]


def mapped(maps):
    """The readable ranges, but for the stack, and each library's address."""
    ranges, libraries = [], {}
    for line in open(maps) if maps else ():
        addresses, permissions, *_, path = line.split()
        start, end = (int(address, 16) for address in addresses.split("-"))
        if "r" in permissions and end - start < LARGEST_MAPPING:
            ranges.append((start, end))
        if ".so" in path:
            libraries.setdefault(path, start)
    return ranges, libraries


def pages_of(ranges):
    return sorted({page for start, end in ranges for page in range(start & -PAGE, end, PAGE)})


def memory_in(ranges):
    for start, end in ranges:
        content = bytes(gdb.selected_inferior().read_memory(start, end - start))
        for offset in range(0, len(content), PIECE):
            yield f"write {start + offset:x}", content[offset:offset + PIECE]


def record(declared, last_function, maps=None, stack_top=0):
    """Steps from here to that function.

    `declared` has (the stub's name or *EXPRESSION, the emulator's name, DWARF number) for each
    register. `maps` names a copy of the guest's /proc/self/maps, if it has libraries. The trace
    has the stack up to `stack_top`, and at least its innermost frames.
    """
    registers, names = Registers(), [name for name, _, _ in declared]
    stack = value_of("$sp")
    changing = [(stack - 768, max(stack + 128, stack_top)),
                *((start, end) for start, end, name in sections()
                  if re.fullmatch(r"\.s?(data|bss)", name))]
    data, libraries = mapped(maps)
    pages = pages_of([*changing, *data, *((start, end) for start, end, _ in sections())])
    written = {}
    with open("trace", "w") as trace:
        def write_changes(lines):
            for place, content in lines:
                if written.get(place) != content:
                    written[place] = content
                    print(place, content.hex(), file=trace)

        for (_, name, number), value in zip(declared, registers.read(names)):
            # The library takes only sizes that are a power of two, which x87's 10 is not.
            print(f"register {name} {number:x} {1 << (len(value) - 1).bit_length():x}", file=trace)
        for path, bias in [(gdb.current_progspace().filename, 0), *libraries.items()]:
            print(f"guest {path} {bias:x}", file=trace)
        for page in pages:
            print(f"map {page:x} {PAGE:x}", file=trace)
        write_changes(memory_in((page, page + PAGE) for page in pages))
        while True:
            write_changes(memory_in(changing))
            write_changes((f"set {index:x}", value)
                          for index, value in enumerate(registers.read(names)))
            print(f"run {value_of('$pc'):x}", file=trace)
            if gdb.selected_frame().name() == last_function:
                return
            gdb.execute("stepi", to_string=True)
