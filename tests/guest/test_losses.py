"""A guest loses no more than is really unreadable, and the log says what and why."""
import os
import re
import shutil
import struct
from pathlib import Path

import pytest

from support.guests import resolve
from support.toolchains import CLANG, build, compare, expected
from support.tools import need, run

SECTION_HEADER_SIZE, SECTION_SIZE_FIELD = 64, 32


def names(places):
    return {pc: place[0] for pc, place in places.items()}


def expect_names_and_a_cause(guest, wanted, cause):
    found, log = resolve([guest], wanted)
    assert names(found) == names(wanted)
    assert re.fullmatch(rf"the guest {guest} .*{cause}.*\n", log) and "no error" not in log
    return found


def section(guest, name):
    """Its number, offset and size."""
    row = re.search(rf"\[ *(\d+)\] {name} +\w+ +\w+ (\w+) (\w+)",
                    run([need("readelf"), "-SW", guest]).stdout)
    return int(row[1]), int(row[2], 16), int(row[3], 16)


def overwrite(guest, offset, data):
    with open(guest, "r+b") as file:
        file.seek(offset)
        file.write(data)


@pytest.mark.parametrize("filler", [b"\0", b"\xff", b"\x41"])
@pytest.mark.parametrize("name", [".debug_info", ".debug_abbrev", ".debug_line"])
def test_a_corrupt_debug_section(name, filler):
    guest = build("gcc -static")
    wanted = expected(guest)
    _, offset, size = section(guest, name)
    overwrite(guest, offset, filler * size)
    expect_names_and_a_cause(guest, wanted, "loses lines")


def test_a_debug_section_past_the_end_of_the_file():
    guest = build("gcc -static")
    wanted = expected(guest)
    [table] = struct.unpack_from("=Q", Path(guest).read_bytes(), 40)
    header = table + section(guest, ".debug_info")[0] * SECTION_HEADER_SIZE
    overwrite(guest, header + SECTION_SIZE_FIELD, struct.pack("=Q", 1 << 40))
    expect_names_and_a_cause(guest, wanted, "loses lines")


def test_a_compressed_section_that_is_corrupt():
    guest = build("gcc -static -gz")
    wanted = expected(guest)
    _, offset, size = section(guest, ".debug_info")
    overwrite(guest, offset + size // 2, b"\xff" * 16)
    expect_names_and_a_cause(guest, wanted, "cannot expand")


def test_zstd_gives_lines_where_libelf_can_and_names_everywhere():
    guest = build("gcc -static -include stdio.h -fno-eliminate-unused-debug-types")
    wanted = expected(guest)
    run([need("objcopy"), "--compress-debug-sections=zstd", guest])
    if run([need("eu-elfcompress"), "-t", "none", "-o", "plain", guest], None).stderr:
        expect_names_and_a_cause(guest, wanted, "zstd")
    else:
        compare(guest, wanted)


def test_a_missing_dwo_file_costs_no_line():
    guest = build("gcc -static -gsplit-dwarf")
    wanted = expected(guest)
    [split] = Path().glob("*.dwo")
    split.unlink()
    assert expect_names_and_a_cause(guest, wanted, f"missing.*{split.name}") == wanted


def test_a_missing_dwz_file():
    guest = build("gcc -static -gdwarf-4 -include stdio.h -fno-eliminate-unused-debug-types")
    wanted = expected(guest)
    run([need("dwz"), "-m", "shared.debug", guest, shutil.copy(guest, "twin")])
    os.remove("shared.debug")
    found, log = resolve([guest], wanted)
    assert names(found) == names(wanted) and "shared.debug, which holds it, was not found" in log


def test_a_corrupt_symbol_table_gives_way_to_the_dynamic_one():
    guest = build("gcc -shared -fPIC -g0")
    wanted = expected(guest, dynamic=True)
    _, offset, size = section(guest, ".symtab")
    overwrite(guest, offset, b"\xff" * size)
    expect_names_and_a_cause(guest, wanted, "symbol table is corrupt")


def test_a_guest_without_any_name():
    found, log = resolve([build("gcc -static -s")], [0x401000])
    assert found[0x401000][0] == "guest-0x401000" and "names no function" in log


@pytest.mark.parametrize("command", [
    "gcc -Wl,--hash-style=gnu", "gcc -Wl,--hash-style=sysv", f"{CLANG} --target=mips-linux",
    f"{CLANG} --target=powerpc-linux -Wl,--hash-style=gnu"])
def test_a_guest_without_section_headers_has_its_dynamic_symbols(command):
    guest = build(f"{command} -shared -fPIC -s")
    wanted = expected(guest, dynamic=True)
    run([need("llvm-objcopy"), "--strip-sections", guest])
    compare(guest, wanted)


def test_a_long_mangled_name_fits_a_small_stack():
    Path("long.s").write_text(f".globl entry\nentry: nop\n_Z1f{'P' * 900}i: nop\n")
    run(["cc", "-nostdlib", "-static", "-Wl,-e,entry,-Ttext=0x10000", "-o", "long", "long.s"])
    found, _ = resolve(["long"], [0x10001], LD_PRELOAD="libstdc++.so.6")
    assert found[0x10001][0] == f"f(int{'*' * 900})"
