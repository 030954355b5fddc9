"""elfutils' checker passes every kind of file on the debugger's list."""
from pathlib import Path

from testlib.debugger import gdb
from testlib.guests import build_guest, functions
from testlib.tools import need, run, rvjit

SAVE_ENTRIES = """python
entry = gdb.parse_and_eval("__jit_debug_descriptor.first_entry")
while entry:
    data = gdb.selected_inferior().read_memory(entry["symfile_addr"], entry["symfile_size"])
    with open(f"entry-{int(entry):x}.elf", "wb") as file:
        file.write(data)
    entry = entry["next_entry"]
end"""


def test_single_and_merged_entries_the_catalog_and_sites():
    guest = build_guest("counted.c", "runtime.c", flags="-g -O2")
    gdb([f"jitsym break *{functions(guest)['late'][0]}", "run", SAVE_ENTRIES], [rvjit(), guest],
        helper=True)
    files = list(Path().glob("entry-*.elf"))
    assert len(files) > 5
    for file in files:
        # Code sections hold no bytes, as in a file of debug info alone.
        assert run([need("eu-elflint"), "--debuginfo", file]).stdout == "No errors\n"
        assert run([need("eu-readelf"), "-w", file], None).stdout.count("invalid") == 0
