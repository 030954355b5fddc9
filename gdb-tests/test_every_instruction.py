"""gdb, the jitdump and addr2line agree on each instruction of a guest.

Where optimised code has several lines at one address, gdb may choose as a native gdb does.
"""
import re

import pytest

from support import jitdump
from support.debugger import gdb, gdb_command
from support.guests import addr2line, build_guest, functions, write_guest_blocks
from support.tools import SOURCE, run, scriptjit

WORKLOAD = sorted(map(str, (SOURCE / "examples/rvjit/guest").glob("*.c")))
PRINT_PLACES = """python
for address in {addresses}:
    place = gdb.find_pc_line(address)
    print("place", address, place.symtab.filename if place.symtab else "-", place.line)
end"""
BLOCKS = "[int(gdb.parse_and_eval('jit.executable')) + offset for offset in range({size})]"


def places_in(output):
    return [(int(address), (file, int(line)))
            for address, file, line in re.findall(r"^place (\d+) (\S+) (\d+)$", output, re.M)]


def native_places(guest, pcs):
    command = gdb_command([PRINT_PLACES.format(addresses=pcs)], False, "gdb-multiarch")
    return dict(places_in(run([*command, guest]).stdout))


@pytest.mark.parametrize("level", ["-O0", "-Og", "-O2", "-Os"])
def test_names_and_lines_agree(level):
    guest = build_guest(*WORKLOAD, flags=f"-g {level}")
    owners = {pc: (name, pcs[0]) for name, pcs in functions(guest).items() for pc in pcs}
    pcs = sorted(owners)
    for_perf, for_gdb = addr2line(guest, pcs), native_places(guest, pcs)
    # Blocks of seven start inside lines and cross functions.
    blocks = [pcs[first:first + 7] for first in range(0, len(pcs), 7)]
    addresses = BLOCKS.format(size=len(pcs) + len(blocks))
    output = gdb(["break checkpoint", "run", PRINT_PLACES.format(addresses=addresses)],
                 scriptjit(f"guest {guest} guest-blocks {write_guest_blocks(blocks)} checkpoint"),
                 words="gdb,jitdump")

    places = iter(places_in(output))
    loads = jitdump.loads()
    for block in blocks:
        for pc in block:
            address, place = next(places)
            load = jitdump.load_at(loads, address)
            assert load.place(address) == for_perf[pc]
            assert place in (for_gdb[pc], for_perf[pc])

            name, entry = owners[pc]
            offset = max(block[0], entry) - entry
            assert load.name == (f"{name}+{offset:#x}" if offset else name)
        next(places)  # the block's `ret`
