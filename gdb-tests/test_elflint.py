"""elfutils' checker passes every kind of file on the debugger's list."""
from pathlib import Path

from support.debugger import gdb
from support.guests import build_guest
from support.tools import need, run, rvjit, scriptjit

SAVE_ENTRIES = """python
entry = gdb.parse_and_eval("__jit_debug_descriptor.first_entry")
while entry:
    data = gdb.selected_inferior().read_memory(entry["symfile_addr"], entry["symfile_size"])
    with open(f"entry-{int(entry):x}.elf", "wb") as file:
        file.write(data)
    entry = entry["next_entry"]
end"""


def complaints(file):
    """eu-elflint says "No errors" of a file that is not ELF, and complains only on stderr."""
    # Code sections hold no bytes, as in a file of debug info alone.
    lint = run([need("eu-elflint"), "--debuginfo", file], None, merge_output=True).stdout
    header = run([need("eu-readelf"), "-h", file], None, merge_output=True).stdout
    dwarf = run(["eu-readelf", "-w", file], None, merge_output=True).stdout
    return [text for text, is_fine in [(lint, lint == "No errors\n"),
                                       (header, "EXEC (Executable file)" in header),
                                       (dwarf, "invalid" not in dwarf)] if not is_fine]


def saved_entries():
    guest = build_guest("counted.c", "runtime.c", flags="-g -O2")
    gdb(["break late", "run", SAVE_ENTRIES], [rvjit(), guest], helper=True)
    return sorted(Path().glob("entry-*.elf"), key=lambda file: file.stat().st_size)


def test_single_and_merged_entries_and_the_catalog():
    files = saved_entries()
    assert len(files) > 4
    assert [complaints(file) for file in files] == [[]] * len(files)
    assert "late" in run(["eu-readelf", "--debug-dump=info", *files], None).stdout


def test_entries_that_were_changed_in_place():
    script = "regions 3 add 0-999 remove 0-299 remove 500 shuffled 1 replace 600-999 checkpoint"
    gdb(["break checkpoint", "run", SAVE_ENTRIES], scriptjit(script), helper=True)
    files = list(Path().glob("entry-*.elf"))
    assert files and [complaints(file) for file in files] == [[]] * len(files)
    listing = run(["eu-readelf", "--debug-dump=info", *files], None).stdout
    assert '"block_999"' in listing and '"block_500"' not in listing


def test_the_check_notices_damage():
    whole = saved_entries()[-1].read_bytes()
    for damaged in (b"text\n" * 100, bytes(len(whole)), whole[:100],
                    whole[:16] + b"\xff" + whole[17:]):
        Path("damaged").write_bytes(damaged)
        assert complaints("damaged")
