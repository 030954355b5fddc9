"""gdb, the jitdump and addr2line agree on each instruction of a guest."""
import re

import pytest

from support import jitdump
from support.debugger import gdb
from support.guests import addr2line, build_guest, functions, write_guest_blocks
from support.tools import SOURCE, scriptjit

WORKLOAD = sorted(map(str, (SOURCE / "examples/rvjit/guest").glob("*.c")))
PRINT_PLACES = """python
for offset in range({size}):
    address = int(gdb.parse_and_eval("jit.executable")) + offset
    place = gdb.find_pc_line(address)
    print("place", address, place.symtab.filename if place.symtab else "-", place.line)
end"""


@pytest.mark.parametrize("level", ["-O0", "-Og", "-O2", "-Os"])
def test_names_and_lines_agree(level):
    guest = build_guest(*WORKLOAD, flags=f"-g {level}")
    owners = {pc: (name, pcs[0]) for name, pcs in functions(guest).items() for pc in pcs}
    pcs = sorted(owners)
    expected = addr2line(guest, pcs)
    # Blocks of seven start inside lines and cross functions.
    blocks = [pcs[first:first + 7] for first in range(0, len(pcs), 7)]
    output = gdb(["break checkpoint", "run", PRINT_PLACES.format(size=len(pcs) + len(blocks))],
                 scriptjit(f"guest {guest} guest-blocks {write_guest_blocks(blocks)} checkpoint"),
                 words="gdb,jitdump")

    places = iter(re.findall(r"^place (\d+) (\S+) (\d+)$", output, re.M))
    loads = jitdump.loads()
    for block in blocks:
        for pc in block:
            address, file, line = next(places)
            load = jitdump.load_at(loads, int(address))
            assert (file, int(line)) == load.place(int(address)) == expected[pc]

            name, entry = owners[pc]
            offset = max(block[0], entry) - entry
            assert load.name == (f"{name}+{offset:#x}" if offset else name)
        next(places)  # the block's `ret`
