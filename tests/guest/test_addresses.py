"""Mirrors, sign extension and mode bits: the several ways to write one guest address."""
import json
from pathlib import Path

import pytest

from support.jitdump import only_dump
from support.shapes import (MIPS_MACHINE, block, compile_mips, link_mips, mips_functions,
                            mips_places, names, places, shapejit)
from support.tools import jitsym, run

EXTENDED = 0xffffffff00000000
SEGMENTS = "mirror 80000000,200000,0 mirror a0000000,200000,0 "


@pytest.fixture
def game():
    source = "int boot(int n) {\n  return n * 3;\n}\nint tick(int n) {\n  return n + 1;\n}\n"
    return link_mips("game.elf", ".text 0x80010000 : { *(.text) }",
                     compile_mips("game.c", source, "-O0"))


def write_list(text, name="names.sym"):
    Path(name).write_text(text)
    return f"list {name} "


@pytest.mark.parametrize("mirrors", [
    SEGMENTS,
    "mirror 0,200000,80000000 mirror a0000000,200000,80000000",
    "mirror a0000000,200000,80000000 mirror 80000000,200000,0",
    f"mirror {EXTENDED + 0x80000000:x},200000,0 mirror {EXTENDED + 0xa0000000:x},200000,0"],
    ids=["linked-for-a-mirror", "linked-for-the-original", "chained", "sign-extended"])
def test_every_address_of_the_code_has_its_name_and_line(game, mirrors):
    pcs = [pc for function in mips_functions(game).values() for pc in function]
    shifts = [-0x80000000, 0, 0x20000000, EXTENDED, EXTENDED + 0x20000000]
    blocks = "".join(block(*(pc + shift for pc in pcs)) for shift in shifts)
    assert places(f"{mirrors} elf {game} {blocks}") == (mips_places(game, pcs) * len(shifts), "")


def test_a_mirror_ends_where_it_says_and_holds_in_its_space():
    script = write_list("1000 8 first\n1008 8 second\n") + "mirror 5000,8,1000" + \
        block(0x4ffc, 0x5000, 0x5004, 0x5008) + "space 1 list names.sym" + block(0x5000)
    assert names(script) == ["guest-0x4ffc", "first", "first", "guest-0x5008", "guest-0x5000"]


def test_a_later_mirror_replaces_a_part_of_an_earlier_one():
    script = write_list("1000 30 low\n2000 30 high\n") + \
        "space ffffffff mirror 9000,30,2000 space 0 mirror 5000,30,1000 mirror 5010,8,2000 " + \
        "mirror 5020,8,5020" + block(0x500c, 0x5010, 0x5018, 0x5020, 0x5028, 0x9000)
    assert names(script) == ["low", "high", "low", "guest-0x5020", "low", "high"]


def test_unnamed_code_is_named_by_its_original():
    assert names(SEGMENTS + block(0x80001000) + block(0xa0001000)) == ["guest-0x1000"] * 2


@pytest.mark.parametrize("mirrors, cause", [
    ("mirror 1000,0,0", "size is 0"),
    ("mirror ffffffffffffff00,101,0", "passes the end"),
    ("mirror 1000,1000,1800", "lies in the mirror itself"),
    ("mirror 1000,100,2000 mirror 2000,100,1000", "or in a mirror of it"),
    (" ".join(f"mirror {0x1000 + n:x},1,0" for n in range(4097)), "limit of 4096 mirrors")],
    ids=["empty", "wraps", "itself", "loop", "limit"])
def test_a_bad_mirror_is_refused(mirrors, cause):
    assert cause in run(shapejit(mirrors), 1, JITSYM="records").stderr


def test_a_profile_has_one_row_for_all_mirrors_and_one_for_each_space(game):
    start = mips_functions(game)["tick"][0]
    run(shapejit(f"{SEGMENTS} elf {game}" + block(start) + block(start + 0x20000000) +
                 block(0x80100000) + block(0x100000) + "space 1" + block(0x100000)),
        JITSYM="jitdump")
    records = json.loads(run([jitsym(), "dump", "--json", only_dump()]).stdout)["records"]
    assert [int(each["guest_pc"], 16) for each in records if "guest_pc" in each][:2] == \
        [start, start + 0x20000000]
    rows = [line.split() for line in
            run([jitsym(), "dump", "--summary", only_dump()]).stdout.splitlines()[1:-1]]
    assert sorted((row[-1], int(row[0])) for row in rows) == \
        [("guest-0x100000", 1), ("guest-0x100000", 2), ("tick", 2)]


@pytest.mark.parametrize("written", [0x80001000, EXTENDED + 0x80001000], ids=hex)
@pytest.mark.parametrize("machine", ["", MIPS_MACHINE])
def test_a_list_serves_both_forms_of_a_pc(written, machine):
    script = f"{machine} " + write_list(f"{written:x} 10 boot\n")
    assert names(script + block(0x80001004) + block(EXTENDED + 0x80001004)) == ["boot"] * 2


def test_unloading_and_unnamed_code_know_both_forms(game):
    script = f"elf {game} unload {EXTENDED + 0x80010000:x}"
    assert names(script + block(0x80010000) + block(EXTENDED + 0x80010000)) == \
        ["guest-0x80010000"] * 2


def test_a_users_list_hides_a_file_in_the_other_form(game):
    write_list(f"{EXTENDED + 0x80010000:x} 10 renamed\n")
    assert names(f"elf {game}" + block(0x80010000), "records,symbols=names.sym") == ["renamed"]


@pytest.mark.parametrize("sign", ["machine 3e,2,0", "elf /proc/self/exe", "list wide.sym"])
def test_a_64_bit_kernel_does_not_name_a_low_address(sign):
    write_list("7f0000001000 10 in_a_library\n", "wide.sym")
    script = write_list("ffffffff81000000 10 startup_64\n") + sign
    assert names(script + block(0x81000000) + block(0xffffffff81000000)) == \
        ["guest-0x81000000", "startup_64"]


def test_a_32_bit_file_serves_a_64_bit_processor(game):
    assert names(f"machine 8,2,0 elf {game}" + block(EXTENDED + 0x80010000)) == ["boot"]


@pytest.mark.parametrize("source", ["machine 28,1,0", "elf game.elf"])
def test_a_users_list_loses_its_mode_bits_once_the_architecture_is_known(game, source):
    write_list("0x1000 first\n1021 thumb\n1042 last\n")
    assert names(block(0x1020) + source + block(0x1020), "records,symbols=names.sym") == \
        ["first", "thumb"]


@pytest.mark.parametrize("mode", ["-mips16 -march=mips32r2", "-mmicromips -march=mips32r2"])
def test_dwarf_has_no_mode_bit_either(mode):
    source = "int one(int n)\n{\n  return n * 3;\n}\nint two(int n)\n{\n  return n + 1;\n}\n"
    guest = link_mips("short.elf", ".text 0x10000 : { *(.text) }",
                      compile_mips("short.c", source, f"-O0 {mode}"))
    starts = [each[0] & ~1 for each in mips_functions(guest).values()]
    assert places(f"elf {guest}" + block(*starts)) == \
        ([("one", "short.c", 2), ("two", "short.c", 6)], "")


@pytest.mark.parametrize("kind", [0xff80, 0xffa0, 0xfe0c], ids=["PS2", "PSP", "PS4"])
def test_a_consoles_own_type_of_file(game, kind):
    contents = bytearray(Path(game).read_bytes())
    contents[16:18] = kind.to_bytes(2, "big")
    Path("module").write_bytes(contents)
    assert places("elf module" + block(0x80010000)) == (mips_places(game, [0x80010000]), "")
