"""Code that takes turns at one address. addr2line on each overlay by itself is the truth."""
import os
from pathlib import Path

import pytest

from support.shapes import (MIPS_MACHINE, block, compile_mips, link_mips, mips, mips_functions,
                            mips_places, names, places)
from support.tools import jitsym, run

START = 0x80400000
SHARED_START = "static int __attribute__((noinline)) setup(int n) {\n  return n * 7 + 1;\n}\n"
SOURCES = {
    "forest": SHARED_START + """int forest_tick(int n) {
  int sum = setup(n);
  while (n--)
    sum += n * sum;
  return sum;
}
int forest_wind(int n) { return forest_tick(n) ^ forest_tick(n + 5); }
""",
    "castle": "\n\n" + SHARED_START + "int castle_tick(int n) {\n  return setup(n) - 2;\n}\n",
    "cave": "\n" + SHARED_START + "int cave_tick(int n) {\n  return setup(n) - 3;\n}\n"}


def build_levels(flags, start=START):
    for name, text in SOURCES.items():
        link_mips(f"{name}.elf", f".text {start:#x} : {{ *(.text*) }}",
                  compile_mips(f"{name}.c", text, flags))
        mips("objcopy", "-O", "binary", "-j", ".text", f"{name}.elf", f"{name}.bin")
    sections = " ".join(f".{name} {{ {name}.o(.text*) }}" for name in SOURCES)
    link_mips("game.elf", f".text 0x80010000 : {{ main.o(.text) }} "
              f"OVERLAY {start:#x} : {{ {sections} }}",
              compile_mips("main.c", "int main(void) {\n  return 0;\n}\n"))


@pytest.fixture(autouse=True)
def levels(scratch_folder):
    build_levels("-O1")


def pcs_of(level):
    return sorted(pc for function in mips_functions(f"{level}.elf").values() for pc in function)


def visit(level, shift=0):
    return f" copy {START + shift:x},{level}.bin" + "".join(map(block, pcs_of(level)))


def truth(*levels):
    return [place for level in levels for place in mips_places(f"{level}.elf", pcs_of(level))]


SEPARATE = "elf forest.elf elf castle.elf elf cave.elf"
ORDER = ["forest", "castle", "cave", "castle", "forest"]


@pytest.mark.parametrize("script, words", [
    (f"{MIPS_MACHINE} elf game.elf", "records"),
    (f"{MIPS_MACHINE} {SEPARATE}", "records"),
    (f"elf cave.elf elf castle.elf elf forest.elf {MIPS_MACHINE}", "records"),
    (MIPS_MACHINE, "records,symbols=castle.elf,symbols=forest.elf,symbols=cave.elf")],
    ids=["sections", "files", "late-machine", "users-files"])
def test_the_bytes_in_memory_decide(script, words):
    assert places(script + "".join(map(visit, ORDER)), words) == (truth(*ORDER), "")


@pytest.mark.parametrize("flags", ["-O0", "-O2 -ffunction-sections", "-Os -gdwarf-4 -gsplit-dwarf"])
def test_static_namesakes_keep_their_lines_however_they_are_built(flags):
    build_levels(flags)
    found, log = places(f"{MIPS_MACHINE} elf game.elf" + "".join(map(visit, ORDER)))
    alone = [places(f"elf {level}.elf" + visit(level))[0] for level in ORDER]
    assert (found, log) == (sum(alone, []), "") and all(line for _, _, line in found)


def test_a_file_that_is_loaded_at_its_first_turn_serves_later_ones():
    script = f"{MIPS_MACHINE} elf castle.elf {visit('castle')} elf forest.elf {visit('forest')}"
    assert places(script + visit("castle")) == (truth("castle", "forest", "castle"), "")


def test_the_bytes_lie_at_a_mirrors_original():
    script = f"{MIPS_MACHINE} mirror 80000000,800000,0 elf game.elf" + visit("castle", -0x80000000)
    assert places(script) == (truth("castle"), "")


@pytest.mark.parametrize("guests", ["elf game.elf", SEPARATE])
@pytest.mark.parametrize("first_page, last_page", [(0, 1), (1, 1)], ids=["all", "second page"])
def test_behind_an_mmu_the_mapped_bytes_decide(guests, first_page, last_page):
    """Each level begins just before the end of a page, and lies at another physical address."""
    offset, physical = 0x1000 - 8, 0x50000
    build_levels("-O1", START + offset)
    mapped = range(START + first_page * 0x1000, START + (last_page + 1) * 0x1000)
    script = f"cpu {mapped.start:x},{mapped.stop:x},{physical + first_page * 0x1000:x} "
    script += f"machine 8,1,1 {guests}"
    expected = []
    for level in ORDER:
        pcs = [pc for pc in pcs_of(level) if pc in mapped]
        script += f" copy {physical + offset:x},{level}.bin" + "".join(map(block, pcs))
        expected += mips_places(f"{level}.elf", pcs)
    assert places(script) == (expected, "")


@pytest.mark.parametrize("setup, cause", [
    ("cpu 0,1000,0", "guest memory cannot be read there"),
    (f"space 1 cpu {START:x},{START + 0x1000:x},{START:x} space 0", "no CPU of that space")],
    ids=["unmapped", "another space"])
def test_an_mmu_that_cannot_tell_is_named_in_the_warning(setup, cause):
    found, log = places(f"{setup} machine 8,1,1 elf game.elf copy {START:x},forest.bin"
                        + block(START) * 2)
    assert found == [(f"guest-{START:#x}", "", 0)] * 2 and log.count(cause) == 1


def test_a_patched_overlay_is_recognised():
    code = bytearray(Path("forest.bin").read_bytes())
    code[16:24] = b"\x0c\x12\x34\x56" * 2
    Path("forest.bin").write_bytes(code)
    assert places(f"{MIPS_MACHINE} elf game.elf" + visit("forest")) == (truth("forest"), "")


@pytest.mark.parametrize("guests", ["elf game.elf", SEPARATE])
def test_code_of_an_unknown_overlay_has_no_name(guests):
    Path("other.bin").write_bytes(bytes(range(256)))
    found, log = places(f"{MIPS_MACHINE} {guests} copy {START:x},other.bin" + block(START) * 2)
    assert found == [(f"guest-{START:#x}", "", 0)] * 2 and log.count("holds none of them") == 1


@pytest.mark.parametrize("machine", ["", "machine 8,1,1"], ids=["no-machine", "mmu"])
def test_without_memory_the_last_file_names_the_code_and_sections_name_none(machine):
    blocks = "".join(map(block, pcs_of("cave")))
    found, log = places(f"{machine} {SEPARATE}{blocks}")
    assert found == truth("cave") and log.count("\n") == 1 and "the first names the code" in log
    found, log = places(f"{machine} elf game.elf{blocks}")
    assert found == [(f"guest-{pc:#x}", "", 0) for pc in pcs_of("cave")]
    assert log.count("\n") == 1 and "the code has no name" in log


def test_without_memory_files_that_are_loaded_in_turn_need_no_warning():
    script = f"elf forest.elf {visit('forest')} elf castle.elf {visit('castle')}"
    assert places(script) == (truth("forest", "castle"), "")


def test_one_unit_in_two_overlays_has_names_but_no_lines():
    both = "".join(f'__attribute__((section(".{name}"))) int {name}(int n) {{\n'
                   f"  return n * {factor};\n}}\n" for name, factor in (("day", 3), ("night", 77)))
    link_mips("both.elf", f"OVERLAY {START:#x} : {{ .day {{ *(.day) }} .night {{ *(.night) }} }}",
              compile_mips("both.c", both))
    mips("objcopy", "-O", "binary", "-j", ".day", "both.elf", "day.bin")
    assert places(f"{MIPS_MACHINE} elf both.elf copy {START:x},day.bin" + block(START)) == \
        ([("day", "", 0)], "")


def test_unloading_takes_a_file_with_its_overlays():
    script = f"{MIPS_MACHINE} elf game.elf copy {START:x},cave.bin" + block(0x80010000, START)
    assert names(script + "unload 80010000" + block(START)) == \
        ["main", "setup", f"guest-{START:#x}"]


def test_two_lists_warn_only_where_they_differ():
    Path("a.sym").write_text("1000 10 same\n1010 10 old\n")
    Path("b.sym").write_text("1000 10 same\n1010 10 new\n")
    words = "records,symbols=a.sym,symbols=b.sym"
    assert names(block(0x1000), words) == ["same"]
    found, log = places(block(0x1010) * 2, words)
    assert found[0][0] == "new"
    assert log.count(f"{os.getcwd()}/b.sym and {os.getcwd()}/a.sym are overlays at 0x1010") == 1


def test_the_command_lists_each_overlay():
    result = run([jitsym(), "symbols", "game.elf"])
    assert "has overlays" in result.stderr and "8 functions" in result.stdout
    castle = result.stdout.partition("# overlay .castle\n")[2].partition("#")[0]
    assert [line.split()[2] for line in castle.splitlines()] == ["setup", "castle_tick"]
    places = run([jitsym(), "symbols", "game.elf", f"{START:x}"]).stdout.splitlines()[1:]
    assert [line.split()[-1] for line in places] == [".forest", ".castle", ".cave"]
